"""The one CSV reader: tables as spreadsheets save them, with columns found by their names."""

import csv
import io
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from sia_shared.domain.taxonomy import fold
from sia_shared.errors import BadInput

SEPARATORS = ",;\t|"
TITLE_ROWS = 30

Columns = Mapping[str, Collection[str]]
"""The names that the caller uses for columns, each with the other headings it may have."""


@dataclass(frozen=True)
class Row:
    """`row[name]` is a required or optional column's cell, stripped; "" if empty or absent."""

    line: int
    cells: dict[str, str]
    others: dict[str, str]
    """The cells that are not empty in all further columns, by heading."""

    def __getitem__(self, column: str) -> str:
        return self.cells[column]


def read_table(data: bytes, required: Columns, optional: Columns | None = None) -> list[Row]:
    """The rows under the header, less empty ones. Headings match whatever their case or spacing."""
    text = decode(data)
    columns = {**required, **(optional or {})}
    separator, start, headings = _find_header(text, required, columns)
    places = _places(headings, columns)
    further = {at: name for at, name in enumerate(headings) if name and at not in places.values()}
    rows = []
    for line, cells in _records(text, separator, strict=True):
        if line <= start or cells == headings:
            continue
        if any(cells[len(headings) :]):
            raise BadInput(f"line {line} has more cells than the header; quote any {separator!r}")
        cells += [""] * (len(headings) - len(cells))
        known = {name: cells[places[name]] if name in places else "" for name in columns}
        rows.append(
            Row(line, known, {name: cells[at] for at, name in further.items() if cells[at]})
        )
    return rows


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"line {line} is not UTF-8 text; save the file as UTF-8") from None


def _find_header(text: str, required: Columns, columns: Columns) -> tuple[str, int, list[str]]:
    """The separator and early row that name all required columns, and the most others."""
    headers = [
        (separator, line, cells)
        for separator in SEPARATORS
        for line, cells in islice(_records(text, separator, strict=False), TITLE_ROWS)
        if required.keys() <= _places(cells, columns).keys()
    ]
    if not headers:
        wanted = " and ".join(repr(name) for name in required)
        raise BadInput(f"the table has no header row that names {wanted}")
    header = max(headers, key=lambda each: (len(_places(each[2], columns)), len(each[2])))
    _, line, headings = header
    seen = set()
    for heading in filter(None, headings):
        if fold(heading) in seen:
            raise BadInput(f"line {line} has two columns called {heading!r}")
        seen.add(fold(heading))
    return header


def _places(headings: list[str], columns: Columns) -> dict[str, int]:
    """Where each column is. Its own name beats its other headings."""
    at = {fold(heading): place for place, heading in enumerate(headings)}
    places: dict[str, int] = {}
    for name, aliases in columns.items():
        others = sorted(at[key] for key in map(fold, aliases) if key in at)
        if fold(name) in at or others:
            places[name] = at[fold(name)] if fold(name) in at else others[0]
    return places


def _records(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line on which it starts."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for record in reader:
            if any(cells := [cell.strip() for cell in record]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise BadInput(f"line {line} is not valid CSV ({error}); check its quotes") from None
