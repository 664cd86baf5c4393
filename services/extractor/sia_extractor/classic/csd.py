"""MPEG-7 Color Structure: in how many 8 x 8 windows each of 256 HMMD colours occurs."""

import math
from functools import cache

import numpy as np

from sia_extractor.classic.bins import ColorBins
from sia_extractor.classic.grid import stretch
from sia_extractor.classic.kernel import Bytes, Integers, Reals, kernel

WINDOW = 8
WINDOWS_PER_WORD = 64 - WINDOW + 1

# HMMD is cut into five subspaces by Diff, the largest channel less the smallest.
LEAST_DIFF = np.array([0, 6, 20, 60, 110])
HUE_LEVELS = np.array([1, 4, 16, 16, 16])
SUM_LEVELS = np.array([32, 8, 4, 4, 4])
FIRST_BIN = np.array([224, 192, 128, 64, 0])

# A share of the windows becomes a code along the line through these points.
SHARES = (0, 1e-12, 0.037, 0.08, 0.195, 0.32, 1)
CODES = (0, 1, 26, 46, 81, 116, 256)


def describe(planes: Bytes) -> Reals:
    bins = _hmmd_bins().of(stretch(_subsample(planes), WINDOW))
    counts = np.zeros(256, np.uint64)
    _count_windows(bins, np.empty((WINDOW, 256), np.uint64), counts)
    windows = (bins.shape[0] - WINDOW + 1) * (bins.shape[1] - WINDOW + 1)
    codes: Reals = np.interp(counts / windows, SHARES, CODES) // 1
    return codes.clip(max=255)


def _subsample(planes: Bytes) -> Bytes:
    """Keeps the window's share of the image about the same at every size."""
    _, height, width = planes.shape
    step = 2 ** max(0, math.floor(0.5 * math.log2(width * height) - 7.5))
    sampled = planes[:, ::step, ::step]
    return np.ascontiguousarray(sampled[:, : max(1, height // step), : max(1, width // step)])


@kernel
def _count_windows(bins: Bytes, seen: Integers, counts: Integers) -> None:
    """Works down strips 64 pixels wide. `seen[y % 8, bin]` has a bit for each such pixel in row y.

    Smearing those bits over a window's height and width leaves one for each window with the bin.
    """
    height, width = bins.shape
    for left in range(0, width - WINDOW + 1, WINDOWS_PER_WORD):
        span = min(64, width - left)
        whole_windows = np.uint64((1 << (span - WINDOW + 1)) - 1)
        for y in range(height):
            row, pixels = seen[y % WINDOW], bins[y, left:]
            for color in range(256):
                row[color] = 0
            for x in range(span):
                row[pixels[x]] |= np.uint64(1 << x)
            if y < WINDOW - 1:
                continue
            for color in range(256):
                bits = np.uint64(0)
                for line in range(WINDOW):
                    bits |= seen[line, color]
                bits |= bits >> np.uint64(1)
                bits |= bits >> np.uint64(2)
                bits |= bits >> np.uint64(4)
                counts[color] += _count_bits(bits & whole_windows)


@kernel
def _count_bits(bits: np.uint64) -> np.uint64:
    """The compiler turns this loop into one instruction."""
    count = np.uint64(0)
    while bits:
        bits &= bits - np.uint64(1)
        count += np.uint64(1)
    return count


@cache
def _hmmd_bins() -> ColorBins:
    return ColorBins(_hue, _tone)


def _hue(red: Integers, green: Integers, blue: Integers) -> Integers:
    largest = np.maximum(np.maximum(red, green), blue)
    diff = largest - np.minimum(np.minimum(red, green), blue)
    channel = [red == largest, green == largest]
    # In float32, as the reference has it: that decides which way some half degrees round.
    lean = np.select(channel, [green - blue, blue - red], red - green).astype(np.float32)
    sextant = np.select(channel, [0, 2], 4).astype(np.float32)
    degrees = (sextant + lean / np.maximum(diff, 1).astype(np.float32)) * 60 % 360
    hue = (degrees.astype(np.float64) + 0.5).astype(np.int64) % 360
    subspace = LEAST_DIFF.searchsorted(diff, side="right") - 1
    part: Integers = hue * HUE_LEVELS[subspace] // 360 * SUM_LEVELS[subspace]
    return part


def _tone(largest: Integers, smallest: Integers) -> Integers:
    subspace = LEAST_DIFF.searchsorted(largest - smallest, side="right") - 1
    least, levels = LEAST_DIFF[subspace], SUM_LEVELS[subspace]
    total = (largest + smallest + 1) // 2
    level = (2 * total - least) * levels // (2 * (255 - least))
    part: Integers = FIRST_BIN[subspace] + np.minimum(level, levels - 1)
    return part
