"""Search by example, refined by results marked like or unlike."""

from collections.abc import Sequence

import numpy as np

from sia_ranker.space.distances import Array, as_bytes, cosine_distances, unit
from sia_ranker.space.features import joined
from sia_shared.domain.vectors import Vectors
from sia_shared.errors import BadInput

BLOCK = 65_536
"""Rows are scanned so many at a time, which bounds the memory that a search takes."""
REPULSION = 0.5


def rows_of(names: Sequence[str], images: Sequence[Vectors]) -> Array:
    """A row for each image, with a byte for each feature of these descriptors."""
    return as_bytes(joined(names, images))


def query_of(names: Sequence[str], like: Sequence[Vectors], unlike: Sequence[Vectors]) -> Array:
    """The row to search with: the mean of `like`, moved away from `unlike` (Rocchio's rule)."""
    if not like:
        raise BadInput("a search by example needs at least one image to be like")
    query = joined(names, like).mean(axis=0)
    if unlike:
        query += REPULSION * (query - joined(names, unlike).mean(axis=0))
    return as_bytes(unit(query))


def nearest(
    query: Array, rows: Array, limit: int, keys: Array | None = None
) -> list[tuple[int, float]]:
    """The positions of the rows most like the query, each with its cosine, best first.

    Rows whose entry in `keys` is negative are left out.
    """
    best, distances = np.empty(0, np.intp), np.empty(0, np.float32)
    for start in range(0, len(rows), BLOCK):
        found = cosine_distances(query, rows[start : start + BLOCK])
        wanted = found < (distances[-1] if len(best) == limit else np.inf)
        if keys is not None:
            wanted &= keys[start : start + BLOCK] >= 0
        best = np.concatenate([best, start + wanted.nonzero()[0]])
        distances = np.concatenate([distances, found[wanted]])
        order = distances.argsort(kind="stable")[:limit]
        best, distances = best[order], distances[order]
    return [(int(at), round(1 - float(far), 4)) for at, far in zip(best, distances, strict=True)]
