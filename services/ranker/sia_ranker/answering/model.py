"""What was learned from a collection's examples, and how it answers an image."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from sia_ranker.answering import snapshot
from sia_ranker.answering.calibration import Calibration, familiarity
from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.answering.overrule import overruled
from sia_ranker.answering.snapshot import Outdated
from sia_ranker.answering.vote import Tally, average_retrieval_rank
from sia_ranker.index.examples import Example
from sia_ranker.index.index import Index
from sia_ranker.index.metric import Comparisons, Metric
from sia_ranker.space.distances import Array
from sia_ranker.space.features import plain
from sia_shared.domain.answer import Answer, Neighbour, Vote
from sia_shared.domain.descriptors import DESCRIPTORS, PROFILES, Profile
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import Vectors

__all__ = ["Model", "Outdated"]

LAYOUT = 1
"""Raise it whenever a snapshot's fields, or their meaning, change."""
SHOWN = 5
NO_EXAMPLES = Answer("unknown", None, 0.0, (), (), {}, priority=1.0, familiarity=0.0)


@dataclass(frozen=True, eq=False)
class Model:
    profile: Profile
    index: Index
    metric: Metric
    calibration: Calibration

    def save(self, path: Path) -> None:
        """Write to a new path: a model loaded from this one goes on reading it."""
        snapshot.write(path, _version(self.profile), self)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Raises `Outdated` if the layout or a descriptor has changed since it was saved."""
        return snapshot.read(path, {_version(profile) for profile in PROFILES}, cls)

    def amended(self, added: Sequence[Example], removed: Collection[str]) -> Self:
        """With feedback applied, short of a new fit. An added example replaces one of its id."""
        latest = {example.id: example for example in added}
        return replace(self, index=self.index.without({*removed, *latest}).plus([*latest.values()]))

    def answer(self, queries: Sequence[Vectors], taxonomy: Taxonomy) -> list[Answer]:
        """One at a time, because a matrix product rounds differently with each size of batch."""
        hierarchy, index = self._under(taxonomy)
        if not index.examples:
            return [NO_EXAMPLES] * len(queries)
        return [self._answer(query, index, hierarchy) for query in queries]

    def _under(self, taxonomy: Taxonomy) -> tuple[Hierarchy, Index]:
        """The index less its retired concepts, kept for as long as the taxonomy stays the same."""
        if not self._latest or self._latest[0][0].taxonomy is not taxonomy:
            hierarchy = Hierarchy(taxonomy, self.index.concepts)
            self._latest[:] = [(hierarchy, self.index.without(labels=hierarchy.retired))]
        return self._latest[0]

    @cached_property
    def _latest(self) -> list[tuple[Hierarchy, Index]]:
        return []

    def _vote(self, compared: Comparisons, index: Index, tree: Hierarchy) -> tuple[Array, Tally]:
        """The image's own distances to the examples, and the vote once they are pulled."""
        metric, labels = self.metric, index.examples.labels
        direct = metric.to_examples(compared)
        to_concepts = overruled(
            index,
            tree,
            prototypes=metric.to_prototypes(compared)[0],
            examples=direct[0],
            negatives=metric.to_negatives(compared)[0],
            copy=self.calibration.copy,
        )
        pulled = metric.pulled(direct, to_concepts[None], labels)
        return direct[0], average_retrieval_rank(pulled, labels)

    def _answer(self, query: Vectors, index: Index, hierarchy: Hierarchy) -> Answer:
        metric, limits = self.metric, self.calibration
        compared = {
            name: index.compare(name, plain(name, [query]), subspaces=metric.subspaces)
            for name in metric.weights
        }
        direct, tally = self._vote(compared, index, hierarchy)

        # The vote decides the order, and the distances how steeply probability falls along it.
        order, distances = tally.labels[0], np.sort(tally.distances[0])
        chances = np.zeros(len(index.concepts))
        chances[order] = limits.softmax(distances)
        nearest = max(float(distances[0]), 0)
        cosine = float(metric.cosines(compared).max()) if nearest else 1.0
        verdict = limits.verdict(cosine, nearest, float(chances[order[0]]))
        # `unknown` has already said "none of these"; its candidates say which, if it is wrong.
        softmax = (
            replace(limits.softmax, farthest=np.inf) if verdict == "unknown" else limits.softmax
        )
        shown = zip(order[:SHOWN], softmax(distances).tolist(), tally.avr[0].tolist(), strict=False)
        votes = tuple(Vote(index.concepts[at], round(p, 4), round(avr, 2)) for at, p, avr in shown)
        concept, confidence = None, 0.0
        if verdict == "match":
            concept, confidence = votes[0].concept, votes[0].probability
        elif verdict == "broader":
            concept, confidence = hierarchy.broader(order[0], chances, limits.precision)
        return Answer(
            verdict,
            concept,
            round(confidence, 4),
            votes,
            _neighbours(index, direct),
            metric.shares(compared, order[0]),
            priority=_priority(chances[order[:2]].tolist(), float(1 - chances.sum())),
            familiarity=round(familiarity(cosine, nearest), 4),
        )


def _priority(best: list[float], none: float) -> float:
    """A label teaches most where the two likeliest outcomes are closest, "none" being one."""
    first, second, *_ = sorted([*best, max(none, 0)], reverse=True)
    return round(second / first, 4)


def _neighbours(index: Index, distances: Array) -> tuple[Neighbour, ...]:
    nearest = distances.argpartition(min(SHOWN, len(distances)) - 1)[:SHOWN]
    ids, labels = index.examples.ids[nearest].tolist(), index.examples.labels[nearest].tolist()
    found = sorted(zip(distances[nearest].tolist(), ids, labels, strict=True))
    return tuple(
        Neighbour(example.decode(), index.concepts[label], rank, round(abs(distance), 4))
        for rank, (distance, example, label) in enumerate(found, 1)
    )


def _version(profile: Profile) -> str:
    return " ".join(["sia", str(LAYOUT), *(DESCRIPTORS[n].fingerprint for n in PROFILES[profile])])
