"""Color and Edge Directivity Descriptor: 24 fuzzy colours in each of six classes of edge."""

import numpy as np

from sia_extractor.classic import edges, fuzzy
from sia_extractor.classic.grid import cuts, even, stretch
from sia_extractor.classic.kernel import Bytes, Integers, Reals, kernel

LEAST_STRENGTH = 14

# Class 0 is for blocks with no edge. For classes 1 to 5: the edge filter, and the share of the
# strongest response that it must exceed.
FILTERS = [4, 1, 0, 2, 3]
THRESHOLDS = np.array([0.68, 0.98, 0.98, 0.98, 0.98]).reshape(5, 1, 1)

# fmt: off
LEVELS = np.array([
    [180.1969, 23730.0245, 61457.1529, 113918.5544,
     179122.4640, 260980.3326, 341795.9330, 554729.9865],
    [209.2518, 22490.5873, 60250.8935, 120705.7881,
     181128.0871, 234132.0814, 325660.6177, 520702.1759],
    [405.4642, 4877.9763, 10882.1701, 18167.2391,
     27043.3856, 38129.4132, 52675.2213, 79555.4026],
    [968.8848, 10725.1590, 24161.2054, 41555.9173,
     62895.6284, 93066.2714, 136976.1332, 262897.8606],
])[[0, 1, 2, 2, 3, 3]]
# fmt: on


def describe(planes: Bytes) -> Integers:
    planes = stretch(planes, 2)
    _, height, width = planes.shape
    rows, columns = (_blocks(length, min(height, width)) for length in (height, width))
    cell_height, cell_width = rows[1] // 2, columns[1] // 2
    sums = np.zeros((2 * len(rows) - 2, 2 * len(columns) - 2))
    _add_grey(planes, cell_height, cell_width, np.empty(columns[-1]), sums)
    strengths = edges.strengths(np.trunc(sums * (1 / (cell_height * cell_width))))
    return fuzzy.histogram(planes, rows, columns, _classes(strengths), LEVELS)


def _blocks(length: int, short_side: int) -> Integers:
    count = 40 if short_side >= 80 else 20 if short_side >= 40 else length // 2
    return cuts(count, even(length // count))


@kernel
def _add_grey(planes: Bytes, cell_height: int, cell_width: int, grey: Reals, sums: Reals) -> None:
    """Adds each cell's pixels in reading order: the rounding of another order changes vectors."""
    rows, columns = sums.shape
    for y in range(rows * cell_height):
        for x in range(len(grey)):
            grey[x] = 0.114 * planes[2, y, x] + 0.587 * planes[1, y, x] + 0.299 * planes[0, y, x]
        row = sums[y // cell_height]
        for x in range(cell_width):
            for column in range(columns):
                row[column] += grey[np.uint64(column * cell_width + x)]


def _classes(strengths: Reals) -> Reals:
    strongest = strengths.max(axis=0)
    flat = strongest < LEAST_STRENGTH
    edged = (strengths[FILTERS] / np.maximum(strongest, 1) > THRESHOLDS) & ~flat
    return np.concatenate([flat[np.newaxis], edged], dtype=np.float64)
