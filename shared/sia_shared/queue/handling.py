"""Runs the handlers of the jobs that a worker has claimed, and records how each step went."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby
from typing import Any

from sia_shared.errors import Outage, SiaError
from sia_shared.queue.queues import Delivery
from sia_shared.queue.step import Batch, Done, Handlers, Later, Outcome, Step, Superseded, Together
from sia_shared.store.database import Transaction
from sia_shared.store.jobs import StoredJob
from sia_shared.store.store import Store
from sia_shared.wire import messages

OUTAGE_PAUSE = 2.0

log = logging.getLogger("sia")


class Handling:
    """Handles one batch. Afterwards `onward` has the deliveries to pass on, each with a delay.

    A step that writes nothing moves on in Redis alone. If Redis loses it, the job starts again
    from its last step that did write.
    """

    def __init__(self, store: Store, handlers: Handlers, deliveries: Sequence[Delivery]) -> None:
        self._store, self._handlers, self._deliveries = store, handlers, deliveries
        self._batch = Batch(store, [each.job for each in deliveries])
        self._moved: list[tuple[Delivery, StoredJob]] = []
        self.onward: list[tuple[Delivery, float]] = []

    def run(self, seconds: float) -> int:
        """Handle jobs for about so long, pass the others back, and say how many were handled."""
        deadline, handled = time.monotonic() + seconds, 0
        for group in self._groups():
            if handled and time.monotonic() > deadline:
                self.onward += [(delivery, 0) for delivery, _ in group]
            else:
                self._attempt(group)
                handled += len(group)
        self._record()
        return handled

    def _groups(self) -> Iterator[list[tuple[Delivery, Any]]]:
        """Each job with its message, alone or with those that are handled together with it."""
        pairs = [(each, messages.decode(each.job.message or b"")) for each in self._deliveries]
        for (kind, _), run in groupby(pairs, lambda p: (type(p[1]), p[0].job.collection_id)):
            if isinstance(self._handlers[kind], Together):
                yield list(run)
            else:
                yield from ([pair] for pair in run)

    def _attempt(self, group: Sequence[tuple[Delivery, Any]]) -> None:
        (first, message), handler = group[0], self._handlers[type(group[0][1])]
        try:
            if isinstance(handler, Together):
                self._together(handler, group)
            else:
                with ExitStack() as exits:
                    step = Step(first.job, self._batch, exits)
                    self._conclude(first, step, handler(message, step))
        except Superseded:
            self._moved.append((first, first.job.cancelled()))  # only takes it out of Redis
        except Outage as error:
            self._wait([delivery for delivery, _ in group], error)
        except Exception as error:
            if len(group) > 1:
                for pair in group:
                    self._attempt([pair])
            else:
                self._moved.append((first, _failed(first.job, error)))

    def _conclude(self, delivery: Delivery, step: Step, outcome: Outcome) -> None:
        log.debug("gave %s", type(outcome).__name__, extra={"job": step.job.id})
        if step.writes:
            self._advance(step.transaction, [step.job], [outcome])
            self._batch.collections.clear()
        elif isinstance(outcome, Done):
            self._moved.append((delivery, step.job.done(outcome.result)))
        else:
            later = outcome if isinstance(outcome, Later) else Later(outcome, 0)
            onward = Delivery(step.job.doing(later.message), later.message.queue)
            self.onward.append((onward, later.seconds))

    def _together(self, handler: Together, group: Sequence[tuple[Delivery, Any]]) -> None:
        store, by_job = self._store, {delivery.job.id: message for delivery, message in group}
        with store.writing() as transaction:
            if jobs := store.jobs.lock(transaction, [delivery.job for delivery, _ in group]):
                locked = store.collections.lock(transaction, jobs[0].collection_id)
                outcomes = handler.handle(
                    [by_job[job.id] for job in jobs], store, transaction, locked
                )
                self._advance(transaction, jobs, outcomes)

    def _advance(
        self, transaction: Transaction, jobs: Sequence[StoredJob], outcomes: Sequence[Outcome]
    ) -> None:
        ended = []
        for job, outcome in zip(jobs, outcomes, strict=True):
            if isinstance(outcome, Done):
                ended.append(job.done(outcome.result))
            else:
                later = outcome if isinstance(outcome, Later) else Later(outcome, 0)
                self._store.jobs.advance(transaction, [job.doing(later.message)], later.seconds)
        self._store.jobs.advance(transaction, ended)

    def _record(self) -> None:
        """End, in one transaction, the jobs that ended without writing anything."""
        if not self._moved:
            return
        try:
            with self._store.writing() as transaction:
                jobs = self._store.jobs.lock(transaction, [job for _, job in self._moved])
                self._store.jobs.advance(transaction, jobs)
        except Outage as error:
            self._wait([delivery for delivery, _ in self._moved], error)

    def _wait(self, deliveries: Sequence[Delivery], error: Outage) -> None:
        """Have jobs tried again in a while, at no cost to their attempts."""
        for delivery in deliveries:
            log.warning("waiting: %s", error, extra={"job": delivery.job.id})
            self.onward.append((delivery, OUTAGE_PAUSE))


def _failed(job: StoredJob, error: Exception) -> StoredJob:
    if isinstance(error, SiaError):
        log.info("failed: %s", error, extra={"job": job.id})
        return job.failed(error.status, str(error))
    log.error("failed", exc_info=error, extra={"job": job.id})
    detail = f"internal error ({type(error).__name__}); the log has more under this job's id"
    return job.failed(500, detail)
