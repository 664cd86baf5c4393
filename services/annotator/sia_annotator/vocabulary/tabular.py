"""Tells which kind of table or list a vocabulary is, and has it read."""

from collections.abc import Sequence
from dataclasses import replace

from sia_annotator.vocabulary import checklist, outline, rows, spreadsheet
from sia_shared.domain.taxonomy import Concept
from sia_shared.errors import BadInput
from sia_shared.tables.choices import fits
from sia_shared.tables.columns import assign
from sia_shared.tables.files import is_text, read_sheets
from sia_shared.tables.header import Header, best_headers, find_header, only, several_sheets
from sia_shared.tables.layouts import NAMES, VOCABULARY, Choices, Layout
from sia_shared.tables.sheet import Sheet
from sia_shared.tables.table import Row, table_under
from sia_shared.tables.text import decode, is_remark

PLAIN = Layout(
    {"concept": NAMES}
    | {
        role: VOCABULARY.roles[role]
        for role in ("parent", "iri", "label", "definition", "synonyms")
    },
    VOCABULARY.needs,
)
"""All that version 0.1.0 knew of a table. What it stored must go on being read."""


def concepts(
    data: bytes, language: str, columns: Choices, notes: list[str], *, stored: bool
) -> dict[str, Concept]:
    sheets = read_sheets(data)
    # A collection remembers its choices, and the next vocabulary may have other columns.
    chosen = {role: heading for role, heading in columns.items() if fits(role, heading, sheets)}
    try:
        return rows.concepts(_rows(data, sheets, language, chosen, notes), notes)
    except BadInput as doubt:
        if not stored:
            raise
        header = find_header(sheets, PLAIN, {})
        table = table_under(header, assign(header, PLAIN, {}, settle=True))
        notes[:] = [f"{table.parts()}, as before. If you load this vocabulary again: {doubt}"]
        return rows.concepts([row for row in table.rows if row["concept"]], notes)


def _rows(
    data: bytes, sheets: Sequence[Sheet], language: str, chosen: Choices, notes: list[str]
) -> list[Row]:
    headers = best_headers(sheets, VOCABULARY, chosen)
    if not headers:
        return []
    if not (real := [each for each in headers if not each.lacks and _is_header(each)]):
        if len(headers) > 1:
            raise several_sheets([each.sheet for each in headers])
        return _unheaded(data, headers[0], chosen, notes)
    header = only([each for each in real if not checklist.is_extension(each)] or real)
    if checklist.is_checklist(header, chosen):
        names = [each for each in headers if checklist.is_extension(each)]
        return checklist.read(header, names, language, chosen, notes)
    if header.width == 1:
        return _list(data, header, notes, below=header.line)
    return spreadsheet.read(header, chosen, notes)


def _unheaded(data: bytes, header: Header, chosen: Choices, notes: list[str]) -> list[Row]:
    """A vocabulary with no known heading: a table with a column of paths, or else a list."""
    is_table = not is_text(data) or outline.looks_like_a_table(outline.of_text(decode(data)))
    if header.width > 1 and is_table and (at := spreadsheet.path_column(header)) is not None:
        return spreadsheet.read(header, {**chosen, "concept": header.headings[at]}, notes)
    return _list(data, header, notes)


def _is_header(header: Header) -> bool:
    """Whether the row heads a table, and is not just a line of a list that says `class`."""
    start = header.sheet.start
    before = [line for line, cells in start if line < header.line and not is_remark(cells[0])]
    after = [cells for line, cells in start if line > header.line]
    if header.width > 1:
        return not before or 2 * sum(len(cells) > 1 for cells in after) >= len(after)
    if "concept" in header.keys:
        return True
    # A title has an empty line below it.
    is_first = not before or (len(before) <= 2 and before[-1] < header.line - 1)
    return is_first and bool(after) and _column(after[0]) == _column(header.headings)


def _column(cells: list[str]) -> int:
    return next(at for at, cell in enumerate(cells) if cell)


def _list(data: bytes, header: Header, notes: list[str], below: int = 0) -> list[Row]:
    """The rows of a vocabulary that has no columns."""
    lines = None
    if is_text(data):
        every = outline.of_text(decode(data))
        lines = [line for line in every if line.number > below]
        heading = [line for line in every if line.number == below]
        if heading and lines and lines[0].indent > heading[0].indent:
            lines, below = heading + lines, 0  # it is the top of an outline
        if not lines:
            return []
    if lines is None or outline.looks_like_a_table(lines):
        lines = outline.of_cells([each for each in header.sheet.read() if each[0] > below])
    if lines is None:
        problem: object = replace(header, lacks=("concept",)).complaint()
        if below:
            problem = f"the rows have more cells than the header on line {below}"
        raise BadInput(f"{problem}. If it is a list of names, put each in double quotes")
    if below and header.keys != ["concept"]:
        notes.append(f"Took {''.join(header.headings)!r} on line {below} for a heading")
    return outline.read(lines, notes)
