"""Ended jobs in the order of their ending, and their expiry."""

import sqlalchemy as sa

from sia_shared.errors import Gone
from sia_shared.settings import Settings
from sia_shared.store import counters
from sia_shared.store.database import Database
from sia_shared.store.jobs import COLUMNS, StoredJob, stored
from sia_shared.store.schema import jobs
from sia_shared.store.sql import among

PAGE = 2000
LOW_BITS = 20
"""A cursor spells a position as two numbers: its high bits and its low bits."""

_AFTER = (
    sa.select(*COLUMNS, jobs.c.feed)
    .where(jobs.c.feed > sa.bindparam("after"))
    .order_by(jobs.c.feed)
    .limit(sa.bindparam("limit"))
)
_OWN_AFTER = _AFTER.where(jobs.c.owner == sa.bindparam("owner"), sa.text("owner <> ''"))
_OLDEST = sa.select(jobs.c.id, jobs.c.owner, jobs.c.feed, jobs.c.ended).where(jobs.c.feed > 0)
_EARLIER = sa.select(jobs.c.feed).where(jobs.c.feed > 0, jobs.c.ended < sa.bindparam("since"))
_RECENT = sa.select(sa.func.count()).where(
    jobs.c.feed
    > sa.func.coalesce(
        _EARLIER.order_by(jobs.c.feed.desc()).limit(1).correlate(None).scalar_subquery(), 0
    )
)
_EXPIRED = sa.select(jobs.c.id).where(jobs.c.expires < sa.bindparam("now")).limit(PAGE)


class Feed:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def page(self, owner: str | None, after: str | None, limit: int) -> tuple[list[StoredJob], str]:
        """Everyone's or one owner's jobs after a cursor, and the cursor to go on from."""
        with self._database.snapshot():
            horizon = counters.read(self._database, expired(owner))
            start = position(after) if after else horizon
            if start < horizon:
                raise Gone("jobs after this cursor have expired; ask again without `after`")
            if owner is None:
                rows = self._database.rows(_AFTER, after=start, limit=limit)
            else:
                rows = self._database.rows(_OWN_AFTER, after=start, limit=limit, owner=owner)
        return stored(rows), cursor(rows[-1].feed if rows else start)

    def ended_within(self, seconds: float) -> int:
        """How many of its jobs have ended in the last so many seconds."""
        return int(self._database.value(_RECENT, since=self._database.now() - seconds))

    def expire(self) -> bool:
        """Delete some of the jobs that have been kept long enough. False if there were none."""
        database = self._database
        horizon = database.now() - self._settings.job_seconds
        gone = [id for [id] in database.rows(_EXPIRED, now=database.now())]
        oldest = _OLDEST.order_by(jobs.c.feed)
        if not gone and all(job.ended >= horizon for job in database.rows(oldest.limit(1))):
            return False
        with database.writing() as transaction:
            counters.take(transaction, "feed", 0)  # one gateway at a time
            latest: dict[str, int] = {}
            for job in transaction.run(oldest.limit(PAGE)):
                if job.ended >= horizon:
                    break
                gone.append(job.id)
                latest |= dict.fromkeys([expired(None), expired(job.owner)], job.feed)
            for name, feed in latest.items():
                transaction.counts[name] = feed - counters.read(database, name)
            transaction.run(jobs.delete().where(among(jobs.c.id, gone)))
            counters.add(transaction, transaction.counts)
        return True


def expired(owner: str | None) -> str:
    """The counter that holds the position of the owner's, or anyone's, latest expired job."""
    return f"expired:{owner}" if owner else "expired"


def position(cursor: str) -> int:
    high, low = map(int, cursor.split("-"))
    return min((high << LOW_BITS) + low, 2**63 - 1)


def cursor(position: int) -> str:
    return "-".join(map(str, divmod(position, 1 << LOW_BITS)))
