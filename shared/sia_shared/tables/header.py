"""Finds the sheet that holds a table, and the row that is its header."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from shlex import quote

from sia_shared.domain.taxonomy import fold
from sia_shared.errors import BadInput
from sia_shared.tables.layouts import Choices, Layout, key
from sia_shared.tables.sheet import Record, Sheet
from sia_shared.tables.text import is_remark, listed


@dataclass(frozen=True)
class Header:
    """A row of a sheet, taken as its header. `lacks` are the needed roles that it does not name."""

    sheet: Sheet
    line: int
    headings: list[str]
    lacks: tuple[str, ...]
    known: int
    """How many roles it names."""

    @cached_property
    def keys(self) -> list[str]:
        return [key(heading) for heading in self.headings]

    @cached_property
    def below(self) -> list[Record]:
        return [record for record in self.sheet.read() if record[0] > self.line]

    @property
    def width(self) -> int:
        return sum(map(bool, self.headings))

    def complaint(self) -> BadInput:
        wanted = " and ".join(map(repr, self.lacks))
        has = listed([repr(each[:40]) for each in self.headings if each], 20)
        where = f" of sheet {self.sheet.name!r}" if self.sheet.name else ""
        return BadInput(
            f"the table has no header row that names {wanted}; line {self.line}{where} has {has}."
            f" Say which column it is with --column {self.lacks[0]}=HEADING"
        )


def find_header(sheets: Sequence[Sheet], layout: Layout, chosen: Choices) -> Header:
    """The header that names all that the layout needs."""
    headers = best_headers(sheets, layout, chosen)
    if not headers:
        raise BadInput("the table is empty")
    return only(headers)


def best_headers(sheets: Sequence[Sheet], layout: Layout, chosen: Choices) -> list[Header]:
    """The likeliest header of each sheet that is not empty, or of the chosen one. Best first."""
    if name := chosen.get("sheet"):
        if not (named := [sheet for sheet in sheets if fold(sheet.name) == fold(name)]):
            there = listed([repr(sheet.name) for sheet in sheets if sheet.name]) or "none"
            raise BadInput(f"there is no sheet called {name!r}; the file has {there}")
        sheets = named
    wanted = {
        role: {key(chosen[role])} - {""} if role in chosen else set(layout.headings(role))
        for role in layout.roles
    }
    headers = [each for sheet in sheets for each in _candidates(sheet, layout, wanted)]
    best: dict[str, Header] = {}
    # One heading may suit two roles, and counts once.
    for each in sorted(headers, key=lambda h: (len(h.lacks), -min(h.known, h.width), -h.width)):
        best.setdefault(each.sheet.name, each)
    return list(best.values())


def _candidates(sheet: Sheet, layout: Layout, wanted: dict[str, set[str]]) -> Iterator[Header]:
    """The early rows that may be the header. `wanted` has each role's headings."""
    widest = 0
    for line, cells in sheet.start:
        if is_remark(cells[0]) and not any(cells[1:]):
            continue
        keys = set(map(key, cells))
        roles = {role for role in wanted if not keys.isdisjoint(wanted[role])}
        lacks = tuple(each[0] for each in layout.needs if roles.isdisjoint(each))
        header = Header(sheet, line, cells, lacks, len(roles))
        # Below a header, a row that says `species,synonym` is data. A title has one or two cells.
        if header.width > widest:
            yield header
            if not lacks and header.width > 2:
                widest = header.width


def only(headers: Sequence[Header]) -> Header:
    """The one complete header among the sheets' best."""
    complete = [each for each in headers if not each.lacks]
    if not complete:
        raise headers[0].complaint()
    complete = [each for each in complete if each.sheet.start[-1][0] > each.line] or complete[:1]
    complete = [each for each in complete if each.width > 1] or complete
    if len(complete) > 1:
        raise several_sheets([each.sheet for each in complete])
    return complete[0]


def several_sheets(sheets: Sequence[Sheet]) -> BadInput:
    return BadInput(
        f"the sheets {listed([repr(sheet.name) for sheet in sheets])} could each be the table;"
        f" say which with {option('sheet', sheets[0].name)}"
    )


def option(role: str, heading: str) -> str:
    """`--column` as it would be typed."""
    return f"--column {role}={quote(heading)}"
