"""Reducing an image to a given long side."""

import cv2
import numpy as np
from numpy.typing import NDArray

# Down to this scale, interpolating is much the same as averaging areas, and several times faster.
SLIGHT = 0.8


def fit(pixels: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """Averages down to `side` pixels on the long side. A smaller image is returned as it is."""
    height, width = pixels.shape[:2]
    scale = side / max(height, width)
    if scale >= 1:
        return pixels
    size = max(1, round(width * scale)), max(1, round(height * scale))
    method = cv2.INTER_LINEAR if scale >= SLIGHT else cv2.INTER_AREA
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)
