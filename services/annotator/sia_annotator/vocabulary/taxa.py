"""The taxa of a checklist, joined into a tree by their parents' ids, names or ranks."""

from collections import defaultdict
from dataclasses import dataclass, field

from sia_annotator.vocabulary import ids
from sia_annotator.vocabulary.scientific import canonical
from sia_shared.domain.taxonomy import fold
from sia_shared.tables.layouts import RANKS
from sia_shared.tables.table import Row
from sia_shared.tables.text import on_lines
from sia_shared.words import iris

NAMESAKES = 20
"""How many taxa of one name are tried for a row that leaves some of its ranks empty."""


@dataclass(eq=False)
class Taxon:
    """`lineage` has the names above it by rank, widest first. `row` has its cells by role."""

    name: str
    row: Row
    lineage: dict[str, str]
    synonyms: list[str] = field(default_factory=list)
    label: str = ""
    parent: "Taxon | None" = None


class Tree:
    """Takes a checklist's taxa, and gives each accepted one its parent and its synonyms."""

    def __init__(self, taxa: list[Taxon], notes: list[str]) -> None:
        self._accepted: list[Taxon] = []
        self._by_id: dict[str, Taxon] = {}
        self._by_name: dict[str, list[Taxon]] = defaultdict(list)
        self._by_place: dict[str, Taxon] = {}
        self._repeats: dict[Taxon, list[Row]] = defaultdict(list)
        for taxon in taxa:
            if not _is_synonym(taxon.row):
                self._accept(taxon)
        self._add_synonyms([taxon for taxon in taxa if _is_synonym(taxon.row)], notes)
        lost = defaultdict(list)
        for taxon in list(self._accepted):
            given = taxon.row["parent-id"]
            taxon.parent = self.with_id(given) or self._above(taxon, notes)
            if ids.loose(given) not in {"", *ids.NO_PARENT} and not self.with_id(given):
                lost[given].append(taxon.row.line)
        notes += [ids.no_row(id, lines) for id, lines in lost.items()]

    def with_id(self, id: str) -> Taxon | None:
        return self._by_id.get(id) or self._by_id.get(id.removesuffix(".0"))

    def rows(self) -> list[Row]:
        """The accepted taxa as rows that give their parents by id."""
        numbers = {taxon: str(place) for place, taxon in enumerate(self._accepted, 1)}
        rows = []
        for taxon, number in numbers.items():
            id = taxon.row["id"]
            place = {
                "concept": taxon.name,
                "id": f"#{id or number}",
                "iri": taxon.row["iri"] or (id if iris.is_iri(id) else ""),
                "parent": "",
                "parent-id": "",
                "label": taxon.label,
                "synonyms": "|".join(taxon.synonyms),
            }
            if above := taxon.parent:
                place["parent-id"] = f"#{above.row['id'] or numbers[above]}"
            for row in (taxon.row, *self._repeats[taxon]):
                rows.append(Row(row.line, row.cells | place, row.others))
        return ids.linked(rows, [])

    def _accept(self, taxon: Taxon) -> None:
        row = taxon.row
        same = self.with_id(row["id"]) if row["id"] else self._named(taxon.name, taxon.lineage)
        if same and fold(same.name) == fold(taxon.name):
            same.synonyms += taxon.synonyms
            self._repeats[same].append(row)
        else:
            self._add(same := taxon, taxon.lineage)
        self._register(row, same)

    def _add(self, taxon: Taxon, lineage: dict[str, str]) -> None:
        self._accepted.append(taxon)
        self._by_place.setdefault(_place(taxon.name, lineage), taxon)
        self._by_name[fold(taxon.name)].append(taxon)

    def _register(self, row: Row, taxon: Taxon) -> None:
        if row["key"]:
            self._by_id.setdefault(row["key"], taxon)
        if row["id"]:
            self._by_id[row["id"]] = taxon

    def _add_synonyms(self, synonyms: list[Taxon], notes: list[str]) -> None:
        orphans, misapplied = [], []
        for each in synonyms:
            row = each.row
            # The Catalogue of Life gives the accepted name as a synonym's parent.
            id = row["accepted-id"] or ("" if "accepted-id" in row.cells else row["parent-id"])
            accepted = self.with_id(id) or self._named(canonical(row["accepted"]), {})
            if "misapplied" in row["status"].lower():
                misapplied.append(row.line)
            elif accepted:
                accepted.synonyms += [each.name, *each.synonyms]
                self._register(row, accepted)
            else:
                orphans.append(row.line)
                self._accept(each)
        if misapplied:
            notes.append(f"Left out misapplied names: {on_lines(misapplied)}")
        if orphans:
            lines = on_lines(orphans)
            notes.append(f"Kept as concepts the synonyms whose accepted name has no row: {lines}")

    def _above(self, taxon: Taxon, notes: list[str]) -> Taxon | None:
        """The parent that a row names, or else that its ranks give."""
        ranks = list(taxon.lineage.items())
        name = canonical(taxon.row["parent"])
        if name and (not ranks or fold(ranks[-1][1]) != fold(name)):
            if parent := self._named(name, taxon.lineage):
                return parent
            notes.append(
                f"The parent {name!r} has no row (line {taxon.row.line}); made it a concept"
            )
            ranks.append(("", name))
        return self._of_rank(ranks, taxon.row.line) if ranks else None

    def _of_rank(self, ranks: list[tuple[str, str]], line: int) -> Taxon:
        """The last of these ranks as a taxon, made now if it has no row."""
        *above, (rank, name) = ranks
        lineage = dict(above)
        if not (taxon := self._named(name, lineage, rank)):
            row = Row(line, {}, {"rank": rank} if rank in RANKS else {})
            self._add(taxon := Taxon(name, row, {}), lineage)
        # Rows may leave ranks empty, so the fullest lineage wins.
        if len(lineage) > len(taxon.lineage) and not taxon.row["parent-id"]:
            taxon.lineage = lineage
            taxon.parent = self._of_rank(above, line)
        return taxon

    def _named(self, name: str, lineage: dict[str, str], rank: str = "") -> Taxon | None:
        """The taxon of this name whose ranks agree. Morus is both a mulberry and a gannet."""
        if exact := self._by_place.get(_place(name, lineage)):
            return exact
        for taxon in self._by_name.get(fold(name), [])[:NAMESAKES]:
            agree = all(taxon.lineage.get(r, n).lower() == n.lower() for r, n in lineage.items())
            # A family and a genus within it may both be `incertae sedis`.
            if agree and rank not in taxon.lineage and taxon.row.others.get("rank") not in lineage:
                return taxon
        return None


def _place(name: str, lineage: dict[str, str]) -> str:
    return fold("\0".join([*lineage.values(), name]))


def _is_synonym(row: Row) -> bool:
    if row["accepted-id"]:
        return row["accepted-id"].removesuffix(".0") not in (row["id"], row["key"])
    if row["accepted"] and canonical(row["accepted"]) != canonical(row["concept"]):
        return True
    return any(word in row["status"].lower() for word in ("synonym", "misapplied"))
