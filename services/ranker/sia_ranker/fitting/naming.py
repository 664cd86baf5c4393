"""Choosing the weight of names: none unless they fit the examples, and then by cross-validation."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sia_ranker.fitting.findings import rate
from sia_ranker.fitting.folds import spread
from sia_ranker.fitting.trials import Surprise
from sia_ranker.index.metric import Metric
from sia_ranker.index.shelf import Shelf
from sia_ranker.names.table import together
from sia_ranker.names.taught import TaughtNames
from sia_ranker.space.features import features
from sia_shared.domain.descriptors import NAMING

SAMPLE = 2000
PRESUMED = 0.7
"""The worth of names that a collection already relies on, until its examples show otherwise."""
PRESUMPTION = 10
"""That counts for an example for each concept that has only a name, up to so many."""
USUAL_WEIGHT, FADING = 0.25, 0.75
"""The weight of perfect names beside one example. It falls by this power of their number."""
STEPS = 2.0 ** np.arange(-3, 2.1, 0.5)
"""The multiples of the usual weight that are tried."""
PRIOR = 2
"""How firmly the weight is held to the usual one."""


@dataclass(frozen=True)
class Merit:
    """How well names alone tell the examples apart. `worth` is 0 for chance and 1 for certainty."""

    worth: float
    accuracy: float | None


def merit_of(names: TaughtNames, examples: Shelf, untaught: int) -> Merit:
    """Names owe nothing to the examples, so every example tests them, even a concept's only one."""
    named = np.flatnonzero(names.named[examples.labels])
    count = int(names.named.sum())
    sample = named[spread(len(named), SAMPLE)] if count > 1 else named[:0]
    fits = np.where(names.named, names.fits(features(NAMING, examples.rows[NAMING][sample])), -1e9)
    labels = examples.labels[sample]
    chances = np.exp(fits[np.arange(len(labels)), labels] - together(fits))
    gain = float((chances * count - 1).sum()) / max(count - 1, 1)
    presumed = min(untaught, PRESUMPTION)
    # Less what luck could bring, so that names that mean nothing get no weight at all.
    worth = (gain - len(labels) ** 0.5 + PRESUMED * presumed) / max(len(labels) + presumed, 1)
    return Merit(max(worth, 0), rate(fits.argmax(axis=1) == labels))


def usual_weight(worth: float, size: float) -> float:
    """The weight of names that have this worth, beside so many examples a concept."""
    return float(USUAL_WEIGHT * worth / size**FADING)


def reweighted(usual: Metric, surprise: Surprise) -> Metric:
    """With the weight of names under which the held-out examples are likeliest."""
    if not usual.naming:
        return usual

    def loss(step: float) -> float:
        return surprise(replace(usual, naming=usual.naming * step)) + PRIOR * math.log(step) ** 2

    steps = STEPS[STEPS * usual.naming <= USUAL_WEIGHT].tolist()
    return replace(usual, naming=usual.naming * min(steps, key=loss))
