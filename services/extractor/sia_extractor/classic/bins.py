"""Colour quantisation as two table look-ups a pixel, for Scalable Color and Color Structure.

Hue depends only on the differences between channels, and the other axes of HSV and HMMD only on
the largest and smallest channel. So a pixel's bin is a part for its hue plus a part for its tone.
"""

from collections.abc import Callable

import numpy as np

from sia_extractor.classic.kernel import Bytes, Integers, kernel


class ColorBins:
    """Tabulates `hue(red, green, blue)` and `tone(largest, smallest)`, which add up to a bin."""

    def __init__(
        self,
        hue: Callable[[Integers, Integers, Integers], Integers],
        tone: Callable[[Integers, Integers], Integers],
    ) -> None:
        red, blue = np.indices((512, 512)) - 255
        largest, smallest = np.indices((256, 256))
        self._hues = hue(red, np.zeros_like(red), blue).astype(np.uint8).ravel()
        self._tones = tone(largest, np.minimum(smallest, largest)).astype(np.uint8).ravel()

    def of(self, planes: Bytes) -> Bytes:
        """The bin of each pixel."""
        bins = np.empty(planes.shape[1:], np.uint8)
        keys = np.empty((2, planes.shape[2]), np.uint32)
        _look_up(planes, self._hues, self._tones, keys, bins)
        return bins


@kernel
def _look_up(planes: Bytes, hues: Bytes, tones: Bytes, keys: Integers, bins: Bytes) -> None:
    height, width = bins.shape
    for y in range(height):
        # The arithmetic has a loop of its own so that it vectorises.
        for x in range(width):
            red, green, blue = planes[0, y, x], planes[1, y, x], planes[2, y, x]
            keys[0, x] = 512 * (255 + red - green) + (255 + blue - green)
            keys[1, x] = 256 * max(red, green, blue) + min(red, green, blue)
        for x in range(width):
            bins[y, x] = hues[keys[0, x]] + tones[keys[1, x]]
