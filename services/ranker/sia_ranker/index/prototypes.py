"""Each concept's prototype vector, and the weights of its features (Vompras and Conrad, 4)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sia_ranker.space.distances import Array, unit
from sia_ranker.space.features import BLOCK, totals
from sia_ranker.space.whiten import Whitening

OCCURS = 0.5
"""A feature occurs in an image when it is this many typical components above zero, or below."""
USUAL_SIZE = 6


def feature_weights(occurrences: Array, sizes: Array) -> Array:
    """Equation 1, from how many of each concept's examples (a row) show each feature (a column).

    Both ratios are smoothed by adding one, so a feature seen nowhere else has a finite weight.
    """
    frequency = (occurrences + 1) / (sizes[:, None] + 2)
    elsewhere = occurrences.sum(axis=0) - occurrences
    return np.asarray(frequency * np.log((sizes.sum() + 1) / (elsewhere + 1)))


@dataclass(frozen=True)
class Prototypes:
    """One descriptor's running totals by concept, which feedback adds to and takes from.

    `likeness` is the usual cosine of two examples of one concept, before and after centring.
    Whitening is left out of it, since it would flatter the examples that it was fitted to.
    """

    whitening: Whitening
    likeness: tuple[float, float]
    sizes: Array
    sums: Array
    occurrences: Array

    @classmethod
    def empty(cls, whitening: Whitening, rows: Array, labels: Array) -> Self:
        """With no concept yet. `rows` is a sample of examples, in the order of their labels."""
        alike = labels[1:] == labels[:-1]

        def likeness(points: Array) -> float:
            cosines = np.vecdot(points[1:], points[:-1])[alike]
            return float(np.clip(cosines.mean(), 0.1, 1)) if alike.any() else 1.0

        length = rows.shape[1]
        return cls(
            whitening,
            (likeness(rows), likeness(unit(rows - whitening.centre))),
            np.zeros(0, np.int64),
            np.zeros((0, length)),
            np.zeros((0, 2 * length), np.int32),
        )

    @classmethod
    def blank(cls, length: int) -> Self:
        """With no concept, and no examples to learn a whitening from."""
        plain = Whitening(np.zeros(length, np.float32), np.eye(length, dtype=np.float32))
        return cls.empty(plain, np.empty((0, length), np.float32), np.empty(0, np.intp))

    def moved(self, rows: Array, labels: Array, concepts: int, sign: int = 1) -> Self:
        """With these examples added, or with a sign of -1 taken away."""
        more = (0, concepts - len(self.sizes))
        sizes = np.pad(self.sizes, more) + sign * np.bincount(labels, minlength=concepts)
        sums, occurrences = (np.pad(each, (more, (0, 0))) for each in (self.sums, self.occurrences))
        for start in range(0, len(rows), BLOCK):
            block = rows[start : start + BLOCK].astype(np.float32)
            present, groups = np.unique(labels[start : start + BLOCK], return_inverse=True)
            white = self.whitening(block) * block.shape[1] ** 0.5
            occurs = np.hstack([white > OCCURS, white < -OCCURS])
            sums[present] += sign * totals(block, groups, len(present))
            occurrences[present] += sign * totals(occurs, groups, len(present)).astype(np.int32)
        return replace(self, sizes=sizes, sums=sums, occurrences=occurrences)

    @cached_property
    def raw(self) -> Array:
        """The prototypes, to be multiplied with an image's features."""
        return unit(self.means) * self._fairness(self.likeness[0])

    @cached_property
    def white(self) -> Array:
        """The prototypes, to be multiplied with an image's whitened features."""
        return self.whitening(self.means) * self._fairness(self.likeness[1])

    @cached_property
    def weighted(self) -> Array:
        """`white`, each in its own subspace."""
        above, below = np.hsplit(feature_weights(self.occurrences, self.sizes), 2)
        weights = np.where(self.white > 0, above, below).astype(np.float32)
        return unit(self.white * weights) * self._fairness(self.likeness[1])

    @cached_property
    def means(self) -> Array:
        return np.asarray(self.sums / np.maximum(self.sizes, 1)[:, None], np.float32)

    def _fairness(self, likeness: float) -> Array:
        """A mean of few examples is longer by its noise, which lowers every cosine to it.

        This factor gives each concept the cosines it would have with the usual number.
        """
        length = likeness + (1 - likeness) / np.maximum(self.sizes, 1)
        usual = likeness + (1 - likeness) / USUAL_SIZE
        return np.asarray(np.sqrt(length / usual) * (self.sizes > 0), np.float32)[:, None]
