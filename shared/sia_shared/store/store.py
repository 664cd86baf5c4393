"""One process's way to everything that is stored."""

import secrets
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache, cached_property

from sia_shared.blobs import open_blobs
from sia_shared.blobs.content import Content
from sia_shared.domain.annotation import Annotation
from sia_shared.domain.present import present
from sia_shared.errors import SiaError
from sia_shared.settings import Settings
from sia_shared.store import counters, migrating
from sia_shared.store.annotations import Annotations
from sia_shared.store.audits import Audits
from sia_shared.store.collections import Collections
from sia_shared.store.database import Database, Transaction
from sia_shared.store.examples import Examples
from sia_shared.store.feed import Feed
from sia_shared.store.freshness import Backlog
from sia_shared.store.history import History
from sia_shared.store.holds import Holds
from sia_shared.store.jobs import Jobs
from sia_shared.store.keys import Keys
from sia_shared.store.photos import Photos
from sia_shared.store.requests import Requests
from sia_shared.store.search import Search
from sia_shared.store.tallies import Tallies
from sia_shared.store.texts import Texts


class Store:
    """`committed` is told of each transaction afterwards, so that the queues can follow it."""

    def __init__(
        self, settings: Settings, committed: Callable[[Transaction], None] = lambda _: None
    ) -> None:
        self.settings, self._committed = settings, committed
        self.database = database = Database(settings)
        self.blobs = open_blobs(settings)
        self.holds = Holds(database, self.blobs, settings)
        self.jobs = Jobs(database, self.holds, settings)
        self.feed = Feed(database, settings)
        self.requests = Requests(database, settings)
        self.keys = Keys(database)
        self.collections = Collections(database)
        self.examples = Examples(database, self.collections)
        self.history = History(database, self.examples)
        self.annotations = Annotations(database, self.collections)
        self.tallies = Tallies(database)
        self.photos = Photos(database)
        self.audits = Audits(database)
        self.backlog = Backlog(database, self.jobs)
        self.search = Search(database)
        self.texts = Texts(database)

    @cached_property
    def identity(self) -> str:
        return migrating.identity(self.database)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """A transaction that commits, durably, unless the block raises."""
        with self.database.writing() as transaction:
            yield transaction
            self.holds.settle(transaction)
            counters.add(transaction, transaction.counts)
        self._committed(transaction)

    def presented(self, ids: Collection[str]) -> dict[str, Annotation]:
        """Those of the annotations that exist, as users see them, in the order given."""
        records, find = self.annotations.read(ids), cache(self.collections.find)
        # Read after the records, so that each taxonomy knows all of their concepts.
        return {
            id: present(record, self.collections.taxonomy(collection))
            for id, record in records.items()
            if (collection := find(record.collection)) and collection.taxonomy
        }

    def faults(self) -> list[str]:
        """What goes wrong on writing to the database and to the blob store, by trying both."""
        found = []
        for attempt in (self._try_database, self._try_blobs):
            try:
                attempt()
            except SiaError as error:
                found.append(str(error))
        return found

    def _try_database(self) -> None:
        with self.database.writing() as transaction:
            counters.take(transaction, "tried", 1)

    def _try_blobs(self) -> None:
        self.blobs.put([probe := Content.of(secrets.token_bytes(16))])
        self.blobs.delete(probe.key)

    def read(self, blob: str) -> bytes:
        return b"".join(self.blobs.chunks(blob))
