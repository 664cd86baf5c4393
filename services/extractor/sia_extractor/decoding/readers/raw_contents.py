"""What a camera raw file holds beside the sensor's data: previews and tags."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import BinaryIO

import rawpy
from PIL import Image
from PIL.ExifTags import IFD, Base
from tifffile import COMPRESSION, PHOTOMETRIC, TiffPage

from sia_extractor.decoding import strips, tags
from sia_extractor.decoding.orientation import Bounds, Orientation, Size
from sia_extractor.decoding.page import DAMAGE, Exif, Page, Pixels, Wanted
from sia_extractor.decoding.readers import directories, pillow
from sia_extractor.decoding.readers.tiff_colours import Rendering
from sia_shared.domain.chunks import Chunk
from sia_shared.errors import TooLarge

# The boxes of a CR3 file.
CANON_TAGS = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
CANON_PREVIEW = bytes.fromhex("eaf42b5e1c984b88b9fbb7dc406e4d16")


JPEG_START = b"\xff\xd8\xff"
# A lossless or 12-bit JPEG holds sensor data, and Pillow refuses it.
UNUSABLE = (*DAMAGE, TooLarge, Image.DecompressionBombError, rawpy.LibRawError)
SAME_SHAPE = 0.02
CROPPED_IN_EDITOR = re.compile(rb"crs:HasCrop(=.|>)True")


class Contents:
    def __init__(self, file: BinaryIO, raw: rawpy.RawPy | None, wanted: Wanted) -> None:
        self._file, self._raw, self._wanted = file, raw, wanted
        self._is_cr3 = Chunk.whole(file).read(12)[4:] == b"ftypcrx "
        self._directories: list[TiffPage] = []
        with suppress(*DAMAGE):
            self._directories = [each for family in directories.read(file) for each in family]

    def default_crop(self) -> Size | None:
        """The size of the picture, as a DNG states it."""
        for each in filter(directories.holds_sensor_data, self._directories):
            if not each.is_reduced:
                match each.tags.valueof(Base.DefaultCropSize):
                    case (width, height):
                        return int(width), int(height)
                    case (width, per_width, height, per_height) if per_width and per_height:
                        return round(width / per_width), round(height / per_height)
        return None

    def stated_size(self) -> Size | None:
        """The size of the picture by the file's own tags, which a preview's are not."""
        sensors = filter(directories.holds_sensor_data, self._directories)
        sizes = [(each.imagewidth, each.imagelength) for each in sensors]
        exif = self._own_exif
        match exif.get(Base.ExifImageWidth), exif.get(Base.ExifImageHeight):
            case int(width), int(height) if not sizes:
                return width, height
        return self.default_crop() or max(sizes, default=None)

    def preview(self, size: Size, orientation: Orientation, side: float) -> Page | None:
        """The smallest preview of the whole picture that is `side` long, or else the largest.

        One of another shape is cropped or padded, so boxes could not be placed on it.
        """
        best = None
        if self._was_cropped():
            return None
        for found in self._previews():
            if not _same_shape(found.size, size):
                if not _same_shape(orientation.turn(found.size), size):
                    continue
                found = _laid_back(found, orientation)
            if max(found.size) >= side:
                return found
            if best is None or found.size > best.size:
                best = found
        return best

    def exif(self) -> Exif:
        own = self._own_exif
        # Fujifilm has its tags in the preview, and Panasonic some of them.
        in_preview = not own or any(each.imagewidth == 0 for each in self._directories[:1])
        if in_preview and self._largest:
            return self._largest.exif | {tag: value for tag, value in own.items() if value}
        return own

    @cached_property
    def _own_exif(self) -> Exif:
        if self._is_cr3:
            return self._cr3_exif()
        return directories.exif_of(self._file, self._directories[0]) if self._directories else {}

    def _was_cropped(self) -> bool:
        """Whether it is a DNG in which an editor may have drawn the previews anew, cropped."""
        for main in self._directories[:1]:
            xmp = main.tags.valueof(Base.XMLPacket)
            if Base.DNGVersion in main.tags and isinstance(xmp, bytes):
                return bool(CROPPED_IN_EDITOR.search(xmp))
        return False

    def _previews(self) -> Iterator[Page]:
        """The cheapest first. LibRaw knows every make, but gives only the largest."""
        for chunk in sorted(self._jpegs(), key=lambda chunk: chunk.end - chunk.start):
            with suppress(*UNUSABLE):
                if chunk.read(3) == JPEG_START:
                    yield self._open(chunk.read(chunk.end - chunk.start))
        for each in self._directories:
            if each.is_reduced and each.photometric == PHOTOMETRIC.RGB:
                size = each.imagewidth, each.imagelength
                with suppress(*UNUSABLE):
                    self._wanted.check_size(size)
                    yield _bare(size, Rendering(each, self._wanted).read)
        if self._largest:
            yield self._largest

    def _jpegs(self) -> Iterator[Chunk]:
        size = Chunk.whole(self._file).end
        for each in self._directories:
            is_jpeg = each.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
            if Base.JpegIFOffset in each.tags:
                start, length = map(each.tags.valueof, (Base.JpegIFOffset, Base.JpegIFByteCount))
            elif is_jpeg and each.photometric == PHOTOMETRIC.YCBCR and len(each.dataoffsets) == 1:
                start, length = each.dataoffsets[0], each.databytecounts[0]
            else:
                continue
            if isinstance(start, int) and isinstance(length, int) and start + length <= size:
                yield Chunk(self._file, b"", start, start + length)
        for box in _with_id(Chunk.whole(self._file), CANON_PREVIEW) if self._is_cr3 else ():
            if box.end <= size:
                yield box.after(max(0, box.read(64).find(JPEG_START)))

    @cached_property
    def _largest(self) -> Page | None:
        if self._raw is None:
            return None
        with suppress(*UNUSABLE):
            data = self._raw.extract_thumb().data
            if isinstance(data, bytes):
                return self._open(data)
            if data.shape[2:] == (3,):
                return _bare((data.shape[1], data.shape[0]), partial(strips.cut_array, data))
        return None

    def _open(self, jpeg: bytes) -> Page:
        return pillow.open_page(io.BytesIO(jpeg), self._wanted)

    def _cr3_exif(self) -> Exif:
        """The main tags, the camera's and the GPS tags each have a box."""
        whole = Chunk.whole(self._file)
        boxes = (box for moov in whole.find(b"moov") for box in _with_id(moov, CANON_TAGS))
        blocks = {each.kind: each.read() for box in boxes for each in box.children()}
        main, camera, gps = (
            tags.first_directory(blocks.get(kind, b"")) for kind in (b"CMT1", b"CMT2", b"CMT4")
        )
        return camera | main | {IFD.GPSInfo: gps}


def _bare(size: Size, read: Callable[[Bounds, int], Pixels]) -> Page:
    return Page("RAW", size, Orientation(), {}, read)


def _with_id(parent: Chunk, uuid: bytes) -> Iterator[Chunk]:
    return (box.after(16) for box in parent.find(b"uuid") if box.read(16) == uuid)


def _same_shape(size: Size, other: Size) -> bool:
    return abs(size[0] * other[1] / (size[1] * other[0]) - 1) <= SAME_SHAPE


def _laid_back(upright: Page, orientation: Orientation) -> Page:
    """A preview that was stored upright, turned as the sensor lay."""
    back = orientation._replace(mirror=orientation.flip, flip=orientation.mirror)
    size = back.turn(upright.size)

    def read(bounds: Bounds, side: int) -> Pixels:
        return back.to_upright(upright.read(back.to_stored(bounds, size), side))

    return replace(upright, size=size, read=read)
