"""MPEG-7's five edge filters, which the Edge Histogram and CEDD apply to blocks of 2 x 2 cells."""

import math

import numpy as np

from sia_extractor.classic.kernel import Reals


def strengths(cells: Reals) -> Reals:
    """Vertical, horizontal, 45 degrees, 135 degrees and non-directional, each by row and column."""
    a, b, c, d = cells[::2, ::2], cells[::2, 1::2], cells[1::2, ::2], cells[1::2, 1::2]
    filters = [
        (a + c) - (b + d),
        (a + b) - (c + d),
        math.sqrt(2) * (a - d),
        math.sqrt(2) * (b - c),
        2 * (a - b - c + d),
    ]
    return np.abs(filters)
