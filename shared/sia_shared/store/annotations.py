"""Stored annotations, and the indexes that are kept in step with them.

An index is a sorted set of positions. A position is the time of creation and then the id, so
that it sorts as text and serves as a cursor.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec

from sia_shared.domain.records import Record
from sia_shared.errors import NotFound
from sia_shared.store.collections import key
from sia_shared.store.database import Database
from sia_shared.store.transaction import Transaction

RECORDS = "sia:annotations"
TIME_DIGITS = 14

_decode = msgspec.msgpack.Decoder(Record).decode


@dataclass(frozen=True)
class Stored:
    """A record as it was read. Replacing it fails if someone else has done so first."""

    record: Record
    data: bytes


def position(created: int, id: str = "") -> str:
    return f"{created:0{TIME_DIGITS}x}{id}"


def id_at(position: bytes) -> str:
    return position[TIME_DIGITS:].decode()


class Annotations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, ids: Sequence[str]) -> list[Stored | None]:
        found = self._database.hmget(RECORDS, ids) if ids else []
        return [Stored(_decode(zlib.decompress(data)), data) if data else None for data in found]

    def records(self, ids: Sequence[str]) -> list[Record]:
        """Those that still exist."""
        return [stored.record for stored in self.read(ids) if stored]

    def get(self, id: str, collection: str | None = None) -> Stored:
        [stored] = self.read([id])
        if stored is None or collection not in (None, stored.record.collection):
            raise NotFound(f"there is no annotation {id}")
        return stored

    def count(self, name: str, index: str = "all") -> int:
        return int(self._database.zcard(key(name, index)))

    def counts(self, name: str) -> dict[str, int]:
        """How many annotations carry each concept."""
        return self._tally(key(name, "carried"))

    def links(self, name: str, concepts: Iterable[str]) -> dict[str, dict[str, int]]:
        """The concept space around these concepts."""
        return {iri: self._tally(key(name, "links", iri)) for iri in concepts}

    def save(self, transaction: Transaction, record: Record, old: Stored | None) -> None:
        data = zlib.compress(msgspec.msgpack.encode(record), 1)
        transaction.do("HSET", RECORDS, record.id, data)
        self._reindex(transaction, record, old, record)

    def delete(self, transaction: Transaction, old: Stored) -> None:
        transaction.do("HDEL", RECORDS, old.record.id)
        self._reindex(transaction, old.record, old, None)

    def _reindex(
        self, transaction: Transaction, record: Record, stored: Stored | None, new: Record | None
    ) -> None:
        old = stored.record if stored else None
        transaction.expect(RECORDS, record.id, stored.data if stored else None)
        transaction.swap_blobs(old.blobs if old else [], new.blobs if new else [])
        name, member = record.collection, position(record.created, record.id)
        before, after = _indexes(old), _indexes(new)
        for index in before.keys() - after.keys():
            transaction.do("ZREM", key(name, index), member)
        for index, score in after.items() - before.items():
            transaction.do("ZADD", key(name, index), score, member)
        tallies = Counter(_tallies(new))
        tallies.subtract(_tallies(old))
        for (tally, field), change in tallies.items():
            if change:
                transaction.do("tally", key(name, tally), field, change)
        if old and new and old.whole.vectors != new.whole.vectors:
            transaction.do("HINCRBY", key(name), "redescribed", 1)

    def _tally(self, key: str) -> dict[str, int]:
        return {field.decode(): int(count) for field, count in self._database.hgetall(key).items()}


def _carried(record: Record) -> set[str]:
    return {part.concept for part in record.parts if part.concept}


def _indexes(record: Record | None) -> dict[str, float]:
    if record is None:
        return {}
    indexes = dict.fromkeys(["all", *(f"concept:{iri}" for iri in _carried(record))], 0.0)
    if record.owner:
        indexes[f"owner:{record.owner}"] = 0
    if record.template:
        indexes["described"] = 0
    if not record.whole.reviewed:
        indexes["review"] = -record.whole.answer.priority
    return indexes


def _tallies(record: Record | None) -> list[tuple[str, str]]:
    if record is None:
        return []
    carried = [("carried", iri) for iri in _carried(record)]
    return carried + [(f"links:{iri}", link) for iri, link in record.links]
