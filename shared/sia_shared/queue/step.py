"""What a handler is given, and what it may return."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sia_shared.blobs.content import Content
from sia_shared.domain.records import Record
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Transaction
from sia_shared.store.jobs import StoredJob
from sia_shared.store.store import Store
from sia_shared.wire.messages import Message


@dataclass(frozen=True)
class Done:
    result: object = None


@dataclass(frozen=True)
class Later:
    """Take up this message after a pause, without holding a worker meanwhile."""

    message: Message
    seconds: float = 0.2


Outcome = Message | Later | Done


@dataclass(frozen=True)
class Together:
    """A handler that takes several jobs of one collection, and applies them in one transaction."""

    handle: Callable[[Sequence[Any], Store, Transaction, StoredCollection], Sequence[Outcome]]


Handlers = Mapping[type[Message], Callable[[Any, "Step"], Outcome] | Together]


class Superseded(Exception):
    """The job has left this step: another delivery of it got there first, or it was cancelled."""


class Batch:
    """What the jobs that a worker claimed together read once."""

    def __init__(self, store: Store, jobs: Sequence[StoredJob]) -> None:
        self.store, self._jobs = store, jobs
        self.collections: dict[int | None, StoredCollection] = {}

    @cached_property
    def records(self) -> dict[str, Record]:
        """The annotations that the jobs are about, where those exist already, without vectors."""
        return self.store.annotations.read([j.annotation for j in self._jobs if j.annotation])


class Step:
    """One step of a job, as its handler sees it.

    A handler that writes does so in `transaction`, after its slow work. That commits together with
    the handler's outcome, and only if the job is still at this step.
    """

    def __init__(self, job: StoredJob, batch: Batch, exits: ExitStack) -> None:
        self.job, self.batch, self.store, self._exits = job, batch, batch.store, exits
        self.writes = False

    @property
    def collection(self) -> StoredCollection:
        """The job's collection, as it was when the batch first looked."""
        id, seen = self.job.collection_id, self.batch.collections
        if id not in seen:
            seen[id] = self.store.collections.by_id(id)
        return seen[id]

    @property
    def taxonomy(self) -> Taxonomy:
        return self.store.collections.taxonomy(self.collection)

    @cached_property
    def transaction(self) -> Transaction:
        transaction = self._exits.enter_context(self.store.writing())
        if not self.store.jobs.lock(transaction, [self.job]):
            raise Superseded
        self.writes = True
        return transaction

    @cached_property
    def locked(self) -> StoredCollection:
        """The job's collection as it is now, locked in `transaction` so that it can be written."""
        return self.store.collections.lock(self.transaction, self.job.collection_id)

    def keep(self, data: bytes) -> str:
        """Write a blob that lasts at least as long as this job. Call it before `transaction`."""
        content = Content.of(data)
        # Not for long, in case another delivery has ended the job. An open job's hold is renewed.
        self.store.holds.write([(self.job.id, content)], 4 * self.store.settings.lease_seconds)
        return content.key
