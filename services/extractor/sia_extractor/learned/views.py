"""A view: the part of an image that a network is shown, scaled to a grid of patches."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

WIDEST_PHOTO = 1.5
INNER = 145 / 169
"""The share of its patches that a rounded view keeps: 13 x 13, less six in each corner."""


@dataclass(frozen=True)
class View:
    """The central `share` of a frame, as about `patches` patches.

    The frame is the `whole` image, or else the square in the middle of a photograph, which is what
    the networks were trained on. A longer image keeps a longer frame, lest most of it be lost.
    """

    patches: int
    share: float
    whole: bool = False
    mirrored: bool = False
    rounded: bool = False
    """Leaves out the corners, which seldom show the subject and cost as much as the middle."""

    def shown(self, pixels: NDArray[np.uint8], patch: int) -> dict[str, NDArray[Any]]:
        """A graph's inputs: the view's pixels, and which of its patches are `kept`."""
        view = self.of(pixels, patch)
        rows, columns = view.shape[0] // patch, view.shape[1] // patch
        kept = _inner(rows, columns) if self.rounded else np.arange(rows * columns)
        return {"pixels": view, "kept": kept}

    def of_box(self) -> "View":
        """The view of pixels that were cut to their subject already, which crops nothing."""
        return View(self.patches, 1, whole=True)

    def of(self, pixels: NDArray[np.uint8], patch: int) -> NDArray[np.uint8]:
        short, trim = min(pixels.shape[:2]), 1 if self.whole else WIDEST_PHOTO
        height, width = (
            math.ceil(self.share * max(side / trim, short)) for side in pixels.shape[:2]
        )
        top, left = (pixels.shape[0] - height) // 2, (pixels.shape[1] - width) // 2
        centre = pixels[top : top + height, left : left + width]

        columns = min(max(round(math.sqrt(self.patches * width / height)), 1), self.patches)
        rows = round(self.patches / columns)
        scaled = cv2.resize(centre, (columns * patch, rows * patch), interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.flip(scaled, 1) if self.mirrored else scaled, np.uint8)


@dataclass(frozen=True)
class Stretched:
    """The whole image, stretched to a square of `side` pixels."""

    side: int

    def shown(self, pixels: NDArray[np.uint8], patch: int) -> dict[str, NDArray[Any]]:
        square = Image.fromarray(pixels).resize((self.side, self.side), Image.Resampling.BILINEAR)
        return {"pixels": np.asarray(square)}

    def of_box(self) -> "Stretched":
        return self


@cache
def _inner(rows: int, columns: int) -> NDArray[np.intp]:
    down, across = np.ogrid[1 - rows : rows : 2, 1 - columns : columns : 2]
    away = (down * columns) ** 2 + (across * rows) ** 2
    return np.sort(away.argsort(axis=None, kind="stable")[: round(INNER * away.size)])
