"""Finds the annotations that match a query, a page at a time."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sia_shared.errors import BadInput
from sia_shared.query.terms import EVERYTHING, UNREVIEWED, AllOf, Query
from sia_shared.store import days
from sia_shared.store.collections import StoredCollection
from sia_shared.store.conditions import on_images
from sia_shared.store.database import Database, Row
from sia_shared.store.matching import Matching
from sia_shared.store.schema import images, templates
from sia_shared.store.sql import among
from sia_shared.wire.api import Order

NEARBY = 100
"""For each result wanted, so many annotations are tried in order before an index is."""
CURSOR = re.compile(r"(?:(-?[0-9.]{1,24}(?:e-[0-9]+)?)/)?([0-9]{1,18})")


@dataclass(frozen=True)
class Matches:
    """A page of annotation ids. `last` is the cursor after them."""

    ids: list[str]
    last: str | None
    more: bool
    total: int | None


class Search:
    def __init__(self, database: Database) -> None:
        self._database = database

    def page(
        self,
        collection: StoredCollection,
        query: Query = EVERYTHING,
        *,
        order: Order = "oldest",
        after: str | None = None,
        owner: str | None = None,
        limit: int,
        total: bool = False,
    ) -> Matches:
        """Matches after a cursor: everyone's, or one owner's. The review queue has a photo once.

        Common matches are found soonest by reading in order, and rare ones through an index. No
        database can know which applies, since matches may all lie at the far end, so this tries
        the first and then the second.
        """
        if order == "review":
            query = AllOf((query, UNREVIEWED))
        with self._database.searching():
            plan = _Plan(self._database, collection, query, owner, order)
            beyond, wanted = plan.beyond(after), limit + 1
            count = plan.tallied() if after is None else None
            rows = plan.nearby(beyond, wanted) if count != 0 else ()
            if len(rows) < min(wanted, wanted if count is None else count):
                count, nearest = plan.extent(after)
                if count > len(rows) and order != "review":
                    rows = plan.nearby(nearest, wanted)
                if len(rows) < min(wanted, count):
                    rows = plan.by_index(after, wanted)
            elif total and count is None:
                count, _ = plan.extent(after)
        ids, last = (
            [row.id for row in rows[:limit]],
            plan.cursor(rows[:limit][-1]) if rows else after,
        )
        return Matches(ids, last, len(rows) > limit, count if total else None)

    def pages(
        self, collection: StoredCollection, query: Query = EVERYTHING, **options: Any
    ) -> Iterator[list[str]]:
        """The ids of all matches, read a page at a time as they are asked for."""
        options = {"limit": 500, **options}
        while True:
            found = self.page(collection, query, **options)
            if found.ids:
                yield found.ids
            if not found.more:
                return
            options["after"] = found.last

    def among(self, collection: StoredCollection, query: Query, ids: Collection[str]) -> set[str]:
        """Those of the ids that exist and match."""
        given = sa.select(images).where(among(images.c.id, ids)).limit(len(ids)).subquery()
        matching = sa.select(given.c.id).where(on_images(collection, given.c, query))
        return {id for [id] in self._database.rows(matching)}

    def serials(self, collection: StoredCollection, query: Query) -> list[int]:
        """The serial numbers of the vectors of every match."""
        own = images.c.number.between(*collection.numbers)
        found = sa.select(images.c.described).where(own, on_images(collection, images.c, query))
        with self._database.searching():
            return [serial for [serial] in self._database.rows(found)]

    def described(self, collection: StoredCollection, most: int) -> list[str]:
        """The ids of the latest annotations that have a template."""
        own = templates.c.image.between(*collection.numbers) & (templates.c.place == 0)
        latest = sa.select(images.c.id).where(own, images.c.number == templates.c.image)
        rows = self._database.rows(latest.order_by(templates.c.image.desc()).limit(most))
        return [id for [id] in rows]


class _Plan:
    """The statements of one search."""

    def __init__(
        self,
        database: Database,
        collection: StoredCollection,
        query: Query,
        owner: str | None,
        order: Order,
    ) -> None:
        self._database, self._collection, self._order = database, collection, order
        self._matching = Matching(database, collection, query, owner)

    def tallied(self) -> int | None:
        """The number of matches, if the tallies or the counts by day give it."""
        matching = self._matching
        if matching.rest and matching.tallied:
            if matching.rest[1:] or matching.narrowed or self._order == "review":
                return None
            return days.total(self._database, self._collection, matching.rest[0])
        repeats = sa.select(sa.func.count()).where(matching.repeats())
        left_out = self._database.value(repeats) if self._order == "review" else 0
        return matching.tallied - int(left_out)

    def beyond(self, after: str | None, *, indexed: bool = True) -> sa.ColumnElement[bool]:
        """The collection's images that come after the cursor."""
        found = CURSOR.fullmatch(after or "")
        if after and not (found and bool(found[1]) == (self._order == "review")):
            raise BadInput(f"{after!r} is not a cursor of this search")
        # Adding 0 keeps the database from choosing that column's index.
        number = images.c.number if indexed else images.c.number + 0
        first, last = self._collection.numbers
        if self._order == "review":
            own = (
                images.c.collection if indexed else images.c.collection + 0
            ) == self._collection.id
            place = (_float(found[1]), int(found[2])) if found else (-1e9, 0)
            later = sa.tuple_(images.c.review_order, number) > sa.tuple_(*map(sa.literal, place))
            return own & later
        if found and self._order == "newest":
            last = min(last, int(found[2]) - 1)
        elif found:
            first = max(first, int(found[2]) + 1)
        return number.between(first, last)

    def nearby(self, start: sa.ColumnElement[bool], wanted: int) -> Sequence[Row]:
        """The first matches among the next few images in order."""
        selective = self._matching.rest or self._matching.narrowed or self._order == "review"
        ahead = sa.select(images).where(start).order_by(*self._sorted(images.c))
        few = ahead.limit(wanted * NEARBY if selective else wanted).subquery()
        matches = self._matching.once if self._order == "review" else self._matching.of
        page = sa.select(few.c.id, few.c.number, few.c.review_order).where(matches(few.c))
        return self._database.rows(page.order_by(*self._sorted(few.c)).limit(wanted))

    def extent(self, after: str | None) -> tuple[int, sa.ColumnElement[bool]]:
        """How many matches come after the cursor, and the images from the first of them on."""
        newest = self._order == "newest"
        edge = (sa.func.max if newest else sa.func.min)(images.c.number + 0)
        [[count, first]] = self._database.rows(self._all(after, sa.func.count(), edge))
        low, high = self._collection.numbers
        return count, images.c.number.between(
            *((low, first or 0) if newest else (first or 0, high))
        )

    def by_index(self, after: str | None, wanted: int) -> Sequence[Row]:
        """The first matches, by finding them all and sorting them."""
        first = self._all(after, images.c.number).order_by(*self._sorted(images.c, 0)).limit(wanted)
        numbers = [number for [number] in self._database.rows(first)]
        return self.nearby(among(images.c.number, numbers), wanted)

    def cursor(self, row: Row) -> str:
        return f"{row.review_order!r}/{row.number}" if self._order == "review" else str(row.number)

    def _all(self, after: str | None, *columns: Any) -> sa.Select[Any]:
        """Every match after the cursor, by way of the index that suits the query."""
        matching, reviewing = self._matching, self._order == "review"
        found = sa.select(*columns).where(matching.every())
        if reviewing:
            found = found.where(~sa.func.coalesce(matching.outdone(images.c), False))
        in_order = not (matching.indexed or reviewing)
        return found.where(self.beyond(after, indexed=in_order)) if after else found

    def _sorted(self, image: Any, offset: int | None = None) -> list[Any]:
        columns = [image.review_order, image.number] if self._order == "review" else [image.number]
        columns = [each if offset is None else each + offset for each in columns]
        return [each.desc() for each in columns] if self._order == "newest" else columns


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise BadInput(f"{text!r} is not a cursor of this search") from None
