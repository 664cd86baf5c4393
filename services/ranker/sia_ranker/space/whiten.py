"""The learned distance: a cosine that discounts whatever varies within a concept."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sia_ranker.space.distances import Array, unit
from sia_ranker.space.features import is_learned, totals
from sia_shared.domain.descriptors import NAMING

SHRINKAGE = 0.6
CENTRING = {NAMING: 0.7}
"""The share of the mean that is taken off. Histograms lose it all, and other networks none."""


@dataclass(frozen=True)
class Whitening:
    centre: Array
    matrix: Array

    @classmethod
    def of(cls, name: str, rows: Array, labels: Array, shrinkage: float = SHRINKAGE) -> Self:
        """Whitens the within-concept covariance of these features, shrunk toward the identity."""
        _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        means = (totals(rows, labels, len(sizes)) / sizes[:, None]).astype(np.float32)
        residuals = rows - means[labels]
        variances, axes = np.linalg.eigh(residuals.T @ residuals)
        variances = variances / max(variances.mean(), 1e-6)
        matrix = (axes / np.sqrt((1 - shrinkage) * variances + shrinkage)) @ axes.T
        # Centring stops short of the true mean, where a lone concept would have no direction.
        centre = means.sum(axis=0) / (len(means) + 1)
        return cls(centre * CENTRING.get(name, 0 if is_learned(name) else 1), matrix)

    def __call__(self, rows: Array) -> Array:
        return unit((rows - self.centre) @ self.matrix)
