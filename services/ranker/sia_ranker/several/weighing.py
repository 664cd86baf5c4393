"""From the evidence about concepts with examples to their probabilities."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from sia_ranker.index.metric import Weights
from sia_ranker.several.scale import Cases, Prior, Scale
from sia_ranker.space.distances import Array

# The columns: a constant, commonness, near examples, the name, the cosine, and its part explained.
WITH_NAME = Prior(np.array([-0.7, 0.3, 0, 0.85, 10, 7]), np.array([1.5, 0.4, 2, 0.25, 10, 10]))
WITHOUT_NAME = Prior(np.array([-5, 0.7, 1, 0, 22, 18]), np.array([2.5, 0.4, 2, 1e-6, 15, 15]))
NAME, COSINE = 3, 4
USUAL_RARITY = 20
"""Until the examples show otherwise, a concept is in one photo of so many."""


class Heard(Protocol):
    """The evidence about some concepts, in one image or in many."""

    @property
    def labels(self) -> Array: ...
    @property
    def by_name(self) -> Array: ...
    @property
    def cosines(self) -> Array: ...
    @property
    def explained(self) -> Array: ...
    @property
    def near(self) -> Array: ...


def commonness(sizes: Array, photos: int) -> Array:
    """For each concept, its log odds among the examples, less the usual ones."""
    return np.asarray(np.log((sizes + 1) * USUAL_RARITY / (photos - sizes + USUAL_RARITY)))


def columns(heard: Heard, common: Array, weights: Weights) -> Array:
    """A row for each concept. `weights` has one for each descriptor in the evidence, in order."""
    shares = np.array([*weights.values()])
    return np.column_stack(
        [
            np.ones(len(heard.labels)),
            common[heard.labels],
            heard.near,
            np.nan_to_num(heard.by_name),
            heard.cosines @ shares,
            -heard.explained @ shares,
        ]
    )


@dataclass(frozen=True)
class Weighing:
    """A scale for the concepts whose names are trusted, and one for those that go by examples."""

    with_name: Scale
    without_name: Scale

    @classmethod
    def fitted(cls, cases: Cases, trusted: Array, completeness: float) -> Self:
        with_name = Scale.fitted(WITH_NAME, cases.take(trusted), completeness)
        return cls(with_name, Scale.fitted(WITHOUT_NAME, cases, completeness))

    def __call__(self, rows: Array, labels: Array, trusted: Array) -> Array:
        return np.where(trusted, self.with_name(rows, labels), self.without_name(rows, labels))
