"""Answers one image: each concept's probability, the labels given, and their explanation."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from sia_ranker.answering.ballots import SHOWN
from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.answering.vote import BEST
from sia_ranker.index.metric import Weights
from sia_ranker.several.evidence import Evidence, Witnesses
from sia_ranker.several.weighing import COSINE, NAME, Weighing, columns, commonness
from sia_ranker.space.distances import Array
from sia_shared.domain.answer import Answer, Neighbour, Vote
from sia_shared.domain.records import UNANSWERED
from sia_shared.domain.vectors import Vectors

UNDECIDED = 0.2
"""An image that gets no label is `unfamiliar` unless some concept is this likely."""


@dataclass(frozen=True)
class Rules:
    """What fitting chose. `weights` are the descriptors', and `distrusted` names do not count.
    `raised` has the thresholds of the concepts that need a higher one than the facet's.

    The rest are distances to the nearest example. Within `copy`, an image is that example. It is
    `usual` for the facet's own images, and past `farthest` the examples say nothing.
    """

    weights: Weights
    weighing: Weighing
    distrusted: frozenset[str]
    raised: dict[str, float]
    copy: float
    usual: float
    farthest: float


@dataclass(frozen=True, eq=False)
class Judge:
    witnesses: Witnesses
    rules: Rules

    @property
    def hierarchy(self) -> Hierarchy:
        return self.witnesses.hierarchy

    def chances(self, evidence: Evidence) -> dict[str, float]:
        """By concept, the likeliest first. What people said of images like this one overrules."""
        rules, taught = self.rules, self.witnesses.taught
        chances = dict(zip(evidence.concepts, self._weighed(evidence).tolist(), strict=True))
        for photo in evidence.nearest[evidence.distances[evidence.nearest] < rules.copy].tolist():
            sure = 1 - 0.01 * float(evidence.distances[photo]) / rules.copy
            for iri in (taught.concepts[label] for label in taught.labels_of(photo)):
                chances[iri] = max(chances.get(iri, 0), sure)
        allowed = self.hierarchy.outside([*chances], self._rejected(evidence.distances))
        kept = {iri: p for (iri, p), left in zip(chances.items(), allowed, strict=True) if left}
        return with_ancestors(kept, self.hierarchy)

    def answer(self, query: Vectors, least: float) -> Answer:
        """With every concept whose probability is `least` or more, or its own threshold."""
        evidence = self.witnesses.evidence(query)
        if not (chances := self.chances(evidence)):
            return UNANSWERED
        likely = {iri for iri, p in chances.items() if p >= self.rules.raised.get(iri, least)}
        implied = {up for iri in likely for up in self.hierarchy.ancestors(iri)[1:]}
        ranked, given = [iri for iri in chances if iri not in implied], len(likely - implied)
        ranked.sort(key=lambda iri: iri not in likely)
        votes = tuple(
            Vote(iri, round(chances[iri], 4), self._rank(iri, evidence))
            for iri in ranked[: given + SHOWN]
        )
        best, nearest = votes[0], evidence.distances[evidence.nearest[:1]]
        return Answer(
            "match" if given else "unknown",
            best.concept if given else None,
            best.probability if given else 0.0,
            votes,
            self._neighbours(evidence, chances),
            self._shares(best, evidence),
            priority=round(max(min(p, 1 - p) / max(p, 1 - p) for p in chances.values()), 4),
            familiarity=round(1 - float(nearest[0]) if len(nearest) else best.probability, 4),
            reason="undecided" if not given and best.probability >= UNDECIDED else "unfamiliar",
            present=votes[:given],
        )

    def _weighed(self, evidence: Evidence) -> Array:
        """Names alone decide on concepts without examples, and on images unlike any example."""
        trusted, taught = self._trusted(evidence), evidence.labels >= 0
        by_name = np.where(trusted, expit(evidence.by_name), 0)
        if self._is_strange(evidence) or not taught.any():
            return by_name
        rows = columns(evidence, self._commonness, self.rules.weights)
        return np.where(taught, self.rules.weighing(rows, evidence.labels, trusted), by_name)

    def _trusted(self, evidence: Evidence) -> Array:
        kept = np.array([iri not in self.rules.distrusted for iri in evidence.concepts], bool)
        return np.asarray(kept & ~np.isnan(evidence.by_name))

    def _is_strange(self, evidence: Evidence) -> bool:
        return bool(evidence.distances[evidence.nearest].min(initial=np.inf) > self.rules.farthest)

    def _rejected(self, distances: Array) -> set[str]:
        """The concepts rejected for a photo that is near, and nearer than any that shows them."""
        album, taught, rules = self.witnesses.album, self.witnesses.taught, self.rules
        rows, rejected = self._negatives, set()
        for row in rows[distances[album.photos[rows]] < max(rules.usual, rules.copy)].tolist():
            iri, reach = album.concepts[album.labels[row]], rules.copy
            if iri in taught.labels:
                reach = distances[taught.photos_of(taught.labels[iri])].min()
            if distances[album.photos[row]] <= reach:
                rejected.add(iri)
        return rejected

    def _rank(self, iri: str, evidence: Evidence) -> float | None:
        """The average retrieval rank of the concept's best three photos, if it has any."""
        taught, distances = self.witnesses.taught, evidence.distances
        if iri not in taught.labels:
            return None
        best = np.sort(distances[taught.photos_of(taught.labels[iri])])[: len(BEST)]
        ranks = [np.count_nonzero((distances < each) & taught.listed) + 1 for each in best]
        return round(float(np.mean(ranks)), 2)

    def _neighbours(
        self, evidence: Evidence, chances: Mapping[str, float]
    ) -> tuple[Neighbour, ...]:
        """The nearest photos, each as the example of its keyword that is likeliest here."""
        album, found = self.witnesses.album, []
        for rank, photo in enumerate(evidence.nearest[:SHOWN].tolist(), 1):
            rows = np.flatnonzero((album.photos == photo) & ~album.negative)
            own = {album.concepts[album.labels[row]]: album.ids[row].decode() for row in rows}
            iri = max(
                sorted(own.keys() - self.hierarchy.gone(own)), key=lambda i: chances.get(i, 0)
            )
            found.append(Neighbour(own[iri], iri, rank, round(float(evidence.distances[photo]), 4)))
        return tuple(found)

    def _shares(self, best: Vote, evidence: Evidence) -> Weights:
        """Each descriptor's part, and the name's, in raising the odds of the first candidate."""
        if best.avr is None or (self._is_strange(evidence) and self.witnesses.namer):
            return {"name": 1.0}
        parts, weighing = dict(self.rules.weights), self.rules.weighing
        if best.concept in evidence.concepts:
            at = evidence.concepts.index(best.concept)
            trusted = self._trusted(evidence)[at]
            weights = (weighing.with_name if trusted else weighing.without_name).weights
            for name, cosine in zip(self.rules.weights, evidence.cosines[at], strict=True):
                parts[name] *= max(float(weights[COSINE] * cosine), 1e-6)
            if trusted:
                lead = evidence.by_name[at] - np.nanmin(evidence.by_name)
                parts["name"] = float(weights[NAME] * lead)
        return {name: round(p / sum(parts.values()), 3) for name, p in parts.items() if p}

    @cached_property
    def _commonness(self) -> Array:
        return commonness(self.witnesses.taught.sizes, self.witnesses.taught.count)

    @cached_property
    def _negatives(self) -> Array:
        return np.flatnonzero(self.witnesses.album.negative)


def with_ancestors(chances: Mapping[str, float], hierarchy: Hierarchy) -> dict[str, float]:
    """With each ancestor but the root at least as likely as all below it. The likeliest first."""
    raised: dict[str, float] = {}
    for iri, chance in sorted(chances.items(), key=lambda each: (-each[1], each[0])):
        for each in hierarchy.ancestors(iri):
            raised.setdefault(each, chance)
    raised.pop(hierarchy.taxonomy.root, None)
    return raised
