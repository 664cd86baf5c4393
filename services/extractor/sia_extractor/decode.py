"""The one decoder: a file's bytes become the upright sRGB pixels that a person sees."""

import io
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sia_extractor import formats, metadata, resize, srgb
from sia_extractor.flatten import Flattener
from sia_extractor.orientation import Bounds, Orientation
from sia_shared.domain.annotation import Box, Metadata
from sia_shared.errors import BadInput

STRIP_PIXELS = 2**20

# A decoder's cheap reduced scale is taken even when it falls a little short of the wanted side:
# a quarter of a phone photo's 4032 pixels is 1008.
NEAR_ENOUGH = 15 / 16


@dataclass(frozen=True)
class Picture:
    """`pixels` is height x width x 3. `metadata` speaks of the whole image at full size."""

    pixels: NDArray[np.uint8]
    metadata: Metadata
    file_size: int


def decode(
    source: bytes | BinaryIO,
    *,
    page: int = 1,
    box: Box | None = None,
    max_pixels: int = 250_000_000,
    full_size: tuple[int, int] | None = None,
    side: int = 1024,
) -> Picture:
    """The image, or `box` in it, reduced if need be to at most `side` pixels on its long side.

    A stream must be seekable. `full_size` says that `source` is a reduced copy of an image of
    that upright size, to which `box` and the metadata then refer.
    """
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    file_size = file.seek(0, io.SEEK_END)
    file.seek(0)
    with formats.open_page(file, page, max_pixels) as (image, pages):
        flatten = Flattener.of(image)
        exif = metadata.read_exif(image)
        orientation = Orientation.of(exif)
        size = orientation.turn(image.size)
        facts = metadata.collect(image, exif, full_size or size, page, pages)
        bounds = orientation.to_stored(_locate(box, full_size or size, size), size)

        left, top, right, bottom = bounds
        reduction = max(right - left, bottom - top) / (side * NEAR_ENOUGH)
        loaded, scale = formats.load(image, reduction)
        bounds = left // scale, top // scale, -(-right // scale), -(-bottom // scale)
        pixels = resize.fit(_cut(loaded, bounds, flatten, side), side)
        pixels = srgb.convert(pixels, image.info.get("icc_profile"))
    return Picture(orientation.to_upright(pixels), facts, file_size)


def _locate(box: Box | None, full_size: tuple[int, int], size: tuple[int, int]) -> Bounds:
    """The pixels that `box`, drawn on an image of `full_size`, touches in its copy of `size`."""
    (full_width, full_height), (width, height) = full_size, size
    x, y, across, down = box or (0, 0, *full_size)
    left, right = max(x, 0), min(x + across, full_width)
    top, bottom = max(y, 0), min(y + down, full_height)
    if left >= right or top >= bottom:
        raise BadInput(
            f"The box {x},{y},{across},{down} covers no part of the "
            f"{full_width}x{full_height} image."
        )
    return (
        left * width // full_width,
        top * height // full_height,
        -(-right * width // full_width),
        -(-bottom * height // full_height),
    )


def _cut(image: Image.Image, bounds: Bounds, flatten: Flattener, side: int) -> NDArray[np.uint8]:
    """Flattens and reduces to under twice `side`, by strips, so a huge image is never copied."""
    left, top, right, bottom = bounds
    factor = max(1, max(right - left, bottom - top) // side)
    rows = factor * max(1, STRIP_PIXELS // (right - left) // factor)
    strips = (image.crop((left, y, right, min(y + rows, bottom))) for y in range(top, bottom, rows))
    return np.concatenate([np.asarray(flatten(strip).reduce(factor)) for strip in strips])
