"""What a person said of one image overrules the prototypes for images much like it."""

import numpy as np

from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.index.index import Index
from sia_ranker.space.distances import Array

CERTAIN, RULED_OUT = -9, 100
"""Distances to a concept that no other can rival, and that none can lose to."""


def overruled(
    index: Index,
    hierarchy: Hierarchy,
    *,
    prototypes: Array,
    examples: Array,
    negatives: Array,
    copy: float,
) -> Array:
    """Each image's distances to the concepts, from those to prototypes, examples and negatives.

    Within `copy` of an example, it has that example's concept. It has neither a concept nor its
    descendants if it is nearer to a negative of it than to all their prototypes and examples.
    """
    result, labels = prototypes.copy(), index.examples.labels
    images, copies = (examples < copy).nonzero()
    np.minimum.at(result, (images, labels[copies]), CERTAIN * (1 - examples[images, copies] / copy))
    reach, rejected = np.maximum(prototypes, copy), index.negatives.labels
    for image, at in zip(*(negatives < reach[:, rejected]).nonzero(), strict=True):
        below = hierarchy.below(rejected[at])
        nearest = examples[image, np.isin(labels, below)].min(initial=reach[image, below].min())
        if negatives[image, at] <= nearest:
            result[image, below] = RULED_OUT
    return result
