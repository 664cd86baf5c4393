"""Finding examples that are the same photo or the same scene, without comparing every pair."""

from collections.abc import Iterator

import numpy as np

from sia_ranker.distances import Array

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
    """For each example, the first of its scene.

    Two examples of a concept that are each other's nearest in colour, of all there are, were most
    likely shot together. Testing one against the other would promise too much.
    """
    own = np.arange(len(colors))
    nearest = own.copy()
    for block in _neighbourhoods(colors, own, np.random.default_rng(0)):
        cosines = colors[block] @ colors[block].T
        np.fill_diagonal(cosines, -1)
        nearest[block] = block[cosines.argmax(axis=1)]
    plenty = np.bincount(labels)[labels] > 3
    together = (nearest[nearest] == own) & (labels[nearest] == labels) & plenty
    return np.where(together, np.minimum(own, nearest), own)


def _neighbourhoods(points: Array, members: Array, random: np.random.Generator) -> Iterator[Array]:
    """Halves the points along random directions. Close ones nearly always stay together."""
    if len(members) <= BLOCK:
        yield np.sort(members)
        return
    heights = points[members] @ random.standard_normal(points.shape[1], np.float32)
    for half in np.array_split(members[heights.argsort(kind="stable")], 2):
        yield from _neighbourhoods(points, half, random)
