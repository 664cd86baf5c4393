"""Reads Excel and OpenDocument workbooks with calamine, in a process of its own.

calamine fills the whole rectangle between a sheet's outermost cells, and aborts if that does not
fit in memory. A file of 2 KB can ask for gigabytes, so the process gets a limit.
"""

import io
import json
import subprocess
import sys
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from sia_shared.errors import BadInput
from sia_shared.tables.sheet import Record, Sheet
from sia_shared.tables.text import clean

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

CELLS = 10_000_000
"""In all sheets, counting the empty ones between those that are filled."""
MEMORY = 1_500_000_000
SECONDS = 120
TOO_LARGE = (
    f"the workbook is past the limit of {CELLS:,} cells or {MEMORY / 1e9} GB of memory;"
    " delete any stray cell far from the table, or save the table as CSV"
)


def sheets(data: bytes) -> list[Sheet]:
    """The visible sheets, with numbers and dates as text."""
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise BadInput(f"the workbook could not be read in {SECONDS} seconds") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()
        if done.returncode < 0 or "MemoryError" in cause or "limit exceeded" in cause:
            raise BadInput(TOO_LARGE)
        last = cause.rpartition("\n")[2].split("Error: ", 1)[-1]
        raise BadInput(f"the file cannot be read as a workbook: {last}")
    found = json.loads(done.stdout)
    return [Sheet.of(name, [(line, cells) for line, cells in rows]) for name, rows in found]


def _read(data: bytes) -> list[tuple[str, list[Record]]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    found, cells = [], 0
    for each in book.sheets_metadata:
        if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(each.name)
            if (cells := cells + sheet.height * sheet.width) > CELLS:
                raise MemoryError
            found.append((clean(each.name), _records(sheet)))
    return found


def _records(sheet: "CalamineSheet") -> list[Record]:
    from python_calamine import MergedCellsNotSupported

    top, left = sheet.start or (0, 0)
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    try:
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        merged = []
    # A cell merged down a column is stored in its first row, and means them all.
    for (first, column), (last, _) in merged:
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    filled = ((line, row) for line, row in enumerate(rows, top + 1) if row.count("") < len(row))
    texts = ((line, [_text(value) for value in row]) for line, row in filled)
    return [(line, cells) for line, cells in texts if any(cells)]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # A spreadsheet shows 15 digits, which hides the noise in 0.1 + 0.2.
        return f"{Decimal(f'{value:.15g}'):f}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return clean(str(getattr(value, "value", value)))  # an error has its text there


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # Windows, or a lower limit is in force
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    sys.stdout.write(json.dumps(_read(sys.stdin.buffer.read())))
