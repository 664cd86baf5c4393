"""Photos, as against annotations: the same pixels are one photo, however often they were sent.

Of a photo's copies that match a query, the newest stands for it.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from sia_shared.domain.records import Record
from sia_shared.query.terms import EVERYTHING, Query
from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Database, Transaction
from sia_shared.store.matching import Matching, any_copy
from sia_shared.store.rows import folder_of, photo_key
from sia_shared.store.schema import images
from sia_shared.store.sql import among, fingerprint

PRIME = 2**31 - 1
"""The modulus of a sample's shuffle. Its square still fits SQL's integers."""

_OWN = images.c.collection == sa.bindparam("collection")
_NEWEST = sa.select(*images.c["photo", "number", "id", "owner"]).where(
    _OWN, among(images.c.photo), images.c.superseded == sa.false()
)
_OLDER = sa.select(images.c.number, images.c.id).where(
    _OWN, images.c.photo == sa.bindparam("photo"), images.c.superseded == sa.true()
)
_WITH_OLDER = (
    sa.select(images.c.photo)
    .distinct()
    .where(_OWN, among(images.c.photo), images.c.superseded == sa.true())
)
_NEXT_NEWEST = _OLDER.order_by(images.c.number.desc()).limit(1)
_NEXT_OF_OWNER = _NEXT_NEWEST.where(images.c.owner == sa.bindparam("owner"))
_COPIES = (
    sa.select(images.c.id)
    .where(_OWN, any_copy(images.c), among(images.c.photo))
    .order_by(images.c.number + 0)
)
_MARK = images.update().where(among(images.c.number)).values(superseded=sa.bindparam("mark"))


class Cell(NamedTuple):
    """Photos that agree in their tally and, where those were asked for, their folder and date.

    `taken` is a day number such as 20240517, less the digits that were not asked for.
    """

    tally: int
    folder: str = ""
    taken: int = 0


def mark_superseded(
    transaction: Transaction, locked: StoredCollection, added: Collection[int], left: set[int]
) -> None:
    """Mark all but the newest copy of the photos, by key, that have gained or lost one.

    A copy that has just been added is unmarked.
    """
    if not (keys := {*added, *left}):
        return
    unmarked = transaction.run(_NEWEST, collection=locked.id, values=keys)
    newest = {row.photo: row.number for row in sorted(unmarked, key=lambda row: row.number)}
    revived = []
    for key in _with_older(transaction, locked, left):
        for number, _ in transaction.run(_NEXT_NEWEST, collection=locked.id, photo=key):
            if number > newest.get(key, 0):
                newest[key] = number
                revived.append(number)
    older = [row.number for row in unmarked if row.number != newest[row.photo]]
    for numbers, mark in ((older, True), (revived, False)):
        if numbers:
            transaction.run(_MARK, values=numbers, mark=mark)


def _with_older(transaction: Transaction, locked: StoredCollection, keys: set[int]) -> set[int]:
    rows = transaction.run(_WITH_OLDER, collection=locked.id, values=keys) if keys else ()
    return {key for [key] in rows}


class Photos:
    def __init__(self, database: Database) -> None:
        self._database = database

    def copies(self, collection: StoredCollection, photos: Collection[str]) -> list[str]:
        """The ids of all the annotations of these photos, the oldest first."""
        keys = set(map(photo_key, photos))
        rows = self._database.rows(_COPIES, collection=collection.id, values=keys) if keys else ()
        return [id for [id] in rows]

    def newest(self, collection: StoredCollection, photos: Collection[str]) -> list[str]:
        """The id of the newest annotation of each of these photos that has any."""
        keys = set(map(photo_key, photos))
        rows = self._database.rows(_NEWEST, collection=collection.id, values=keys)
        return [row.id for row in rows]

    def forerunners(self, collection: StoredCollection, records: Sequence[Record]) -> set[str]:
        """For each record's photo, the ids of the newest copy and of its own owner's newest."""
        keys = [photo_key(record.photo) for record in records]
        rows = self._database.rows(_NEWEST, collection=collection.id, values=keys) if keys else ()
        owners, ids = {row.photo: row.owner for row in rows}, {row.id for row in rows}
        for key, owner in set(zip(keys, (record.owner for record in records), strict=True)):
            if owners.get(key, owner) != owner:
                values = {"collection": collection.id, "photo": key, "owner": owner}
                ids.update(row.id for row in self._database.rows(_NEXT_OF_OWNER, **values))
        return ids

    def count(
        self, collection: StoredCollection, query: Query = EVERYTHING, owner: str | None = None
    ) -> int:
        return self.cells(collection, query, owner).total()

    def cells(
        self,
        collection: StoredCollection,
        query: Query,
        owner: str | None = None,
        *,
        folders: bool = False,
        date_unit: int = 0,
    ) -> Counter[Cell]:
        """How many matching photos each cell has. `date_unit` is 1, 100 for months, or 10,000."""
        with self._database.searching():
            matching = Matching(self._database, collection, query, owner)
            if matching.rest or folders or date_unit:
                every = self._grouped(matching.every(grouping=True), folders, date_unit)
            else:
                every = Counter({Cell(id): count for id, count in matching.tallies.items()})
            every -= self._grouped(matching.repeats(), folders, date_unit)
        return every

    def matching(
        self, collection: StoredCollection, query: Query, photos: Collection[str]
    ) -> list[str]:
        """The ids of the annotations that stand for those of these photos that match."""
        keys = set(map(photo_key, photos))
        given = sa.select(images).where(images.c.collection == collection.id)
        found = given.where(any_copy(images.c), among(images.c.photo, keys)).limit(2**31).subquery()
        with self._database.searching():
            once = Matching(self._database, collection, query, None).once(found.c)
            return [id for [id] in self._database.rows(sa.select(found.c.id).where(once))]

    def sample(
        self, collection: StoredCollection, count: int, seed: int, query: Query = EVERYTHING
    ) -> list[str]:
        """The annotation ids of a simple random sample of the photos that match, in random order.

        With the same seed, a larger sample starts with a smaller one.
        """
        factor, shift = (1 + fingerprint(seed, role) % (PRIME - 1) for role in ("factor", "shift"))
        shuffled = ((images.c.photo % PRIME) * factor + shift) % PRIME
        with self._database.searching():
            once = Matching(self._database, collection, query, None).once(images.c)
            every = sa.select(images.c.number).where(images.c.collection == collection.id, once)
            drawn = every.order_by(shuffled, images.c.photo).limit(count)
            numbers = [number for [number] in self._database.rows(drawn)]
            ids = self._column(images.c.id, numbers)
        return [ids[number] for number in numbers]

    def _grouped(self, rows: sa.ColumnElement[bool], folders: bool, unit: int) -> Counter[Cell]:
        # First in the order of the tallies' index, which needs no sort and leaves fewer rows.
        order = images.c["tally", "folder", "taken"][: 3 if unit else 1 + folders]
        first = sa.func.min(images.c.number + 0).label("first")
        fine = sa.select(*order, sa.func.count().label("images"), first).where(rows)
        inner = fine.group_by(*order).subquery().c
        # These are not constants, which PostgreSQL would take for positions in `GROUP BY`.
        folder = taken = inner.tally * sa.literal_column("0")
        if folders:
            folder = inner.folder
        if unit:
            taken = inner.taken // sa.literal_column(str(unit), sa.Integer)
        sums = sa.func.sum(inner.images), sa.func.min(inner.first)
        coarse = sa.select(inner.tally, folder.label("folder"), taken.label("taken"), *sums)
        found = self._database.rows(coarse.group_by(inner.tally, folder, taken))
        members = {key: number for _, key, _, _, number in found} if folders else {}
        files = self._column(images.c.file, members.values())
        names = {key: folder_of(files[number]) for key, number in members.items()}
        return Counter(
            {Cell(id, names.get(key, ""), day * unit): int(n) for id, key, day, n, _ in found}
        )

    def _column(self, column: sa.Column[Any], numbers: Collection[int]) -> dict[int, str]:
        found = sa.select(images.c.number, column).where(among(images.c.number, numbers))
        return {number: value for number, value in self._database.rows(found)}  # noqa: C416
