"""Shares an image's probability among taught concepts, untaught ones, rivals and none of these."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.index.index import Index
from sia_ranker.names.table import Names, fits, together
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
        self._usual: dict[int, Array] = {}
        # Above a taught concept, the hierarchy adds up better evidence than a general name gives.
        self._priors = np.where(names.general, -HANDICAP, 0.0)
        for label in np.flatnonzero(self.taught.sizes):
            covered = hierarchy.ancestors(index.concepts[label])
            self._priors[[names.rows[iri] for iri in covered if iri in names.rows]] = -np.inf
        self._priors[[names.rows[iri] for iri in hierarchy.gone(names.rows)]] = -np.inf
        self.untaught = int((self._priors == 0).sum())

    def chances(self, image: Array, vouched: Vouched | None, rejected: Collection[str]) -> Chances:
        """`rejected` concepts, and all below them, are ruled out for this image.

        Near the examples, the other names must beat the vote's winner. Far from them, and where
        there are none, all names compete alike.
        """
        rows, untaught = self._untaught(image, rejected)
        rivals, own = self._rivals(image), self._own(image)
        if vouched and not vouched.names_count:
            rivals = rivals[:0]
        groups = np.array([together(untaught), together(rivals)])

        trusted = -np.inf
        if vouched and vouched.names_count and self.taught.trusted[vouched.winner]:
            allowed = self._hierarchy.outside(self._concepts, rejected)
            trusted = float(together(own[self.taught.trusted & allowed]))
        shares = _softmax(np.array([trusted, groups[0], groups[1] - HANDICAP, 0]))
        if vouched:
            odds = np.full(2, -np.inf)
            if vouched.names_count:
                odds = self._leads(groups - max(own[vouched.winner], 0), vouched.winner)
                odds += vouched.odds + np.log(max(vouched.share, 1e-6)) - (0, HANDICAP)
            near = _softmax(np.array([0, *odds, -np.inf]))
            shares = (1 - vouched.far) * near + vouched.far * shares
        return Chances(
            taught=float(shares[0]),
            none=float(shares[3]),
            untaught=[(self.names.concepts[rows[at]], p) for at, p in _listed(untaught, shares[1])],
            rivals=[(self.names.rivals[at], p) for at, p in _listed(rivals, shares[2])],
        )

    def likeliest(self, image: Array) -> tuple[Wording, float] | None:
        """The name without examples that fits best, and its probability among all names."""
        rows, untaught = self._untaught(image, ())
        outsiders = np.concatenate([untaught, self._rivals(image)])
        others = together(np.append(self._own(image)[self.taught.named], 0))
        share = _softmax(np.array([together(outsiders), others]))[0]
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

    def _leads(self, leads: Array, winner: int) -> Array:
        """The leads of the untaught concepts and of the rivals over the winner's name, corrected.

        Names that beat it on its own examples are no evidence against it.
        """
        if winner not in self._usual:
            prototype = self.taught.prototypes[winner]
            groups = self._untaught(prototype, ())[1], self._rivals(prototype)
            own = max(self._own(prototype)[winner], 0)
            self._usual[winner] = np.array([together(each) - own for each in groups])
        usual, size = self._usual[winner], self.taught.sizes[winner]
        allowed = FAIR_LEAD if self.taught.trusted[winner] else OVERRULED_LEAD
        excess = np.maximum(usual - allowed, 0)
        forgiven = np.maximum(excess - UNSURE / (size + 1), 0)
        # The worse a name does on its examples, the less it means that it does worse than that.
        with np.errstate(invalid="ignore"):
            beyond = np.nan_to_num(leads - usual) * (1 - 1 / (1 + forgiven / HALF_TRUSTED))
        return np.asarray(leads - forgiven - beyond)


def _softmax(fits: Array) -> Array:
    return np.asarray(np.exp(fits - together(fits)))


def _listed(fits: Array, share: float) -> list[tuple[int, float]]:
    """The positions of the best fits, each with its part of this share of the probability."""
    best = np.argsort(-fits, kind="stable")[:LISTED]
    chances = _softmax(fits)[best] * share if len(best) else best
    return list(zip(best.tolist(), chances.tolist(), strict=True))
