"""The SQL conditions of one query, for one caller: what searches and counts have in common."""

from functools import cached_property
from typing import Any

import sqlalchemy as sa

from sia_shared.query.terms import Added, AllOf, Query, Taken
from sia_shared.store.collections import StoredCollection
from sia_shared.store.conditions import (
    Condition,
    conjuncts,
    is_indexed,
    is_tallied,
    on_images,
    on_tallies,
)
from sia_shared.store.database import Database
from sia_shared.store.schema import images, tallies
from sia_shared.store.sql import among
from sia_shared.store.tallies import Tallies, seen_by

RARE = 0.05
"""Up to this share of a collection, the tallies' index is the best way to a query's matches."""


def any_copy(image: Any) -> Condition:
    """Always true. Naming both values lets the index of photos go on to its further columns."""
    return image.superseded.in_([sa.false(), sa.true()])  # type: ignore[no-any-return]


class Matching:
    """`rest` holds the parts of the query that tallies cannot decide.

    `tallied` is the number of annotations that match the other parts.
    """

    def __init__(
        self, database: Database, collection: StoredCollection, query: Query, owner: str | None
    ) -> None:
        self._database, self._collection, parts = database, collection, list(conjuncts(query))
        self.rest = [part for part in parts if not is_tallied(part)]
        conditions = map(on_tallies, filter(is_tallied, parts))
        self._wanted = sa.and_(seen_by(collection, owner), *conditions)
        self.tallied = everything = Tallies(database).total(collection)
        if owner is not None or len(self.rest) < len(parts):
            self.tallied = sum(self.tallies.values())
        self.narrowed = self.tallied < everything
        """Whether any tally is ruled out."""
        self._by_tally = self.narrowed and (not self.rest or self.tallied < RARE * everything)
        self.indexed = self._by_tally or any(map(is_indexed, self.rest))
        """Whether `every` goes by an index, and not through the collection in order."""

    @cached_property
    def tallies(self) -> dict[int, int]:
        """The size of each tally that can hold a match, by id."""
        chosen = sa.select(tallies.c.id, tallies.c.images).where(self._wanted)
        return {id: count for id, count in self._database.rows(chosen)}  # noqa: C416

    def of(self, image: Any) -> Condition:
        """That an image of the collection matches. `image` holds the columns of `images`."""
        rest = self._rest_of(image)
        # Adding 0 keeps the database from choosing that column's index.
        return among(image.tally + 0, self.tallies) & rest if self.narrowed else rest

    def every(self, *, grouping: bool = False) -> Condition:
        """All matches in `images`, by way of the index that suits the query.

        For `grouping`, that is the tallies' index whenever it has every column that is needed.
        """
        covered = all(isinstance(part, Taken | Added) for part in self.rest)
        if self._by_tally or (grouping and covered):
            rest = sa.func.coalesce(self._rest_of(images.c), False) if self.rest else sa.true()
            return among(images.c.tally, self.tallies) & rest
        own = sa.true() if self.indexed else images.c.number.between(*self._collection.numbers)
        return own & self.of(images.c)

    def once(self, image: Any) -> Condition:
        """That an image matches, and no newer copy of its photo does."""
        return self.of(image) & ~self.outdone(image)

    def outdone(self, image: Any) -> Condition:
        """That a newer copy of the image's photo matches."""
        superseded: Condition = image.superseded == sa.true()
        if not (self.narrowed or self.rest):
            return superseded
        newer = images.alias().c
        same = (newer.collection == self._collection.id) & (newer.photo == image.photo)
        later = any_copy(newer) & (newer.number > image.number)
        rest = sa.func.coalesce(self.of(newer), False)
        return superseded & sa.exists().where(same, later, rest).correlate_except(newer.id.table)

    def repeats(self) -> Condition:
        """The matches in `images` that `once` leaves out, by way of the index of older copies."""
        own = images.c.collection == self._collection.id
        return own & self.outdone(images.c) & sa.func.coalesce(self.of(images.c), False)

    def _rest_of(self, image: Any) -> Condition:
        rest = AllOf(tuple(self.rest))
        return on_images(self._collection, image, rest) if self.rest else sa.true()
