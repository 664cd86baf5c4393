"""Appends outcomes to one file, or to standard output, each only once.

The file is its own record of what it holds, so nothing else has to outlast a crash.
"""

import csv
import fcntl
import io
import os
import sqlite3
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Self

import msgspec

from sia import terminal
from sia.files import Outcome, spelt
from sia.outputs import table
from sia.outputs.disk import explained, replace
from sia_shared.domain.annotation import Annotation
from sia_shared.errors import BadInput
from sia_shared.formats import csv as sheet
from sia_shared.formats import jsonl
from sia_shared.formats.lookup import Lookup


class Journal(ABC):
    """Each format is a subclass. Without `path`, or to a pipe, it starts with nothing known."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._file = path, sys.stdout.buffer
        self._is_stream = not path or (path.exists() and not (path.is_file() or path.is_dir()))
        self._is_empty = True

    def __enter__(self) -> Self:
        self._latest = sqlite3.connect("")  # it spills to disk
        self._latest.execute("CREATE TABLE latest (file BLOB PRIMARY KEY, mark BLOB)")
        self._open()
        return self

    def __exit__(self, *_: object) -> None:
        self._latest.close()
        if self._path:
            self._file.close()

    def append(self, outcome: Outcome, lookup: Lookup) -> None:
        """Write the outcome, unless it is the latest that was written for its `file`."""
        annotation, error = outcome.annotation, spelt(str(outcome.error))
        if self._was_moved():
            self._open()
        if not self._is_latest(outcome.file, mark := annotation.id if annotation else error):
            self._write(self._lines(annotation, lookup) if annotation else self._failure(outcome))
            self._note(outcome.file, mark)

    @abstractmethod
    def _lines(self, annotation: Annotation, lookup: Lookup) -> bytes: ...

    @abstractmethod
    def _read(self, file: BinaryIO) -> int:
        """Note what the file holds. Returns its size, without a last record that is cut short.

        Raises ValueError if it is not in this format.
        """

    def _failure(self, outcome: Outcome) -> bytes:
        terminal.note(f"{outcome.file}: {outcome.error}")
        return b""

    def _is_latest(self, file: str, mark: str) -> bool:
        query = "SELECT 1 FROM latest WHERE file = ? AND mark = ?"
        return bool(self._latest.execute(query, _row(file, mark)).fetchone())

    def _note(self, file: str, mark: str) -> None:
        self._latest.execute("REPLACE INTO latest VALUES (?, ?)", _row(file, mark))

    def _open(self) -> None:
        if not (path := self._path):
            return
        with explained("write", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if self._file is not sys.stdout.buffer:
                self._file.close()
            self._file = path.open("ab", buffering=0)
            if self._is_stream:
                return
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BadInput(f"another sia is adding to {path}") from None
            except OSError:  # this file system has no locks
                pass
            with path.open("rb") as file:
                try:
                    size = self._read(file)
                except (ValueError, csv.Error):
                    raise BadInput(
                        f"{path} holds something other than SIA's answers in this format;"
                        " name another file with -o"
                    ) from None
                self._file.truncate(size)
                file.seek(max(0, size - 1))
                self._is_empty = not size
                self._write(b"\n" if size and file.read(1) != b"\n" else b"")

    def _was_moved(self) -> bool:
        """Whether the file has been moved away, replaced or emptied, as logs are."""
        if self._is_stream or not self._path:
            return False
        with suppress(OSError):
            found = self._path.stat()
            is_ours = os.path.samestat(found, os.fstat(self._file.fileno()))
            return not (is_ours and (found.st_size or self._is_empty))
        return True

    def _write(self, data: bytes) -> None:
        self._is_empty &= not data
        if not self._path:
            self._file.write(data)
            self._file.flush()
            return
        with explained("write", self._path):
            left = data
            try:
                while left:
                    left = left[self._file.write(left) :]
            except OSError:  # the disk is full: leave no half of a record
                with suppress(OSError):
                    self._file.truncate(self._file.tell() - (len(data) - len(left)))
                raise


class _Line(msgspec.Struct):
    file: str
    id: str | None = None
    error: str | None = None


class JsonLines(Journal):
    STARTS = (f'{{"{fields(Annotation)[0].name}":'.encode(), b'{"file":')

    def _lines(self, annotation: Annotation, lookup: Lookup) -> bytes:
        return jsonl.line(annotation)

    def _failure(self, outcome: Outcome) -> bytes:
        return jsonl.line({"file": outcome.file, "error": spelt(str(outcome.error))})

    def _read(self, file: BinaryIO) -> int:
        for line in filter(bytes.strip, file):
            try:
                found = msgspec.json.decode(line, type=_Line)
            except msgspec.ValidationError:
                raise ValueError from None
            except msgspec.DecodeError:
                is_ours = any(line[: len(each)] == each[: len(line)] for each in self.STARTS)
                if line.endswith(b"\n") or not is_ours:
                    raise ValueError from None
                return file.tell() - len(line)
            self._note(found.file, found.id or found.error or "")
        return file.tell()


class Csv(Journal):
    _header: tuple[str, ...] = ()
    _revision: int | None = None

    def _lines(self, annotation: Annotation, lookup: Lookup) -> bytes:
        if self._is_empty:
            self._header = sheet.headings(lookup.legend())
            self._write(sheet.line(self._header))
        elif annotation.revision != self._revision and self._path and not self._is_stream:
            self._widen(self._path, sheet.headings(lookup.legend()))
        self._revision = annotation.revision
        return b"".join(sheet.lines([annotation], self._header))

    def _widen(self, path: Path, headings: tuple[str, ...]) -> None:
        """Add the columns that the collection has gained since the file was begun."""
        if new := [heading for heading in headings if heading not in self._header]:
            with explained("read", path), path.open("rb") as file:
                rows = (cells for cells, _ in _rows(file))
                header = sheet.line([*next(rows), *new])
                replace(path, chain([header], (_as_it_was(row + [""] * len(new)) for row in rows)))
            self._open()

    def _read(self, file: BinaryIO) -> int:
        rows = _rows(file)
        header, size = next(rows, ([], 0))
        self._header = tuple(header)
        if not size:
            return 0
        name, id = header.index("file"), header.index("id")
        for cells, end in rows:
            if len(cells) >= len(header):
                self._note(cells[name], cells[id])
            elif b"\n" not in (raw := os.pread(file.fileno(), end - size, size)):
                break
            elif raw.count(b'"') % 2 or not raw.endswith(b"\n"):
                raise ValueError  # a quotation is open, and may have swallowed whole rows
            size = end
        return size


class Table(Journal):
    """It has no ids, so a row is known by its words."""

    def __init__(self, path: Path | None) -> None:
        super().__init__(path)
        self._next: deque[Annotation] = deque()
        self._pieces: Iterator[bytes] = iter(())
        self._is_begun = False

    def _lines(self, annotation: Annotation, lookup: Lookup) -> bytes:
        self._next.append(annotation)
        if is_first := self._is_empty or not self._is_begun:
            colour = not self._path and table.wants_colour()
            self._pieces = table.write(iter(self._next.popleft, None), colour=colour)
        self._is_begun = True
        lines = next(self._pieces).splitlines(keepends=True)
        rows = lines[1:] if is_first else lines
        if self._is_latest(_words(rows[0]), ""):
            return b""
        return b"".join(lines if self._is_empty else rows)

    def _read(self, file: BinaryIO) -> int:
        for number, line in enumerate(file):
            if not number and not line.startswith(b"File "):
                raise ValueError
            self._note(_words(line), "")
        return file.tell()


JOURNALS: dict[str, type[Journal]] = {"table": Table, "jsonl": JsonLines, "csv": Csv}


def _row(file: str, mark: str) -> tuple[bytes, bytes]:
    name = file.lstrip("'")  # as CSV puts it before a name that looks like a formula
    return name.encode(errors="surrogatepass"), mark.encode(errors="surrogatepass")


def _rows(file: BinaryIO) -> Iterator[tuple[list[str], int]]:
    """Each row of a CSV file, and where it ends."""
    lines = (line.decode("utf-8-sig", "surrogateescape") for line in iter(file.readline, b""))
    return ((cells, file.tell()) for cells in csv.reader(lines))


def _as_it_was(cells: list[str]) -> bytes:
    csv.writer(text := io.StringIO()).writerow(cells)
    return text.getvalue().encode(errors="surrogateescape")


def _words(line: bytes) -> str:
    return " ".join(line.decode(errors="replace").split())
