"""MPEG-7 Scalable Color: a 256-bin HSV histogram under a Haar transform."""

from functools import cache

import cv2
import numpy as np

from sia_extractor.classic.bins import ColorBins
from sia_extractor.classic.kernel import Bytes, Integers, Reals

# The least share of the image, in 2047ths, that earns each 4-bit code from 1 to 15.
AMPLITUDES = np.array([1, 3, 10, 22, 41, 67, 102, 145, 198, 262, 336, 422, 520, 630, 753])

# The histogram is a grid of 16 tones (4 x value + saturation) by 16 hues.
ALL, EVEN, ODD = range(16), range(0, 16, 2), range(1, 16, 2)
FOURTH, COARSE = range(0, 16, 4), (0, 2, 8, 10)

# Each stage pairs the cells at these tones and hues with those so many tones and hues further on.
HAAR_STAGES = (
    (ALL, EVEN, 0, 1),
    (EVEN, EVEN, 1, 0),
    (COARSE, EVEN, 4, 0),
    (COARSE, FOURTH, 0, 2),
    ((0, 8), FOURTH, 2, 0),
    ((0,), FOURTH, 8, 0),
    ((0,), (0, 8), 0, 4),
    ((0,), (0,), 0, 8),
)
OUTPUT_ORDER = (
    (COARSE, FOURTH),
    (COARSE, (2, 6, 10, 14)),
    ((4, 6, 12, 14), EVEN),
    (ODD, EVEN),
    (ALL, ODD),
)

# fmt: off
OFFSETS = np.array([
    217, -71, -27, -54,  -8, -14, -22, -29,  -6, -13, -11, -22,  -9, -14, -19, -22,
      0,  -1,   0,  -2,   1,  -5,   0,   0,   2,  -2,  -2,   0,   3,  -5,  -1,   4,
      0,   0,   0,  -1,   0,   0,  -1,  -2,  -1,  -1,  -1,  -3,  -1,  -2,  -4,  -5,
     -1,   0,  -2,  -2,  -2,  -3,  -3,   0,   0,   0,   0,   2,  -1,   0,   3,   3,
      0,   0,   0,   0,   0,   0,   0,  -1,  -1,  -1,  -2,  -1,  -2,  -2,  -2,  -1,
      0,   0,   0,  -1,   0,   0,  -1,  -1,  -2,  -1,  -2,  -1,  -3,  -3,  -2,   0,
      0,   0,   0,  -1,   0,   0,  -2,  -2,  -2,  -2,  -2,  -1,  -3,  -3,  -1,   0,
      1,   0,   0,  -1,   0,   0,  -1,   0,  -1,  -1,  -1,   0,  -1,   0,   1,  -1,
      0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,
      0,   0,   0,   1,   0,   0,  -1,   1,   0,   0,   0,   0,   0,   0,  -1,   0,
      0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1,   0,   0,   0,   1,
      0,   0,   0,   1,   0,   0,  -1,   2,   0,   0,   0,   0,   0,   0,  -1,   1,
      0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   0,   1,   0,   0,  -1,   1,
      0,   0,  -1,   1,   0,  -1,  -1,   2,   0,   0,   0,   0,   0,  -1,   0,   1,
      1,   0,  -1,   0,   0,   0,   0,   1,   0,   0,  -1,   0,   0,   0,   0,   1,
      0,   0,   0,   0,   0,  -1,   0,   1,   0,   0,   0,   0,   0,  -1,   0,  -1,
])
BITS = np.array([
    9, 9, 8, 9, 7, 7, 7, 8, 6, 7, 6, 7, 7, 7, 7, 7,
    4, 5, 3, 6, 5, 6, 5, 7, 5, 6, 5, 7, 5, 6, 6, 7,
    3, 3, 3, 5, 3, 3, 5, 5, 5, 4, 5, 5, 5, 5, 5, 5,
    5, 3, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 6, 5,
    2, 2, 3, 4, 2, 2, 3, 4, 4, 4, 5, 5, 5, 5, 5, 5,
    3, 2, 3, 4, 2, 3, 4, 5, 5, 4, 5, 5, 5, 5, 5, 5,
    3, 3, 3, 4, 3, 3, 5, 5, 5, 4, 5, 5, 5, 5, 5, 5,
    4, 3, 4, 4, 3, 4, 4, 4, 4, 3, 4, 4, 5, 5, 5, 5,
    2, 2, 3, 3, 2, 2, 3, 3, 2, 2, 3, 4, 2, 2, 3, 3,
    3, 2, 3, 4, 2, 3, 4, 4, 3, 3, 3, 4, 3, 3, 4, 4,
    3, 2, 3, 3, 2, 2, 3, 3, 3, 2, 3, 4, 2, 3, 4, 4,
    3, 2, 3, 5, 3, 3, 5, 5, 3, 3, 3, 4, 3, 3, 4, 5,
    3, 2, 3, 3, 2, 3, 4, 4, 3, 2, 3, 4, 3, 3, 5, 5,
    3, 2, 3, 5, 3, 4, 5, 5, 3, 3, 3, 4, 3, 3, 4, 4,
    3, 2, 3, 3, 3, 3, 3, 4, 3, 2, 3, 4, 3, 3, 4, 4,
    3, 2, 3, 4, 3, 3, 4, 4, 3, 3, 3, 3, 3, 3, 3, 4,
])
# fmt: on
LIMITS = 2 ** (BITS - 1) - 1


def describe(planes: Bytes) -> Integers:
    bins = _hsv_bins().of(planes)
    counts = cv2.calcHist([bins], [0], None, [256], [0, 256]).ravel().astype(np.int64)
    shares = np.trunc(2047 * counts / bins.size + 0.49999)
    codes = AMPLITUDES.searchsorted(shares, side="right")
    coefficients: Integers = np.clip(_haar_matrix() @ codes - OFFSETS, -LIMITS, LIMITS)
    return coefficients


@cache
def _hsv_bins() -> ColorBins:
    return ColorBins(_hue, _tone)


def _hue(red: Integers, green: Integers, blue: Integers) -> Integers:
    largest = np.maximum(np.maximum(red, green), blue)
    smallest = np.minimum(np.minimum(red, green), blue)
    middle = red + green + blue - largest - smallest
    q = (largest - middle) / np.maximum(largest - smallest, 1)
    sextants = (
        (largest == smallest, 0 * q),
        ((red > green) & (green > blue), 1 - q),
        ((green > blue) & (blue > red), 3 - q),
        (green > blue, 1 + q),
        (red > blue, 5 + q),
        (green > red, 3 + q),
    )
    conditions, positions = zip(*sextants, strict=True)
    position: Reals = np.select(conditions, positions, default=5 - q)
    return (position / 6 * 255).astype(np.int64) // 16


def _tone(largest: Integers, smallest: Integers) -> Integers:
    saturation = 255 * (largest - smallest) // np.maximum(largest, 1)
    tone: Integers = 4 * (largest // 64) + saturation // 64
    return 16 * tone


@cache
def _haar_matrix() -> Integers:
    """The transform is linear, so running it once on the unit vectors gives its matrix."""
    grid = np.eye(256, dtype=np.int64).reshape(16, 16, 256)
    for tones, hues, tone_step, hue_step in HAAR_STAGES:
        tone, hue = np.ix_(tones, hues)
        first, second = grid[tone, hue], grid[tone + tone_step, hue + hue_step]
        grid[tone, hue], grid[tone + tone_step, hue + hue_step] = first + second, second - first
    return np.concatenate([grid[np.ix_(*cells)].reshape(-1, 256) for cells in OUTPUT_ORDER])
