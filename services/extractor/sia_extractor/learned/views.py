"""A view: the part of an image that a network is shown, scaled to a grid of patches."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class View:
    """The centre of an image, `share` of its short side across, as about `patches` patches.

    A `whole` view has the image's shape. Any other is halfway from that to a square, since the
    subject is seldom at the far ends.
    """

    patches: int
    share: float
    whole: bool = False
    mirrored: bool = False

    def of(self, pixels: NDArray[np.uint8], patch: int) -> NDArray[np.uint8]:
        short = min(pixels.shape[:2])
        height, width = (
            math.ceil(self.share * (side if self.whole else math.sqrt(side * short)))
            for side in pixels.shape[:2]
        )
        top, left = (pixels.shape[0] - height) // 2, (pixels.shape[1] - width) // 2
        centre = pixels[top : top + height, left : left + width]

        columns = min(max(round(math.sqrt(self.patches * width / height)), 1), self.patches)
        rows = round(self.patches / columns)
        scaled = cv2.resize(centre, (columns * patch, rows * patch), interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.flip(scaled, 1) if self.mirrored else scaled, np.uint8)
