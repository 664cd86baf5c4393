"""A collection's examples and their vectors. The starter's come from the package."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from sia_shared import starter
from sia_shared.domain.records import StoredExample
from sia_shared.store.collections import CollectionState, key
from sia_shared.store.database import Database
from sia_shared.store.transaction import Transaction

_decode = msgspec.msgpack.Decoder(StoredExample).decode


class Examples:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count(self, collection: CollectionState) -> int:
        stored = self._database.hlen(key(collection.name, "examples"))
        return int(stored) + len(self._packaged(collection))

    def all(self, collection: CollectionState) -> list[StoredExample]:
        stored = dict(self._database.hscan_iter(key(collection.name, "examples"), count=2000))
        return sorted([*self._packaged(collection), *map(_decode, stored.values())], key=_order)

    def some(self, name: str, most: int) -> list[StoredExample]:
        """Any of those that are stored, for deleting a collection."""
        fields = self._database.hrandfield(key(name, "examples"), most, withvalues=True)
        return [_decode(data) for data in fields[1::2]]

    def get(self, collection: CollectionState, id: str) -> StoredExample | None:
        if id.startswith(starter.PREFIX):
            return next((each for each in self._packaged(collection) if each.id == id), None)
        data = self._database.hget(key(collection.name, "examples"), id)
        return _decode(data) if data else None

    def with_vectors(
        self, name: str, examples: Sequence[StoredExample]
    ) -> Iterator[tuple[StoredExample, bytes]]:
        """Each with its packed vectors, leaving out any that has been removed meanwhile."""
        for start in range(0, len(examples), 1000):
            page = examples[start : start + 1000]
            stored = self._database.hmget(key(name, "vectors"), [each.id for each in page])
            for example, packed in zip(page, stored, strict=True):
                if example.id.startswith(starter.PREFIX):
                    yield example, starter.vectors()[example.id]
                elif packed:
                    yield example, packed

    def withdrawn(self, name: str) -> set[str]:
        """The ids of the starter's examples that have been removed."""
        return {id.decode() for id in self._database.smembers(key(name, "withdrawn"))}

    def changed(self, name: str) -> dict[str, int]:
        """The examples added or removed since the snapshot, with the revision of each change."""
        changes = self._database.zrange(key(name, "changes"), 0, -1, withscores=True)
        return {id.decode(): int(revision) for id, revision in changes}

    def save(
        self, transaction: Transaction, name: str, example: StoredExample, vectors: bytes
    ) -> None:
        self._release(transaction, name, example.id)
        transaction.swap_blobs([], example.blobs)
        transaction.do("HSET", key(name, "examples"), example.id, msgspec.msgpack.encode(example))
        transaction.do("HSET", key(name, "vectors"), example.id, vectors)

    def remove(self, transaction: Transaction, name: str, example: StoredExample) -> None:
        if example.id.startswith(starter.PREFIX):
            transaction.do("SADD", key(name, "withdrawn"), example.id)
        else:
            self._release(transaction, name, example.id)
            transaction.do("HDEL", key(name, "examples"), example.id)
            transaction.do("HDEL", key(name, "vectors"), example.id)

    def announce(self, transaction: Transaction, name: str, ids: Iterable[str]) -> None:
        """Have rankers take up these additions and removals without waiting for a fit."""
        for id in ids:
            transaction.do("change", key(name), id)

    def settle(self, transaction: Transaction, name: str, revision: int) -> None:
        """A snapshot now includes every change up to this revision."""
        transaction.do("ZREMRANGEBYSCORE", key(name, "changes"), 0, revision)

    def _release(self, transaction: Transaction, name: str, id: str) -> None:
        stored = self._database.hget(key(name, "examples"), id)
        transaction.expect(key(name, "examples"), id, stored)
        transaction.swap_blobs(_decode(stored).blobs if stored else [], [])

    def _packaged(self, collection: CollectionState) -> list[StoredExample]:
        if not collection.starter:
            return []
        withdrawn = self.withdrawn(collection.name)
        return [each for each in starter.examples() if each.id not in withdrawn]


def _order(example: StoredExample) -> tuple[str, str]:
    return example.file, example.id
