"""Probabilities and the limits of each verdict, learned from held-out examples alone."""

import math
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from sia_ranker.index.metric import Metric
from sia_ranker.space.distances import Array

Number = TypeVar("Number", float, Array)

NEAREST = 32
TRIAL = np.dtype(
    [
        ("position", np.intp),  # among the examples
        ("answerable", bool),  # its concept has another example
        ("winner", np.intp),
        ("right", bool),
        ("distances", np.float32, NEAREST),  # to the nearest concepts, ascending
        ("cosine", np.float32),  # to the nearest prototype, before whitening
        ("foreign_cosine", np.float32),  # the same, its own concept left out
        ("foreign_example", np.float32),  # the distance to the nearest of another concept
        ("foreign_sureness", np.float32),  # the vote's `sureness`, had its concept not been taught
        ("misfit", np.float32),  # by the winner's name, or NaN if that is not trusted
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
DILUTION = 11
"""Names spread the distances apart, by this much for each unit of their weight."""
STRICTER = 1.6
"""Names tell strangers apart so well that it pays to give up this many times more own images."""
USUAL_TAIL, TAIL_PRIOR = 0.23, 200
"""Below its median, the standing of own images usually gets e times rarer with each step of this
size. That counts for as much as so many trials."""
CLEAR_LEAD = 0.25
"""A greater lead over the second concept says no more about untaught ones."""
FEW = 12
"""Fewer trials than this say little of a collection."""
MARGIN, STEEPNESS = 0.25, 2.5
"""An image whose distance exceeds the usual one by this margin, in logarithms, is as likely of an
untaught concept as of the taught one. The log odds of that rise so steeply."""
USUAL_DISTANCE = 0.45
UNSCALED_DISTANCE = 0.15
"""The usual distance until two concepts have examples, and so give distances their scale."""


@dataclass(frozen=True)
class Softmax:
    """Turns distances to concepts into probabilities. "None of these" lies at `farthest`.

    Under the square root, a lead counts for less the farther the image is from everything, which
    keeps confidence honest on photos taken unlike the examples.
    """

    temperature: float
    farthest: float
    dilution: float = 1.0
    """Multiplies the temperature among the concepts."""

    def __call__(self, distances: Array) -> Array:
        """The distances ascend along the last axis."""
        roots, last = np.sign(distances) * np.sqrt(np.abs(distances)), self.farthest**0.5
        nearest = np.minimum(roots[..., :1], last)
        odds = np.exp((roots[..., :1] - roots) / (self.temperature * self.dilution))
        first, none = (
            np.exp((nearest - each) / self.temperature) for each in (roots[..., :1], last)
        )
        return np.asarray(first * odds / (first * odds.sum(axis=-1, keepdims=True) + none))

    def among(self, distances: Array) -> Array:
        """The probabilities if the image is of one of the concepts."""
        return replace(self, farthest=np.inf)(distances)


@dataclass(frozen=True)
class Calibration:
    """An image is strange past the softmax's `farthest`, or under `least_cosine`.

    A `match` needs `least_probability`, and the `least_familiarity` that images of a related
    concept never seen often lack. Where a name is trusted, the familiarity less its misfit must
    reach `least_standing` instead. Within `copy` of an example, an image is that example.
    `usual` is the distance of an image to its own concept.
    """

    softmax: Softmax
    least_cosine: float
    least_familiarity: float
    least_standing: float
    least_probability: float
    precision: float
    copy: float
    usual: float

    @property
    def least_by_name(self) -> float:
        return least_by_name(self.precision)

    def is_strange(self, cosine: float, distance: float) -> bool:
        """From the image's best cosine and least distance."""
        return cosine < self.least_cosine or distance > self.softmax.farthest

    def is_familiar(self, familiar: float, misfit: float | None) -> bool:
        if misfit is None:
            return familiar >= self.least_familiarity
        return familiar - misfit >= self.least_standing

    def odds_of_untaught(self, distance: float) -> float:
        """The log odds that an image so far from a taught concept is of an untaught one."""
        return STEEPNESS * (math.log(max(distance, 1e-6) / self.usual) - MARGIN)


def least_by_name(precision: float) -> float:
    """The probability that a `match` by name needs. Most that pass are far surer than this."""
    return max(1 - 2.5 * (1 - precision), 0.5)


def sureness(distances: Array) -> Array:
    """How near the nearest concept is, plus its lead up to a clear one. The distances ascend."""
    nearest = distances[..., 0]
    second = np.minimum(distances[..., 1], 1) if distances.shape[-1] > 1 else 1
    return np.asarray(1 - nearest + np.minimum(second - nearest, CLEAR_LEAD))


def familiarity(cosine: Number, distance: Number) -> Number:
    """Together the two tell a concept from its unseen relatives better than either does."""
    familiar: Number = (cosine + 1 - distance) / 2
    return familiar


def calibrate(
    trials: Array, precision: float, metric: Metric, *, wary: bool = False
) -> Calibration:
    """Be `wary` if the metric was tuned to these very trials, which then flatter it."""
    own = trials[trials["answerable"]]
    nearest, familiar = own["distances"][:, 0], familiarity(own["cosine"], own["distances"][:, 0])
    # The share of own images given up to keep strangers out: 5% at 0.95, 25% at 0.99.
    given_up = 0.0025 / (1 - precision)
    if len(own) > 1:
        farthest = -limit(-nearest, STRANGE)
        least_cosine = limit(own["cosine"], STRANGE)
        least_familiarity = limit(familiar, given_up)
    else:
        farthest, least_familiarity = metric.orthogonal, -metric.orthogonal
        least_cosine = float(np.clip(floor(trials["foreign_cosine"], 0.4), *LONE_COSINES))
    standing = (familiar - own["misfit"])[~np.isnan(own["misfit"])]
    softmax = fit_softmax(own["distances"], own["right"], farthest, 1 + DILUTION * metric.naming)
    chances = softmax(own["distances"])[:, 0]
    least = least_probability(chances, own["right"], precision)
    if wary:  # The matches' own probabilities must reach the precision too.
        least = max(least, least_probability(chances, chances, precision))
    presumed = USUAL_DISTANCE if trials["foreign_example"].any() else UNSCALED_DISTANCE
    return Calibration(
        softmax=softmax,
        least_cosine=least_cosine,
        least_familiarity=least_familiarity,
        least_standing=_least_standing(standing, STRICTER * given_up),
        # The first examples of a concept must not make its name harder to match.
        least_probability=(
            min(least, least_by_name(precision)) if metric.naming and len(own) < 3 * FEW else least
        ),
        precision=precision,
        copy=float(np.clip(floor(trials["foreign_example"], 0.02), *COPIES)),
        usual=max(float(np.median([*nearest, *[presumed] * 5])), COPIES[0]),
    )


def _least_standing(standing: Array, share: float) -> float:
    """A value that this share of the collection's own images should fall under.

    A quantile so far out rests on a few examples, so it is drawn toward the usual one.
    """
    if (count := len(standing)) < FEW:
        return -np.inf
    median, quantile = np.quantile(standing, [0.5, share := min(share, 0.5)]).tolist()
    usual = USUAL_TAIL * (math.log(0.5 / share) + FEW / count)
    return float(median - (count * (median - quantile) + TAIL_PRIOR * usual) / (count + TAIL_PRIOR))


def fit_softmax(distances: Array, right: Array, farthest: float, dilution: float) -> Softmax:
    """The one that best predicts whether the winner is right.

    Labels are smoothed and a prior is added, so that a few easy trials never bring certainty.
    """
    target = (right * len(right) + 1) / (len(right) + 2)

    def loss(softmax: Softmax) -> float:
        chance = softmax(distances)[:, 0].clip(1e-6, 1 - 1e-6)
        surprise = -target * np.log(chance) - (1 - target) * np.log(1 - chance)
        oddity = np.log(softmax.temperature / USUAL_TEMPERATURE) ** 2
        return float(surprise.sum() + PRIOR * oddity)

    return min((Softmax(each, farthest, dilution) for each in TEMPERATURES.tolist()), key=loss)


def least_probability(chances: Array, right: Array, precision: float, most: int = 6) -> float:
    """The lowest threshold above which enough trials were right.

    However well the others make up for it, no answer may be over `most` times as doubtful as the
    aim, and it takes a dozen trials to allow even that.
    """
    doubt = (1 - precision) * (1 + (most - 1) * min(len(chances) / FEW, 1))
    return max(first_left_out(chances, right, precision, precision), 1 - doubt)


def first_left_out(chances: Array, right: Array, precision: float, highest: float) -> float:
    """The lowest of the chances above which the trials have the precision, or else `highest`.

    Equal chances pass or fail together.
    """
    order = np.argsort(-chances, kind="stable")
    enough = right[order].cumsum() >= precision * np.arange(1, len(order) + 1)
    following = np.append(chances[order], 0)[1:]
    return float(following[enough & (following < chances[order])].min(initial=highest))


def limit(values: Array, share: float) -> float:
    """A `floor` that leaves room even where examples are all alike, and more if they are few."""
    return min(floor(values, share), float(np.median(values)) - ROOM * (1 + 5 / len(values)))


def floor(values: Array, share: float) -> float:
    """A value that only this share fall under: the quantile, lowered as far as it is unsure."""
    if not len(values):
        return 0.0
    deviation = np.sqrt((values.var() * len(values) + 2 * 0.1**2) / (len(values) + 1))
    return float(np.quantile(values, min(share, 0.5)) - 2 * deviation / np.sqrt(len(values)))
