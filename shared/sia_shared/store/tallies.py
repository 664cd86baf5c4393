"""Counts of annotations, kept up to date so that no total needs a pass over the images."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from sia_shared.domain.annotation import Source, Verdict
from sia_shared.domain.labels import Standing
from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Database, Transaction
from sia_shared.store.schema import tallies, tally_labels
from sia_shared.store.sql import among, fingerprint

_KNOWN = sa.select(tallies.c.id).where(among(tallies.c.id))
_ADD = (
    tallies.update()
    .where(tallies.c.id == sa.bindparam("tally"))
    .values(images=tallies.c.images + sa.bindparam("change"))
)
_DROP = tallies.delete().where(among(tallies.c.id), tallies.c.images == 0).returning(tallies.c.id)
_DROP_LABELS = tally_labels.delete().where(among(tally_labels.c.tally))


class TalliedLabel(NamedTuple):
    """An `unknown` label stands under its facet's root. `region` marks one of regions alone."""

    concept: str
    verdict: Verdict
    source: Source
    region: bool


class Tally(NamedTuple):
    """What the annotations that are counted together have in common."""

    collection: int
    owner: str
    verdict: Verdict
    source: Source
    reviewed: bool
    labels: tuple[TalliedLabel, ...]

    @staticmethod
    def of(collection: int, owner: str, parts: Sequence[Sequence[Standing]]) -> "Tally":
        """`parts` has the standings of the whole image, and then those of each region."""
        labels: dict[str, TalliedLabel] = {}
        for at, part in enumerate(parts):
            for standing in part:
                for verdict, concept, _, source in standing.labels:
                    if concept or not at:
                        iri = concept or standing.facet.root
                        labels.setdefault(iri, TalliedLabel(iri, verdict, source, at > 0))
        best, reviewed = parts[0][0].labels[0], all(each.settled for each in parts[0])
        ordered = tuple(sorted(labels.values()))
        return Tally(collection, owner, best.verdict, best.source, reviewed, ordered)

    @property
    def id(self) -> int:
        return fingerprint(self)


def add(transaction: Transaction, changes: Mapping[int, int], new: Mapping[int, Tally]) -> None:
    """Change tallies by id, and drop those that count nothing. `new` has any that may not exist."""
    known = {id for [id] in transaction.run(_KNOWN, values=new)} if new else set()
    rows, labels = [], []
    for id in new.keys() - known:
        columns = new[id]._asdict()
        placed = enumerate(columns.pop("labels"))
        rows.append(columns | {"id": id, "images": 0})
        labels += [label._asdict() | {"tally": id, "place": at} for at, label in placed]
    transaction.insert(tallies, rows)
    transaction.insert(tally_labels, labels)
    transaction.run_each(_ADD, [{"tally": id, "change": n} for id, n in changes.items() if n])
    fewer = [id for id, change in changes.items() if change < 0]
    if fewer and (dropped := [id for [id] in transaction.run(_DROP, values=fewer)]):
        transaction.run(_DROP_LABELS, values=dropped)


def seen_by(collection: StoredCollection, owner: str | None) -> sa.ColumnElement[bool]:
    """The collection's tallies: all of them, or one owner's."""
    own = tallies.c.collection == collection.id
    return own if owner is None else own & (tallies.c.owner == owner)


class Tallies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def totals(self, collection: StoredCollection, owner: str | None = None) -> tuple[int, int]:
        """How many annotations there are, and how many of them wait for review."""
        sums = sa.select(tallies.c.reviewed, sa.func.sum(tallies.c.images))
        rows = self._database.rows(sums.where(seen_by(collection, owner)).group_by("reviewed"))
        return sum(int(n) for _, n in rows), sum(int(n) for reviewed, n in rows if not reviewed)

    def by_concept(self, collection: StoredCollection, owner: str | None = None) -> Counter[str]:
        """How many annotations carry each concept."""
        sums = (
            sa.select(tally_labels.c.concept, sa.func.sum(tallies.c.images))
            .where(seen_by(collection, owner), tally_labels.c.tally == tallies.c.id)
            .where(tally_labels.c.verdict != "unknown")
            .group_by(tally_labels.c.concept)
        )
        return Counter({iri: int(count) for iri, count in self._database.rows(sums)})
