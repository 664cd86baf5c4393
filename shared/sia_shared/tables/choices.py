"""Shares out what `--column` says among the tables that one command reads."""

from collections.abc import Mapping, Sequence

from sia_shared.domain.taxonomy import fold
from sia_shared.errors import BadInput
from sia_shared.tables.header import best_headers, option
from sia_shared.tables.layouts import BY_OPTION, Choices, Layout, key
from sia_shared.tables.sheet import Sheet
from sia_shared.tables.text import listed


def share_out(
    chosen: Choices,
    tables: Mapping[str, Sequence[Sheet]],
    layouts: Mapping[str, Layout] | None = None,
) -> dict[str, dict[str, str]]:
    """Each table's choices, by its option's name. A choice that fits no table is refused.

    A choice goes to every table that has its role and heading. `labels.concept` goes to one.
    `layouts` take the place of the options' usual ones.
    """
    layouts = BY_OPTION | dict(layouts or {})
    shares: dict[str, dict[str, str]] = {name: {} for name in tables}
    for given, heading in sorted(chosen.items(), key=lambda choice: "." in choice[0]):
        scope, _, role = given.lower().rpartition(".")
        roles = {
            name: {_spelt(each): each for each in (*layouts[name].roles, *layouts[name].settings)}
            for name in tables
            if scope in ("", name)
        }
        if not roles:
            wanted = f"--{scope}" if scope in BY_OPTION else "--labels, --boxes or --ontology"
            raise BadInput(f"{option(given, heading)} needs a table; give it with {wanted}")
        having = {
            name: known[_spelt(role)] for name, known in roles.items() if _spelt(role) in known
        }
        if not having:
            known = dict.fromkeys(each for known in roles.values() for each in known.values())
            raise BadInput(f"--column knows no role {role!r} here; there are {', '.join(known)}")
        fitting = {name: r for name, r in having.items() if fits(r, heading, tables[name])}
        if not fitting:
            raise _unknown(given, heading, {name: tables[name] for name in having})
        for name, role in fitting.items():
            shares[name][role] = heading
    return shares


def _spelt(role: str) -> str:
    return fold(role).replace("center", "centre")


def fits(role: str, heading: str, sheets: Sequence[Sheet]) -> bool:
    """Whether the file has the column or sheet that a choice names."""
    if role == "unit" or not heading:
        return True
    if role == "sheet":
        return any(fold(sheet.name) == fold(heading) for sheet in sheets)
    wanted = key(heading)
    return any(key(cell) == wanted for sheet in sheets for _, row in sheet.start for cell in row)


def _unknown(role: str, heading: str, tables: Mapping[str, Sequence[Sheet]]) -> BadInput:
    what = "sheet" if role.lower().endswith("sheet") else "column"
    there = [
        each
        for name, sheets in tables.items()
        for header in best_headers(sheets, BY_OPTION[name], {})
        for each in ([header.sheet.name] if what == "sheet" else header.headings)
    ]
    names = listed([repr(each[:40]) for each in dict.fromkeys(there) if each], 20) or "none"
    return BadInput(f"{option(role, heading)} names no {what}; there are {names}")
