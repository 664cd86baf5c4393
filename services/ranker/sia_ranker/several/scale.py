"""Weighs the evidence for a concept into its probability: a logistic regression with a prior.

It learns from keyword lists that may be incomplete. A concept that is present is listed with some
probability, the completeness. So a missing keyword is weak evidence against the concept. A
rejection is strong.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sia_ranker.space.distances import Array

LISTED, MISSING, REJECTED = 1, 0, -1
"""What a photo's examples say of a concept."""
FULLEST = 0.995
"""Even complete lists lack the odd keyword."""
SLIP = 1e-4
"""The chance that a keyword or a rejection is a mistake, which bounds what one can cost."""
OWN_WAY = 0.8
"""How far one concept's log odds usually are from those of the others, on the same evidence."""


class Prior(NamedTuple):
    """The weights to use without trials, and how far from them a facet's own usually are."""

    weights: Array
    spreads: Array


class Cases(NamedTuple):
    """A row for each concept in each held-out photo: the evidence, and what the examples `said`."""

    columns: Array
    labels: Array
    said: Array

    def take(self, chosen: Array) -> Self:
        return type(self)(self.columns[chosen], self.labels[chosen], self.said[chosen])


@dataclass(frozen=True)
class Scale:
    """`weights` has one for each column of evidence, the first a constant.

    `offsets` has one for each concept that the fit knew.
    """

    weights: Array
    offsets: Array
    surprise: float = 0.0
    """Minus the log of the fit's posterior probability."""

    @classmethod
    def fitted(cls, prior: Prior, cases: Cases, completeness: float = 1) -> Self:
        """The likeliest scale in which no evidence counts backwards."""
        columns, labels, said = cases
        if not len(said):
            return cls(prior.weights, np.empty(0))
        count, width = int(labels.max()) + 1, len(prior.weights)
        base, scaled = columns @ prior.weights, columns * prior.spreads
        listed, rejected = said == LISTED, said == REJECTED
        signs = np.where(listed, 1, -1) * np.where(rejected, 1, min(completeness, FULLEST))

        def loss(values: Array) -> tuple[float, Array]:
            """`values` are the deviations of the weights, then of the offsets."""
            chances = expit(base + scaled @ values[:width] + OWN_WAY * values[width:][labels])
            seen = signs * chances
            likelihoods = ~listed + seen + SLIP
            errors = -seen / likelihoods * (1 - chances)
            slopes = np.append(errors @ scaled, OWN_WAY * np.bincount(labels, errors, count))
            return float(values @ values / 2 - np.log(likelihoods).sum()), values + slopes

        lowest = [None, *(-prior.weights / prior.spreads)[1:], *[None] * count]
        found = minimize(
            loss,
            np.zeros(width + count),
            jac=True,
            method="L-BFGS-B",
            bounds=[(each, None) for each in lowest],
            options={"ftol": 1e-6, "maxiter": 200},
        )
        weights, offsets = prior.weights + prior.spreads * found.x[:width], found.x[width:]
        return cls(weights, OWN_WAY * offsets, float(found.fun))

    def __call__(self, columns: Array, labels: Array) -> Array:
        offsets = np.append(self.offsets, 0)[np.minimum(labels, len(self.offsets))]
        return np.asarray(expit(columns @ self.weights + offsets))


def presence(chances: Array, said: Array, completeness: float) -> Array:
    """The probability that each concept is present, once it is known what its photo's list says."""
    overlooked = chances * (1 - completeness) / np.maximum(1 - chances * completeness, SLIP)
    return np.asarray(np.where(said == MISSING, overlooked, said == LISTED))
