"""What was learned from a collection's examples, and how it answers an image."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from sia_ranker import snapshot
from sia_ranker.calibration import Calibration, familiarity
from sia_ranker.distances import Array
from sia_ranker.examples import Example
from sia_ranker.features import plain
from sia_ranker.hierarchy import Hierarchy
from sia_ranker.index import Index
from sia_ranker.metric import Comparisons, Metric
from sia_ranker.snapshot import Outdated
from sia_ranker.vote import average_retrieval_rank
from sia_shared.annotation import Verdict
from sia_shared.answer import Answer, Neighbour, Vote
from sia_shared.descriptors import DESCRIPTORS, PROFILES, Profile
from sia_shared.taxonomy import Taxonomy
from sia_shared.vectors import Vectors

__all__ = ["Model", "Outdated"]

LAYOUT = 1
"""Raise it whenever a snapshot's fields, or their meaning, change."""
SHOWN = 5
REJECTED = 100
"""The distance to a concept that a negative rules out."""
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

    def _answer(self, query: Vectors, index: Index, hierarchy: Hierarchy) -> Answer:
        metric, limits, labels = self.metric, self.calibration, index.examples.labels
        compared = {
            name: index.compare(name, plain(name, [query]), subspaces=metric.subspaces)
            for name in metric.weights
        }
        direct = metric.to_examples(compared)
        pulled = metric.pulled(direct, self._to_concepts(index, compared, direct[0]), labels)
        tally = average_retrieval_rank(pulled, labels)

        # The vote decides the order, and the distances how steeply probability falls along it.
        order, distances = tally.labels[0], np.sort(tally.distances[0])
        chances = np.zeros(len(index.concepts))
        chances[order] = limits.softmax(distances)
        votes = tuple(
            Vote(index.concepts[label], round(float(chances[label]), 4), round(avr, 2))
            for label, avr in zip(order[:SHOWN], tally.avr[0, :SHOWN].tolist(), strict=True)
        )
        neighbours = _neighbours(index, direct[0])
        cosine = 1.0 if distances[0] < 0 else metric.cosines(compared).max()
        familiar = float(familiarity(np.float32(cosine), max(distances[0], 0)))

        verdict: Verdict
        concept: str | None
        if cosine < limits.least_cosine or distances[0] > limits.softmax.farthest:
            verdict, concept, confidence = "unknown", None, 0.0
        elif chances[order[0]] >= limits.least_probability and familiar >= limits.least_familiarity:
            verdict, concept, confidence = "match", votes[0].concept, votes[0].probability
        else:
            verdict = "broader"
            concept, confidence = hierarchy.broader(order[0], chances, limits.precision)
        lead = chances[order[0]] - chances[order[1:2]].sum()
        return Answer(
            verdict,
            concept,
            round(confidence, 4),
            votes,
            neighbours,
            metric.shares(compared, order[0]),
            priority=round(float(1 - lead), 4),
            familiarity=round(familiar, 4),
        )

    def _to_concepts(self, index: Index, compared: Comparisons, direct: Array) -> Array:
        """The distances to the prototypes, overruled where a person has judged an image like it."""
        result, labels = self.metric.to_prototypes(compared), index.examples.labels
        usual, copies = result[0].copy(), (direct < self.calibration.copy).nonzero()[0]
        np.minimum.at(result[0], labels[copies], direct[copies] - 1)
        if index.negatives:
            rejected, away = index.negatives.labels, self.metric.to_negatives(compared)[0]
            close = away < np.maximum(usual[rejected], self.calibration.copy)
            for label, distance in zip(rejected[close], away[close], strict=True):
                if distance <= direct[labels == label].min(initial=np.inf):
                    result[0, label] = REJECTED
        return result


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
