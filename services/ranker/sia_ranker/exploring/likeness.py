"""The index on disk for search by likeness: a row of bytes an image, in files that only grow.

A scan of all rows misses nothing, needs no training, and takes a fraction of a second a million.
"""

import os
from collections.abc import Collection, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from sia_ranker.exploring.similar import nearest, rows_of
from sia_ranker.space.distances import Array
from sia_shared.domain.descriptors import DESCRIPTORS
from sia_shared.domain.vectors import Vectors, covers

SERIAL = np.dtype("<i8")


class LikenessIndex:
    """Each row has a serial number, and these rise. A negative one marks a row as void.

    One process may write at a time. A row counts once its serial is written, so a crash loses
    nothing but rows that can be added again.
    """

    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        self.names, self._width = names, sum(DESCRIPTORS[name].length for name in names)
        self._rows, self._serials = folder / "rows", folder / "serials"
        folder.mkdir(parents=True, exist_ok=True)
        self._rows.touch()
        self._serials.touch()

    def __len__(self) -> int:
        rows, serials = (path.stat().st_size for path in (self._rows, self._serials))
        return min(rows // self._width, serials // SERIAL.itemsize)

    @property
    def last(self) -> int:
        """The highest serial that has been added, or 0."""
        return abs(int(self._mapped()[1][-1])) if len(self) else 0

    def add(self, images: Sequence[tuple[int, Vectors]]) -> None:
        """Append images, each with its serial. One that lacks a descriptor gets a void row."""
        usable = np.array([covers(vectors, self.names) for _, vectors in images], bool)
        rows = np.zeros((len(images), self._width), np.uint8)
        rows[usable] = rows_of(self.names, [vectors for _, vectors in compress(images, usable)])
        serials = np.array([serial for serial, _ in images], SERIAL) * np.where(usable, 1, -1)
        count = len(self)
        for path, values in ((self._rows, rows), (self._serials, serials)):
            with path.open("r+b") as file:
                file.seek(count * values[:1].nbytes)
                file.write(values.tobytes())
                file.flush()
                os.fsync(file.fileno())

    def search(
        self, query: Array, limit: int, among: Sequence[int] | None = None
    ) -> list[tuple[int, float]]:
        """The serials of the rows most like the query, each with its cosine, best first.

        With `among`, only the rows of those serials count.
        """
        if not len(self):
            return []
        rows, serials = self._mapped()
        if among is not None:
            serials = np.where(np.isin(serials, among), serials, -1)
        return [(int(serials[at]), score) for at, score in nearest(query, rows, limit, serials)]

    def void(self, gone: Collection[int]) -> None:
        """Leave these serials out of later searches, and wipe their rows."""
        rows, serials = self._mapped("r+")
        places = np.isin(serials, list(gone)).nonzero()[0]
        serials[places] *= -1
        rows[places] = 0

    def _mapped(self, mode: str = "r") -> tuple[Array, Array]:
        count = len(self)
        rows = np.memmap(self._rows, np.uint8, mode, shape=(count, self._width))  # type: ignore[call-overload]
        return rows, np.memmap(self._serials, SERIAL, mode, shape=count)  # type: ignore[call-overload]
