"""Counts of annotations, kept up to date so that no total needs a pass over the images."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from sia_shared.domain.annotation import Source, Verdict
from sia_shared.domain.labels import Standing, standings
from sia_shared.domain.records import Part, Record
from sia_shared.domain.taxonomy import Taxonomy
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
    """What the annotations that are counted together have in common.

    Where a person has spoken, `unaided` has the labels that the machine alone gives.
    """

    collection: int
    owner: str
    verdict: Verdict
    source: Source
    reviewed: bool
    labels: tuple[TalliedLabel, ...]
    unaided: tuple[TalliedLabel, ...] | None

    @staticmethod
    def of(
        collection: int, record: Record, parts: Sequence[Sequence[Standing]], taxonomy: Taxonomy
    ) -> "Tally":
        """`parts` has the standings of the whole image, and then those of each region."""
        best, reviewed = parts[0][0].labels[0], all(each.settled for each in parts[0])
        unaided = None
        if any(part.review.given for part in record.parts):
            unaided = _labels([standings(Part(answers=p.answers), taxonomy) for p in record.parts])
        owner, labels = record.owner, _labels(parts)
        return Tally(collection, owner, best.verdict, best.source, reviewed, labels, unaided)

    @property
    def id(self) -> int:
        return fingerprint(self)


def _labels(parts: Sequence[Sequence[Standing]]) -> tuple[TalliedLabel, ...]:
    labels: dict[str, TalliedLabel] = {}
    for at, part in enumerate(parts):
        for standing in part:
            for verdict, concept, _, source in standing.labels:
                if concept or not at:
                    iri = concept or standing.facet.root
                    labels.setdefault(iri, TalliedLabel(iri, verdict, source, at > 0))
    return tuple(sorted(labels.values()))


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

    def total(self, collection: StoredCollection, owner: str | None = None) -> int:
        """How many annotations there are."""
        total = sa.select(sa.func.sum(tallies.c.images)).where(seen_by(collection, owner))
        return int(self._database.value(total) or 0)

    def read(self, ids: Collection[int]) -> dict[int, Tally]:
        labels, own = defaultdict(list), among(tally_labels.c.tally, ids)
        columns = tally_labels.c[("tally", *TalliedLabel._fields)]
        for id, *label in self._database.rows(sa.select(*columns).where(own)):
            labels[id].append(TalliedLabel(*label))
        return {
            row.id: Tally(
                *(row.collection, row.owner, row.verdict, row.source, row.reviewed),
                tuple(labels[row.id]),
                row.unaided and tuple(TalliedLabel(*label) for label in row.unaided),
            )
            for row in self._database.rows(sa.select(tallies).where(among(tallies.c.id, ids)))
        }

    def by_concept(self, collection: StoredCollection, owner: str | None = None) -> Counter[str]:
        """How many annotations carry each concept."""
        sums = (
            sa.select(tally_labels.c.concept, sa.func.sum(tallies.c.images))
            .where(seen_by(collection, owner), tally_labels.c.tally == tallies.c.id)
            .where(tally_labels.c.verdict != "unknown")
            .group_by(tally_labels.c.concept)
        )
        return Counter({iri: int(count) for iri, count in self._database.rows(sums)})
