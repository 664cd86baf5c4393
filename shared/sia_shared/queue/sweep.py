"""Keeps the queues moving: takes back lapsed leases, and sends again what Redis has lost."""

import logging
import time
from itertools import product

from msgspec.structs import replace

from sia_shared.queue.backend import Backend
from sia_shared.queue.queues import (
    FLYING,
    GROUP,
    LANES,
    Lease,
    decode,
    delayed,
    step_name,
    stream,
)
from sia_shared.store.jobs import StoredJob
from sia_shared.wire.messages import QUEUES

ATTEMPTS = 3
PAGE = 2000
SENDING_SECONDS = 0.5
"""Whoever commits a step sends it at once. One that is missing for longer has been lost."""

STREAMS = {stream(queue, lane): queue for queue, lane in product(QUEUES, LANES)}
log = logging.getLogger("sia")


class Sweep:
    """Any number of gateways may sweep at once."""

    def __init__(self, backend: Backend) -> None:
        self._store, self._queues = backend.store, backend.queues
        self._redis, self._lease = backend.queues.redis, backend.store.settings.lease_seconds
        self._swept, self._grace = time.monotonic(), 0.0
        self._checked = ""

    def tend(self) -> None:
        """Take back lapsed leases, let delayed jobs go, and wake the queues that have work."""
        batch = self._redis.pipeline().zcard(FLYING)
        for name in STREAMS:
            batch.xlen(name).zcard(delayed(name))
        flying, *sizes = batch.execute()
        if flying > sum(sizes):
            self._redis.delete(FLYING)  # a stream has been evicted: have everything sent again
        # While Redis was away no worker could renew its lease, so they get time to do that.
        if (now := time.monotonic()) - self._swept > self._lease / 2:
            self._grace = now + self._lease / 3
        self._swept = now
        filled = {}
        for name, length, later in zip(STREAMS, sizes[::2], sizes[1::2], strict=True):
            if length := length + (later and self._queues.release_delayed(name)):
                filled[name] = length
        batch = self._redis.pipeline(transaction=False)
        for name in filled:
            batch.xpending(name, GROUP)
            batch.xpending_range(name, GROUP, "-", "+", 1, idle=self._queues.lease_ms)
        replies, waiting = batch.execute(raise_on_error=False), set()
        for name, leased, lapsed in zip(filled, replies[::2], replies[1::2], strict=True):
            if isinstance(leased, Exception) or leased["pending"] < filled[name]:
                waiting.add(STREAMS[name])
            if isinstance(lapsed, list) and lapsed and now > self._grace:
                self._take_back(name)
        self._queues.wake(waiting)

    def recover(self) -> bool:
        """Send those of a page of open jobs that Redis lacks. True if more may be missing."""
        page = self._store.jobs.open_after(self._checked, PAGE)
        missing = self._missing(page)
        if missing:
            if not self._redis.set("sia:recovering", 1, nx=True, px=5000):
                return False
            try:
                if len(missing) < PAGE:
                    time.sleep(SENDING_SECONDS)
                # A job that moved on meanwhile left Redis only after it left this step here.
                if lost := self._still_at(dict(self._missing(missing))).values():
                    log.warning("sending %d jobs again that Redis did not have", len(lost))
                    self._queues.send([(job, 0) for job in lost])
            finally:
                self._redis.delete("sia:recovering")
        self._checked = page[-1][0] if len(page) == PAGE else ""
        return bool(missing and self._checked)

    def _still_at(self, steps: dict[str, int]) -> dict[str, StoredJob]:
        """Those of the jobs that are open and at the given step, by id."""
        jobs = filter(None, self._store.jobs.read(list(steps)))
        return {job.id: job for job in jobs if not job.ended and job.step == steps[job.id]}

    def _missing(self, steps: list[tuple[str, int]]) -> list[tuple[str, int]]:
        scores = self._redis.zmscore(FLYING, [step_name(*each) for each in steps]) if steps else []
        return [each for each, score in zip(steps, scores, strict=True) if score is None]

    def _take_back(self, name: str) -> None:
        entries = self._redis.xautoclaim(name, GROUP, GROUP, self._queues.lease_ms, count=1000)[1]
        if not entries:
            return
        lapsed = [decode(fields[b"d"]) for _, fields in entries]
        # A worker may have committed before it went silent.
        current = self._still_at({each.job.id: each.job.step for each in lapsed})
        self._queues.send([], [each.job for each in lapsed if each.job.id not in current])
        taken = [
            replace(each, attempts=each.attempts + 1) for each in lapsed if each.job.id in current
        ]
        for each in taken:
            log.warning("its worker went silent", extra={"job": each.job.id})
        detail = f"this job stopped or hung its worker {ATTEMPTS} times"
        with self._store.writing() as transaction:
            hopeless = [each.job.failed(500, detail) for each in taken if each.attempts >= ATTEMPTS]
            self._store.jobs.advance(transaction, self._store.jobs.lock(transaction, hopeless))
            transaction.counts["retaken"] += len(taken)
        again = [(each, 0.0) for each in taken if each.attempts < ATTEMPTS]
        self._queues.finish(Lease(name, [entry for entry, _ in entries]), again, [STREAMS[name]])
