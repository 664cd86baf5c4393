"""Finds the photos that a model has been taught with, and so cannot be tested on."""

from collections.abc import Sequence

import numpy as np

from sia_ranker.fitting.folds import spread
from sia_ranker.index.examples import Example
from sia_ranker.space.distances import Array
from sia_ranker.space.features import BLOCK, joined, most_telling
from sia_shared.domain.vectors import Vectors

IDENTICAL = 1e-4
"""The cosine distance that rounding can put between an image and itself."""
SAME, FARTHEST = 0.1, 0.03
"""A copy is within this share of the usual distance from an example to the nearest other, and
within this cosine distance. That allows for saving a photo again, but seldom for shrinking it."""


def copies(
    images: Sequence[Vectors], examples: Sequence[Example], descriptors: Sequence[str]
) -> list[set[str]]:
    """For each image, the ids of the examples that are the same picture."""
    found: list[set[str]] = [set() for _ in images]
    if not (images and examples):
        return found
    names = most_telling(descriptors)
    points, known = joined(names, images), [example.vectors for example in examples]
    least = 1 - _limit(joined(names, [known[at] for at in spread(len(known), BLOCK)]))
    for start in range(0, len(examples), BLOCK):
        block = joined(names, known[start : start + BLOCK])
        for first in range(0, len(points), BLOCK):
            for at, place in np.argwhere(points[first : first + BLOCK] @ block.T >= least):
                found[first + at].add(examples[start + place].id)
    return found


def _limit(examples: Array) -> float:
    distances = 1 - examples @ examples.T
    nearest = np.where(distances > IDENTICAL, distances, np.inf).min(axis=1)
    usual = float(np.median(nearest))
    return min(max(SAME * usual, IDENTICAL), FARTHEST) if usual < np.inf else IDENTICAL
