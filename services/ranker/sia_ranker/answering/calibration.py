"""Probabilities and the limits of each verdict, learned from held-out examples alone."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from sia_ranker.space.distances import Array
from sia_shared.domain.annotation import Verdict

Number = TypeVar("Number", float, Array)

RIVALS = 32
TRIAL = np.dtype(
    [
        ("position", np.intp),  # among the examples
        ("answerable", bool),  # its concept has another example
        ("winner", np.intp),
        ("right", bool),
        ("distances", np.float32, RIVALS),  # to the nearest concepts, ascending
        ("cosine", np.float32),  # to the nearest prototype, before whitening
        ("foreign_cosine", np.float32),  # the same, its own concept left out
        ("foreign_example", np.float32),  # the distance to the nearest of another concept
    ]
)
"""How one held-out example fared."""

USUAL_TEMPERATURE = 0.03
TEMPERATURES = USUAL_TEMPERATURE * np.geomspace(1 / 16, 16, 61)
PRIOR = 4
"""How firmly the temperature is held to the usual one."""
STRANGE = 0.02
"""The share of a collection's own images that each of the two tests for `unknown` may refuse."""
ROOM = 0.15
"""The least gap between a typical example and any limit."""
LONE_COSINES = (0.3, 0.45)
"""Where no concept has two examples, the least cosine is kept in this range."""
COPIES = (0.05, 0.2)
"""Recompressing, resizing or trimming a photo moves it up to the second of these distances."""


@dataclass(frozen=True)
class Softmax:
    """Turns distances to concepts into probabilities. "None of these" lies at `farthest`.

    Under the square root, a lead counts for less the farther the image is from everything, which
    keeps confidence honest on photos taken unlike the examples.
    """

    temperature: float
    farthest: float

    def __call__(self, distances: Array) -> Array:
        """The distances ascend along the last axis."""
        roots, last = np.sign(distances) * np.sqrt(np.abs(distances)), self.farthest**0.5
        nearest = np.minimum(roots[..., :1], last)
        odds, none = (np.exp((nearest - each) / self.temperature) for each in (roots, last))
        return np.asarray(odds / (odds.sum(axis=-1, keepdims=True) + none))


@dataclass(frozen=True)
class Calibration:
    """An image is `unknown` past the softmax's `farthest`, or under `least_cosine`.

    A `match` needs `least_probability`, and the `least_familiarity` that images of a related
    concept never seen often lack. Within `copy` of an example, an image is that example.
    """

    softmax: Softmax
    least_cosine: float
    least_familiarity: float
    least_probability: float
    precision: float
    copy: float

    def verdict(self, cosine: float, distance: float, probability: float) -> Verdict:
        """From the image's best cosine, least distance and highest probability."""
        if cosine < self.least_cosine or distance > self.softmax.farthest:
            return "unknown"
        familiar = familiarity(cosine, distance) >= self.least_familiarity
        return "match" if familiar and probability >= self.least_probability else "broader"


def familiarity(cosine: Number, distance: Number) -> Number:
    """Together the two tell a concept from its unseen relatives better than either does."""
    familiar: Number = (cosine + 1 - distance) / 2
    return familiar


def calibrate(trials: Array, precision: float, orthogonal: float) -> Calibration:
    """`orthogonal` is the distance to a prototype with which an image has nothing in common."""
    own = trials[trials["answerable"]]
    nearest = own["distances"][:, 0]
    if len(own) > 1:
        farthest = -limit(-nearest, STRANGE)
        least_cosine = limit(own["cosine"], STRANGE)
        # The share of own images given up for this: 5% at a precision of 0.95, 25% at 0.99.
        least_familiarity = limit(familiarity(own["cosine"], nearest), 0.0025 / (1 - precision))
    else:
        farthest, least_familiarity = orthogonal, -orthogonal
        least_cosine = float(np.clip(floor(trials["foreign_cosine"], 0.4), *LONE_COSINES))
    softmax = fit_softmax(own["distances"], own["right"], farthest)
    chances = softmax(own["distances"])[:, 0]
    return Calibration(
        softmax=softmax,
        least_cosine=least_cosine,
        least_familiarity=least_familiarity,
        least_probability=least_probability(chances, own["right"], precision),
        precision=precision,
        copy=float(np.clip(floor(trials["foreign_example"], 0.02), *COPIES)),
    )


def fit_softmax(distances: Array, right: Array, farthest: float) -> Softmax:
    """The one that best predicts whether the winner is right.

    Labels are smoothed and a prior is added, so that a few easy trials never bring certainty.
    """
    target = (right * len(right) + 1) / (len(right) + 2)

    def loss(softmax: Softmax) -> float:
        chance = softmax(distances)[:, 0].clip(1e-6, 1 - 1e-6)
        surprise = -target * np.log(chance) - (1 - target) * np.log(1 - chance)
        oddity = np.log(softmax.temperature / USUAL_TEMPERATURE) ** 2
        return float(surprise.sum() + PRIOR * oddity)

    return min((Softmax(each, farthest) for each in TEMPERATURES.tolist()), key=loss)


def least_probability(chances: Array, right: Array, precision: float) -> float:
    """The lowest threshold above which enough trials were right.

    However well the others make up for it, no answer may be six times as doubtful as the aim, and
    it takes a dozen trials to allow even that.
    """
    order = np.argsort(-chances, kind="stable")
    enough = right[order].cumsum() >= precision * np.arange(1, len(order) + 1)
    first_left_out = np.append(chances[order], 0)[1:][enough].min(initial=precision)
    doubt = (1 - precision) * (1 + 5 * min(len(order) / 12, 1))
    return float(max(first_left_out, 1 - doubt))


def limit(values: Array, share: float) -> float:
    """A `floor` that leaves room even where examples are all alike, and more if they are few."""
    return min(floor(values, share), float(np.median(values)) - ROOM * (1 + 5 / len(values)))


def floor(values: Array, share: float) -> float:
    """A value that only this share fall under: the quantile, lowered as far as it is unsure."""
    if not len(values):
        return 0.0
    deviation = np.sqrt((values.var() * len(values) + 2 * 0.1**2) / (len(values) + 1))
    return float(np.quantile(values, min(share, 0.5)) - 2 * deviation / np.sqrt(len(values)))
