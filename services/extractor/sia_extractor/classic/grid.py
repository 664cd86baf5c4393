"""Cutting an image into cells and adding up each one."""

import numpy as np

from sia_extractor.classic.kernel import Bytes, Integers, kernel


def even(length: int) -> int:
    return length // 2 * 2


def cuts(count: int, size: int) -> Integers:
    """The edges of `count` cells of `size` pixels, laid from zero."""
    return np.arange(count + 1) * size


def areas(rows: Integers, columns: Integers) -> Integers:
    return np.outer(np.diff(rows), np.diff(columns))


def cell_sums(planes: Bytes, rows: Integers, columns: Integers) -> Integers:
    """Each plane's sum over each cell. `rows` and `columns` hold the cells' edges."""
    sums = np.empty((len(planes), len(rows) - 1, len(columns) - 1), np.int64)
    _add_cells(planes, rows, columns, np.empty(columns[-1], np.uint32), sums)
    return sums


@kernel
def _add_cells(
    planes: Bytes, rows: Integers, columns: Integers, strip: Integers, sums: Integers
) -> None:
    for plane in range(len(planes)):
        for row in range(len(rows) - 1):
            for x in range(len(strip)):
                strip[x] = 0
            for y in range(rows[row], rows[row + 1]):
                for x in range(len(strip)):
                    strip[x] += planes[plane, y, x]
            for column in range(len(columns) - 1):
                total = 0
                for x in range(columns[column], columns[column + 1]):
                    total += strip[np.uint64(x)]
                sums[plane, row, column] = total


def stretch(planes: Bytes, least: int) -> Bytes:
    """Repeats each pixel `least` times along any side that is shorter than `least`."""
    for axis in (1, 2):
        if planes.shape[axis] < least:
            planes = planes.repeat(least, axis)
    return planes
