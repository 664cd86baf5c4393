"""What a large system asks of the database and Redis: its real statements, with no image work."""

import secrets

from msgspec.structs import replace

from sia_annotator.jobs import annotate
from sia_shared.blobs.content import Content
from sia_shared.domain.records import Image, Record, identify
from sia_shared.queue.handling import Handling
from sia_shared.queue.queues import LANES
from sia_shared.store.jobs import new_job
from sia_shared.store.requests import Repeatable
from sia_shared.wire import messages
from tests.harness import backend

UPLOAD = 32
BATCHES = {"extract": 5, "rank": 128, "annotate": 128}
"""Jobs a batch, as a worker takes them when it meets a backlog."""
ROUND = 256


class Traffic:
    """Plays the gateway and the workers. Every job gets the vectors and answer of `model`."""

    def __init__(self, settings, model):
        opened = backend(**settings)
        self._store, self._queues = opened.store, opened.queues
        self._store.blobs.put = lambda _: None
        self._model = self._store.annotations.get(model, vectors=True)
        self._handlers = {messages.DescribeDraft: self._describe, messages.RankDraft: self._rank}
        self._handlers |= annotate.load()

    def round(self):
        uploads = [self._accept() for _ in range(ROUND // UPLOAD)]
        for queue, batch in BATCHES.items():
            while (lease := self._queues.claim(queue, LANES, batch)).entries:
                handling = Handling(self._store, self._handlers, lease.deliveries)
                handling.run(60)
                self._queues.finish(lease, handling.onward)
        for ids in uploads:  # as the client collects them
            self._store.presented([job.annotation for job in self._store.jobs.read(ids)])
        return ROUND

    def _accept(self):
        store, name = self._store, self._model.collection
        contents = [Content.of(secrets.token_bytes(8)) for _ in range(UPLOAD)]
        drafts = [Record(identify(c.key), name, c.key[:30], "", Image(c.key)) for c in contents]
        store.annotations.read([draft.id for draft in drafts])  # the client's lookup
        collection, request = store.collections.get(name), Repeatable(drafts[0].id, drafts[0].id)
        jobs = [
            new_job(
                "annotate",
                messages.DescribeDraft(draft, "fast"),
                collection,
                file=draft.file,
                annotation=draft.id,
                lane="bulk",
            )
            for draft in drafts
        ]
        ids = [job.id for job in jobs]
        store.requests.earlier(request)
        store.jobs.admit("bulk")
        store.holds.write(list(zip(ids, contents, strict=True)))
        with store.writing() as transaction:
            store.requests.record(transaction, request, ids)
            store.jobs.open(transaction, jobs)
        self._queues.begun(jobs)
        return ids

    def _describe(self, message, _):
        whole = replace(message.draft.whole, vectors=self._model.whole.vectors)
        draft = replace(message.draft, whole=whole, metadata=self._model.metadata)
        return messages.RankDraft(draft, "upload")

    def _rank(self, message, step):
        assert message.draft.id not in step.batch.records
        draft = replace(message.draft, whole=self._model.whole, revision=step.collection.revision)
        return messages.StoreDraft(draft, "upload")
