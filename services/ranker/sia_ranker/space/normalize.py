"""Bringing the descriptors' distances to one scale (thesis section 3.2.2)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sia_ranker.space.distances import Array


def by_maximum(distances: Array) -> Array:
    """Equation 3.1: each query's distances over its largest."""
    return np.asarray(distances / np.maximum(distances.max(axis=-1, keepdims=True), 1e-12))


def linear(distances: Array, least: float, most: float) -> Array:
    """Equation 3.2."""
    return (distances - least) / (most - least + 1)


@dataclass(frozen=True)
class Gaussian:
    """Equation 3.3. It is not clipped to 0..1, which would tie the very nearest examples."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, distances: Array) -> Self:
        """Distances that are too few, or all alike, are given a deviation of their own."""
        if not distances.size or distances.mean() < 1e-5:
            return cls(1.0, 1.0)
        mean, deviation = float(distances.mean()), float(distances.std())
        return cls(mean, deviation if deviation > mean / 1000 else mean)

    def __call__(self, distances: Array) -> Array:
        return distances * (1 / (6 * self.deviation)) + self.of_identical

    @property
    def of_identical(self) -> float:
        """What a distance of zero becomes."""
        return (1 - self.mean / (3 * self.deviation)) / 2
