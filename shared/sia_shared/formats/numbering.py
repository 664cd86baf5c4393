"""Remembers which names have been met, in flat memory however many there are."""

import sqlite3
import threading
from collections.abc import Iterator
from itertools import groupby
from typing import Self


class Numbering:
    """Numbers names from 1 in order of first sight, in a database that spills to disk."""

    def __enter__(self) -> Self:
        # A streamed response may resume its generator on another thread.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._adding = threading.Lock()
        self._db.execute("CREATE TABLE names (name BLOB UNIQUE)")
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def add(self, name: str) -> bool:
        """Whether the name is new."""
        with self._adding:
            added = self._db.execute("INSERT OR IGNORE INTO names VALUES (?)", _key(name))
            return added.rowcount == 1

    def __getitem__(self, name: str) -> int:
        found = self._db.execute("SELECT rowid FROM names WHERE name = ?", _key(name))
        return int(found.fetchone()[0])


class Grouping(Numbering):
    """Gathers pieces by name, however far apart they arrive."""

    def __enter__(self) -> Self:
        super().__enter__()
        self._db.execute("CREATE TABLE pieces (number INTEGER, piece BLOB)")
        return self

    def put(self, name: str, piece: bytes) -> None:
        self.add(name)
        self._db.execute("INSERT INTO pieces VALUES (?, ?)", (self[name], piece))

    def groups(self) -> Iterator[list[bytes]]:
        """Each name's pieces, in order of first sight."""
        rows = self._db.execute("SELECT number, piece FROM pieces ORDER BY number, rowid")
        return ([piece for _, piece in group] for _, group in groupby(rows, lambda row: row[0]))


def _key(name: str) -> tuple[bytes]:
    return (name.encode(errors="surrogatepass"),)
