"""The columns that photos can be counted by, and the groups that a photo falls into."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from sia_shared.domain.taxonomy import Facet, Taxonomy, fold
from sia_shared.errors import BadInput
from sia_shared.store.photos import Cell
from sia_shared.store.tallies import TalliedLabel

DATE_UNITS = {"day": 1, "month": 100, "year": 10_000}
KINDS = ("concept", "facet", "verdict", "folder", *DATE_UNITS)
MOST_COLUMNS = 8

Values = tuple[str | None, ...]


class Shown(NamedTuple):
    """A photo's label. `concept` is a current IRI, or None if the label is `unknown`."""

    facet: Facet
    concept: str | None
    verdict: str


class Column(NamedTuple):
    """`kind` is one of `KINDS`, or `label` for the concept that a photo has in one `facet`.

    A folder's `depth` is how many of its outermost names count.
    """

    heading: str
    kind: str
    facet: Facet | None = None
    depth: int | None = None


@dataclass(frozen=True)
class Grouping:
    """A group is a tuple with a value for each column. Concepts are IRIs in it."""

    columns: tuple[Column, ...]
    taxonomy: Taxonomy

    @staticmethod
    def parse(text: str, taxonomy: Taxonomy) -> "Grouping":
        """From headings between commas. Where there are several facets, a concept's is named."""
        names = [name.strip() for name in text.split(",") if name.strip()]
        if len(names) > MOST_COLUMNS:
            raise BadInput(f"count by at most {MOST_COLUMNS} columns")
        columns = list(dict.fromkeys(_column(name, taxonomy) for name in names))
        kinds = [column.kind for column in columns]
        if len(taxonomy.facets) > 1 and "concept" in kinds and "facet" not in kinds:
            columns.insert(kinds.index("concept"), Column("facet", "facet"))
        return Grouping(tuple(columns), taxonomy)

    @cached_property
    def kinds(self) -> set[str]:
        return {column.kind for column in self.columns}

    @property
    def places(self) -> dict[str, Any]:
        """What `Photos.cells` must tell apart for these columns."""
        units = (DATE_UNITS[kind] for kind in self.kinds & DATE_UNITS.keys())
        return {"folders": "folder" in self.kinds, "date_unit": min(units, default=0)}

    def count(
        self, cells: Mapping[Cell, int], groups: Mapping[int, Iterable[Values]]
    ) -> Counter[Values]:
        """Each group's photos. `groups` has those of each tally, as `by_labels` gives them."""
        merged, counts = Counter[tuple[Values, str, int]](), Counter[Values]()
        for (tally, folder, taken), photos in cells.items():
            for group in groups[tally]:
                merged[group, folder, taken] += photos
        for place, photos in merged.items():
            counts[self.placed(*place)] += photos
        return counts

    def shown(self, labels: Iterable[TalliedLabel]) -> list[Shown]:
        current = self.taxonomy.current
        return [
            Shown(facet, None if each.verdict == "unknown" else current(each.concept), each.verdict)
            for each in labels
            if (facet := self.taxonomy.facet_of(each.concept))
        ]

    def by_labels(self, shown: Sequence[Shown], verdict: str) -> set[Values]:
        """The groups of a photo with these labels and this verdict, with no folder or date yet."""
        found = set[Values]()
        each_label: list[dict[str, str | None]] = [{"verdict": verdict}]
        if self.kinds & {"concept", "facet"}:
            each_label = [each._asdict() | {"facet": each.facet.name} for each in shown]
        for values in each_label:
            choices = (
                {iri for facet, iri, _ in shown if facet == column.facet} or {None}
                if column.facet
                else {values.get(column.kind)}
                for column in self.columns
            )
            found.update(product(*choices))
        return found

    def placed(self, group: Values, folder: str, taken: int) -> Values:
        """The group with a folder and a day number filled in."""
        values = list(group)
        for at, column in self._of_places:
            is_folder = column.kind == "folder"
            values[at] = _folder(folder, column) if is_folder else _date(taken, column)
        return tuple(values)

    def without_concepts(self, group: Values) -> Values:
        return tuple(None if at in self.of_concepts else value for at, value in enumerate(group))

    @cached_property
    def of_concepts(self) -> list[int]:
        """The positions of the columns that hold concepts."""
        return [at for at, each in enumerate(self.columns) if each.kind in ("concept", "label")]

    @cached_property
    def _of_places(self) -> list[tuple[int, Column]]:
        return [(at, c) for at, c in enumerate(self.columns) if c.kind in ("folder", *DATE_UNITS)]


def _column(name: str, taxonomy: Taxonomy) -> Column:
    if (key := fold(name)) in KINDS:
        return Column(key, key)
    if found := re.fullmatch(r"folder:([1-9][0-9]{0,2})", key):
        return Column(key, "folder", depth=int(found[1]))
    for facet in taxonomy.declared:
        if fold(facet.name) in (key, key.removeprefix("facet:")):
            return Column(facet.name, "label", facet)
    known = [*KINDS, "folder:DEPTH", *(facet.name for facet in taxonomy.declared)]
    raise BadInput(f"cannot count by {name!r}; choose from {', '.join(known)}")


def _folder(folder: str, column: Column) -> str | None:
    start = "/" * folder.startswith("/")
    return start + "/".join(folder.removeprefix("/").split("/")[: column.depth]) or None


def _date(number: int, column: Column) -> str | None:
    """As in 2024-05. None if the photo's date does not say as much as the column asks."""
    parts = [number // 10_000, number // 100 % 100, number % 100]
    parts = parts[: {"year": 1, "month": 2, "day": 3}[column.kind]]
    return "-".join(f"{part:02}" for part in parts) if all(parts) else None
