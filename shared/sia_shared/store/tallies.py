"""Counts of annotations, kept up to date so that no total needs a pass over the images."""

from collections import Counter
from collections.abc import Mapping

import sqlalchemy as sa

from sia_shared.domain.records import Record
from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Database, Transaction
from sia_shared.store.schema import tallies, tally_concepts
from sia_shared.store.sql import among, fingerprint

_KNOWN = sa.select(tallies.c.id).where(among(tallies.c.id))
_ADD = (
    tallies.update()
    .where(tallies.c.id == sa.bindparam("tally"))
    .values(images=tallies.c.images + sa.bindparam("change"))
)


def tally_of(collection: int, record: Record) -> int:
    """The id of the tally that counts this record."""
    return fingerprint(_columns(collection, record), sorted(record.concepts))


def add(
    transaction: Transaction,
    locked: StoredCollection,
    changes: Mapping[int, int],
    members: Mapping[int, Record],
) -> None:
    """Change tallies by id. `members` has a record for each that may not exist yet."""
    known = {id for [id] in transaction.run(_KNOWN, values=members)} if members else set()
    for id in members.keys() - known:
        transaction.insert(tallies, [_columns(locked.id, members[id]) | {"id": id, "images": 0}])
        concepts = enumerate(members[id].concepts)
        rows = [{"tally": id, "place": place, "concept": iri} for place, iri in concepts]
        transaction.insert(tally_concepts, rows)
    transaction.run_each(_ADD, [{"tally": id, "change": n} for id, n in changes.items() if n])


def seen_by(collection: StoredCollection, owner: str | None) -> sa.ColumnElement[bool]:
    """The collection's tallies that are not empty: all of them, or one owner's."""
    own = (tallies.c.collection == collection.id) & (tallies.c.images > 0)
    return own if owner is None else own & (tallies.c.owner == owner)


class Tallies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def totals(self, collection: StoredCollection, owner: str | None = None) -> tuple[int, int]:
        """How many annotations there are, and how many of them no person has reviewed."""
        sums = sa.select(tallies.c.reviewed, sa.func.sum(tallies.c.images))
        rows = self._database.rows(sums.where(seen_by(collection, owner)).group_by("reviewed"))
        return sum(int(n) for _, n in rows), sum(int(n) for reviewed, n in rows if not reviewed)

    def by_concept(self, collection: StoredCollection, owner: str | None = None) -> Counter[str]:
        """How many annotations carry each concept."""
        sums = (
            sa.select(tally_concepts.c.concept, sa.func.sum(tallies.c.images))
            .where(seen_by(collection, owner), tally_concepts.c.tally == tallies.c.id)
            .group_by(tally_concepts.c.concept)
        )
        return Counter({iri: int(count) for iri, count in self._database.rows(sums)})


def _columns(collection: int, record: Record) -> dict[str, object]:
    whole = record.whole
    return {
        "collection": collection,
        "owner": record.owner,
        "verdict": whole.verdict,
        "source": whole.source,
        "reviewed": whole.reviewed,
    }
