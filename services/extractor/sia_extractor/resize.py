"""Reducing an image to a given long side."""

import cv2
import numpy as np
from numpy.typing import NDArray


def fit(pixels: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """Averages down to `side` pixels on the long side. A smaller image is returned as it is."""
    height, width = pixels.shape[:2]
    ratio = max(height, width) / side
    if ratio <= 1:
        return pixels
    size = max(1, round(width / ratio)), max(1, round(height / ratio))
    if ratio >= 2:
        return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    # Blurring as much as area averaging would, then interpolating, takes a third of its time.
    variance = (ratio**2 - 1) / 12
    blur = np.array([variance / 2, 1 - variance, variance / 2], np.float32)
    return np.asarray(cv2.resize(cv2.sepFilter2D(pixels, -1, blur, blur), size), np.uint8)
