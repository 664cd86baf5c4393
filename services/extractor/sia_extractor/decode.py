"""The one decoder: a file's bytes become the upright sRGB pixels that a person sees."""

import io
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from sia_extractor.decoding import formats, metadata, strips
from sia_extractor.decoding.orientation import Bounds, Size
from sia_extractor.decoding.page import Wanted
from sia_shared.domain.annotation import Box, Metadata
from sia_shared.errors import BadInput
from sia_shared.formats import embedded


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
    with formats.open_page(file, Wanted(page, max_pixels)) as opened:
        size = opened.orientation.turn(opened.size)
        full_size = full_size or size
        bounds = strips.rescale(_clip(box, full_size), full_size, size)
        pixels = opened.read(opened.orientation.to_stored(bounds, size), side)
    facts = metadata.collect(opened, page, full_size, embedded.read(file))
    return Picture(opened.orientation.to_upright(pixels), facts, file_size)


def _clip(box: Box | None, size: Size) -> Bounds:
    """The part of an image of `size` that `box` covers."""
    width, height = size
    x, y, across, down = box or (0, 0, width, height)
    left, right = max(x, 0), min(x + across, width)
    top, bottom = max(y, 0), min(y + down, height)
    if left >= right or top >= bottom:
        raise BadInput(
            f"The box {x},{y},{across},{down} covers no part of the {width}x{height} image."
        )
    return left, top, right, bottom
