"""Photoshop's PSD and PSB: the merged picture that is saved after the layers.

Pillow's reader knows only 8-bit PSD, takes a saved selection for transparency, and counts layers
as pages.
"""

import io
import struct
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sia_extractor.decoding import cicp, srgb, strips, tags
from sia_extractor.decoding.flatten import Flattener
from sia_extractor.decoding.orientation import Bounds, Orientation
from sia_extractor.decoding.page import Page, Pixels, Wanted
from sia_shared.domain.chunks import Chunk
from sia_shared.errors import BadInput

# Pillow's mode for each of Photoshop's. A duotone is stored as grey.
MODES = {0: "L", 1: "L", 2: "P", 3: "RGB", 4: "CMYK", 7: "L", 8: "L", 9: "LAB"}
MULTICHANNEL = 7
SAMPLES = {1: "u1", 8: "u1", 16: ">u2", 32: ">f4"}
PROFILE, VERSION_INFO, EXIF = 1039, 1057, 1058
RESOURCES = (PROFILE, VERSION_INFO, EXIF)
RAW, PACKBITS = 0, 1


@dataclass(frozen=True)
class Planes:
    """The merged picture: one channel after another, row by row, from `start` in the file."""

    file: BinaryIO
    start: int
    shape: tuple[int, int, int]
    """Channels, height and width."""
    depth: int
    compression: int
    big: bool

    def read(self, channel: int, bounds: Bounds) -> NDArray[Any]:
        (left, top, right, bottom), height = bounds, self.shape[1]
        start, end = self._rows[[channel * height + top, channel * height + bottom]]
        if end > self.file.seek(0, io.SEEK_END):
            raise EOFError("its last rows are missing")
        self.file.seek(start)
        data = self.file.read(end - start)
        if self.compression == PACKBITS:
            data = bytes(imagecodecs.packbits_decode(data, out=(bottom - top) * self._row_bytes))
        rows = np.frombuffer(data, SAMPLES[self.depth]).reshape(bottom - top, -1)
        if rows[0].nbytes != self._row_bytes:
            raise ValueError("its rows are too short")
        return (np.unpackbits(~rows, axis=1) * 255 if self.depth == 1 else rows)[:, left:right]

    @property
    def _row_bytes(self) -> int:
        return -(-self.shape[2] * self.depth // 8)

    @cached_property
    def _rows(self) -> NDArray[np.int64]:
        """Where each row of the first five channels starts, and where the last one ends."""
        channels, height, _ = self.shape
        count = min(channels, 5) * height
        if self.compression == RAW:
            return self.start + np.arange(count + 1) * self._row_bytes
        length = np.dtype(">u4" if self.big else ">u2")
        self.file.seek(self.start)
        lengths = np.frombuffer(self.file.read(count * length.itemsize), length, count)
        first = self.start + channels * height * length.itemsize
        return np.cumsum([first, *lengths.tolist()])


def open_page(file: BinaryIO, wanted: Wanted) -> Page:
    version, channels, height, width, depth, mode = _unpack(file, ">4xH6xHIIHH")
    wanted.check_size((width, height))
    wanted.check_count(1)
    if mode == MULTICHANNEL and channels in (3, 4):
        mode = channels  # three inks are stored as RGB is, and four as CMYK
    if mode not in MODES or depth not in SAMPLES or channels < Image.getmodebands(MODES[mode]):
        raise ValueError(f"there is no colour mode {mode} with {channels} channels of {depth} bits")
    colours, listed, big = _section(file), _section(file), version == 2
    palette = colours.read(768)
    resources = {number: each.read() for number, each in listed.resources() if number in RESOURCES}
    file.seek(listed.end)
    layers = _count_layers(file, big)
    if resources.get(VERSION_INFO, b"")[4:5] == b"\0":
        raise BadInput(
            "The Photoshop file holds only layers, and no merged picture. "
            "Save it with Maximize Compatibility on."
        )
    [compression] = _unpack(file, ">H")
    if compression not in (RAW, PACKBITS):
        raise BadInput("Photoshop files with a zipped merged picture are not supported.")
    planes = Planes(file, file.tell(), (channels, height, width), depth, compression, big)
    profile = resources.get(PROFILE, b"")

    def read(bounds: Bounds, side: int) -> Pixels:
        pixels = strips.cut(
            lambda part: _strip(planes, part, MODES[mode], layers < 0, palette, profile),
            bounds,
            side,
        )
        return cicp.convert(pixels, None if depth == 32 else profile)

    exif = tags.exif_in_block(resources.get(EXIF, b""))
    # Photoshop stores pixels upright, whatever the EXIF that it carries along says.
    return Page("PSD", (width, height), Orientation(), exif, read)


def _strip(
    planes: Planes, bounds: Bounds, mode: str, transparent: bool, palette: bytes, profile: bytes
) -> Image.Image:
    colours = Image.getmodebands(mode)
    values = np.dstack([planes.read(channel, bounds) for channel in range(colours)])
    if planes.depth == 32:
        values = srgb.from_light(values.astype(np.float32), profile)
    else:
        shift = 8 if planes.depth == 16 else 0
        values = (values >> shift).astype(np.uint8)
        if transparent and mode in ("L", "RGB") and planes.shape[0] > colours:
            # Photoshop has laid the picture on white, and then this changes nothing.
            alpha = (planes.read(colours, bounds) >> shift).astype(np.uint8)
            values = np.maximum(values, ~alpha[..., None])
    if mode == "CMYK":
        values = ~values
    if mode == "LAB":
        values[..., 1:] ^= 128  # Pillow takes a and b as signed
    image = Image.frombytes(mode, (values.shape[1], values.shape[0]), values.tobytes())
    if mode == "P":
        image.putpalette(palette, "RGB;L")
    return Flattener()(image)


def _count_layers(file: BinaryIO, big: bool) -> int:
    """Skips the layers. Their count is negative if the first extra channel is transparency."""
    layout = ">Q" if big else ">I"
    [length] = _unpack(file, layout)
    end = file.tell() + length
    [count] = _unpack(file, ">h") if length and _unpack(file, layout)[0] else [0]
    file.seek(end)
    return count


def _section(file: BinaryIO) -> Chunk:
    """The content that follows its length. The file is left after it."""
    [length] = _unpack(file, ">I")
    return Chunk(file, b"", file.tell(), file.seek(length, io.SEEK_CUR))


def _unpack(file: BinaryIO, layout: str) -> tuple[int, ...]:
    if len(data := file.read(struct.calcsize(layout))) < struct.calcsize(layout):
        raise EOFError("it ends before its picture")
    return struct.unpack(layout, data)
