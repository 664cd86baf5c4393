"""Jobs as rows: the truth about what was accepted, how far it has come and how it ended."""

import secrets
import time
from bisect import bisect_left
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import asdict, replace

from sia_shared.errors import Busy
from sia_shared.settings import Settings
from sia_shared.store import counters
from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Database, Row, Transaction
from sia_shared.store.holds import Holds
from sia_shared.store.schema import jobs
from sia_shared.store.sql import among
from sia_shared.wire import messages
from sia_shared.wire.api import Lane, Problem, State

LATENCY_BUCKETS = (50, 100, 250, 500, 1000, 5000, 30_000, 300_000, 3_600_000)
"""Milliseconds from acceptance to end, by which ended jobs are counted."""


class StoredJob(Struct, frozen=True, array_like=True):
    """A job. While it is open, `message` is what it does at `step`; then it has an `outcome`.

    Others can wait for the open jobs of a `group`. With `keep`, a job stays out of the feed and
    expires that many seconds after it ends.
    """

    id: str
    kind: str
    collection: str | None = None
    collection_id: int | None = None
    file: str | None = None
    annotation: str | None = None
    owner: str = ""
    lane: Lane = "interactive"
    group: str | None = None
    keep: float = 0
    created: float = 0
    step: int = 0
    state: State = "queued"
    message: bytes | None = None
    outcome: bytes | None = None
    """JSON: its result, or its problem."""

    @property
    def ended(self) -> bool:
        return self.outcome is not None

    @property
    def problem(self) -> Problem | None:
        failed = self.state == "failed"
        return msgspec.json.decode(self.outcome or b"", type=Problem) if failed else None

    def doing(self, message: messages.Message) -> "StoredJob":
        return replace(self, message=messages.encode(message))

    def done(self, result: object = None) -> "StoredJob":
        return replace(self, state="done", message=None, outcome=msgspec.json.encode(result))

    def failed(self, status: int, detail: str) -> "StoredJob":
        return replace(self.done(problem(status, detail)), state="failed")

    def cancelled(self) -> "StoredJob":
        return replace(self, state="cancelled", message=None, outcome=b"")


def new_job(
    kind: str,
    message: messages.Message | None,
    collection: StoredCollection | None = None,
    /,
    **fields: Any,
) -> StoredJob:
    """A job to open. Its id starts with the time, so that ids sort in the order of arrival."""
    id = f"{time.time_ns() // 1000:013x}{secrets.randbits(44):011x}"
    if collection:
        fields |= {"collection": collection.name, "collection_id": collection.id}
    return StoredJob(id, kind, message=messages.encode(message) if message else None, **fields)


def problem(status: int, detail: str) -> Problem:
    return Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)


COLUMNS = [jobs.c[name] for name in StoredJob.__struct_fields__]
IS_OPEN = jobs.c.ended.is_(None)
_READ = sa.select(*COLUMNS).where(among(jobs.c.id))
_LOCK = sa.select(jobs.c.id, jobs.c.step, jobs.c.ended).where(among(jobs.c.id)).with_for_update()
_UPDATE = jobs.update().where(jobs.c.id == sa.bindparam("job"))
_GROUP = sa.select(sa.func.count()).where(
    IS_OPEN, jobs.c.group == sa.bindparam("group"), jobs.c.created <= sa.bindparam("until")
)
_OPEN = sa.select(jobs.c.id, jobs.c.step).where(IS_OPEN, jobs.c.id > sa.bindparam("after"))


class Jobs:
    def __init__(self, database: Database, holds: Holds, settings: Settings) -> None:
        self._database, self._holds, self._settings = database, holds, settings

    def admit(self, lane: Lane) -> None:
        """Raise `Busy` if the lane's backlog is at its budget."""
        if counters.read(self._database, f"open:{lane}") >= (budget := self._settings.max_backlog):
            raise Busy(f"the {lane} lane is at its budget of {budget:,} jobs (SIA_MAX_BACKLOG)")

    def open(
        self, transaction: Transaction, new: Sequence[StoredJob], delay: float = 0
    ) -> list[StoredJob]:
        """Record new jobs, which go to their queues `delay` seconds after the commit."""
        dated = [replace(job, created=job.created or transaction.now) for job in new]
        transaction.insert(jobs, [asdict(job) for job in dated])
        transaction.counts.update(f"open:{job.lane}" for job in dated)
        transaction.to_send += [(job, delay) for job in dated if not job.ended]
        self._end(transaction, [job for job in dated if job.ended])
        return dated

    def lock(self, transaction: Transaction, wanted: Sequence[StoredJob]) -> list[StoredJob]:
        """Those of the jobs that are still at the same step, each once, locked until the commit.

        A step that was delivered twice therefore takes effect once.
        """
        rows = transaction.run(_LOCK, values=[job.id for job in wanted])
        steps = {id: step for id, step, ended in rows if ended is None}
        transaction.to_drop += wanted
        return list({job.id: job for job in wanted if steps.get(job.id) == job.step}.values())

    def advance(
        self, transaction: Transaction, moved: Sequence[StoredJob], delay: float = 0
    ) -> None:
        """End locked jobs that have an outcome, and move the others on to their next step."""
        for job in moved:
            if not job.ended:
                job = replace(job, step=job.step + 1, state="running")
                changed = {
                    n: getattr(job, n) for n in ("step", "state", "message", "collection_id")
                }
                transaction.run(_UPDATE, job=job.id, **changed)
                transaction.to_send.append((job, delay))
        self._end(transaction, [job for job in moved if job.ended])

    def read(self, ids: Sequence[str]) -> list[StoredJob | None]:
        found = {job.id: job for job in stored(self._database.rows(_READ, values=ids))}
        return [found.get(id) for id in ids]

    def open_in(self, group: str, until: float = float("inf")) -> int:
        """How many of a group's jobs, accepted up to that time, have yet to end."""
        return int(self._database.value(_GROUP, group=group, until=until))

    def is_open(self, id: str) -> bool:
        return any(job and not job.ended for job in self.read([id]))

    def first_open_in(self, group: str, kind: str | None = None) -> str | None:
        """The id of a group's oldest job, of any kind or of one, that has yet to end."""
        own = sa.select(jobs.c.id).where(IS_OPEN, jobs.c.group == group)
        own = own.filter_by(kind=kind) if kind else own
        id: str | None = self._database.value(own.order_by(jobs.c.created).limit(1))
        return id

    def open_after(self, id: str, most: int) -> list[tuple[str, int]]:
        """The id and the step of open jobs, in order of id."""
        page = _OPEN.order_by(jobs.c.id).limit(most)
        return [(id, step) for id, step in self._database.rows(page, after=id)]

    def failures(self, most: int, *conditions: sa.ColumnElement[bool]) -> list[StoredJob]:
        """The latest failed jobs, but for questions whose asker got the error at once."""
        lasting = (jobs.c.keep == 0) | jobs.c.kind.in_(["refit", "refresh"])
        failed = sa.select(*COLUMNS).where(sa.text("state = 'failed'"), lasting, *conditions)
        return stored(self._database.rows(failed.order_by(jobs.c.ended.desc()).limit(most)))

    def failed_in(self, group: str) -> list[StoredJob]:
        failed = sa.select(*COLUMNS).where(sa.text("state = 'failed'"), jobs.c.group == group)
        return stored(self._database.rows(failed))

    def failed_refit(self, collection: StoredCollection) -> StoredJob | None:
        """The collection's latest refit, if that failed and no fit has succeeded since."""
        own = (jobs.c.kind == "refit") & (jobs.c.collection_id == collection.id)
        return next(iter(self.failures(1, own, jobs.c.ended > collection.fitted)), None)

    def _end(self, transaction: Transaction, ended: Sequence[StoredJob]) -> None:
        if not ended:
            return
        self._holds.release(transaction, [job.id for job in ended])
        feed = iter(counters.take(transaction, "feed", sum(not job.keep for job in ended)))
        now, rows = transaction.now, []
        for job in ended:
            kept = {"feed": None, "expires": now + job.keep}
            row = {"job": job.id, "state": job.state, "message": None, "outcome": job.outcome}
            rows.append(row | {"ended": now} | (kept if job.keep else _in_feed(next(feed))))
            latency = max(0, round((now - job.created) * 1000))
            bucket = (*LATENCY_BUCKETS, "inf")[bisect_left(LATENCY_BUCKETS, latency)]
            transaction.counts.update((f"ended:{job.state}", f"latency:{job.lane}:{bucket}"))
            transaction.counts.update({f"open:{job.lane}": -1, f"latency_sum:{job.lane}": latency})
        transaction.run_each(_UPDATE, rows)
        transaction.to_drop += ended


def _in_feed(position: int) -> dict[str, int | None]:
    return {"feed": position, "expires": None}


def stored(rows: Sequence[Row]) -> list[StoredJob]:
    return [StoredJob(*row[: len(COLUMNS)]) for row in rows]
