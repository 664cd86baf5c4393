"""What a large system asks of Redis: the real scripts and messages, with no image work between."""

import secrets
import time

from msgspec.structs import replace

from sia.system.home import Home
from sia_shared.domain.records import Image, Record
from sia_shared.settings import Settings
from sia_shared.store.ledger import Move, Order, Repeatable, Ticket, new_id
from sia_shared.store.store import Store
from sia_shared.store.transaction import Transaction
from sia_shared.wire import work

UPLOAD, EXTRACT, RANK, ANNOTATE = 32, 5, 128, 54
"""Jobs a batch: the client's, and what each stage does in 100 ms."""
ROUND = 160


class Traffic:
    """Every job gets the vectors and the answer of one real annotation, `model`."""

    def __init__(self, system, model):
        url = Home(system.home).running().redis_url
        self._store = Store(Settings(home=system.home, redis_url=url))
        self._ledger, self._model = self._store.ledger, self._store.annotations.get(model).record
        self._name = self._model.collection

    def round(self, _):
        ids = [id for _ in range(ROUND // UPLOAD) for id in self._accept()]
        self._stage("extract", EXTRACT, self._describe)
        self._stage("rank", RANK, self._rank)
        self._stage("annotate", ANNOTATE, self._publish)
        self._ledger.feed(None, None, ROUND)
        self._store.annotations.read([e.ticket.annotation for e in self._ledger.read(ids)])
        return len(ids)

    def _hold(self, blobs):
        transaction, token = Transaction(), new_id()
        transaction.check("not_being_deleted", " ".join(blobs))
        transaction.do("hold", token, 60_000, " ".join(blobs))
        self._ledger.transact(transaction)
        return token

    def _accept(self):
        orders, request, file = [], Repeatable(new_id(), new_id()), self._model.file
        for _ in range(UPLOAD):
            draft = Record(new_id(), self._name, file, "", Image(secrets.token_hex(32)))
            ticket, first = (
                Ticket("annotate", self._name, file, draft.id),
                work.Describe(draft, "fast"),
            )
            orders.append(Order(ticket, first, "bulk", blobs=[draft.image.blob]))
        self._store.collections.get(self._name)
        self._ledger.admit("bulk", request)
        hold = self._hold([order.blobs[0] for order in orders])
        ids = self._ledger.accept(orders, request, Transaction(), hold)
        self._ledger.read(ids)
        return ids

    def _stage(self, queue, batch, handle):
        while claimed := self._ledger.claim(queue, token := new_id(), batch)[1]:
            if queue != "extract":
                self._store.collections.get(self._name)
            moves = {job.id: handle(work.decode(job.work).draft) for job in claimed}
            blobs = [each.key for move in moves.values() for each in move.transaction.contents]
            assert self._ledger.commit(queue, token, moves, self._hold(blobs) if blobs else "")

    def _describe(self, draft):
        whole = replace(draft.whole, vectors=self._model.whole.vectors)
        draft = replace(draft, whole=whole, metadata=self._model.metadata)
        return Move("rank", work.encode(work.Rank(draft, "upload")))

    def _rank(self, draft):
        draft = replace(draft, whole=self._model.whole, revision=self._model.revision)
        return Move("annotate", work.encode(work.Publish(draft, "upload")))

    def _publish(self, draft):
        transaction, annotations = Transaction(), self._store.annotations
        [old] = annotations.read([draft.id])
        self._store.collections.require(transaction, self._name)
        mpeg7, created = transaction.put(draft.id.encode()), time.time_ns() // 1000
        annotations.save(transaction, replace(draft, mpeg7=mpeg7, created=created), old)
        transaction.do("count", "verdict:match", 1)
        return Move("done", b"null", 0, transaction)
