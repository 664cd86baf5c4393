"""Tamura's texture features: coarseness, contrast and 16 shares of gradient direction."""

import math

import cv2
import numpy as np

from sia_extractor.classic.kernel import Bytes, Integers, Reals, kernel

SIDE = 256  # coarseness is in pixels, so larger images are reduced to this first
SCALES = 5  # windows of 2, 4, 8, 16 and 32 pixels
REACH = 2**SCALES
LEAST_GRADIENT = 12
DIRECTIONS = 16

# The slopes that part one direction from the next, from level to upright.
SLOPES = tuple(np.float32(math.tan((i + 0.5) * math.pi / DIRECTIONS)) for i in range(8))


def describe(planes: Bytes) -> Reals:
    _, height, width = planes.shape
    grey = np.empty((height, width), np.uint8)
    _to_grey(planes, grey)
    scale = SIDE / max(height, width)
    if scale < 1:
        size = max(1, round(width * scale)), max(1, round(height * scale))
        grey = np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8)
    return np.array([coarseness(grey), contrast(grey), *directions(grey)])


@kernel
def _to_grey(planes: Bytes, grey: Bytes) -> None:
    height, width = grey.shape
    for y in range(height):
        for x in range(width):
            red, green, blue = planes[0, y, x], planes[1, y, x], planes[2, y, x]
            grey[y, x] = np.uint32(299 * red + 587 * green + 114 * blue + 500) // np.uint32(1000)


def coarseness(grey: Bytes) -> float:
    """The mean over pixels of the window size at which the two sides differ most: 2 to 32."""
    padded = cv2.copyMakeBorder(grey, REACH, REACH, REACH, REACH, cv2.BORDER_REPLICATE)
    integral = cv2.integral(padded)
    strongest, best = np.full(grey.shape, -1, np.int32), np.empty(grey.shape, np.int32)
    for scale in range(1, SCALES + 1):
        _try_window(integral, 2**scale, strongest, best)
    return float(best.mean())


@kernel
def _try_window(integral: Integers, size: int, strongest: Integers, best: Integers) -> None:
    """Integer sums, all scaled to the largest window, keep ties exact: the smaller size wins."""
    height, width = best.shape
    weight = np.int32((REACH // size) ** 2)
    far, near, middle = np.uint64(size), np.uint64(size // 2), np.uint64(REACH)
    for row in range(height):
        y = middle + np.uint64(row)
        top, bottom = integral[y - near], integral[y + near]
        above, level, below = integral[y - far], integral[y], integral[y + far]
        for column in range(width):
            x = middle + np.uint64(column)
            across = bottom[x + far] - 2 * bottom[x] + bottom[x - far]
            across -= top[x + far] - 2 * top[x] + top[x - far]
            down = below[x + near] - 2 * level[x + near] + above[x + near]
            down -= below[x - near] - 2 * level[x - near] + above[x - near]
            difference = np.int32(max(abs(np.int32(across)), abs(np.int32(down))) * weight)
            if difference > strongest[row, column]:
                strongest[row, column], best[row, column] = difference, size


def contrast(grey: Bytes) -> float:
    """The standard deviation over the fourth root of the kurtosis: 0 to 127.5."""
    shares = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel().astype(float) / grey.size
    squares = (np.arange(256) - shares @ np.arange(256)) ** 2
    variance, fourth_moment = shares @ squares, shares @ squares**2
    return float(variance / fourth_moment**0.25) if variance else 0.0


def directions(grey: Bytes) -> Reals:
    """The share of strong gradients at each multiple of pi/16, clockwise from pointing right."""
    bins = np.full(grey.shape, DIRECTIONS, np.uint8)
    _bin_gradients(grey, bins)
    counts = cv2.calcHist([bins], [0], None, [DIRECTIONS], [0, DIRECTIONS]).ravel().astype(float)
    shares: Reals = counts / max(counts.sum(), 1)
    return shares


@kernel
def _bin_gradients(grey: Bytes, bins: Bytes) -> None:
    """Prewitt's operator. Weak gradients and the image's rim get the bin past the last."""
    height, width = grey.shape
    for y in range(height - 2):
        for x in range(width - 2):
            dx = dy = np.float32(0)
            for i in range(3):
                dx += np.float32(grey[y + i, x + 2]) - np.float32(grey[y + i, x])
                dy += np.float32(grey[y + 2, x + i]) - np.float32(grey[y, x + i])
            steps = 0
            for i in range(len(SLOPES)):
                steps += int(abs(dy) > abs(dx) * SLOPES[i])
            direction = (steps if dx * dy >= 0 else -steps) % DIRECTIONS
            bins[y, x] = direction if abs(dx) + abs(dy) >= 2 * LEAST_GRADIENT else DIRECTIONS
