"""A vocabulary table: a row a concept, placed by a parent, an id or a path, with properties."""

import re
from collections import defaultdict
from dataclasses import replace

from sia_annotator.vocabulary import ids, paths
from sia_shared.domain.taxonomy import fold
from sia_shared.tables.columns import assign, is_biological
from sia_shared.tables.header import Header
from sia_shared.tables.layouts import NAMES, SCIENTIFIC, VOCABULARY, Choices, key
from sia_shared.tables.table import Row, Table, quoted, table_under
from sia_shared.tables.text import as_paths
from sia_shared.tables.values import respelt

LEVEL = re.compile(r"(?:level|tier|l|category|categorylevel)(\d)|((?:sub)*)category")


def name_columns(header: Header) -> list[str]:
    """The usual headings for a concept's name that this table has."""
    usual = [each for each in NAMES if each != "class" or not is_biological(header)]
    return [each for each in ("concept", *usual) if each in header.keys]


def path_column(header: Header) -> int | None:
    """The place of the one column in which most rows have a path. `height > 2 m` is none."""
    found = []
    for at, heading in enumerate(header.headings):
        column = [cells[at] for _, cells in header.below if at < len(cells)]
        tops = [cell.partition(" > ")[0] for cell in column if re.search(r" > \D", cell)]
        is_heading = heading and " > " not in heading and heading not in tops
        if is_heading and 2 * len(tops) > len(header.below):
            found.append(at)
    return found[0] if len(found) == 1 else None


def read(header: Header, chosen: Choices, notes: list[str]) -> list[Row]:
    """The table's rows, each with its name and its parent's name or IRI."""
    levels = [] if "concept" in chosen or name_columns(header) else _levels(header)
    table = _table(header, {**chosen, "concept": levels[0]} if levels else chosen)
    table = ids.with_ids(table, chosen)
    further = [heading for heading in table.further if heading not in levels]
    if levels:
        notes.append(f"Took the hierarchy from {quoted(levels)}")
    if not table.is_plain:
        notes.append(table.parts() + (f"; properties from {quoted(further)}" if further else ""))
    notes += table.notes
    found = _level_paths(table.rows, levels) if levels else _paths(table)
    rows = _with_properties(table, further, notes)
    if found:
        return paths.linked(list(zip(found, rows, strict=True)), notes)
    return ids.linked(rows, notes) if "parent-id" in table.headings else rows


def _table(header: Header, chosen: Choices) -> Table:
    layout = VOCABULARY
    if names := name_columns(header):
        # `class` may be the name, or a wider group than the species beside it.
        rivals = ("species", *SCIENTIFIC) if names == ["class"] else ()
        layout = replace(layout, roles={**layout.roles, "concept": (*rivals, *names)})
    places = assign(header, layout, chosen)
    if "path" in places and "path" not in chosen:
        column = ["".join(cells[places["path"] :][:1]) for _, cells in header.below]
        if not any(len(path) > 1 for path in as_paths(column)):
            del places["path"]
    if "path" not in chosen and places.keys().isdisjoint(("path", "parent", "parent-id")):
        at = path_column(header)
        places |= {} if at is None or at in places.values() else {"path": at}
    return table_under(header, places)


def _levels(header: Header) -> list[str]:
    """Columns such as `level 1`, `level 2`, or `category`, `subcategory`, outermost first."""
    depths = {
        heading: int(found[1]) if found[1] else len(found[2]) // len("sub")
        for heading in header.headings
        if (found := LEVEL.fullmatch(key(heading)))
    }
    return sorted(depths, key=depths.__getitem__) if len(depths) > 1 else []


def _level_paths(rows: list[Row], levels: list[str]) -> list[paths.Path]:
    """An empty cell to the left of a filled one means the same as in the row above."""
    found: list[paths.Path] = [()]
    for row in rows:
        cells = [row["concept"], *(row.others.get(level, "") for level in levels[1:])]
        start = next((at for at, cell in enumerate(cells) if cell), 0)
        found.append((*found[-1][:start], *filter(None, cells)))
    return found[1:]


def _paths(table: Table) -> list[paths.Path] | None:
    """Each row's path, if the table gives them as `A > B > C`."""
    names = [row["concept"] for row in table.rows]
    own, parents = as_paths(names), as_paths([row["parent"] for row in table.rows])
    if "path" in table.headings:
        parents = as_paths([row["path"] for row in table.rows])
        # The column may hold the concept's own path, or only the way to it.
        pairs = list(zip(parents, names, strict=True))
        whole = all(fold(path[-1]) == fold(name) for path, name in pairs if path and name)
        return [path if path and (whole or not name) else (*path, name) for path, name in pairs]
    if any(len(path) > 1 for path in own):
        # Beside a column of parents, `pots > 10 cm` is only a name.
        stated = set(own)
        return own if not any(parents) or any(p[:-1] in stated for p in own if p[1:]) else None
    if any(len(path) > 1 for path in parents) and "parent-id" not in table.headings:
        return [(*path, name) if name else () for path, name in zip(parents, names, strict=True)]
    return None


def _with_properties(table: Table, further: list[str], notes: list[str]) -> list[Row]:
    """The rows with numbers and dates in one spelling. A concept's id is a property too."""
    columns: dict[str, dict[str, None]] = defaultdict(dict)
    for row in table.rows:
        for heading, value in row.others.items():
            columns[heading][value] = None
    spellings = {}
    for heading in filter(columns.__contains__, further):
        spellings[heading], note = respelt(heading, columns[heading], table.separator)
        notes += [note] if note else []
    are_floats = all(row["id"].endswith(".0") for row in table.rows if row["id"])
    rows = []
    for row in table.rows:
        others = {h: spellings[h].get(v, v) for h, v in row.others.items() if h in spellings}
        if row["id"]:
            others[table.headings["id"]] = row["id"].removesuffix(".0" * are_floats)
        rows.append(Row(row.line, row.cells, others))
    return rows
