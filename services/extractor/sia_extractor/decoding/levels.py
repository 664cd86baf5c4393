"""Chooses black and white for deep samples, which may be a photo's or an instrument's readings."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Values that stand for "no data" in many files that do not say so.
SENTINELS = (-9999, -32767, -32768)
LARGEST_READING = np.float32(1e30)

OUTLIERS = 0.001
"""The share of values, at either end, that may lie far from the others."""
FAR = 10


def has_data(values: NDArray[Any], no_data: float | None) -> NDArray[np.bool_]:
    """Where the values are readings: not `no_data`, a sentinel, infinite or not a number."""
    known = (
        abs(values) < LARGEST_READING if values.dtype.kind == "f" else np.ones_like(values, bool)
    )
    markers = [] if no_data is None else [no_data]
    for marker in markers + list(SENTINELS if values.dtype.kind != "u" else ()):
        known &= values != marker
    return known


def choose(
    strips: Iterable[NDArray[Any]], white: float, least_span: float, whole_numbers: bool
) -> tuple[float, float]:
    """Black and white for the values that `strips` yields.

    They are 0 and the customary `white` if the values lie between and span at least that share of
    it. Otherwise they are the values' own ends.
    """
    low, high, sample = np.inf, -np.inf, []
    for values in strips:
        if values.size:
            low, high = min(low, float(values.min())), max(high, float(values.max()))
            sample.append(values.ravel()[:: values.size // 16_000 | 1].astype(np.float64))
            if whole_numbers and high - low >= least_span * white:
                return 0, white
    if not sample:
        return 0, white
    if low < 0 or high > white:
        first, last = np.quantile(np.concatenate(sample), [OUTLIERS, 1 - OUTLIERS]).tolist()
        if 0 < FAR * (last - first) < high - low:
            low, high = first, last
    if low == high:
        return min(low, 0), max(high, white)
    # Heights and temperatures lie far from zero, and would all be nearly white.
    fills = high - low >= least_span * white
    if fills and high <= white:
        return min(low, 0), white
    return (0 if 0 < low < high / 2 else low), high
