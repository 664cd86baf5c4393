"""Paging through stored annotations: an index narrows them down, the query decides."""

import heapq
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice

from sia_shared.domain.annotation import Annotation
from sia_shared.domain.present import present
from sia_shared.domain.records import Record
from sia_shared.errors import BadInput
from sia_shared.query import parse
from sia_shared.store.annotations import Annotations, Stored, id_at
from sia_shared.store.collections import Collections, CollectionState, key
from sia_shared.store.database import Database
from sia_shared.wire.api import Order

COMMON = 0.2
"""Concepts that this share of the annotations carry are found sooner by reading in order."""


@dataclass(frozen=True)
class Hit:
    stored: Stored
    annotation: Annotation
    cursor: str


class Search:
    def __init__(
        self, database: Database, collections: Collections, annotations: Annotations
    ) -> None:
        self._database, self._collections, self._annotations = database, collections, annotations

    def hits(
        self,
        collection: CollectionState,
        text: str = "",
        *,
        order: Order = "oldest",
        after: str | None = None,
        owner: str | None = None,
        step: int = 100,
    ) -> Iterator[Hit]:
        """Matching annotations, read from Redis `step` at a time as they are asked for."""
        if collection.taxonomy is None:
            return
        taxonomy = self._collections.taxonomy(collection)
        query = parse(text, taxonomy)
        if order == "review":
            members = self._by_priority(collection.name, after, step)
        else:
            indexes = self._narrowest(collection, query.concepts, owner)
            members = self._in_time(collection.name, indexes, order == "newest", after, step)
        while page := list(islice(members, step)):
            found = self._annotations.read([id_at(member) for member, _ in page])
            for stored, (_, cursor) in zip(found, page, strict=True):
                if stored and owner in (None, stored.record.owner):
                    annotation = present(stored.record, taxonomy)
                    if query.matches(annotation):
                        yield Hit(stored, annotation, cursor)

    def records(self, name: str) -> Iterator[Record]:
        """Every one, oldest first."""
        members = self._in_time(name, ["all"], False, None, 500)
        while page := list(islice(members, 500)):
            yield from self._annotations.records([id_at(member) for member, _ in page])

    def ids(self, name: str, index: str = "all", start: int = 0, stop: int = -1) -> list[str]:
        """By rank in an index, both ends included, counting from the end if negative."""
        return [id_at(member) for member in self._database.zrange(key(name, index), start, stop)]

    def ids_before(self, name: str, position: str, most: int) -> list[str]:
        members = self._database.zrangebylex(key(name, "all"), "-", f"({position}", 0, most)
        return [id_at(member) for member in members]

    def _narrowest(
        self, collection: CollectionState, concepts: frozenset[str] | None, owner: str | None
    ) -> list[str]:
        if concepts is not None:
            taxonomy = self._collections.taxonomy(collection)
            counts = self._annotations.counts(collection.name)
            wanted = [
                iri
                for iri in counts
                if iri in taxonomy.concepts and taxonomy.current(iri) in concepts
            ]
            if sum(counts[iri] for iri in wanted) < COMMON * sum(counts.values()):
                return [f"concept:{iri}" for iri in wanted]
        return [f"owner:{owner}" if owner else "all"]

    def _in_time(
        self, name: str, indexes: list[str], backwards: bool, after: str | None, step: int
    ) -> Iterator[tuple[bytes, str]]:
        first, last = ("+", "-") if backwards else ("-", "+")
        command = "ZREVRANGEBYLEX" if backwards else "ZRANGEBYLEX"
        while True:
            pipeline = self._database.pipeline(transaction=False)
            for index in indexes:
                start = f"({after}" if after else first
                pipeline.execute_command(command, key(name, index), start, last, "LIMIT", 0, step)
            merged = heapq.merge(*pipeline.execute(), reverse=backwards)
            members = [member for member, _ in islice(groupby(merged), step)]
            if not members:
                return
            yield from ((member, member.decode()) for member in members)
            after = members[-1].decode()

    def _by_priority(self, name: str, after: str | None, step: int) -> Iterator[tuple[bytes, str]]:
        # The cursor names a place, not a rank, because reviewing takes entries out.
        found = re.fullmatch(r"(-?[0-9]+\.?[0-9]*(?:e-[0-9]+)?)/(\w+)", after or "")
        if after and not found:
            raise BadInput(f"{after!r} is not a cursor of the review queue")
        place = (float(found[1]), found[2].encode()) if found else (-math.inf, b"")
        index = key(name, "review")
        rank = self._database.zcount(index, "-inf", f"({place[0]}")
        while page := self._database.zrange(index, rank, rank + step - 1, withscores=True):
            yield from ((m, f"{s!r}/{m.decode()}") for m, s in page if (s, m) > place)
            rank += step
