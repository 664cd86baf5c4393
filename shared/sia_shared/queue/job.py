"""What a handler is given, and what it may return."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.store.collections import CollectionState
from sia_shared.store.ledger import Order, Ticket
from sia_shared.store.store import Store
from sia_shared.store.transaction import Transaction
from sia_shared.wire.work import Fit, Work

REFIT_DELAY = 1.0
"""Seconds that a refit waits, so that one serves a burst of feedback."""


@dataclass(frozen=True)
class Done:
    result: object = None


@dataclass(frozen=True)
class Later:
    """Take up this work after a pause, without holding a worker meanwhile."""

    work: Work
    seconds: float = 0.2


Outcome = Work | Later | Done
Handlers = Mapping[type[Work], Callable[[Any, "Job"], Outcome]]


@dataclass(frozen=True)
class Job:
    """A claimed job. Handlers write only through `transaction`, which commits with the outcome.

    If one of its checks fails, nothing is written and the handler runs again.
    """

    id: str
    ticket: Ticket
    created: float
    now: float
    store: Store
    seen: dict[str, CollectionState]
    """Shared by a batch, which so reads each collection once."""
    transaction: Transaction = field(default_factory=Transaction)

    @property
    def name(self) -> str:
        assert self.ticket.collection is not None
        return self.ticket.collection

    @property
    def collection(self) -> CollectionState:
        if self.name not in self.seen:
            self.seen[self.name] = self.store.collections.get(self.name)
        return self.seen[self.name]

    @property
    def taxonomy(self) -> Taxonomy:
        return self.store.collections.taxonomy(self.collection)

    def require_collection(self) -> None:
        """Write nothing into a collection that is being deleted."""
        self.store.collections.require(self.transaction, self.collection.name)

    def keep(self, data: bytes) -> str:
        """Write a blob that lasts at least as long as this job."""
        blob = self.transaction.put(data)
        self.transaction.do("own", self.id, blob)
        return blob

    def refit_soon(self) -> None:
        order = Order(
            Ticket("refit", self.name),
            Fit(background=True),
            group=self.collection.fits,
            keep=60,
            delay=REFIT_DELAY,
        )
        order.place(self.transaction)
