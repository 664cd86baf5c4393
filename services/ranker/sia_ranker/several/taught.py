"""What the examples teach: which photos show which concepts, and each concept's prototype."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.fitting.folds import WHITENING_SAMPLE, spread
from sia_ranker.several.album import Album, decoded
from sia_ranker.space.distances import Array, unit
from sia_ranker.space.features import BLOCK
from sia_ranker.space.whiten import Whitening
from sia_shared.domain.descriptors import DESCRIPTORS

WHITENING = 1.5
"""The covariance's weight against the identity's, once there are as many photos as features."""


@dataclass(frozen=True)
class Sums:
    """One descriptor's whitened features, summed for each concept and over all the photos.

    The whitening discounts what varies among all photos. So a prototype stresses what sets its
    concept apart, and needs no photo that is known to lack it.
    """

    whitening: Array
    concepts: Array
    total: Array


@dataclass(frozen=True, eq=False)
class Taught:
    """`listed` marks the photos that have a positive example.

    Photo `n` shows the concepts at `columns[starts[n] : starts[n + 1]]`: its keywords and their
    ancestors, short of the root.
    """

    concepts: tuple[str, ...]
    listed: Array
    starts: Array
    columns: Array
    sums: dict[str, Sums]

    @classmethod
    def of(cls, album: Album, hierarchy: Hierarchy, concepts: tuple[str, ...] = ()) -> Self:
        """From the album alone. Its concepts begin with the given ones."""
        photos = np.unique(album.photos[~album.negative])
        sample = photos[spread(len(photos), WHITENING_SAMPLE)]
        sums = {name: _blank(name, album, sample) for name in album.descriptors}
        nothing = cls(concepts, np.empty(0, bool), np.zeros(1, int), np.empty(0, int), sums)
        return nothing.following(album, hierarchy)

    def following(self, album: Album, hierarchy: Hierarchy) -> Self:
        """As the album and the hierarchy now stand, with the same whitening.

        Only the photos whose concepts have changed are read.
        """
        concepts, listed, shown = _shown(album, hierarchy, self.concepts)
        before = self.shown.copy()
        before.resize(shown.shape)
        changes = shown - before
        joined = listed.astype(np.float32) - np.pad(
            self.listed, (0, len(listed) - len(self.listed))
        )
        changed = np.flatnonzero((np.diff(changes.indptr) > 0) | (joined != 0))
        sums = {n: _moved(s, n, album, changed, changes, joined) for n, s in self.sums.items()}
        return type(self)(concepts, listed, shown.indptr, shown.indices, sums)

    def only(self, names: tuple[str, ...]) -> Self:
        return replace(self, sums={name: self.sums[name] for name in names})

    def white(self, name: str, code: Array) -> Array:
        """An image's features, to be multiplied with the `prototypes`."""
        return unit(decoded(code) @ self.sums[name].whitening - self._centre(name))

    def photos_of(self, label: int) -> Array:
        by_concept = self._by_concept
        return np.asarray(by_concept.indices[slice(*by_concept.indptr[label : label + 2])])

    def labels_of(self, photo: int) -> Array:
        return self.columns[self.starts[photo] : self.starts[photo + 1]]

    def company(self, labels: Array) -> Array:
        """For each pair of concepts, how often the first is in a photo that shows the second."""
        return np.asarray(self._together[labels][:, labels].toarray() / (self.sizes[labels] + 1))

    @cached_property
    def prototypes(self) -> dict[str, Array]:
        """By descriptor, the direction in which each concept's photos differ from the average."""
        sizes = self.sizes[:, None].astype(np.float32)
        return {
            name: unit((each.concepts - sizes * self._centre(name)) * (sizes > 0))
            for name, each in self.sums.items()
        }

    @cached_property
    def shown(self) -> csr_array:
        """Photos by concepts."""
        ones, shape = np.ones(len(self.columns), np.float32), (len(self.listed), len(self.concepts))
        return csr_array((ones, self.columns, self.starts), shape)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.columns, minlength=len(self.concepts))

    @cached_property
    def count(self) -> int:
        return int(self.listed.sum())

    @cached_property
    def labels(self) -> dict[str, int]:
        """By IRI, the position of each concept that some photo shows."""
        return {self.concepts[at]: at for at in np.flatnonzero(self.sizes).tolist()}

    def _centre(self, name: str) -> Array:
        """It stops short of the mean, where a concept of every photo would have no direction."""
        return self.sums[name].total / (self.count + 1)

    @cached_property
    def _by_concept(self) -> csr_array:
        return self.shown.T.tocsr()

    @cached_property
    def _together(self) -> csr_array:
        return self._by_concept @ self.shown


def _blank(name: str, album: Album, sample: Array) -> Sums:
    """The whitening of a sample of the photos, and nothing summed yet."""
    length = DESCRIPTORS[name].length
    matrix: Array = np.eye(length, dtype=np.float32)
    if len(sample) > 1:
        shrinkage = 1 / (1 + WHITENING * min(len(sample) / length, 1))
        rows = album.means(name, sample)
        matrix = Whitening.of(name, rows, np.zeros(len(rows)), shrinkage).matrix
    return Sums(matrix, np.zeros((0, length), np.float32), np.zeros(length, np.float32))


def _shown(
    album: Album, hierarchy: Hierarchy, known: tuple[str, ...]
) -> tuple[tuple[str, ...], Array, csr_array]:
    """The concepts, which photos have any, and which have which."""
    place = {iri: at for at, iri in enumerate(known)}
    lineages = [hierarchy.ancestors(iri) for iri in album.concepts]
    pairs = [
        (label, place.setdefault(iri, len(place)))
        for label, lineage in enumerate(lineages)
        for iri in lineage
        if iri != hierarchy.taxonomy.root
    ]
    implied = _ones(np.array(pairs, np.int32).reshape(-1, 2).T, len(lineages), len(place))
    counted = ~album.negative & np.array([bool(each) for each in lineages], bool)[album.labels]
    rows = np.array([album.photos, album.labels])[:, counted]
    shown = (_ones(rows, len(album.keys), len(lineages)) @ implied).sign()
    shown.sort_indices()
    return tuple(place), np.bincount(rows[0], minlength=len(album.keys)) > 0, shown


def _ones(places: Array, *shape: int) -> csr_array:
    return csr_array((np.ones(places.shape[1], np.float32), tuple(places)), shape)


def _moved(
    sums: Sums, name: str, album: Album, photos: Array, changes: csr_array, joined: Array
) -> Sums:
    """With the photos added to the concepts that they gained, and taken from those they lost."""
    if not len(photos) and changes.shape[1] == len(sums.concepts):
        return sums
    touched = np.unique(changes.indices)
    moves = np.zeros((len(touched), len(sums.total)), np.float32)
    total = np.zeros(len(sums.total))
    for start in range(0, len(photos), BLOCK):
        rows = album.means(name, block := photos[start : start + BLOCK])
        moves += changes[block][:, touched].T @ rows
        total += joined[block] @ rows
    concepts = np.pad(sums.concepts, ((0, changes.shape[1] - len(sums.concepts)), (0, 0)))
    concepts[touched] += moves @ sums.whitening
    return Sums(sums.whitening, concepts, sums.total + total.astype(np.float32) @ sums.whitening)
