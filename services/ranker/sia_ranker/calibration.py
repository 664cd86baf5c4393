"""Probabilities and the limits of each verdict, learned from held-out examples alone."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from sia_ranker.distances import Array

USUAL_TEMPERATURE = 0.06
TEMPERATURES = USUAL_TEMPERATURE * np.geomspace(1 / 16, 16, 61)
RIVALS = 16
"""How many concepts of each trial are kept. The rest have next to no probability."""
STRANGE = 0.01
"""The share of a collection's own images that each test for `unknown` may refuse."""
LEAST_COSINE = 0.3
FARTHEST = 0.9
COPY = 0.25


@dataclass(frozen=True)
class Trials:
    """How each held-out example fared: a row for each.

    `distances` are to the nearest concepts, ascending. The `other_` columns leave the example's
    own concept out, and so show how an image of a concept never seen would fare.
    """

    positions: Array
    answerable: Array
    winners: Array
    right: Array
    distances: Array
    cosines: Array
    other_distances: Array
    other_cosines: Array
    other_examples: Array

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        nothing = np.empty(0, np.intp), np.empty(0, bool), np.empty(0), np.empty((0, RIVALS))
        empty = cls(*(nothing[kind] for kind in (0, 1, 0, 1, 3, 2, 2, 2, 2)))
        columns = ([getattr(part, f.name) for part in (empty, *parts)] for f in fields(cls))
        return cls(*map(np.concatenate, columns))


@dataclass(frozen=True)
class Calibration:
    """An image is `unknown` past `farthest` from every concept, or under `least_cosine`.

    A `match` needs `least_probability`, and the `least_likeness` that images of a related
    concept never seen mostly lack. Within `copy` of an example, an image is that example.
    """

    temperature: float
    farthest: float
    least_cosine: float
    least_likeness: float
    least_probability: float
    precision: float
    copy: float


def probabilities(distances: Array, temperature: float, farthest: float) -> Array:
    """A softmax over ascending distances, with a share left for "none of these" at `farthest`."""
    nearest = np.minimum(distances[..., :1], farthest)
    odds = np.exp((nearest - distances) / temperature)
    none = np.exp((nearest - farthest) / temperature)
    return np.asarray(odds / (odds.sum(axis=-1, keepdims=True) + none))


def likeness(cosine: Array, distance: Array) -> Array:
    """Together the two tell a concept from its unseen relatives better than either does."""
    return np.asarray((cosine + 1 - distance) / 2)


def fit_temperature(distances: Array, right: Array, farthest: float) -> tuple[float, Array]:
    """The temperature that best predicts whether the winner is right, and each trial's loss.

    Labels are smoothed and a prior is added, so that a few easy trials never bring certainty.
    """
    target = (right * len(right) + 1) / (len(right) + 2)
    losses = []
    for temperature in TEMPERATURES:
        chance = probabilities(distances, temperature, farthest)[:, 0].clip(1e-6, 1 - 1e-6)
        losses.append(-target * np.log(chance) - (1 - target) * np.log(1 - chance))
    best = np.argmin(np.sum(losses, axis=1) + np.log(TEMPERATURES / USUAL_TEMPERATURE) ** 2)
    return float(TEMPERATURES[best]), losses[best]


def calibrate(trials: Trials, precision: float) -> Calibration:
    own, others = trials.answerable, np.isfinite(trials.other_distances)
    distances, cosines, right = trials.distances[own], trials.cosines[own], trials.right[own]
    if len(right) > 1:
        farthest = -_floor(-distances[:, 0], STRANGE)
        least_cosine = _floor(cosines, STRANGE)
        least_likeness = _floor(likeness(cosines, distances[:, 0]), 1.5 * (1 - precision))
    else:
        farthest, least_likeness = FARTHEST, 0.0
        least_cosine = max(_floor(trials.other_cosines[others], 0.2), LEAST_COSINE)
    temperature, _ = fit_temperature(distances, right, farthest)
    chances = probabilities(distances, temperature, farthest)[:, 0]
    return Calibration(
        temperature=temperature,
        farthest=farthest,
        least_cosine=least_cosine,
        least_likeness=least_likeness,
        least_probability=least_probability(chances, right, precision),
        precision=precision,
        copy=float(np.clip(_floor(trials.other_examples[others], 0.02), COPY / 3, COPY)),
    )


def least_probability(chances: Array, right: Array, precision: float) -> float:
    """The lowest threshold above which enough trials were right.

    However well the others make up for it, no answer may be six times as doubtful as the aim.
    """
    order = np.argsort(-chances, kind="stable")
    reached = (right[order].cumsum() + 1) / (np.arange(len(order)) + 3) >= precision
    return float(max(chances[order][reached].min(initial=precision), 1 - 6 * (1 - precision)))


def _floor(values: Array, share: float) -> float:
    """A value that only this share fall under: the quantile, lowered as far as it is unsure."""
    if not len(values):
        return 0.0
    deviation = np.sqrt((values.var() * len(values) + 2 * 0.1**2) / (len(values) + 1))
    return float(np.quantile(values, min(share, 0.5)) - 2.5 * deviation / np.sqrt(len(values)))
