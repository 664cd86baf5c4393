"""A collection's examples and their vectors. The starter's come from the package."""

from collections.abc import Collection, Iterator, Sequence

import sqlalchemy as sa

from sia_shared import starter
from sia_shared.domain.records import StoredExample
from sia_shared.store.collections import Collections, StoredCollection
from sia_shared.store.database import Database, Transaction
from sia_shared.store.holds import start_using, stop_using
from sia_shared.store.schema import changes, examples, withdrawn
from sia_shared.store.sql import among

PAGE = 1000

_OWN = examples.c.collection == sa.bindparam("collection")
_ALL = sa.select(examples.c.example).where(_OWN)
_SOME = _ALL.where(among(examples.c.id))
_VECTORS = sa.select(examples.c.id, examples.c.vectors).where(_OWN, among(examples.c.id))
_DELETE = examples.delete().where(_OWN, among(examples.c.id)).returning(examples.c.blob)


class Examples:
    def __init__(self, database: Database, collections: Collections) -> None:
        self._database, self._collections = database, collections

    def count(self, collection: StoredCollection) -> int:
        stored = sa.select(sa.func.count()).where(_OWN)
        own = int(self._database.value(stored, collection=collection.id))
        return own + len(self._packaged(collection))

    def all(self, collection: StoredCollection) -> list[StoredExample]:
        """In order of file."""
        stored = [each for [each] in self._database.rows(_ALL, collection=collection.id)]
        return sorted([*self._packaged(collection), *stored], key=lambda each: (each.file, each.id))

    def some(self, collection: StoredCollection, most: int) -> list[str]:
        """The ids of any of those that are stored, for deleting a collection."""
        page = sa.select(examples.c.id).where(_OWN).limit(most)
        return [id for [id] in self._database.rows(page, collection=collection.id)]

    def read(self, collection: StoredCollection, ids: Collection[str]) -> list[StoredExample]:
        """Those of them that exist."""
        rows = self._database.rows(_SOME, collection=collection.id, values=ids)
        packaged = self._packaged(collection) if any(map(_is_packaged, ids)) else []
        return [each for each in packaged if each.id in ids] + [each for [each] in rows]

    def get(self, collection: StoredCollection, id: str) -> StoredExample | None:
        return next(iter(self.read(collection, [id])), None)

    def with_vectors(
        self, collection: StoredCollection, wanted: Sequence[StoredExample]
    ) -> Iterator[tuple[StoredExample, bytes]]:
        """Each with its packed vectors, leaving out any that has been removed meanwhile."""
        for start in range(0, len(wanted), PAGE):
            page = wanted[start : start + PAGE]
            ids = [each.id for each in page]
            rows = self._database.rows(_VECTORS, collection=collection.id, values=ids)
            stored = {id: packed for id, packed in rows}  # noqa: C416
            for example in page:
                if _is_packaged(example.id):
                    yield example, starter.vectors()[example.id]
                elif example.id in stored:
                    yield example, stored[example.id]

    def withdrawn(self, collection: StoredCollection) -> set[str]:
        """The ids of the starter's examples that have been removed."""
        found = sa.select(withdrawn.c.example).filter_by(collection=collection.id)
        return {id for [id] in self._database.rows(found)}

    def changed(self, collection: StoredCollection) -> dict[str, int]:
        """The examples added or removed since the snapshot, with the revision of each change."""
        found = sa.select(changes).filter_by(collection=collection.id)
        rows = self._database.rows(found.order_by(changes.c.revision))
        return {row.example: row.revision for row in rows}

    def save(
        self,
        transaction: Transaction,
        locked: StoredCollection,
        described: Sequence[tuple[StoredExample, bytes]],
    ) -> None:
        """Store examples with their packed vectors, in place of any of the same id."""
        rows = {
            example.id: {
                "collection": locked.id,
                "id": example.id,
                "blob": example.image and example.image.blob,
                "example": example,
                "vectors": packed,
            }
            for example, packed in described
        }
        self.remove(transaction, locked, rows)
        transaction.insert(examples, list(rows.values()))
        start_using(transaction, (blob for example, _ in described for blob in example.blobs))

    def remove(
        self, transaction: Transaction, locked: StoredCollection, ids: Collection[str]
    ) -> None:
        if packaged := set(filter(_is_packaged, ids)):
            new = packaged - self.withdrawn(locked)
            transaction.insert(withdrawn, [{"collection": locked.id, "example": id} for id in new])
        if ids:
            removed = transaction.run(_DELETE, collection=locked.id, values=ids)
            stop_using(transaction, (blob for [blob] in removed))

    def announce(
        self, transaction: Transaction, locked: StoredCollection, ids: Collection[str]
    ) -> None:
        """Have rankers take up these additions and removals without waiting for a fit."""
        if ids:
            row = {
                "collection": locked.id,
                "revision": self._collections.revise(transaction, locked),
            }
            earlier = changes.delete().filter_by(collection=locked.id)
            transaction.run(earlier.where(among(changes.c.example, ids)))
            transaction.insert(changes, [row | {"example": id} for id in ids])

    def settle(self, transaction: Transaction, locked: StoredCollection, revision: int) -> None:
        """Note that a snapshot now includes every change up to this revision."""
        own = changes.delete().filter_by(collection=locked.id)
        transaction.run(own.where(changes.c.revision <= revision))

    def _packaged(self, collection: StoredCollection) -> list[StoredExample]:
        if not collection.starter:
            return []
        gone = self.withdrawn(collection)
        return [each for each in starter.examples() if each.id not in gone]


def _is_packaged(id: str) -> bool:
    return id.startswith(starter.PREFIX)
