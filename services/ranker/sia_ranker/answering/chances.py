"""Shares an image's probability among taught concepts, untaught ones, rivals and none of these."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.index.index import Index
from sia_ranker.names.table import Names, fits
from sia_ranker.names.taught import HALF_TRUSTED, TaughtNames
from sia_ranker.names.wording import Wording
from sia_ranker.space.distances import Array

HANDICAP = 5.0
"""Taken off the fit of a rival or a general concept: a photo more likely shows one of ours."""
SHARPNESS = 1.25
"""SigLIP 2 was trained to judge one text at a time, which leaves it too modest among several."""
FAIR_LEAD, OVERRULED_LEAD = -0.5, -2.5
"""Other names' lead on a concept's own examples is forgiven down to the first of these if its name
is trusted. If not, it is forgiven down to the second, and so the examples decide."""
UNSURE = 3.0
"""Of a lead on one example or few, this much over their number plus one may be chance."""
LISTED = 32


@dataclass(frozen=True)
class Chances:
    """`taught` is the chance of all the concepts with examples. Lists start at the likeliest."""

    taught: float
    none: float
    untaught: list[tuple[Wording, float]] = field(default_factory=list)
    rivals: list[tuple[Wording, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Vouched:
    """What the examples say: the vote's `winner`, and its `share` among the taught concepts.

    `odds` are the log odds, by distance alone, that the image is of an untaught concept instead.
    `far` is the probability that it is too far from the examples for them to say anything.
    `names_count` is whether fitting found the taught concepts' names to be worth anything.
    """

    winner: int
    share: float
    odds: float
    far: float
    names_count: bool


class Outsiders:
    """The names without examples, which compete with the concepts of an index.

    `untaught` counts those that can be a `match`.
    """

    def __init__(self, names: Names, index: Index, hierarchy: Hierarchy) -> None:
        self.names, self.taught = names, TaughtNames.of(index, names)
        self._hierarchy, self._concepts = hierarchy, index.concepts
        self._usual: dict[int, list[float]] = {}
        # Above a taught concept, the hierarchy adds up better evidence than a general name gives.
        self._priors = np.where(names.general, -HANDICAP, 0.0)
        for label in np.flatnonzero(self.taught.sizes):
            covered = hierarchy.ancestors(index.concepts[label])
            self._priors[[names.rows[iri] for iri in covered if iri in names.rows]] = -np.inf
        self._priors[[names.rows[iri] for iri in hierarchy.gone(names.rows)]] = -np.inf
        self.untaught = int((self._priors == 0).sum())

    def chances(
        self,
        image: Array,
        own: Array,
        rivals: Array,
        vouched: Vouched | None,
        rejected: Collection[str],
    ) -> Chances:
        """`own` and `rivals` are the image's rows of a `Reading`.

        Near the examples, the other names must beat the vote's winner. Far from them, and where
        there are none, all names compete alike. `rejected` concepts, and all below them, are ruled
        out for this image.
        """
        rows, untaught = self._untaught(image, rejected)
        own, rivals = self._scores(own), self._scores(rivals)
        if vouched and not vouched.names_count:
            rivals = rivals[:0]
        any_untaught, any_rival = _any(untaught), _any(rivals)

        trusted = -math.inf
        if vouched and vouched.names_count and self.taught.trusted[vouched.winner]:
            allowed = self._hierarchy.outside(self._concepts, rejected)
            trusted = _any(own[self.taught.trusted & allowed])
        shares = _softmax(trusted, any_untaught, any_rival - HANDICAP, 0)
        if vouched:
            near = [1.0, 0.0, 0.0, 0.0]
            if vouched.names_count:
                to_beat = max(float(own[vouched.winner]), 0)
                leads = self._leads([any_untaught - to_beat, any_rival - to_beat], vouched.winner)
                odds = vouched.odds + math.log(max(vouched.share, 1e-6))
                near = _softmax(0, leads[0] + odds, leads[1] + odds - HANDICAP, -math.inf)
            far = vouched.far
            shares = [(1 - far) * a + far * b for a, b in zip(near, shares, strict=True)]
        return Chances(
            taught=shares[0],
            none=shares[3],
            untaught=[(self.names.concepts[rows[at]], p) for at, p in _listed(untaught, shares[1])],
            rivals=[(self.names.rivals[at], p) for at, p in _listed(rivals, shares[2])],
        )

    def likeliest(self, image: Array) -> tuple[Wording, float] | None:
        """The name without examples that fits best, and its probability among all names."""
        rows, untaught = self._untaught(image, ())
        outsiders = np.concatenate([untaught, self._rivals(image)])
        share = _softmax(_any(outsiders), _any(self._own(image)[self.taught.named]), 0)[0]
        wordings = [*(self.names.concepts[row] for row in rows), *self.names.rivals]
        return next(((wordings[at], p) for at, p in _listed(outsiders, share)), None)

    def _scores(self, fits: Array) -> Array:
        """The log odds of names against "none of these"."""
        return SHARPNESS * (fits.astype(np.float64) - self.names.no_fit)

    def _own(self, image: Array) -> Array:
        return self._scores(self.taught.fits(image))

    def _rivals(self, image: Array) -> Array:
        return self._scores(fits(image, self.names.rival_vectors))

    def _untaught(self, image: Array, rejected: Collection[str]) -> tuple[Array, Array]:
        rows, found = self.names.fitting(image)
        kept = np.isfinite(self._priors[rows])
        if rejected:
            kept &= self._hierarchy.outside([self.names.concepts[r].iri for r in rows], rejected)
        return rows[kept], (self._scores(found) + self._priors[rows])[kept]

    def _leads(self, leads: Sequence[float], winner: int) -> list[float]:
        """The leads of the untaught concepts and of the rivals over the winner's name, corrected.

        Names that beat it on its own examples are no evidence against it.
        """
        if winner not in self._usual:
            prototype = self.taught.prototypes[winner]
            groups = self._untaught(prototype, ())[1], self._rivals(prototype)
            own = max(float(self._own(prototype)[winner]), 0)
            self._usual[winner] = [_any(each) - own for each in groups]
        allowed = FAIR_LEAD if self.taught.trusted[winner] else OVERRULED_LEAD
        allowed += UNSURE / (int(self.taught.sizes[winner]) + 1)
        pairs = zip(leads, self._usual[winner], strict=True)
        return [_corrected(lead, usual, usual - allowed) for lead, usual in pairs]


def _corrected(lead: float, usual: float, forgiven: float) -> float:
    if forgiven <= 0 or lead == -math.inf:
        return lead
    # The worse a name does on its examples, the less it means that it does worse than that.
    return lead - forgiven - (lead - usual) * (1 - 1 / (1 + forgiven / HALF_TRUSTED))


def _any(scores: Array) -> float:
    """The score of "any of these". Of no names at all, it is minus infinity."""
    return float(np.logaddexp.reduce(scores))


def _softmax(*scores: float) -> list[float]:
    best = max(scores)
    odds = [math.exp(each - best) for each in scores]
    total = sum(odds)
    return [each / total for each in odds]


def _listed(scores: Array, share: float) -> list[tuple[int, float]]:
    """The positions of the best scores, each with its part of this share of the probability."""
    if not len(scores):
        return []
    best = (-scores).argsort(kind="stable")[:LISTED]
    odds = np.exp(scores - scores[best[0]])
    return list(zip(best.tolist(), (odds[best] * (share / odds.sum())).tolist(), strict=True))
