"""From a ranked list of examples to a ranked list of concepts (thesis section 3.4)."""

from dataclasses import dataclass

import numpy as np

from sia_ranker.space.distances import Array

BEST = np.arange(3)
ANSWER_SET = 15
TICKS = 2**22
"""Distances closer than one over this are tied, and the earlier example ranks first."""


@dataclass(frozen=True)
class Tally:
    """A row for each query and a column for each concept that has examples, the winner first.

    `distances` is the mean over the examples that voted.
    """

    labels: Array
    avr: Array
    distances: Array


def ranked(distances: Array) -> Array:
    """For each query, the examples' positions from nearest to farthest."""
    # Sorting keys that carry the position is twice as fast as argsort, and stable.
    keys = (distances * TICKS).astype(np.int64)
    keys <<= 32
    keys |= np.arange(distances.shape[1])
    keys.sort()
    keys &= 0xFFFFFFFF
    return keys


def average_retrieval_rank(distances: Array, labels: Array) -> Tally:
    """Equation 3.6 over each concept's best three examples; ties go to the best match.

    A concept with fewer is taken to have the rest right behind its last, so that having few
    examples neither helps nor harms it.
    """
    order, count = ranked(distances), len(labels)
    sizes = np.bincount(labels)
    present = sizes.nonzero()[0]
    sizes = sizes[present, None]
    voters = np.minimum(BEST, sizes - 1)

    # Sorted by concept and then by rank, each concept's best stand at the start of its stretch.
    narrowest = np.int32 if (present[-1] + 1) * count < 2**31 else np.int64
    keys: Array = labels.astype(narrowest).take(order)
    keys *= count
    keys += np.arange(count, dtype=narrowest)
    keys.sort()
    ranks = keys.take(sizes.cumsum(axis=0) - sizes + voters, axis=1) - present[:, None] * count

    query = np.arange(len(order))[:, None]
    total = (ranks + (BEST - voters + 1)).sum(axis=2)
    places = (total * count + ranks[:, :, 0]).argsort()
    near = distances[query[:, None], order[query[:, None], ranks]].sum(axis=2)
    return Tally(present[places], total[query, places] / len(BEST), near[query, places] / len(BEST))


def best_match(distances: Array, labels: Array) -> Array:
    """For each query, the concepts of its examples from nearest to farthest."""
    return np.asarray(labels[ranked(distances)])


def max_occurrence(distances: Array, labels: Array) -> Array:
    """For each query, the concepts by their count among the nearest 15; ties by best match."""
    winners = []
    for row in best_match(distances, labels):
        concepts, first = np.unique(row, return_index=True)
        counts = np.bincount(row[:ANSWER_SET], minlength=concepts[-1] + 1)[concepts]
        winners.append(concepts[np.lexsort((first, -counts))])
    return np.array(winners)
