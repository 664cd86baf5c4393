"""Weighs the evidence for a concept into its probability: a logistic regression with a prior.

It learns from keyword lists that may be incomplete. A concept that is present is listed with some
probability, the completeness, which is learned too. So a missing keyword is weak evidence against
the concept. A rejection is strong.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sia_ranker.answering.calibration import FEW
from sia_ranker.space.distances import Array

LISTED, MISSING, REJECTED = 1, 0, -1
"""What a photo's examples say of a concept."""
COMPLETENESS = (0.3, 0.995)
TRUST = 4.0
"""Lists are presumed complete, as firmly as if so many more keywords had been found in them."""
SURE = 0.9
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
    completeness: float = 1.0
    surprise: float = 0.0
    """Minus the log of the fit's posterior probability."""

    @classmethod
    def fitted(cls, prior: Prior, cases: Cases) -> Self:
        """The likeliest scale in which no evidence counts backwards.

        Only sure cases can show that lists are incomplete. Without them, weak evidence would
        pass for strong evidence of keywords that are seldom listed.
        """
        scale, (_, most) = cls._likeliest(prior, cases, COMPLETENESS), COMPLETENESS
        sure = (scale(cases.columns, cases.labels) > SURE) & (cases.said == LISTED)
        if scale.completeness < most and sure.sum() < FEW:
            return cls._likeliest(prior, cases, (most, most))
        return scale

    @classmethod
    def _likeliest(cls, prior: Prior, cases: Cases, completeness: tuple[float, float]) -> Self:
        columns, labels, said = cases
        if not len(said):
            return cls(prior.weights, np.empty(0))
        count, width = int(labels.max()) + 1, len(prior.weights)
        base, scaled = columns @ prior.weights, columns * prior.spreads
        listed, rejected = said == LISTED, said == REJECTED
        signs = np.where(listed, 1, -1)

        def loss(values: Array) -> tuple[float, Array]:
            """`values` are the weights' and offsets' deviations, then the completeness."""
            deviations, complete = values[:-1], values[-1]
            chances = expit(base + scaled @ values[:width] + OWN_WAY * values[width:-1][labels])
            seen = signs * chances * np.where(rejected, 1, complete)
            likelihoods = ~listed + seen + SLIP
            pulls = -seen / likelihoods
            errors = pulls * (1 - chances)
            slopes = np.append(errors @ scaled, OWN_WAY * np.bincount(labels, errors, count))
            by_lists = (pulls[~rejected].sum() - TRUST) / complete
            oddity = deviations @ deviations / 2 - TRUST * np.log(complete)
            gradient = np.append(deviations + slopes, by_lists)
            return float(oddity - np.log(likelihoods).sum()), gradient

        lowest = [None, *(-prior.weights / prior.spreads)[1:], *[None] * count]
        found = minimize(
            loss,
            np.append(np.zeros(width + count), 0.9),
            jac=True,
            method="L-BFGS-B",
            bounds=[*((each, None) for each in lowest), completeness],
            options={"ftol": 1e-6, "maxiter": 200},
        )
        weights, offsets = prior.weights + prior.spreads * found.x[:width], found.x[width:-1]
        return cls(weights, OWN_WAY * offsets, float(found.x[-1]), float(found.fun))

    def __call__(self, columns: Array, labels: Array) -> Array:
        offsets = np.append(self.offsets, 0)[np.minimum(labels, len(self.offsets))]
        return np.asarray(expit(columns @ self.weights + offsets))


def presence(chances: Array, said: Array, completeness: Array) -> Array:
    """The probability that each concept is present, once it is known what its photo's list says."""
    overlooked = chances * (1 - completeness) / np.maximum(1 - chances * completeness, SLIP)
    return np.asarray(np.where(said == MISSING, overlooked, said == LISTED))
