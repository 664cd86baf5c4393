"""Estimates from a random sample, with intervals that hold however small it is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

RISK = 0.05
"""The chance that an interval misses the true figure, half of it on each side."""


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A figure with its 95% interval. Each is None where there was nothing to count."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None


def lower_bound(hits: float, trials: float, risk: float) -> float:
    """Clopper and Pearson's: the true share is lower than this with a chance of `risk` at most."""
    from scipy.special import betaincinv  # slow to import, and the client needs only `Estimate`

    return float(betaincinv(hits, trials - hits + 1, risk)) if hits > 0 else 0.0


def effective(hits: int, sizes: Sequence[int]) -> tuple[float, float]:
    """Hits and trials as so many independent ones, where photos gave `sizes` trials each.

    It assumes the worst, that a photo's labels are all right or all wrong together.
    """
    worth = sum(sizes) / sum(size * size for size in sizes) if any(sizes) else 0
    return hits * worth, sum(sizes) * worth


def share(hits: float, trials: float, risk: float = RISK) -> Estimate:
    """The share of hits, with an interval that misses with a chance of `risk` at most."""
    if not trials:
        return Estimate()
    low, high = _bounds(hits, trials, risk)
    return Estimate(estimate=round(hits / trials, 4), low=round(low, 4), high=round(high, 4))


def corrected_count(
    counted: int, others: int, among_counted: tuple[int, int], among_others: tuple[int, int]
) -> Estimate:
    """How many photos truly show a concept, where `counted` were given it and `others` were not.

    Each `among` says how many of the audited photos of that group show it, and how many there
    were. They are part of the group, so auditing every photo gives an exact count. The two groups'
    margins add in squares. A group of which none was audited is believed, with the widest margin.
    """
    total = below = above = 0.0
    known = ruled_out = 0
    for size, (hits, checked), believed in ((counted, among_counted, 1), (others, among_others, 0)):
        rate = low = high = hits / checked if checked else believed
        if checked < size:
            worth = size / (size - checked)
            low, high = _bounds(hits * worth, checked * worth, RISK)
        total += size * rate
        below, above = (
            math.hypot(below, size * (rate - low)),
            math.hypot(above, size * (high - rate)),
        )
        known, ruled_out = known + hits, ruled_out + checked - hits
    return Estimate(
        estimate=round(total, 1),
        low=max(math.floor(total - below + 1e-9), known),
        high=min(math.ceil(total + above - 1e-9), counted + others - ruled_out),
    )


def _bounds(hits: float, trials: float, risk: float) -> tuple[float, float]:
    return lower_bound(hits, trials, risk / 2), 1 - lower_bound(trials - hits, trials, risk / 2)
