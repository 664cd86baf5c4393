"""One worker process: claim a batch, handle it, pass it on, and keep the lease meanwhile."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import redis
from redis import RedisError

from sia_shared.errors import SiaError
from sia_shared.queue.backend import Backend, pair
from sia_shared.queue.handling import Handling
from sia_shared.queue.queues import LANES, Delivery, Lease
from sia_shared.queue.step import Handlers
from sia_shared.queue.survey import workers_key
from sia_shared.wire.messages import QUICK

BATCH_SECONDS = 0.1
"""How long an interactive job may have to wait for a worker that is busy with bulk."""
LARGEST_BATCH = 128
SHIFT_SECONDS = 1.0
"""How long one Celery message keeps a worker claiming. SIGTERM takes effect between shifts."""
BULK_TURN = 4
"""Bulk gets one turn in so many at least, so that it is never starved."""

log = logging.getLogger("sia")


class Turns:
    """Decides which lane a worker tries first."""

    def __init__(self) -> None:
        self._passed = 0

    def lanes(self) -> Sequence[str]:
        return ("retry", "bulk", "interactive") if self._passed >= BULK_TURN - 1 else LANES

    def took(self, lease: Lease) -> None:
        interactive = lease.stream.endswith("interactive") and self._passed < BULK_TURN - 1
        self._passed = self._passed + 1 if interactive else 0


class Worker:
    def __init__(self, backend: Backend, queue: str, handlers: Callable[[], Handlers]) -> None:
        self._backend, self._store, self._queues = backend, backend.store, backend.queues
        self._queue, self._handlers = queue, handlers
        self._lease, self._turns, self._size = Lease(), Turns(), 1
        self._fed: set[str] = set()
        """The queues that have been given work and not yet woken."""
        threading.Thread(target=self._keep_alive, daemon=True).start()

    def shift(self) -> None:
        self._handlers()  # before any claim: a broken installation must fail no job
        deadline = time.monotonic() + SHIFT_SECONDS
        try:
            while self._batch() and time.monotonic() < deadline:
                pass
        except RedisError as error:
            log.warning("Redis is out of reach: %s", error)
        finally:
            self._lease = Lease()

    def _batch(self) -> bool:
        asked = time.monotonic()
        self._lease = lease = self._queues.claim(self._queue, self._turns.lanes(), self._size)
        self._turns.took(lease)
        if not lease.entries:
            self._queues.wake(self._to_wake())
            return False
        # A slow Redis gets larger batches. Smaller ones would only slow it further.
        budget = max(BATCH_SECONDS, 3 * (time.monotonic() - asked))
        if more := len(lease.entries) == self._size:
            self._queues.wake([self._queue])
        start, handling = (
            time.monotonic(),
            Handling(self._store, self._handlers(), lease.deliveries),
        )
        handled = handling.run(2 * budget)
        self._fed |= {delivery.queue for delivery, delay in handling.onward if not delay}
        # Bulk jobs gather until the sweep, or the end of the backlog: big batches cost less.
        gathering = more and lease.stream.endswith("bulk")
        self._finish(lease, handling.onward, set() if gathering else self._to_wake())
        if handled and self._queue in QUICK:
            fitting = round(budget * handled / (time.monotonic() - start))
            self._size = max(1, min(fitting, 2 * self._size + 6, LARGEST_BATCH))
        return True

    def _to_wake(self) -> set[str]:
        fed, self._fed = self._fed, set()
        return fed

    def _finish(self, lease: Lease, onward: list[tuple[Delivery, float]], wake: set[str]) -> None:
        """End the lease, persisting through an outage that would cost each job an attempt."""
        while True:
            try:
                if not self._queues.finish(lease, onward, wake):
                    ids = " ".join(each.job.id for each in lease.deliveries)
                    log.warning("the lease had lapsed", extra={"job": ids})
                return
            except (redis.ConnectionError, redis.TimeoutError):
                time.sleep(0.2)

    def _keep_alive(self) -> None:
        name, key = f"{socket.gethostname()}:{os.getpid()}", workers_key(self._queue)
        queues, settings = self._queues, self._store.settings
        while True:
            with suppress(RedisError, SiaError):
                queues.renew(self._lease)
                now, batch = queues.now(), queues.redis.pipeline(transaction=False)
                batch.zremrangebyscore(key, 0, now).zadd(key, {name: now + settings.lease_seconds})
                batch.execute()
                pair(self._backend)
            time.sleep(settings.lease_seconds / 5)
