"""Chooses thresholds from an audit, so that the same sample still bounds their precision.

This is Learn then Test (Angelopoulos and others, 2021), with Bonferroni's correction over a fixed
number of steps. Each step gives up more of the sample's weakest matches. It may look at the labels
of what has been given up, and never at those of the matches that are left. So those are still a
random sample of what the step's thresholds let through, and their binomial bound is exact.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sia_ranker.answering.thresholds import Thresholds
from sia_shared.domain.intervals import RISK, effective, lower_bound
from sia_shared.wire.audit import Result

KEPT = (0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2)
"""The share of the sample's matches that each step keeps."""
FEWEST = 10
"""No step keeps fewer matches than this."""
PENALTY = 6
"""A concept whose weak matches were all wrong loses so many standard deviations of strength."""
NEAR, NEAR_WEIGHT = 3, 0.5
"""A refused label within so many deviations of the weakest match counts as this much of one."""
DOUBTFUL = 0.2
"""The risk of the bound by which steps are compared when none can be certified."""


@dataclass(frozen=True)
class Claim:
    """A label for the photo at some position: one that was `given`, or a refused candidate."""

    photo: int
    concept: str
    strength: float
    right: bool
    given: bool = True


@dataclass(frozen=True)
class Level:
    """Thresholds, the matches that they let through, and their interval's share of the risk."""

    thresholds: Thresholds
    matches: Sequence[Claim]
    risk: float

    def bound(self, risk: float) -> float:
        """The precision is below this with a chance of `risk` at most."""
        sizes = Counter(claim.photo for claim in self.matches)
        right = sum(claim.right for claim in self.matches)
        return lower_bound(*effective(right, list(sizes.values())), risk)

    @property
    def low(self) -> float:
        return self.bound(self.risk / 2)

    def result(self, aim: float) -> Result:
        if self.low >= aim:
            return "certified"
        if self.bound(0.5) >= aim:
            return "likely"
        flawless = all(claim.right for claim in self.matches)
        return "too few" if flawless or len(self.matches) < FEWEST else "missed"


def untightened(claims: Sequence[Claim]) -> Level:
    """The facet's own thresholds. They get half the risk, and the steps share the rest."""
    return Level(Thresholds(), [claim for claim in claims if claim.given], RISK / 2)


def choose(claims: Sequence[Claim], aim: float) -> Level:
    """The facet's own thresholds if they meet the aim, or else the loosest that are certified.

    Failing that, it takes one of the steps that likely meet it, or else the highest lower bound.
    """
    start = untightened(claims)
    if start.result(aim) != "missed":
        return start
    levels = list(_steps(claims))
    if certified := [level for level in levels if level.result(aim) == "certified"]:
        return certified[0]
    if likely := [level for level in levels if level.result(aim) == "likely"]:
        # The step that looks best has had some luck, and the next makes up for that.
        surest = max(range(len(likely)), key=lambda at: likely[at].bound(DOUBTFUL))
        return likely[surest : surest + 2][-1]
    return max([start, *levels], key=lambda level: level.low)


def _steps(claims: Sequence[Claim]) -> Iterator[Level]:
    """Gives up one match at a time. Mistakes gather in a few concepts, which it holds to more."""
    given = [claim for claim in claims if claim.given]
    concepts = {iri: at for at, iri in enumerate(dict.fromkeys(c.concept for c in claims))}
    labels = np.array([concepts[claim.concept] for claim in given])
    strengths = np.array([claim.strength for claim in given])
    deviation = strengths.std()
    seen, wrong = np.ones(len(concepts)), np.zeros(len(concepts))

    def reveal(claim: Claim, weight: float) -> None:
        seen[concepts[claim.concept]] += weight
        wrong[concepts[claim.concept]] += weight * (not claim.right)

    near = strengths.min() - NEAR * deviation
    for claim in claims:
        if not claim.given and claim.strength > near:
            reveal(claim, NEAR_WEIGHT)

    usual, least = -math.inf, np.full(len(concepts), -np.inf)
    left = np.ones(len(given), bool)
    for size in (math.ceil(share * len(given)) for share in KEPT):
        while left.sum() > size:
            penalties = PENALTY * deviation * wrong / seen
            standing = np.where(left, strengths - penalties[labels], np.inf)
            weakest = standing.argmin()
            usual = max(usual, float(standing[weakest]))
            least = np.maximum(least, standing[weakest] + penalties)
            # Exactly its strength, which the sum above may have missed by rounding.
            least[labels[weakest]] = max(least[labels[weakest]], strengths[weakest])
            for at in np.flatnonzero(left & (strengths <= least[labels])):
                left[at] = False
                reveal(given[at], 1)
        if left.sum() < FEWEST:
            return
        own = {iri: float(least[at]) for iri, at in concepts.items() if least[at] > usual}
        kept = [given[at] for at in np.flatnonzero(left)]
        yield Level(Thresholds(usual, own), kept, RISK / 2 / len(KEPT))
