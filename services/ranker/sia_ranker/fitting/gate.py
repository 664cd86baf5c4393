"""Deciding how sure the first look must be for an image to go without a second."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sia_ranker.answering.calibration import FEW, calibrate, sureness
from sia_ranker.answering.model import FirstLook
from sia_ranker.fitting.folds import Fold
from sia_ranker.fitting.selection import usual_weights
from sia_ranker.fitting.trials import try_out
from sia_ranker.fitting.weights import in_proportion
from sia_ranker.index.metric import Metric
from sia_ranker.space.distances import Array
from sia_shared.domain.descriptors import SECOND_LOOK
from sia_shared.wire.reports import Tuning

MOST = 0.45
"""The largest share of the held-out examples that the first look may settle."""
STRANGERS = 1.6
"""The share of untaught concepts' images that it may settle, over one minus the precision."""
LOST = 0.1
"""The share of right answers that it may lose, over the same."""


def first_look(
    metric: Metric, tuning: Tuning, folds: Sequence[Fold], trials: Array
) -> tuple[FirstLook | None, float]:
    """The first look, if it can be relied on, and the share of images that it should settle.

    `trials` say how the same held-out examples fared with every descriptor.
    """
    second = SECOND_LOOK.get(tuning.profile, ())
    cheap = [name for name in tuning.audible if name not in second]
    if len(cheap) == len(tuning.audible):
        return None, 1.0
    if not cheap or trials["answerable"].sum() < FEW:
        return None, 0.0
    weights = in_proportion({name: metric.weights.get(name, 0) for name in cheap})
    metric = replace(metric, weights=weights or usual_weights(cheap), naming=0.0)
    glances = try_out(metric, folds)
    own, doubt = glances[glances["answerable"]], 1 - tuning.precision
    sure = sureness(own["distances"])

    lost = np.sort(sure[trials["right"][glances["answerable"]] & ~own["right"]])[::-1]
    # Never none, since one mislabelled example would shut the gate.
    allowed = math.ceil(LOST * doubt * len(own))
    least = max(
        float(np.quantile(sure, 1 - MOST)),
        float(np.quantile(glances["foreign_sureness"], 1 - STRANGERS * doubt)),
        float(lost[allowed]) + 1e-3 if len(lost) > allowed else -np.inf,
    )
    first = FirstLook(metric, calibrate(glances, tuning.precision, metric), least)
    return first, float(np.mean(sure >= least))
