"""The job ledger. Redis holds every job and its lease; Celery only wakes the workers."""

import logging
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import msgspec
from msgspec import Struct

from sia_shared.errors import BadInput, Busy, Conflict, Gone
from sia_shared.settings import Settings
from sia_shared.store.database import Database, run
from sia_shared.store.transaction import Argument, Transaction
from sia_shared.wire import work as messages
from sia_shared.wire.api import Lane, Problem, State

ATTEMPTS = 3


def new_id() -> str:
    return secrets.token_hex(12)


def problem(status: int, detail: str) -> Problem:
    return Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)


class Ticket(Struct, frozen=True, array_like=True):
    """What stays true of a job from acceptance to expiry."""

    kind: str
    collection: str | None = None
    file: str | None = None
    annotation: str | None = None


@dataclass(frozen=True)
class Order:
    """A job to open.

    It refers to `blobs` until it ends, and is listed in the sorted set `group` until then.
    With `keep`, it stays out of the feed and expires that many seconds after it ends.
    """

    ticket: Ticket
    work: messages.Work
    lane: Lane = "interactive"
    owner: str = ""
    blobs: Sequence[str] = ()
    group: str = ""
    keep: float = 0
    delay: float = 0
    cancellable: bool = True
    id: str = field(default_factory=new_id)

    def place(self, transaction: Transaction) -> None:
        ticket, work = messages.encode(self.ticket), messages.encode(self.work)
        transaction.do(
            *("open", self.id, ticket, self.owner, self.lane, self.work.queue, work),
            *(" ".join(self.blobs), self.group, _ms(self.keep), _ms(self.delay)),
            "queued" if self.cancellable else "running",
        )


@dataclass(frozen=True)
class Entry:
    """A job as the ledger has it. `outcome` is JSON: its result or its problem."""

    id: str
    ticket: Ticket
    owner: str
    created: float
    state: State
    outcome: bytes | None

    @property
    def ended(self) -> bool:
        return self.outcome is not None

    @property
    def problem(self) -> Problem | None:
        failed = self.state == "failed"
        return msgspec.json.decode(self.outcome or b"", type=Problem) if failed else None


@dataclass(frozen=True)
class Claimed:
    id: str
    ticket: Ticket
    created: float
    work: bytes


@dataclass(frozen=True)
class Move:
    """Where a claimed job goes: to a queue with new work, to `done` or `failed`, or `back`."""

    to: str
    payload: bytes = b""
    delay: float = 0
    transaction: Transaction = field(default_factory=Transaction)


@dataclass(frozen=True)
class Repeatable:
    """An `Idempotency-Key`, and the digest of the request that came with it."""

    key: str = ""
    digest: str = ""

    def jobs(self, receipt: bytes) -> list[str]:
        digest, *ids = receipt.decode().split(" ")
        if digest != self.digest:
            raise BadInput("this Idempotency-Key was already used for a different request")
        return ids


class Ledger:
    def __init__(self, database: Database, settings: Settings, wake: Callable[[str], None]) -> None:
        self._database, self._settings, self._wake = database, settings, wake
        self._sweep_times = [0, 0]

    def transact(self, transaction: Transaction) -> bool:
        """False, with nothing written, if a check failed."""
        return bool(self._run("transact", *transaction.arguments()))

    def admit(self, lane: Lane, request: Repeatable) -> list[str] | None:
        """The first jobs of a repeated request, or None for a new one that there is room for."""
        first, backlog = (
            self._database.pipeline(transaction=False)
            .get(f"sia:repeat:{request.key}")
            .hget("sia:counts", f"open:{lane}")
            .execute()
        )
        if first:
            return request.jobs(first)
        if int(backlog or 0) >= (budget := self._settings.max_backlog):
            raise Busy(f"the {lane} lane is at its budget of {budget:,} jobs (SIA_MAX_BACKLOG)")
        return None

    def accept(
        self, orders: Sequence[Order], request: Repeatable, also: Transaction, hold: str = ""
    ) -> list[str]:
        """Open the jobs, durably, unless a twin of the request got there first."""
        for order in orders:
            order.place(also)
        receipt = " ".join([request.digest, *(order.id for order in orders)])
        key, keep = request.key and f"sia:repeat:{request.key}", _ms(self._settings.job_seconds)
        if standing := self._run("accept", key, receipt, keep, hold, *also.arguments()):
            return request.jobs(standing)
        raise Conflict("the collection changed while the request was being taken; try again")

    def claim(self, queue: str, token: str, most: int) -> tuple[float, list[Claimed]]:
        """Redis's time and the leased jobs."""
        lease = _ms(self._settings.lease_seconds)
        now, jobs, queues = run(self._database, "claim", queue, token, most, lease)
        self._wake_all(queues)
        return now / 1000, [
            Claimed(id.decode(), _read_ticket(ticket), int(created) / 1000, work)
            for id, ticket, created, work in jobs
        ]

    def renew(self, queue: str, worker: str, token: str) -> None:
        run(self._database, "renew", queue, worker, token, _ms(self._settings.lease_seconds))

    def commit(self, queue: str, token: str, moves: dict[str, Move], hold: str = "") -> bool:
        """False if the lease had lapsed, and the jobs are someone else's now."""
        arguments: list[Argument] = [queue, token, hold, len(moves)]
        for id, move in moves.items():
            arguments += (id, move.to, move.payload, _ms(move.delay), *move.transaction.arguments())
        return bool(self._run("commit", *arguments))

    def cancel(self, id: str) -> None:
        run(self._database, "cancel", id)

    def sweep(self) -> None:
        given_up = problem(500, f"this job stopped or hung its worker {ATTEMPTS} times")
        keep, queues = _ms(self._settings.job_seconds), messages.QUEUES
        arguments: list[Argument] = [keep, ATTEMPTS, msgspec.json.encode(given_up)]
        arguments += (_ms(self._settings.lease_seconds), *self._sweep_times, len(queues), *queues)
        retaken, *self._sweep_times = self._run("sweep", *arguments)
        for id in retaken:
            logging.getLogger("sia").warning("its worker went silent", extra={"job": id.decode()})

    def read(self, ids: Sequence[str]) -> list[Entry | None]:
        pipeline = self._database.pipeline(transaction=False)
        for id in ids:
            pipeline.hmget(f"sia:job:{id}", "ticket", "owner", "created", "state", "outcome")
        return [
            ticket
            and Entry(id, _read_ticket(ticket), owner.decode(), int(at) / 1000, state.decode(), end)
            for id, (ticket, owner, at, state, end) in zip(ids, pipeline.execute(), strict=True)
        ]

    def feed(self, owner: str | None, after: str | None, limit: int) -> tuple[list[str], str]:
        """Ids of ended jobs in order of ending, and the cursor to go on from."""
        key = "sia:feed" if owner is None else f"sia:feed:{owner}"
        pipeline = self._database.pipeline()
        pipeline.hget("sia:expired", key).xrange(key, f"({after}" if after else "-", count=limit)
        expired, entries = pipeline.execute()
        horizon = (expired or b"0-0").decode()
        if after and [*map(int, after.split("-"))] < [*map(int, horizon.split("-"))]:
            raise Gone("jobs after this cursor have expired; ask again without `after`")
        ids = [fields[b"job"].decode() for _, fields in entries]
        return ids, entries[-1][0].decode() if entries else after or horizon

    def open_in(self, group: str, until: float = float("inf")) -> int:
        """How many of a group's jobs, accepted up to that time, have yet to end."""
        return int(self._database.zcount(group, 0, until * 1000))

    def _run(self, script: str, *arguments: Argument) -> Any:
        answer, queues = run(self._database, script, *arguments)
        self._wake_all(queues)
        return answer

    def _wake_all(self, queues: Sequence[bytes]) -> None:
        for queue in queues:
            self._wake(queue.decode())


_read_ticket = msgspec.msgpack.Decoder(Ticket).decode


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
