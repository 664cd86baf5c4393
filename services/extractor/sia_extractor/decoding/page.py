"""What every reader is asked for, and what it hands back: a page that is not yet decoded."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sia_extractor.decoding.orientation import Bounds, Orientation, Size
from sia_shared.errors import BadInput, TooLarge

Pixels = NDArray[np.uint8]
Exif = dict[int, Any]
"""The main tags and the camera's, with the GPS tags under `IFD.GPSInfo`."""

# Rows cost memory of their own, so a count of pixels alone does not bound it.
MAX_SIDE = 1_000_000

# What the libraries raise on bytes that they cannot make sense of.
DAMAGE = (
    OSError,
    EOFError,
    SyntaxError,
    ValueError,
    TypeError,
    AttributeError,
    LookupError,
    ArithmeticError,
    RuntimeError,
    struct.error,
)


@dataclass(frozen=True)
class Page:
    """One of a file's `count` pictures.

    `read(bounds, side)` decodes a part of it as sRGB, at most `side` pixels on the long side.
    `size`, the bounds and the pixels are as stored, before `orientation` is applied.
    """

    format: str
    size: Size
    orientation: Orientation
    exif: Exif
    read: Callable[[Bounds, int], Pixels]
    count: int = 1


@dataclass(frozen=True)
class Wanted:
    """The page to open, counted from 1, and the most pixels that it may have."""

    page: int
    max_pixels: int

    def check_count(self, count: int) -> None:
        if not 1 <= self.page <= count:
            raise BadInput(f"There is no page {self.page}: the file has {count}, counted from 1.")

    def check_size(self, size: Size) -> None:
        subject = f"The {size[0]}x{size[1]} image"
        if min(size) < 1:
            raise ValueError("it has no pixels")
        if size[0] * size[1] > self.max_pixels:
            raise self.too_large(subject)
        if max(size) > MAX_SIDE:
            raise TooLarge(f"{subject} is over the limit of {MAX_SIDE:,} pixels a side.")

    def too_large(self, subject: str) -> TooLarge:
        limit = f"{self.max_pixels:,} pixels (SIA_MAX_PIXELS)"
        return TooLarge(f"{subject} is over the limit of {limit}.")
