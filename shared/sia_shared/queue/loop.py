"""One worker process: claim a batch, handle each job, commit, and keep the lease meanwhile."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
import redis
from redis import RedisError
from redis.exceptions import OutOfMemoryError

from sia_shared.errors import Outage, SiaError
from sia_shared.queue.job import Done, Handlers, Job, Later
from sia_shared.store.collections import CollectionState
from sia_shared.store.ledger import Move, new_id, problem
from sia_shared.store.store import Store
from sia_shared.wire import work as messages

BATCH_SECONDS = 0.1
"""How long an interactive job may have to wait for a worker that is busy with bulk."""
LARGEST_BATCH = 128
SHIFT_SECONDS = 1.0
"""How long one Celery message keeps a worker claiming. SIGTERM takes effect between shifts."""
OUTAGE_PAUSE = 2.0

log = logging.getLogger("sia")


class Worker:
    def __init__(self, store: Store, queue: str, handlers: Callable[[], Handlers]) -> None:
        self._store, self._queue, self._handlers = store, queue, handlers
        self._token = ""
        self._size = 1
        threading.Thread(target=self._renew, daemon=True).start()

    def shift(self) -> None:
        self._handlers()  # before any claim: a broken installation must fail no job
        deadline = time.monotonic() + SHIFT_SECONDS
        try:
            while self._batch() and time.monotonic() < deadline:
                pass
        except RedisError as error:
            log.warning("Redis is out of reach: %s", error)
        finally:
            self._token = ""

    def _batch(self) -> bool:
        self._token, asked = new_id(), time.monotonic()
        now, claimed = self._store.ledger.claim(self._queue, self._token, self._size)
        if not claimed:
            return False
        seen: dict[str, CollectionState] = {}
        moves = {each.id: Move("back") for each in claimed}
        start, handled = time.monotonic(), 0
        # A slow Redis gets larger batches. Smaller ones would only slow it further.
        budget = max(BATCH_SECONDS, 3 * (start - asked))
        for each in claimed:
            job = Job(each.id, each.ticket, each.created, now, self._store, seen)
            moves[job.id] = self._handle(job, each.work)
            handled += 1
            if time.monotonic() - start > 2 * budget:
                break
        self._commit(moves, {each.id: each.work for each in claimed})
        fitting = round(budget * handled / (time.monotonic() - start))
        self._size = max(1, min(fitting, 2 * self._size + 6, LARGEST_BATCH))
        return True

    def _handle(self, job: Job, encoded: bytes) -> Move:
        try:
            work = messages.decode(encoded)
            outcome = self._handlers()[type(work)](work, job)
        except (Outage, RedisError) as error:
            log.warning("waiting: %s", error, extra={"job": job.id})
            return Move(self._queue, encoded, OUTAGE_PAUSE)
        except SiaError as error:
            log.info("failed: %s", error, extra={"job": job.id})
            return Move("failed", msgspec.json.encode(problem(error.status, str(error))))
        except Exception as error:
            log.exception("failed", extra={"job": job.id})
            detail = (
                f"internal error ({type(error).__name__}); the log has more under this job's id"
            )
            return Move("failed", msgspec.json.encode(problem(500, detail)))
        log.debug("%s gave %s", type(work).__name__, type(outcome).__name__, extra={"job": job.id})
        if isinstance(outcome, Done):
            return Move("done", msgspec.json.encode(outcome.result), 0, job.transaction)
        later = outcome if isinstance(outcome, Later) else Later(outcome, 0)
        return Move(later.work.queue, messages.encode(later.work), later.seconds, job.transaction)

    def _commit(self, moves: dict[str, Move], claimed: dict[str, bytes]) -> None:
        """Persists through an outage, which would otherwise cost each job an attempt."""
        contents = [content for move in moves.values() for content in move.transaction.contents]
        while True:
            try:
                hold = self._store.references.stage(contents)
                if not self._store.ledger.commit(self._queue, self._token, moves, hold):
                    log.warning("the lease had lapsed", extra={"job": " ".join(moves)})
                return
            except (Outage, OutOfMemoryError) as error:
                log.warning("waiting: %s", error, extra={"job": " ".join(moves)})
                contents = []
                moves = {id: Move(self._queue, work, OUTAGE_PAUSE) for id, work in claimed.items()}
            except (redis.ConnectionError, redis.TimeoutError):
                time.sleep(0.2)

    def _renew(self) -> None:
        name = f"{socket.gethostname()}:{os.getpid()}"
        while True:
            with suppress(RedisError):
                self._store.ledger.renew(self._queue, name, self._token)
            time.sleep(self._store.settings.lease_seconds / 5)
