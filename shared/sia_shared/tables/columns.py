"""Gives a table's columns their roles, and stops where two could play the same part."""

from dataclasses import replace

from sia_shared.domain.taxonomy import fold
from sia_shared.errors import BadInput
from sia_shared.tables.header import Header, option
from sia_shared.tables.layouts import RANKS, Choices, Layout, key
from sia_shared.tables.text import listed


def assign(
    header: Header, layout: Layout, chosen: Choices, *, settle: bool = False
) -> dict[str, int]:
    """Each role's column: the one chosen, else the one of its name, else its only candidate.

    With `settle`, the leftmost of several candidates is taken.
    """
    _refuse_repeats(header)
    places = {
        role: _chosen(header, role, heading)
        for role, heading in chosen.items()
        if role in layout.roles and heading
    }
    taken = set(places.values())
    for role in layout.roles:
        if role in chosen:
            continue
        names = layout.headings(role)
        found = [at for at, each in enumerate(header.keys) if each in names and at not in taken]
        own = [at for at in found if fold(header.headings[at]) == fold(role)]
        if found := own or _distinct(header, found):
            lone_class = header.keys[found[0]] == "class" and is_biological(header)
            if not settle and (len(found) > 1 or lone_class):
                raise _doubt(header, role, found, names)
            places[role] = found[0]
            taken.add(found[0])
    if lacks := tuple(each[0] for each in layout.needs if places.keys().isdisjoint(each)):
        raise replace(header, lacks=lacks).complaint()
    return {role: places[role] for role in layout.roles if role in places}


def is_biological(header: Header) -> bool:
    """Whether the columns are ranks, among which `class` means Mammalia and not a category."""
    return len(set(RANKS).intersection(header.keys)) >= 3


def _refuse_repeats(header: Header) -> None:
    seen = set()
    for heading in filter(None, header.headings):
        if fold(heading) in seen:
            raise BadInput(f"line {header.line} has two columns called {heading!r}")
        seen.add(fold(heading))


def _chosen(header: Header, role: str, heading: str) -> int:
    for same in (fold, key):
        if same(heading) in (spellings := list(map(same, header.headings))):
            return spellings.index(same(heading))
    there = listed([repr(each) for each in header.headings if each], 20)
    raise BadInput(f"{option(role, heading)} names no column; the table has {there}")


def _distinct(header: Header, places: list[int]) -> list[int]:
    """Leaves out a column that is empty or repeats another, since it offers no choice."""
    if len(places) < 2:
        return places
    first: dict[tuple[str, ...], int] = {}
    for at in places:
        column = tuple(cells[at] if at < len(cells) else "" for _, cells in header.below)
        if any(column):
            first.setdefault(column, at)
    return list(first.values()) or places[:1]


def _doubt(header: Header, role: str, found: list[int], names: list[str]) -> BadInput:
    likeliest = min(found, key=lambda at: names.index(header.keys[at]))
    if len(found) == 1:
        found = [at for at, each in enumerate(header.keys) if each in RANKS]
        likeliest = max(found, key=lambda at: RANKS.index(header.keys[at]))
    return BadInput(
        f"the columns {listed([repr(header.headings[at]) for at in found])} could each be the"
        f" {role}; say which, as in {option(role, header.headings[likeliest])}"
    )
