"""Search by example over stored annotations, refined by results marked like or unlike."""

from collections.abc import Iterable, Sequence

import numpy as np

from sia_ranker.space.distances import Array, as_bytes, cosine_distances, unit
from sia_ranker.space.features import joined, most_telling
from sia_shared.domain.descriptors import PROFILES, Profile
from sia_shared.domain.vectors import Vectors
from sia_shared.errors import BadInput

PAGE = 4096
"""Rows are allotted this many at a time, so that growing never copies the old ones."""
WAITING = 128
REPULSION = 0.5


class Catalog:
    """Holds a byte for each feature of the profile's most telling descriptors."""

    def __init__(self, profile: Profile) -> None:
        self._names = most_telling(PROFILES[profile])
        self._positions: dict[str, int] = {}
        self._ids: list[str] = []
        self._pages: list[Array] = []
        self._waiting: dict[str, Vectors] = {}

    def add(self, id: str, vectors: Vectors) -> None:
        """Replaces any entry of that id."""
        self._waiting[id] = {name: vectors[name] for name in self._names}
        if len(self._waiting) >= WAITING:
            self._file()

    def discard(self, ids: Iterable[str]) -> None:
        """The last row takes each one's place."""
        self._file()
        for id in ids:
            if (position := self._positions.pop(id, None)) is None:
                continue
            last = self._ids.pop()
            if last != id:
                self._ids[position], self._positions[last] = last, position
                self._row(position)[:] = self._row(len(self._ids))

    def search(
        self, like: Sequence[Vectors], unlike: Sequence[Vectors], limit: int
    ) -> list[tuple[str, float]]:
        """Ids by falling cosine to the mean of `like`, moved away from `unlike` (Rocchio)."""
        if not like:
            raise BadInput("a search by example needs at least one image to be like")
        self._file()
        if not self._ids:
            return []
        query = joined(self._names, like).mean(axis=0)
        if unlike:
            query += REPULSION * (query - joined(self._names, unlike).mean(axis=0))
        query = as_bytes(unit(query))
        found = np.concatenate([cosine_distances(query, page) for page in self._pages])
        nearest = found[: len(self._ids)].argsort(kind="stable")[:limit]
        return [(self._ids[at], round(1 - float(found[at]), 4)) for at in nearest]

    def _file(self) -> None:
        """Converts the waiting vectors together, which is many times faster than one by one."""
        rows = as_bytes(joined(self._names, list(self._waiting.values())))
        for id, row in zip(self._waiting, rows, strict=True):
            position = self._positions.setdefault(id, len(self._ids))
            if position == len(self._ids):
                self._ids.append(id)
            if position == PAGE * len(self._pages):
                self._pages.append(np.zeros((PAGE, len(row)), np.uint8))
            self._row(position)[:] = row
        self._waiting.clear()

    def _row(self, position: int) -> Array:
        row: Array = self._pages[position // PAGE][position % PAGE]
        return row
