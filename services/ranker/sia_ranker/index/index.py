"""The in-memory index: examples and prototypes, and an image's distances to all of them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sia_ranker.index.examples import Example
from sia_ranker.index.prototypes import Prototypes
from sia_ranker.index.shelf import Shelf
from sia_ranker.space.distances import Array, as_rows, distances, scannable
from sia_ranker.space.features import BLOCK, features, is_learned, likeness


@dataclass(frozen=True)
class Comparison:
    """By one descriptor, with a row for each query: its distances, and its raw cosines.

    `sizes` counts each concept's examples.
    """

    examples: Array
    negatives: Array
    prototypes: Array
    cosines: Array
    sizes: Array

    def take(self, queries: Sequence[int]) -> Self:
        columns = self.examples, self.negatives, self.prototypes, self.cosines
        examples, negatives, prototypes, cosines = (e.take(queries, axis=0) for e in columns)
        return type(self)(examples, negatives, prototypes, cosines, self.sizes)


@dataclass(frozen=True)
class Index:
    """The shelves' rows are `scannable`, the learned ones after whitening."""

    concepts: tuple[str, ...]
    prototypes: dict[str, Prototypes]
    examples: Shelf
    negatives: Shelf

    @classmethod
    def empty(cls, prototypes: dict[str, Prototypes]) -> Self:
        nothing = _scannable(Shelf.of([], [], prototypes), prototypes)
        return cls((), prototypes, nothing, nothing)

    def compare(self, name: str, queries: Array, *, subspaces: bool = False) -> Comparison:
        """`queries` holds the plain vectors of this descriptor, as rows or `singly`."""
        prototypes = self.prototypes[name]
        raw = features(name, queries)
        white = prototypes.whitening(raw)
        rows = scannable(name, as_rows(white if is_learned(name) else queries))
        return Comparison(
            np.array([distances(name, row, self.examples.rows[name]) for row in rows]),
            np.array([distances(name, row, self.negatives.rows[name]) for row in rows]),
            1 - as_rows(white @ (prototypes.weighted if subspaces else prototypes.white).T),
            likeness(name, as_rows(raw @ prototypes.raw.T)),
            prototypes.sizes,
        )

    def shelved(self, concepts: tuple[str, ...], examples: Shelf) -> Self:
        """With more examples. `concepts` must begin with those that the index has."""
        return replace(
            self,
            concepts=concepts,
            prototypes=self._moved(examples, len(concepts), 1),
            examples=self.examples.plus(_scannable(examples, self.prototypes)),
        )

    def plus(self, added: Sequence[Example]) -> Self:
        concepts = tuple(dict.fromkeys([*self.concepts, *(each.concept for each in added)]))
        positives = Shelf.of([e for e in added if not e.negative], concepts, self.prototypes)
        negatives = Shelf.of([e for e in added if e.negative], concepts, self.prototypes)
        return replace(
            self.shelved(concepts, positives),
            negatives=self.negatives.plus(_scannable(negatives, self.prototypes)),
        )

    def without(self, ids: Collection[str] = (), labels: Collection[int] = ()) -> Self:
        """Less the examples that have one of these ids or labels."""
        encoded = np.array([each.encode() for each in ids], np.bytes_)
        gone, lifted = (
            np.isin(shelf.ids, encoded) | np.isin(shelf.labels, list(labels))
            for shelf in (self.examples, self.negatives)
        )
        index = replace(self, negatives=self.negatives.take(~lifted)) if lifted.any() else self
        if not gone.any():
            return index
        prototypes = self._moved(self.examples.take(gone), len(self.concepts), -1)
        return replace(index, prototypes=prototypes, examples=self.examples.take(~gone))

    def only(self, names: Iterable[str]) -> Self:
        """Without the other descriptors, which then cost neither time nor memory."""
        prototypes = {name: self.prototypes[name] for name in names}
        examples, negatives = self.examples.only(prototypes), self.negatives.only(prototypes)
        return type(self)(self.concepts, prototypes, examples, negatives)

    def _moved(self, examples: Shelf, concepts: int, sign: int) -> dict[str, Prototypes]:
        return {
            name: prototypes.moved(examples.means[name], examples.labels, concepts, sign)
            for name, prototypes in self.prototypes.items()
        }


def _scannable(shelf: Shelf, prototypes: dict[str, Prototypes]) -> Shelf:
    def convert(name: str, rows: Array) -> Array:
        white = prototypes[name].whitening(features(name, rows)) if is_learned(name) else rows
        return scannable(name, white)

    rows = {
        name: np.concatenate(
            [convert(name, b) for b in np.array_split(each, len(each) // BLOCK + 1)]
        )
        for name, each in shelf.rows.items()
    }
    return replace(shelf, rows=rows)
