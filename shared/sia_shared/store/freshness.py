"""Finds the annotations whose answers are of an older revision, and opens jobs that renew them."""

from collections.abc import Sequence

import sqlalchemy as sa

from sia_shared.settings import DAY
from sia_shared.store.collections import StoredCollection, fits
from sia_shared.store.database import Database, Transaction
from sia_shared.store.jobs import Jobs, StoredJob, new_job
from sia_shared.store.schema import collections, images, tallies
from sia_shared.store.sql import among
from sia_shared.store.tallies import Tallies, seen_by
from sia_shared.wire.counts import Freshness
from sia_shared.wire.messages import Message, RefreshAnswers

Place = tuple[int, int]
"""An annotation's revision and number, which give the order of catching up."""

_LAGGING = sa.select(collections.c.id).where(
    collections.c.state == "live",
    sa.exists().where(
        images.c.collection == collections.c.id, images.c.revision < collections.c.revision
    ),
)


def refreshes(collection: StoredCollection, *, awaited: bool) -> str:
    """The group of the collection's jobs that renew answers: for someone who waits, or unasked."""
    return f"{'awaited' if awaited else 'background'} refreshes {collection.id}"


def refresh_job(message: Message, collection: StoredCollection, *, awaited: bool) -> StoredJob:
    group = refreshes(collection, awaited=awaited)
    return new_job("refresh", message, collection, lane="bulk", group=group, keep=DAY)


class Backlog:
    """The annotations that are behind their collection's revision."""

    def __init__(self, database: Database, jobs: Jobs) -> None:
        self._database, self._jobs = database, jobs

    def freshness(self, collection: StoredCollection, owner: str | None = None) -> Freshness:
        """Of everyone's annotations, or of one owner's."""
        behind = sa.select(sa.func.count()).where(_behind(collection))
        if owner is not None:
            own = sa.select(tallies.c.id).where(seen_by(collection, owner))
            behind = behind.where((images.c.tally + 0).in_(own))
        return Freshness(
            revision=collection.revision,
            annotations=Tallies(self._database).total(collection, owner),
            behind=int(self._database.value(behind)),
            refitting=self.refitting(collection),
        )

    def refitting(self, collection: StoredCollection) -> bool:
        return self._jobs.first_open_in(fits(collection.name), kind="refit") is not None

    def lagging(self) -> list[int]:
        """The ids of the collections that have any."""
        return [id for [id] in self._database.rows(_LAGGING)]

    def among(self, collection: StoredCollection, ids: Sequence[str]) -> list[str]:
        """Those of the ids that are behind, in the order given."""
        found = sa.select(images.c.id, images.c.revision).where(among(images.c.id, ids))
        old = {id for id, revision in self._database.rows(found) if revision < collection.revision}
        return [id for id in ids if id in old]

    def after(self, collection: StoredCollection, place: Place, most: int) -> dict[str, Place]:
        """The next ones by id, those that are furthest behind first."""
        order = images.c["revision", "number"]
        later = sa.tuple_(*order) > sa.tuple_(*map(sa.literal, place))
        page = sa.select(images.c.id, *order).where(_behind(collection), later)
        rows = self._database.rows(page.order_by(*order).limit(most))
        return {id: (revision, number) for id, revision, number in rows}

    def hurry(self, transaction: Transaction, locked: StoredCollection) -> StoredJob:
        """The job that renews every answer without delay, opened if need be."""
        earlier = self._jobs.first_open_in(refreshes(locked, awaited=True))
        if job := earlier and self._jobs.read([earlier])[0]:
            return job
        new = refresh_job(RefreshAnswers(), locked, awaited=True)
        return self._jobs.open(transaction, [new])[0]


def _behind(collection: StoredCollection) -> sa.ColumnElement[bool]:
    return (images.c.collection == collection.id) & (images.c.revision < collection.revision)
