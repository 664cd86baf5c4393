"""The learned distance: a cosine that discounts whatever varies within a concept."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sia_ranker.distances import Array, unit
from sia_ranker.features import totals


@dataclass(frozen=True)
class Whitening:
    centre: Array
    matrix: Array

    @classmethod
    def of(cls, rows: Array, labels: Array, shrinkage: float) -> Self:
        """Whitens the within-concept covariance, shrunk toward the identity."""
        _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        means = (totals(rows, labels, len(sizes)) / sizes[:, None]).astype(np.float32)
        residuals = rows - means[labels]
        variances, axes = np.linalg.eigh(residuals.T @ residuals)
        variances = variances / max(variances.mean(), 1e-6)
        matrix = (axes / np.sqrt((1 - shrinkage) * variances + shrinkage)) @ axes.T
        # Short of the true centre, where the prototype of a lone concept would have no direction.
        return cls(means.sum(axis=0) / (len(means) + 1), matrix)

    def __call__(self, rows: Array) -> Array:
        return unit((rows - self.centre) @ self.matrix)
