"""A collection's examples and their vectors. The starter's come from the package.

Beside the live ones lie spare ones: sent for a change to come, or removed and kept for a rollback.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from sia_shared import starter
from sia_shared.domain.records import StoredExample
from sia_shared.settings import DAY
from sia_shared.store.collections import Collections, StoredCollection
from sia_shared.store.database import Database, Transaction
from sia_shared.store.holds import start_using, stop_using
from sia_shared.store.schema import changes, examples, images, withdrawn
from sia_shared.store.sql import among

PAGE = 1000
SENT_KEEP = DAY
REMOVED_KEEP = 30 * DAY

_OWN = examples.c.collection == sa.bindparam("collection")
_LIVE = _OWN & (examples.c.state == "live")
_ANY = sa.select(examples.c.example).where(_OWN)
_ALL = sa.select(examples.c.example).where(_LIVE)
_SOME = _ALL.where(among(examples.c.id))
_VECTORS = sa.select(examples.c.id, examples.c.vectors).where(_OWN, among(examples.c.id))
_DELETE = examples.delete().where(_OWN, among(examples.c.id)).returning(examples.c.blob)
_UPDATE = examples.update().where(
    examples.c.collection == sa.bindparam("of"), examples.c.id == sa.bindparam("its_id")
)


class Examples:
    def __init__(self, database: Database, collections: Collections) -> None:
        self._database, self._collections = database, collections

    def count(self, collection: StoredCollection) -> int:
        stored = sa.select(sa.func.count()).where(_LIVE)
        own = int(self._database.value(stored, collection=collection.id))
        return own + len(self._packaged(collection))

    def all(self, collection: StoredCollection) -> list[StoredExample]:
        """In order of file."""
        stored = [each for [each] in self._database.rows(_ALL, collection=collection.id)]
        return sorted([*self._packaged(collection), *stored], key=lambda each: (each.file, each.id))

    def some(self, collection: StoredCollection, most: int) -> list[str]:
        """The ids of any of those that are stored, live or spare, for deleting a collection."""
        page = sa.select(examples.c.id).where(_OWN).limit(most)
        return [id for [id] in self._database.rows(page, collection=collection.id)]

    def read(self, collection: StoredCollection, ids: Collection[str]) -> list[StoredExample]:
        """Those of them that exist."""
        rows = self._database.rows(_SOME, collection=collection.id, values=ids)
        packaged = self._packaged(collection) if any(map(_is_packaged, ids)) else []
        return [each for each in packaged if each.id in ids] + [each for [each] in rows]

    def get(self, collection: StoredCollection, id: str) -> StoredExample | None:
        return next(iter(self.read(collection, [id])), None)

    def held(self, collection: StoredCollection, ids: Collection[str]) -> list[StoredExample]:
        """Those of them that are live or spare."""
        some = _ANY.where(among(examples.c.id))
        rows = self._database.rows(some, collection=collection.id, values=ids)
        packaged = starter.examples() if any(map(_is_packaged, ids)) else []
        return [each for each in packaged if each.id in ids] + [each for [each] in rows]

    def removed(self, collection: StoredCollection) -> list[StoredExample]:
        """Those that are kept for a rollback."""
        rows = self._database.rows(_ANY.filter_by(state="removed"), collection=collection.id)
        return [each for [each] in rows]

    def of_photos(
        self, collection: StoredCollection, keys: Collection[str]
    ) -> dict[str, StoredExample]:
        """By its image's key, an example, live or spare, of each photo that has been described."""
        some = _ANY.where(among(examples.c.photo))
        rows = self._database.rows(some, collection=collection.id, values=keys)
        return {each.image.key: each for [each] in rows}

    def annotations_of(self, collection: StoredCollection, example: StoredExample) -> list[str]:
        """The ids of the annotations that have the example's image."""
        same = sa.select(images.c.id).where(among(images.c.blob, example.blobs))
        rows = self._database.rows(same.where(images.c.collection + 0 == collection.id))
        return [id for [id] in rows]

    def with_vectors(
        self, collection: StoredCollection, wanted: Sequence[StoredExample]
    ) -> Iterator[tuple[StoredExample, bytes]]:
        """Each with its packed vectors, leaving out any that is neither live nor spare."""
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
        *,
        spare: bool = False,
    ) -> None:
        """Store examples with their packed vectors, in place of any of the same id."""
        rows = {
            example.id: {
                "collection": locked.id,
                "id": example.id,
                "blob": example.image and example.image.blob,
                "example": example,
                "vectors": packed,
                "photo": example.image.key
                if example.image and example.folder is not None
                else None,
                "state": "sent" if spare else "live",
                "until": transaction.now + SENT_KEEP if spare else None,
            }
            for example, packed in described
        }
        self.remove(transaction, locked, rows)
        transaction.insert(examples, list(rows.values()))
        start_using(transaction, (blob for example, _ in described for blob in example.blobs))

    def save_vectors(
        self, transaction: Transaction, locked: StoredCollection, id: str, packed: bytes
    ) -> None:
        """Give an example new vectors, if it is still there."""
        transaction.run(_UPDATE, of=locked.id, its_id=id, vectors=packed)

    def put(
        self, transaction: Transaction, locked: StoredCollection, held: Sequence[StoredExample]
    ) -> None:
        """Make examples that are live or spare the live ones given. They keep their vectors."""
        live = {"of": locked.id, "state": "live", "until": None}
        transaction.run_each(_UPDATE, [live | {"its_id": e.id, "example": e} for e in held])
        back = among(withdrawn.c.example, [each.id for each in held if _is_packaged(each.id)])
        transaction.run(withdrawn.delete().filter_by(collection=locked.id).where(back))

    def set_aside(
        self, transaction: Transaction, locked: StoredCollection, ids: Collection[str]
    ) -> None:
        """Remove examples, so that a rollback can bring them back."""
        self._withdraw(transaction, locked, ids)
        removed = {"of": locked.id, "state": "removed", "until": transaction.now + REMOVED_KEEP}
        transaction.run_each(_UPDATE, [removed | {"its_id": id} for id in ids])

    def drop_sent(
        self, transaction: Transaction, locked: StoredCollection, ids: Collection[str] | None = None
    ) -> None:
        """Delete the examples that were sent and are still spare: these, or all."""
        chosen = sa.true() if ids is None else among(examples.c.id, ids)
        _delete(transaction, examples.c.collection == locked.id, examples.c.state == "sent", chosen)

    def drop_removed(self, transaction: Transaction, locked: StoredCollection, by: float) -> None:
        """Delete the examples that were removed by this time."""
        own, removed = examples.c.collection == locked.id, examples.c.state == "removed"
        _delete(transaction, own, removed, examples.c.until <= by + REMOVED_KEEP)

    def drop_lapsed(self, transaction: Transaction, locked: StoredCollection) -> None:
        _delete(transaction, examples.c.collection == locked.id, examples.c.until < transaction.now)

    def lapsing(self) -> set[int]:
        """The ids of the collections that have spare examples whose time is up."""
        lapsed = sa.select(examples.c.collection).where(examples.c.until < self._database.now())
        return {id for [id] in self._database.rows(lapsed)}

    def remove(
        self, transaction: Transaction, locked: StoredCollection, ids: Collection[str]
    ) -> None:
        """Delete examples for good, be they live or spare."""
        self._withdraw(transaction, locked, ids)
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

    def _withdraw(
        self, transaction: Transaction, locked: StoredCollection, ids: Collection[str]
    ) -> None:
        if packaged := set(filter(_is_packaged, ids)):
            new = packaged - self.withdrawn(locked)
            transaction.insert(withdrawn, [{"collection": locked.id, "example": id} for id in new])

    def _packaged(self, collection: StoredCollection) -> list[StoredExample]:
        if not collection.starter:
            return []
        gone = self.withdrawn(collection)
        return [each for each in starter.examples() if each.id not in gone]


def _delete(transaction: Transaction, *conditions: sa.ColumnElement[Any]) -> None:
    deleted = transaction.run(examples.delete().where(*conditions).returning(examples.c.blob))
    stop_using(transaction, (blob for [blob] in deleted))


def _is_packaged(id: str) -> bool:
    return id.startswith(starter.PREFIX)
