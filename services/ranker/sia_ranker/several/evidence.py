"""Gathers what names, prototypes and near examples say of each concept in one image."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.several.album import Album, coded
from sia_ranker.several.explaining import explained, unrelated
from sia_ranker.several.naming import Namer
from sia_ranker.several.taught import Taught
from sia_ranker.space.distances import Array
from sia_ranker.space.features import features, plain
from sia_shared.domain.descriptors import NAMING
from sia_shared.domain.vectors import Vectors

WEIGHED_WHOLE = 128
"""Up to so many concepts are all weighed for each image."""
SHORTLISTED = 40
"""Of more, so many are put forward by the names, by the prototypes and by the near examples."""
NEAR = 12


@dataclass(frozen=True)
class Evidence:
    """A row for each concept that was weighed. Its label is -1 if it has no examples.

    `by_name` holds log odds, or NaN. `cosines` to the prototypes, and how much of them other
    concepts have `explained`, have a column for each descriptor. `near` is the concept's share of
    the nearest photos. `distances` are to all the album's photos: a typical pair is 1 apart.
    """

    concepts: list[str]
    labels: Array
    by_name: Array
    cosines: Array
    explained: Array
    near: Array
    distances: Array
    nearest: Array
    """The nearest photos that have a positive example, the nearest first."""


@dataclass(frozen=True, eq=False)
class Witnesses:
    """`typical` is the distance between two photos, for the descriptors that find near ones."""

    album: Album
    taught: Taught
    typical: dict[str, float]
    hierarchy: Hierarchy
    namer: Namer | None

    def evidence(self, query: Vectors) -> Evidence:
        taught, codes = self.taught, coded(query, self.album.descriptors)
        image = features(NAMING, plain(NAMING, [query]))[0] if self.namer else np.empty(0)
        scaled = [self.album.distances(n, codes[n]) / far for n, far in self.typical.items()]
        distances = np.mean(scaled, axis=0)
        nearest = _least(np.where(taught.listed, distances, np.inf), min(NEAR, taught.count))
        near = self._shares(nearest, distances[nearest])
        cosines = {n: rows @ taught.white(n, codes[n]) for n, rows in taught.prototypes.items()}

        concepts = self._all or self._shortlist(image, cosines, near)
        labels, apart = self._labels(concepts), self.apart(concepts)
        own, known = labels[labels >= 0], labels >= 0
        among = apart[np.ix_(known, known)]
        alike, shared = np.zeros((2, len(concepts), len(cosines)), np.float32)
        for column, (name, each) in enumerate(cosines.items()):
            alike[known, column] = np.maximum(each[own], 0)
            shared[known, column] = explained(each[own], taught.prototypes[name][own], among)
        unnamed = np.full(len(concepts), np.nan)
        by_name = self.namer.odds(image, concepts, apart) if self.namer else unnamed
        near = np.append(near, 0)[labels]
        return Evidence(concepts, labels, by_name, alike, shared, near, distances, nearest)

    def apart(self, iris: Sequence[str]) -> Array:
        """For each pair of concepts, how far the second may explain the first away.

        It may not if one is above the other, nor as far as the examples have the two together.
        """
        labels, apart = self._labels(iris), unrelated(iris, self.hierarchy).astype(np.float32)
        known = labels >= 0
        apart[np.ix_(known, known)] *= 1 - self.taught.company(labels[known])
        return apart

    def _labels(self, iris: Sequence[str]) -> Array:
        return np.array([self.taught.labels.get(iri, -1) for iri in iris], np.intp)

    def _shares(self, nearest: Array, distances: Array) -> Array:
        """Each concept's share of the nearest photos, which count by their lead over the last."""
        last = distances[-1] if len(nearest) == NEAR else 1
        leads, shares = np.maximum(last - distances, 0), np.zeros(len(self.taught.concepts))
        for photo, lead in zip(nearest.tolist(), leads.tolist(), strict=True):
            shares[self.taught.labels_of(photo)] += lead
        return np.asarray(shares / max(leads.sum(), 1e-6))

    def _shortlist(self, image: Array, cosines: dict[str, Array], near: Array) -> list[str]:
        alike = np.sum([cosines[name] for name in self.typical], axis=0)
        labels = [at for each in (alike, near) for at in _least(-each, SHORTLISTED) if each[at] > 0]
        named = self.namer.likeliest(image, SHORTLISTED) if self.namer else []
        found = {*named, *(self.taught.concepts[at] for at in labels)}
        return sorted(found - self.hierarchy.gone(found))

    @cached_property
    def _all(self) -> list[str]:
        """Every concept that can be given, unless they are too many to weigh."""
        named = self.namer.names.rows if self.namer else {}
        if max(len(named), len(self.taught.labels)) > WEIGHED_WHOLE:
            return []
        found = {*named, *self.taught.labels}
        return sorted(found - self.hierarchy.gone(found))


def _least(values: Array, count: int) -> Array:
    """The positions of so many of the least values, the least first."""
    found = np.arange(len(values))
    if count < len(values):
        found = np.sort(values.argpartition(count)[:count])
    return found[np.argsort(values[found], kind="stable")]
