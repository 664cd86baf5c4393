"""Concepts from a table: a row each, with its parent, and any further column a property."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from sia_shared.domain.taxonomy import Concept, local_name
from sia_shared.errors import BadInput
from sia_shared.tables.table import Row, read_table
from sia_shared.words import iris

REQUIRED = {"concept": ("name", "term", "class")}
OPTIONAL = {
    "parent": ("broader", "broader term", "parent concept", "superclass"),
    "iri": ("uri",),
    "label": (),
    "definition": (),
    "synonyms": ("synonym",),
}


def concepts(data: bytes) -> dict[str, Concept]:
    rows = _rows_by_iri(read_table(data, REQUIRED, OPTIONAL))
    found = {iri: _concept(iri, its_rows) for iri, its_rows in rows.items()}
    by_name = defaultdict(set)
    for iri, its_rows in rows.items():
        for name in (iri, found[iri].label, *(row["concept"] for row in its_rows)):
            by_name[iris.slug(name)].add(iri)
    for iri, its_rows in rows.items():
        parents = {_parent(row, iri, by_name, found) for row in its_rows if row["parent"]}
        found[iri] = replace(found[iri], parents=tuple(sorted(parents)))
    _refuse_cycles(found, rows)
    return found


def _iri(name: str) -> str:
    if id := iris.synset_in(name):
        return iris.of_synset(id)
    return name if iris.is_iri(name) else iris.mint(name)


def _rows_by_iri(rows: list[Row]) -> dict[str, list[Row]]:
    """Rows of one name are one concept, unless their parents differ: then so do their IRIs."""
    parents = defaultdict(set)
    for row in rows:
        if not row["concept"]:
            raise BadInput(f"line {row.line} names no concept")
        if row["iri"] and not iris.is_iri(row["iri"]):
            raise BadInput(f"line {row.line}: {row['iri']!r} is not an http(s) or urn IRI")
        parents[_iri(row["concept"])].add(iris.slug(row["parent"]))
    grouped = defaultdict(list)
    for row in rows:
        iri = _iri(row["concept"])
        if iri.startswith(iris.CONCEPTS) and row["parent"] and len(parents[iri] - {""}) > 1:
            iri = iris.mint(row["parent"], row["concept"])
        grouped[row["iri"] or iri].append(row)
    return grouped


def _bare(iri: str, name: str) -> Concept:
    if id := iris.synset_in(iri):
        return iris.wordnet_concept(id)
    return iris.named_concept(iri, local_name(name) if iris.is_iri(name) else name)


def _concept(iri: str, rows: list[Row]) -> Concept:
    """Several rows give a property several values."""
    concept = _bare(iri, rows[0]["concept"])
    synonyms = {word.strip() for row in rows for word in re.split("[|;]", row["synonyms"])}
    values = defaultdict(set)
    for row in rows:
        for name, value in row.others.items():
            values[name].add(value)
    label = next((row["label"] for row in rows if row["label"]), concept.label)
    return replace(
        concept,
        name=concept.name if iris.is_iri(rows[0]["concept"]) else rows[0]["concept"],
        label=label,
        definition=next((r["definition"] for r in rows if r["definition"]), concept.definition),
        synonyms=tuple(sorted(synonyms.union(concept.synonyms) - {"", label})),
        properties={name: tuple(sorted(values[name])) for name in sorted(values)},
    )


def _parent(row: Row, iri: str, by_name: dict[str, set[str]], found: dict[str, Concept]) -> str:
    """A parent that has no row of its own is added to `found`."""
    name = row["parent"]
    named = by_name.get(iris.slug(name), set())
    if len(candidates := named - {iri} or named) > 1:
        raise BadInput(f"line {row.line}: several concepts are called {name!r}; give the IRI")
    parent = next(iter(candidates), _iri(name))
    found.setdefault(parent, _bare(parent, name))
    return parent


def _refuse_cycles(found: dict[str, Concept], rows: dict[str, list[Row]]) -> None:
    try:
        TopologicalSorter({iri: concept.parents for iri, concept in found.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        names = " > ".join(repr(found[iri].label) for iri in cycle)
        line = rows[cycle[0]][0].line
        raise BadInput(f"line {line}: a concept cannot be its own ancestor: {names}") from None
