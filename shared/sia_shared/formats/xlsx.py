"""An Excel workbook: the CSV's rows in typed cells, and a sheet that explains the columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from xlsxwriter import Workbook

from sia_shared.domain.annotation import Annotation
from sia_shared.formats.lookup import Lookup
from sia_shared.formats.rows import columns, rows

MOST_ROWS = 1_048_575
"""What one of Excel's sheets holds below its headings."""
WIDTHS = {"file": 36, "concept": 24, "path": 40, "id": 26, "column": 24, "meaning": 90}
"""In characters, for the columns whose cells are much longer than their headings."""


def write(annotations: Iterable[Annotation], lookup: Lookup) -> Iterator[bytes]:
    """The rows wait in temporary files, since a workbook can be packed only when it is whole."""
    meanings = columns(lookup.legend())
    cells = ([row.get(name) for name in meanings] for each in annotations for row in rows(each))
    with TemporaryDirectory(prefix="sia-") as folder:
        path = Path(folder, "annotations.xlsx")
        with Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
            _add_sheet(book, "Annotations", list(meanings), islice(cells, MOST_ROWS))
            for number, first in zip(count(2), cells):
                further = chain([first], islice(cells, MOST_ROWS - 1))
                _add_sheet(book, f"Annotations {number}", list(meanings), further)
            _add_sheet(book, "Columns", ("column", "meaning"), meanings.items())
        with path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 16), b"")


def _add_sheet(
    book: Workbook, name: str, headings: Sequence[str], lines: Iterable[Sequence[object]]
) -> None:
    sheet = book.add_worksheet(name)
    # Formatted as text, "007" or "=A1" stays text even when someone edits its cell.
    text = book.add_format({"num_format": "@"})
    bold = book.add_format({"num_format": "@", "bold": True})
    for column, heading in enumerate(headings):
        sheet.set_column(column, column, WIDTHS.get(heading, max(len(heading) + 4, 12)))
        sheet.write_string(0, column, heading, bold)
    row = 0
    for row, line in enumerate(lines, 1):
        for column, cell in enumerate(line):
            if isinstance(cell, int | float):
                sheet.write_number(row, column, cell)
            elif cell:
                sheet.write_string(row, column, cell, text)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, row, len(headings) - 1)
