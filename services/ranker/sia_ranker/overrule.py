"""What a person said of one image overrules the prototypes for images much like it."""

import numpy as np

from sia_ranker.distances import Array
from sia_ranker.index import Index
from sia_ranker.metric import Comparisons, Metric

CERTAIN, RULED_OUT = -9, 100
"""Distances to a concept that no other can rival, and that none can lose to."""


def overruled(
    index: Index, metric: Metric, compared: Comparisons, direct: Array, copy: float
) -> Array:
    """One query's distances to the concepts, given its `direct` distances to the examples.

    Within `copy` of an example it has that example's concept. It does not have a concept if it is
    nearer to one of its negatives than to its prototype and to all its examples.
    """
    result, labels = metric.to_prototypes(compared), index.examples.labels
    reach, copies = np.maximum(result[0], copy), (direct < copy).nonzero()[0]
    np.minimum.at(result[0], labels[copies], CERTAIN * (1 - direct[copies] / copy))
    if index.negatives:
        rejected, away = index.negatives.labels, metric.to_negatives(compared)[0]
        close = away < reach[rejected]
        for label, distance in zip(rejected[close], away[close], strict=True):
            if distance <= direct[labels == label].min(initial=np.inf):
                result[0, label] = RULED_OUT
    return result
