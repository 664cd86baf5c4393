"""A collection's history: its last few states, each with the change that led to it."""

import zlib
from dataclasses import dataclass, fields

import msgspec
import sqlalchemy as sa

from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Database, Transaction
from sia_shared.store.examples import REMOVED_KEEP, Examples
from sia_shared.store.schema import documents, history
from sia_shared.store.sql import Text
from sia_shared.wire.history import ChangeReport
from sia_shared.wire.plans import Basis, Corrections, State

KEPT = 21
"""States, so that the last 20 changes can be undone."""


@dataclass(frozen=True)
class Entry:
    revision: int
    made: float
    back: int | None
    """The revision that a rollback from this one leads to."""
    change: ChangeReport
    corrections: Corrections
    vocabulary: int
    """The revision that brought the vocabulary, under which that is kept."""


_ENTRIES = sa.select(*(history.c[each.name] for each in fields(Entry))).order_by("revision")


class History:
    def __init__(self, database: Database, examples: Examples) -> None:
        self._database, self._examples = database, examples

    def entries(self, collection: StoredCollection) -> list[Entry]:
        """The oldest first."""
        rows = self._database.rows(_ENTRIES.filter_by(collection=collection.id))
        return [Entry(**row._mapping) for row in rows]

    def basis(self, collection: StoredCollection) -> Basis:
        last = sa.select(sa.func.max(history.c.revision)).filter_by(collection=collection.id)
        return Basis(collection.taxonomy, self._database.value(last))

    def state(self, collection: StoredCollection, entry: Entry) -> State | None:
        """None if the entry has been dropped meanwhile."""
        found = sa.select(history.c.state).filter_by(collection=collection.id)
        data = self._database.value(found.filter_by(revision=entry.revision))
        return msgspec.json.decode(zlib.decompress(data), type=State) if data else None

    def vocabulary(self, collection: StoredCollection, entry: Entry) -> bytes | None:
        found = sa.select(documents.c.data).filter_by(collection=collection.id)
        data: bytes | None = self._database.value(found.filter_by(kind=_kind(entry.vocabulary)))
        return data

    def record(
        self, transaction: Transaction, locked: StoredCollection, entry: Entry, state: bytes
    ) -> None:
        """Add an entry with its `packed` state. If it brought the vocabulary, that is kept too."""
        transaction.insert(history, [vars(entry) | {"collection": locked.id, "state": state}])
        if entry.vocabulary == entry.revision:
            kind = sa.literal(_kind(entry.revision), Text)
            live = sa.select(documents.c.collection, kind, documents.c.data)
            live = live.filter_by(collection=locked.id, kind="vocabulary")
            transaction.run(documents.insert().from_select(["collection", "kind", "data"], live))
        self.shorten(transaction, locked)

    def shorten(self, transaction: Transaction, locked: StoredCollection, most: int = KEPT) -> None:
        """Drop all but the last entries, with what only they needed.

        A state also goes once it has been out of use for as long as removed examples are kept.
        """
        every = self.entries(locked)
        lapsed = sum(entry.made < transaction.now - REMOVED_KEEP for entry in every[1:])
        if not (dropped := max(lapsed, len(every) - most)):
            return
        kept, own = every[dropped:], history.delete().filter_by(collection=locked.id)
        transaction.run(own.where(history.c.revision < kept[0].revision))
        for revision in {e.vocabulary for e in every} - {e.vocabulary for e in kept}:
            unused = documents.delete().filter_by(collection=locked.id, kind=_kind(revision))
            transaction.run(unused)
        self._examples.drop_removed(transaction, locked, kept[0].made)

    def overdue(self) -> set[int]:
        """The ids of the collections that `shorten` has a lapsed state to drop from."""
        old = sa.select(history.c.collection).where(history.c.made < sa.bindparam("before"))
        old = old.group_by("collection").having(sa.func.count() > 1)
        return {id for [id] in self._database.rows(old, before=self._database.now() - REMOVED_KEEP)}


def packed(state: State) -> bytes:
    return zlib.compress(msgspec.json.encode(state), 1)


def _kind(revision: int) -> str:
    return f"vocabulary of {revision}"
