"""Finding examples that are the same photo or the same scene, without comparing every pair."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from sia_ranker.space.distances import Array

SAME = 0.04
"""Of the typical distance between two examples."""
BLOCK = 1024


def originals(points: Array) -> Array:
    """For each unit vector, the position of the first that it duplicates, or else its own."""
    first = np.arange(len(points))
    centre = points.mean(axis=0)
    limit = max(SAME * (1 - centre @ centre), 1e-4)
    for block in _neighbourhoods(points, first.copy(), np.random.default_rng(0)):
        same = points[block] @ points[block].T >= 1 - limit
        np.fill_diagonal(same, True)
        first[block] = block[same.argmax(axis=1)]
    return first


def scenes(colors: Array, labels: Array) -> Array:
    """For each example, the first of its scene. No scene holds more than half a concept.

    If the nearest in colour, of all the examples, is of the same concept, the two were most likely
    shot together. Testing one against the other would promise too much, and reward the backdrop.
    """
    count, sizes = len(colors), np.bincount(labels)
    nearest, closeness = np.empty(count, np.intp), np.empty(count)
    for block in _neighbourhoods(colors, np.arange(count), np.random.default_rng(0)):
        cosines = colors[block] @ colors[block].T
        np.fill_diagonal(cosines, -1)
        nearest[block], closeness[block] = block[cosines.argmax(axis=1)], cosines.max(axis=1)
    joined = DisjointSet(range(count))
    for at in np.argsort(-closeness, kind="stable").tolist():
        other = int(nearest[at])
        room = sizes[labels[at]] / 2 >= joined.subset_size(at) + joined.subset_size(other)
        if labels[at] == labels[other] and room:
            joined.merge(at, other)
    _, firsts, scene = np.unique(
        [joined[at] for at in range(count)], return_index=True, return_inverse=True
    )
    return firsts[scene]


def _neighbourhoods(points: Array, members: Array, random: np.random.Generator) -> Iterator[Array]:
    """Halves the points along random directions. Close ones nearly always stay together."""
    if len(members) <= BLOCK:
        yield np.sort(members)
        return
    heights = points[members] @ random.standard_normal(points.shape[1], np.float32)
    for half in np.array_split(members[heights.argsort(kind="stable")], 2):
        yield from _neighbourhoods(points, half, random)
