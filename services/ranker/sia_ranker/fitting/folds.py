"""Building an index, and the folds in which each example is a query to an index without it.

Whatever is fitted to the examples flatters them, so every choice is made on held-out ones.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sia_ranker.index.examples import Example
from sia_ranker.index.index import Comparison, Index
from sia_ranker.index.prototypes import Prototypes
from sia_ranker.index.shelf import Shelf
from sia_ranker.names.taught import TaughtNames
from sia_ranker.space.distances import Array
from sia_ranker.space.features import features, views
from sia_ranker.space.whiten import Whitening
from sia_shared.domain.descriptors import NAMING

FOLDS = 6
WHITENING_SAMPLE = 4000
RUN = 4
QUERIES = 150
"""Of each fold, at most so many decide a choice."""
SCANNED = 4000
"""A fold's prototypes stand for all its examples, but only about this many are scanned."""


@dataclass(frozen=True)
class Fold:
    """`positions` says where the held-out `queries` are among all the examples."""

    index: Index
    queries: Shelf
    positions: Array
    names: TaughtNames | None = None

    @cached_property
    def objections(self) -> Array | None:
        return self.names.objections(self.names.fits(self.images)) if self.names else None

    @property
    def images(self) -> Array:
        """The queries' vectors that can be compared with names."""
        return features(NAMING, self.queries.rows[NAMING])

    @property
    def answerable(self) -> Array:
        """Which queries' concepts have an example left."""
        return np.isin(self.queries.labels, self.index.examples.labels)

    def take(self, chosen: Array) -> "Fold":
        return replace(self, queries=self.queries.take(chosen), positions=self.positions[chosen])

    def compare(self, names: Iterable[str], *, subspaces: bool = False) -> dict[str, Comparison]:
        rows = self.queries.rows
        return {name: self.index.compare(name, rows[name], subspaces=subspaces) for name in names}


def spread(count: int, most: int) -> Array:
    """At most so many positions, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)


def sample_runs(count: int, most: int) -> Array:
    """About so many positions, in short runs: among sorted examples, a run shares a concept."""
    return np.flatnonzero(np.isin(np.arange(count) // RUN, spread(count // RUN + 1, most // RUN)))


def build_index(examples: Sequence[Example], shelf: Shelf, concepts: tuple[str, ...]) -> Index:
    """`shelf` holds the same examples, in the order of their labels."""
    sample = sample_runs(len(shelf), WHITENING_SAMPLE)
    images, labels = [examples[at].vectors for at in sample], shelf.labels[sample]
    prototypes = {}
    for name, plain in shelf.rows.items():
        rows, counts = views(name, images)
        whitening = Whitening.of(name, rows, labels.repeat(counts))
        prototypes[name] = Prototypes.empty(whitening, features(name, plain[sample]), labels)
    return Index.empty(prototypes).shelved(concepts, shelf)


def folds(
    examples: Sequence[Example], shelf: Shelf, concepts: tuple[str, ...], groups: Array
) -> Iterator[Fold]:
    """Deals the examples out in turn. Those of one group stay together, as their views do."""
    dealt = np.unique(groups, return_inverse=True)[1] % FOLDS
    for fold in range(FOLDS):
        held, kept = np.flatnonzero(dealt == fold), np.flatnonzero(dealt != fold)
        if len(held) and len(kept):
            index = build_index([examples[at] for at in kept.tolist()], shelf.take(kept), concepts)
            yield Fold(thinned(index), shelf.take(held), held)


def sampled(folds: Iterable[Fold]) -> list[Fold]:
    """Enough of the answerable queries to make a choice on."""
    answerable = [fold.take(fold.answerable) for fold in folds if fold.answerable.any()]
    return [fold.take(spread(len(fold.queries), QUERIES)) for fold in answerable]


def thinned(index: Index) -> Index:
    labels = index.examples.labels
    place = np.arange(len(labels)) - np.searchsorted(labels, labels)
    most = max(np.sort(place)[:SCANNED][-1], 2)
    return replace(index, examples=index.examples.take(place <= most))
