"""A table's rows by role, without those that hold no data: totals, units, remarks."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

from sia_shared.domain.taxonomy import fold
from sia_shared.errors import BadInput
from sia_shared.tables.columns import assign
from sia_shared.tables.files import read_sheets
from sia_shared.tables.header import Header, find_header
from sia_shared.tables.layouts import Choices, Layout
from sia_shared.tables.sheet import Record
from sia_shared.tables.text import is_remark, listed, on_lines
from sia_shared.tables.values import number

TOTAL = re.compile(
    r"(((grand|sub)[ -]?)?totals?|sum|summe|gesamt|合计|合計)(:| ?[:(] ?\d.*)?", re.I
)
UNIT = re.compile(
    r"[(\[].{1,12}[)\]]|[-%$€£]|°[CF]?|px|pixels?|percent|inches|in|ft|lbs?|oz|USD|EUR|GBP"
    r"|[kcmµ]?[mgls][²³]?|min|h|days|years"
)
ERROR = re.compile(r"#(N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!|SPILL!)")
RULE = re.compile(r":?-{3,}:?")


@dataclass(frozen=True, slots=True)
class Row:
    """`row[role]` is the cell of the column that plays that part, or "" if there is none."""

    line: int
    cells: dict[str, str]
    others: dict[str, str]
    """The cells that are not empty in all further columns, by heading."""

    def __getitem__(self, role: str) -> str:
        return self.cells.get(role, "")


@dataclass(frozen=True)
class Table:
    """`notes` tell the user what was left out, a sentence each."""

    sheet: str
    headings: dict[str, str]
    """By role."""
    further: list[str]
    rows: list[Row]
    units: list[str]
    """What a row of units under the header says of the columns that have a role."""
    notes: list[str]
    separator: str
    """Empty for a workbook."""

    def parts(self) -> str:
        """Says which column plays which part."""
        parts = ", ".join(f"{role} from {heading!r}" for role, heading in self.headings.items())
        return f"Took {parts}" + (f", in sheet {self.sheet!r}" if self.sheet else "")

    @property
    def is_plain(self) -> bool:
        """Whether the headings say it all, so that `parts` would tell nothing."""
        renamed = any(fold(role) != fold(heading) for role, heading in self.headings.items())
        return not (renamed or self.further or self.sheet)


def read_table(data: bytes, layout: Layout, chosen: Choices | None = None) -> Table:
    """The table in a CSV file or a workbook."""
    header = find_header(read_sheets(data), layout, chosen or {})
    return table_under(header, assign(header, layout, chosen or {}))


def table_under(header: Header, places: dict[str, int]) -> Table:
    """The rows under a header. The first role in `places` is the one that every row should have."""
    headings = header.headings
    further = {at: name for at, name in enumerate(headings) if name and at not in places.values()}
    left_out: dict[str, list[int]] = defaultdict(list)
    for line, cells in header.sheet.start:
        if line < header.line and not is_remark(cells[0]):
            left_out["what stands above the header"].append(line)
    records = [record for record in header.below if not _is_furniture(record[1], headings)]
    rows, units = [], []
    for line, cells in records:
        if any(cells[len(headings) :]) and header.sheet.separator:
            separator = header.sheet.separator
            raise BadInput(f"line {line} has more cells than the header; quote any {separator!r}")
        if any(cell[:1] == "#" and ERROR.fullmatch(cell) for cell in cells):
            left_out["spreadsheet errors such as #N/A"].append(line)
            cells = ["" if ERROR.fullmatch(cell) else cell for cell in cells]
        known = {role: cells[at] if at < len(cells) else "" for role, at in places.items()}
        others = {further[at]: cell for at, cell in enumerate(cells) if cell and at in further}
        if line == records[0][0] and _is_units(cells, known):
            left_out["a row of units"].append(line)
            units = [cell.strip("()[]").lower() for cell in known.values() if cell.strip("-")]
        elif _is_total((line, cells), known, records):
            left_out["a row of totals"].append(line)
        elif others or any(known.values()):
            rows.append(Row(line, known, others))
        elif any(cells):
            left_out["cells under no heading"].append(line)
    return Table(
        header.sheet.name,
        {role: headings[at] for role, at in places.items()},
        list(further.values()),
        rows,
        units,
        [f"Left out {what}: {on_lines(lines)}" for what, lines in left_out.items()],
        header.sheet.separator,
    )


def quoted(headings: list[str]) -> str:
    return listed([repr(each) for each in headings], 30)


def _is_furniture(cells: list[str], headings: list[str]) -> bool:
    """Whether a row is the header again, a comment, or Markdown's fence or rule."""
    if cells == headings or (is_remark(cells[0]) and not any(cells[1:])):
        return True
    return all(RULE.fullmatch(cell) for cell in cells if cell)


def _is_units(cells: list[str], known: dict[str, str]) -> bool:
    nameless = next(iter(known.values())) in ("", "-")
    return nameless and any(cells) and all(UNIT.fullmatch(cell) for cell in cells if cell)


def _is_total(record: Record, known: dict[str, str], records: list[Record]) -> bool:
    """Whether a row says "Total" and then only numbers. A brand of that name has a parent."""
    line, cells = record
    if not TOTAL.fullmatch(next(filter(None, cells), "")):
        return False
    sums = [(at, number(cell)) for at, cell in enumerate(cells) if cell][1:]
    if not sums:
        # A word alone is a total only at the foot of the table, and if no row refers to it.
        word = "".join(cells)
        return line == records[-1][0] and not any(word in row for _, row in records[:-1])
    if any(value is None for _, value in sums):
        return False
    name, *rest = known.values()
    if not (name and any(rest)):
        return True
    return line == records[-1][0] and any(
        value == len(records) - 1
        or math.isclose(
            value or 0, sum(number("".join(r[at : at + 1])) or 0 for _, r in records[:-1])
        )
        for at, value in sums
    )
