"""Rows that give their parent by its id, linked to it."""

from collections import defaultdict
from dataclasses import replace

from sia_annotator.vocabulary.rows import iri_of
from sia_shared.domain.taxonomy import fold
from sia_shared.errors import BadInput
from sia_shared.tables.header import option
from sia_shared.tables.layouts import Choices
from sia_shared.tables.table import Row, Table, quoted
from sia_shared.tables.text import NOTHING, on_lines
from sia_shared.tables.values import number
from sia_shared.words import iris

NO_PARENT = {"0", "-1", "none", *map(str.lower, NOTHING)}


def with_ids(table: Table, chosen: Choices) -> Table:
    """The table with the roles `id` and `parent-id`, if its parents are given by id."""
    role = "parent-id" if "parent-id" in table.headings else "parent"
    given = {row[role] for row in table.rows} - {""}
    names = {fold(row[each]) for row in table.rows for each in ("concept", "label", "iri")}
    wanted = {loose(each) for each in given if role == "parent-id" or fold(each) not in names}
    if not (wanted := wanted - NO_PARENT) and not ("id" in table.headings and given & {"0"}):
        return table
    if not (heading := table.headings.get("id") or _id_column(table, wanted, chosen)):
        if role == "parent" or "parent" in table.headings:
            return table
        raise BadInput(
            f"no column has the ids that {table.headings[role]!r} refers to; say which with"
            " --column id=HEADING"
        )
    own = [row["id"] or row.others.get(heading, "") for row in table.rows]
    known = set(map(loose, own))
    if role == "parent" and wanted and known.isdisjoint(wanted) and None in map(number, wanted):
        return table
    rows = []
    for id, row in zip(own, table.rows, strict=True):
        cells = row.cells | {"id": id}
        parent = row["parent"]
        if role == "parent" and (loose(parent) in known or fold(parent) not in names):
            cells |= {"parent": "", "parent-id": parent}
        rows.append(Row(row.line, cells, row.others))
    headings = {each: name for each, name in table.headings.items() if each != role}
    headings |= {"id": heading, "parent-id": table.headings[role]}
    further = [each for each in table.further if each != heading]
    return replace(table, rows=rows, headings=headings, further=further)


def _id_column(table: Table, wanted: set[str], chosen: Choices) -> str | None:
    """The further column that gives each concept a value of its own, and holds the parents."""
    fitting = []
    for heading in table.further if "id" not in chosen else ():
        pairs = {(row.others.get(heading, ""), row["concept"]) for row in table.rows}
        values = [loose(value) for value, _ in pairs if value]
        is_key = len(set(values)) == len(values) >= len({name for _, name in pairs})
        if is_key and 2 * len(wanted.intersection(values)) >= len(wanted):
            fitting.append(heading)
    if len(fitting) > 1:
        raise BadInput(
            f"the columns {quoted(fitting)} could each be the id; say which, as in"
            f" {option('id', fitting[0])}"
        )
    return next(iter(fitting), None)


def linked(rows: list[Row], notes: list[str]) -> list[Row]:
    """The rows with their own IRI and their parent's, from `id` and `parent-id`.

    Where `parent-id` is empty or no row's id, `parent` stays as it is.
    """
    by_name = {row["concept"]: row["id"] for row in rows if row["id"]}
    ids = [row["id"] or by_name.get(row["concept"], f"={row['concept']}") for row in rows]
    first: dict[str, Row] = {}
    for id, row in zip(ids, rows, strict=True):
        if (other := first.setdefault(id, row))["concept"].lower() != row["concept"].lower():
            raise BadInput(f"lines {other.line} and {row.line} give two concepts the id {id!r}")
    loosely = {loose(id): id for id in first}

    def find(reference: str) -> str | None:
        return reference if reference in first else loosely.get(loose(reference))

    found = _iris(first, {id: find(row["parent-id"]) for id, row in first.items()})
    lost = defaultdict(list)
    result = []
    for id, row in zip(ids, rows, strict=True):
        place = {"iri": found[id]}
        if above := find(row["parent-id"]):
            # Some databases make the top its own parent.
            place["parent"] = "" if above == id else found[above]
        elif row["parent-id"]:
            lost[row["parent-id"]].append(row.line)
        result.append(Row(row.line, row.cells | place, row.others))
    notes += [no_row(id, lines) for id, lines in lost.items()]
    return result


def no_row(id: str, lines: list[int]) -> str:
    outcome = "; took it to mean none" if loose(id) in NO_PARENT else ""
    return f"No row has the id {id!r}, which is given as a parent ({on_lines(lines)}){outcome}"


def loose(id: str) -> str:
    """One spelling for an id that another program has written as 7.0, 007 or in capitals."""
    value = number(id, ".") if len(id) < 16 else None
    return str(int(value)) if value is not None and value.is_integer() else id.lower()


def _iris(rows: dict[str, Row], parents: dict[str, str | None]) -> dict[str, str]:
    """An IRI from the name alone; for namesakes, from the parent's name too, and then the id."""
    found = {id: row["iri"] or iri_of(row["concept"]) for id, row in rows.items()}
    for with_id in (False, True):
        homes = defaultdict(set)
        for id, iri in found.items():
            homes[iri].add(parents[id])
        for id, iri in found.items():
            above, row = parents[id], rows[id]
            if above and len(homes[iri]) > 1 and iri.startswith(iris.CONCEPTS) and not row["iri"]:
                found[id] = iris.mint(rows[above]["concept"], row["concept"], *[id] * with_id)
    return found
