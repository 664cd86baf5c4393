"""Examples as columns of arrays."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sia_ranker.index.examples import Example
from sia_ranker.space.distances import Array
from sia_ranker.space.features import BLOCK, plain, views
from sia_shared.domain.vectors import Vectors


@dataclass(frozen=True)
class Shelf:
    """`labels` are positions in a list of concepts, and `ids` are UTF-8.

    By descriptor, `rows` holds each example's plain view and `means` its features over all views.
    """

    ids: Array
    labels: Array
    rows: dict[str, Array]
    means: dict[str, Array]

    @classmethod
    def of(cls, examples: Sequence[Example], concepts: Sequence[str], names: Iterable[str]) -> Self:
        label = {concept: position for position, concept in enumerate(concepts)}
        images = [example.vectors for example in examples]
        rows = {name: plain(name, images) for name in names}
        return cls(
            np.array([example.id.encode() for example in examples], np.bytes_),
            np.array([label[example.concept] for example in examples], np.intp),
            rows,
            {name: _mean_features(name, images) for name in rows},
        )

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, chosen: Array) -> Self:
        return self._combine(lambda column, _: column[chosen], self)

    def plus(self, other: Self) -> Self:
        return self._combine(lambda *columns: np.concatenate(columns), other) if other else self

    def only(self, names: Collection[str]) -> Self:
        rows, means = ({name: each[name] for name in names} for each in (self.rows, self.means))
        return type(self)(self.ids, self.labels, rows, means)

    def _combine(self, combine: Callable[[Array, Array], Array], other: Self) -> Self:
        return type(self)(
            combine(self.ids, other.ids),
            combine(self.labels, other.labels),
            {name: combine(rows, other.rows[name]) for name, rows in self.rows.items()},
            {name: combine(rows, other.means[name]) for name, rows in self.means.items()},
        )


def _mean_features(name: str, images: Sequence[Vectors]) -> Array:
    blocks = []
    for start in range(0, max(len(images), 1), BLOCK):
        rows, counts = views(name, images[start : start + BLOCK])
        sums = np.add.reduceat(rows, counts.cumsum() - counts) if len(rows) > len(counts) else rows
        blocks.append((sums / counts[:, None]).astype(np.float16))
    return np.concatenate(blocks)
