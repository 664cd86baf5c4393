"""A sheet: rows of text cells, whatever kind of file held them."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from sia_shared.errors import BadInput
from sia_shared.tables.text import clean

SEPARATORS = ",;\t|"
TITLE_ROWS = 30
"""The header is looked for in this many rows."""

Record = tuple[int, list[str]]
"""A row that is not empty: the line on which it starts, and its cells."""


@dataclass(frozen=True)
class Sheet:
    """`start` has the first rows, and `read` gives them all. A CSV file's sheet has no name."""

    name: str
    start: list[Record]
    read: Callable[[], list[Record]]
    separator: str = ""

    @classmethod
    def of(cls, name: str, records: list[Record]) -> "Sheet":
        return cls(name, records[:TITLE_ROWS], lambda: records)


def separated(text: str, name: str = "") -> list[Sheet]:
    """The text as read with each separator. Its header will show which reading is right."""
    lines = io.StringIO(text, newline="")
    sheets = []
    for separator in SEPARATORS:
        lines.seek(0)
        start = list(islice(records(lines, separator, strict=False), TITLE_ROWS))
        sheets.append(Sheet(name, start, partial(_all, text, separator), separator))
    return sheets


def records(
    lines: io.StringIO, separator: str, quote: str = '"', *, strict: bool = True
) -> Iterator[Record]:
    """The rows of CSV text. Unless `strict`, they end quietly where it stops being CSV."""
    reader = csv.reader(
        lines,
        delimiter=separator,
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=separator != " ",
        strict=strict,
    )
    line = 1
    try:
        for record in reader:
            if any(cells := [clean(cell) for cell in record]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise BadInput(f"line {line} is not valid CSV ({error}); check its quotes") from None


def _all(text: str, separator: str) -> list[Record]:
    try:
        return list(records(io.StringIO(text, newline=""), separator))
    except BadInput:
        if separator != "\t":
            raise
        # Databases write tab-separated text with no quoting, so a cell may open with a quote.
        plain = list(records(io.StringIO(text, newline=""), separator, quote=""))
        if len({len(cells) for _, cells in plain}) > 1:
            raise
        return plain
