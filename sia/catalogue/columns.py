"""The labels in a table: a column of concepts, a column for each facet, or both."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sia_shared.domain.asking import Asked, option_for
from sia_shared.domain.taxonomy import ONLY_FACET, Folder, fold
from sia_shared.errors import BadInput
from sia_shared.tables.choices import share_out
from sia_shared.tables.columns import assign
from sia_shared.tables.files import read_sheets
from sia_shared.tables.header import Header, best_headers, find_header
from sia_shared.tables.layouts import KEYWORDS, LABELS, Choices, Layout, key
from sia_shared.tables.lists import values_in
from sia_shared.tables.sheet import Sheet
from sia_shared.tables.table import Row, Table, quoted, table_under
from sia_shared.tables.text import NOTHING, as_paths, on_lines, slips

CONCEPT = "concept"


def layout_for(facets: Iterable[str]) -> Layout:
    """That of a table of labels, in which each facet's name is a role too."""
    names = [name for name in facets if fold(name) not in LABELS.roles]
    roles = {"file": LABELS.roles["file"], **dict.fromkeys(names, ()), **LABELS.roles}
    return Layout(roles, needs=(("file",), (CONCEPT, *names)))


def labels_in(
    path: Path, columns: Choices, facets: Mapping[str, Asked], notes: list[str]
) -> list[tuple[Row, list[Folder]]]:
    """Each row with its labels. Those of a facet's column start with its name."""
    table = _table(read_sheets(path.read_bytes()), columns, facets)
    roles = [role for role in table.headings if role != "file"]
    notes += [*([] if table.is_plain else [table.parts()]), *table.notes]
    if roles != [CONCEPT] and table.further:
        notes.append(
            f"Left out the columns {quoted(table.further)}. To teach one, name it as in"
            f" {option_for(Asked(table.further[0]))}"
        )
    found: list[list[Folder]] = [[] for _ in table.rows]
    for role in roles:
        # The column of concepts may serve any facet that has none of its own.
        served = [facets[fold(role)]] if role != CONCEPT else facets.values()
        several = any(
            each.several for each in served if each.name == role or each.name not in roles
        )
        column = _column([row[role] for row in table.rows], notes, several=several)
        for labels, paths in zip(found, column, strict=True):
            labels += paths if role == CONCEPT else (_below(role, each) for each in paths)
    if not any(found):
        raise BadInput("no row gives a file a concept")
    if without := [row.line for row, labels in zip(table.rows, found, strict=True) if not labels]:
        notes.append(f"Left out rows with no concept: {on_lines(without)}")
    return list(zip(table.rows, found, strict=True))


def _table(sheets: Sequence[Sheet], columns: Choices, facets: Mapping[str, Asked]) -> Table:
    layout = layout_for(each.name for each in facets.values())
    chosen = share_out(columns, {"labels": sheets}, {"labels": layout})["labels"]
    if all(header.lacks for header in best_headers(sheets, layout, chosen)):
        layout = replace(
            layout, roles={**layout.roles, CONCEPT: (*layout.roles[CONCEPT], *KEYWORDS)}
        )
        _refuse_without_labels(best_headers(sheets, layout, chosen), facets)
    header = find_header(sheets, layout, chosen)
    names = [role for role in layout.roles if role not in LABELS.roles]
    chosen = {name: name for name in names if key(name) in header.keys} | chosen
    if any(map(chosen.get, names)) and CONCEPT not in chosen:
        # Beside facets' columns, one such as `category` is not taken unasked.
        is_wanted = ONLY_FACET in facets or not all(map(chosen.get, names))
        chosen[CONCEPT] = CONCEPT if is_wanted and CONCEPT in header.keys else ""
    return table_under(header, assign(header, layout, chosen))


def _refuse_without_labels(headers: Sequence[Header], facets: Mapping[str, Asked]) -> None:
    if not headers or any(not each.lacks for each in headers) or "file" in headers[0].lacks:
        return
    if names := [each.name for name, each in facets.items() if name != ONLY_FACET]:
        there = quoted(list(filter(None, headers[0].headings)))
        raise BadInput(f"no column is called {quoted(names)} or 'concept'; the table has {there}")
    raise BadInput(f"{headers[0].complaint()}, or name each column to teach with --facet HEADING")


def _column(cells: Sequence[str], notes: list[str], *, several: bool) -> list[list[Folder]]:
    """The paths of the labels in each cell."""
    lists = values_in(["" if cell in NOTHING else cell for cell in cells], several=several)
    values = [value for each in lists for value in each]
    written = dict(zip(values, as_paths(values), strict=True))
    meant = slips((name for path in written.values() for name in path), notes)
    paths = {
        value: tuple(meant.get(name, name) for name in path) for value, path in written.items()
    }
    if several and (whole := next((value for value in paths if ", " in value), None)):
        notes.append(f"Took {whole!r} for one label; between labels, write a semicolon")
    return [[paths[value] for value in each if paths[value]] for each in lists]


def _below(facet: str, path: Folder) -> Folder:
    """A cell may repeat its heading, as in `Colour > Red`."""
    return (facet, *(path[1:] if path[1:] and fold(path[0]) == fold(facet) else path))
