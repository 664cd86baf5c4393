"""Concepts from rows that each give a name and a parent. Every table and list ends up as these."""

import re
from collections import defaultdict
from difflib import get_close_matches
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from sia_shared.domain.taxonomy import Concept, local_name
from sia_shared.errors import BadInput
from sia_shared.tables.table import Row
from sia_shared.tables.text import NOTHING, on_lines
from sia_shared.words import iris

ADVISED = 10
"""How many parents with no row are given the nearest name, which costs a scan of all names."""
NEAR = 0.8


def concepts(rows: list[Row], notes: list[str]) -> dict[str, Concept]:
    """A parent that has no row becomes a concept too, and is noted."""
    grouped = _rows_by_iri(rows)
    found = {iri: _concept(iri, its_rows) for iri, its_rows in grouped.items()}
    parents = _Parents(grouped, found)
    for iri, its_rows in grouped.items():
        above = {parents.of(row, iri) for row in its_rows if row["parent"]}
        found[iri] = replace(found[iri], parents=tuple(sorted(filter(None, above))))
    _refuse_cycles(found, grouped)
    notes += parents.notes()
    return parents.added | found


def iri_of(name: str) -> str:
    """The IRI that a name gets by itself."""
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
    if all(row["iri"] for row in rows):
        own = [row["iri"] for row in rows]
    else:
        own = [iri_of(row["concept"]) for row in rows]
        for row, iri in zip(rows, own, strict=True):
            parents[iri].add(iris.slug(row["parent"]))
    grouped = defaultdict(list)
    for row, iri in zip(rows, own, strict=True):
        if iri.startswith(iris.CONCEPTS) and row["parent"] and len(parents[iri] - {""}) > 1:
            iri = iris.mint(row["parent"], row["concept"])
        grouped[row["iri"] or iri].append(row)
    return dict(grouped)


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


class _Parents:
    """Finds the concept that a row calls its parent, and remembers those that have no row."""

    def __init__(self, rows: dict[str, list[Row]], found: dict[str, Concept]) -> None:
        self._rows, self._found = rows, found
        self.added: dict[str, Concept] = {}
        self._lines: dict[tuple[str, str | None], list[int]] = defaultdict(list)

    def of(self, row: Row, child: str) -> str | None:
        if (name := row["parent"]) in self._found:
            return name
        if parent := self._named(name, row, child):
            return parent
        parent = self._named(name.rstrip(".,;:"), row, child)
        if not parent and name not in NOTHING:
            parent = iri_of(name)
            if parent not in self._found:
                self.added.setdefault(parent, _bare(parent, name))
        # WordNet says all that a row would.
        if not iris.synset_in(name):
            self._lines[name, parent].append(row.line)
        return parent

    def notes(self) -> list[str]:
        notes: list[str] = []
        for (name, parent), lines in self._lines.items():
            if parent in self._found:
                outcome = f"took it for {self._found[parent].label!r}"
            elif parent:
                outcome = "made it a concept" + (
                    self._nearest(name) if len(notes) < ADVISED else ""
                )
            else:
                outcome = "took it to mean none"
            notes.append(f"The parent {name!r} has no row ({on_lines(lines)}); {outcome}")
        return notes

    def _named(self, name: str, row: Row, child: str) -> str | None:
        named = self._by_name.get(iris.slug(name), set())
        if len(candidates := named - {child} or named) > 1:
            raise BadInput(f"line {row.line}: several concepts are called {name!r}; give the IRI")
        return next(iter(candidates), None)

    def _nearest(self, name: str) -> str:
        # One slip seldom changes both ends of a word.
        start, end = name[:2].lower(), name[-2:].lower()
        labels = {concept.label.lower(): concept.label for concept in self._found.values()}
        alike = [each for each in labels if each.startswith(start) or each.endswith(end)]
        near = get_close_matches(name.lower(), alike, 1, NEAR)
        return f". Did you mean {labels[near[0]]!r}?" if near else ""

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        by_name = defaultdict(set)
        for iri, rows in self._rows.items():
            for name in {iri, self._found[iri].label, *(row["concept"] for row in rows)}:
                by_name[iris.slug(name)].add(iri)
        return by_name


def _refuse_cycles(found: dict[str, Concept], rows: dict[str, list[Row]]) -> None:
    try:
        TopologicalSorter({iri: concept.parents for iri, concept in found.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        names = " > ".join(repr(found[iri].label) for iri in cycle)
        line = rows[cycle[0]][0].line
        raise BadInput(f"line {line}: a concept cannot be its own ancestor: {names}") from None
