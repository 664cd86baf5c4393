"""EXIF orientation: boxes go from the upright image to the stored one, and pixels come back."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base

Size = tuple[int, int]
Bounds = tuple[int, int, int, int]
"""Left, top, right and bottom; the last two lie just outside."""


class Orientation(NamedTuple):
    """The steps, in order, that stand a stored image upright."""

    transpose: bool = False
    mirror: bool = False
    flip: bool = False

    @staticmethod
    def of(exif: Mapping[int, Any]) -> "Orientation":
        return _BY_TAG.get(exif.get(Base.Orientation, 1), Orientation())

    def turn(self, size: Size) -> Size:
        return (size[1], size[0]) if self.transpose else size

    def to_stored(self, bounds: Bounds, upright_size: Size) -> Bounds:
        (left, top, right, bottom), (width, height) = bounds, upright_size
        if self.mirror:
            left, right = width - right, width - left
        if self.flip:
            top, bottom = height - bottom, height - top
        return (top, left, bottom, right) if self.transpose else (left, top, right, bottom)

    def to_upright(self, pixels: NDArray[Any]) -> NDArray[np.uint8]:
        if self.transpose:
            pixels = cv2.transpose(pixels)
        if self.mirror:
            pixels = cv2.flip(pixels, 1)
        if self.flip:
            pixels = cv2.flip(pixels, 0)
        return pixels


_BY_TAG = {
    2: Orientation(mirror=True),
    3: Orientation(mirror=True, flip=True),
    4: Orientation(flip=True),
    5: Orientation(transpose=True),
    6: Orientation(transpose=True, mirror=True),
    7: Orientation(transpose=True, mirror=True, flip=True),
    8: Orientation(transpose=True, flip=True),
}
