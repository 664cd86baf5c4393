"""Fuzzy Color and Texture Histogram: 24 fuzzy colours in each of eight classes of Haar energy."""

import numpy as np

from sia_extractor.classic import fuzzy
from sia_extractor.classic.grid import areas, cell_sums, cuts, even
from sia_extractor.classic.kernel import Bytes, Integers, Reals, kernel

# Where a band's energy goes from low to high: top against bottom, left against right, diagonal.
RAMPS = ((20, 80), (20, 90), (20, 90))

# fmt: off
LEVELS = np.array([
    [130.0888, 9317.3130, 22434.3557, 43120.5486,
     83168.6402, 101430.5259, 174840.6584, 224480.4148],
    [130.0888, 9317.3130, 22434.3557, 43120.5486,
     83168.6402, 151430.5259, 174840.6584, 224480.4148],
    [239.7695, 17321.7043, 39113.6432, 69333.5121,
     79122.4640, 90980.3326, 161795.9330, 184729.9865],
    [180.1969, 23730.0245, 41457.1529, 53918.5544,
     69122.4640, 81980.3326, 91795.9330, 124729.9865],
])[[0, 1, 2, 2, 2, 2, 3, 3]]
# fmt: on


def describe(planes: Bytes) -> Integers:
    _, height, width = planes.shape
    if min(height, width) <= 4:
        return np.zeros(192, np.int64)
    grey = np.empty((1, height, width), np.uint8)
    _to_grey(planes, grey)
    rows, columns = _cells(height), _cells(width)
    means = cell_sums(grey, rows, columns)[0] / areas(rows, columns)
    energies = np.zeros((3, len(rows) // 4, len(columns) // 4))
    _add_squared_details(means, energies)
    classes = _classes(np.sqrt(energies / 4))
    return fuzzy.histogram(planes, rows[::4].copy(), columns[::4].copy(), classes, LEVELS)


def _cells(length: int) -> Integers:
    """Four cells to a block. A block that reaches the last pixel is dropped."""
    block = max(4, even(length // 40))
    return cuts((length - 1) // block * 4, block) // 4


@kernel
def _to_grey(planes: Bytes, grey: Bytes) -> None:
    _, height, width = planes.shape
    for y in range(height):
        for x in range(width):
            red, green, blue = planes[0, y, x], planes[1, y, x], planes[2, y, x]
            grey[0, y, x] = int(0.114 * blue + 0.587 * green + 0.299 * red)


@kernel
def _add_squared_details(means: Reals, energies: Reals) -> None:
    for row in range(len(means) // 2):
        top, bottom = means[2 * row], means[2 * row + 1]
        for column in range(len(top) // 2):
            a, b = top[2 * column], top[2 * column + 1]
            c, d = bottom[2 * column], bottom[2 * column + 1]
            details = (-a - b + c + d, a - b + c - d, -a + b + c - d)
            for band in range(3):
                # The reference wraps to a signed byte, so stored FCTH vectors all do.
                wrapped = (int(abs(details[band])) + 128) % 256 - 128
                energies[band, row // 2, column // 2] += wrapped * wrapped


def _classes(energies: Reals) -> Reals:
    """A class has a bit for each band, set for high energy. Its weakest membership counts."""
    classes = np.ones_like(energies[:1])
    for energy, (start, end) in zip(energies, RAMPS, strict=True):
        high = ((energy - start) / (end - start)).clip(0, 1)
        classes = np.concatenate([np.minimum(classes, 1 - high), np.minimum(classes, high)])
    return classes
