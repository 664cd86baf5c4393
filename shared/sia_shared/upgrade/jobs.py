"""Copies format 1's jobs, open and ended, with its feed, idempotency keys and counters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from sia_shared.domain import revise
from sia_shared.domain.annotation import Box, Template
from sia_shared.domain.records import Record
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import SiaError
from sia_shared.settings import DAY
from sia_shared.store import editing, feed, schema
from sia_shared.store.collections import StoredCollection, fits, uploads
from sia_shared.store.counters import take
from sia_shared.store.database import Transaction
from sia_shared.store.jobs import StoredJob, new_job
from sia_shared.store.store import Store
from sia_shared.upgrade.collections import verify
from sia_shared.upgrade.reader import Format1, OldJob
from sia_shared.wire import format_1, messages
from sia_shared.words.concept_space import entries, template_of

RENAMED: dict[str, type[messages.Message]] = {
    "Compile": messages.CompileTaxonomy,
    "Describe": messages.DescribeDraft,
    "DescribeExample": messages.DescribeExample,
    "DescribeQuery": messages.DescribeQuery,
    "Discover": messages.DiscoverConcepts,
    "Draw": messages.DrawRegion,
    "Drop": messages.DeleteCollection,
    "Evaluate": messages.EvaluateCollection,
    "Export": messages.ExportCollection,
    "FindDescribed": messages.FindDescribed,
    "Fit": messages.FitCollection,
    "Import": messages.ImportCollection,
    "MatchDescriptions": messages.SearchByDescription,
    "Measure": messages.DescribeImage,
    "Name": messages.NameConcept,
    "Preview": messages.MakePreview,
    "Publish": messages.StoreDraft,
    "Purge": messages.DeleteAnnotations,
    "Rank": messages.RankDraft,
    "Refresh": messages.RefreshAnswers,
    "Rerank": messages.RankAgain,
    "Search": messages.SearchByImage,
    "Suggest": messages.SuggestTemplate,
}
"""Today's message for each of format 1's."""


@dataclass(frozen=True)
class _Edit:
    """A person's edit that was waiting as a job: `Teach`, `Erase` or `Fill`."""

    type: str
    annotation: str
    box: Box | None = None
    concept: str | None = None
    relevant: bool | None = None
    template: Template | None = None

    def made(self, taxonomy: Taxonomy, record: Record) -> Record:
        if self.type == "Fill":
            return revise.filled(record, template_of(entries(self.template)))
        if self.type == "Erase":
            return revise.erased(record, self.box)
        if self.relevant is None or self.concept is None:
            return revise.undone(
                record, self.box, [self.concept] if self.concept else None, taxonomy
            )
        return revise.judged(record, self.box, self.concept, self.relevant, 0, taxonomy)


def copy_jobs(
    old: Format1, store: Store, transaction: Transaction, advance: Callable[[], object]
) -> None:
    collections = {each.name: each for each in store.collections.all()}
    for page in old.feed():
        _copy_ended(store, transaction, page, collections)
        for _ in page:
            advance()
    take(transaction, "feed", feed.position(old.end_of_feed()))
    for key, cursor in old.hash("expired").items():
        owner = key.removeprefix("sia:feed").removeprefix(":")
        transaction.counts[feed.expired(owner)] = feed.position(cursor)
    counts = old.hash("counts")
    transaction.counts.update({k: int(n) for k, n in counts.items() if not k.startswith("open:")})

    others = old.other_jobs()
    _copy_ended(store, transaction, [job for job in others if "outcome" in job.fields], collections)
    for waiting in (job for job in others if "work" in job.fields):
        blobs = dict.fromkeys(waiting.fields["blobs"].decode().split())
        store.holds.hold(transaction, [(waiting.id, b) for b in blobs], store.settings.slow_seconds)
        job = _resumed(store, transaction, _job(waiting, collections), waiting.fields["work"])
        store.jobs.open(transaction, [job])
    further = [
        new_job("upgrade", messages.ReadEmbedded(), c, keep=DAY) for c in collections.values()
    ]
    store.jobs.open(transaction, further)
    holds = [{"holder": holder, "blob": blob, "until": at} for holder, blob, at in old.holds()]
    transaction.insert(schema.holds, holds)
    for requests in old.requests():
        rows = [
            {"key": key, "digest": digest, "jobs": ids, "expires": transaction.now + left}
            for key, (digest, *ids), left in requests
        ]
        transaction.insert(schema.requests, rows)


def _copy_ended(
    store: Store,
    transaction: Transaction,
    page: list[OldJob],
    collections: dict[str, StoredCollection],
) -> None:
    jobs, rows = [_job(each, collections) for each in page], []
    for each, job in zip(page, jobs, strict=True):
        ended: dict[str, float | None]
        if each.entry:
            at = int(each.entry.partition("-")[0]) / 1000
            ended = {"ended": at, "feed": feed.position(each.entry), "expires": None}
        else:
            expires = transaction.now + each.seconds_left
            ended = {
                "ended": job.created,
                "feed": None,
                "expires": expires,
                "keep": each.seconds_left,
            }
        rows.append(asdict(job) | ended)
    transaction.insert(schema.jobs, rows)
    copies = store.jobs.read([job.id for job in jobs])
    verify([copy and replace(copy, keep=0) for copy in copies] == jobs, "the jobs")


def _job(old: OldJob, collections: dict[str, StoredCollection]) -> StoredJob:
    """The job, without its message."""
    kind, name, file, annotation = msgspec.msgpack.decode(old.fields["ticket"])
    binary = ("ticket", "work", "outcome")
    text: Any = {key: value.decode() for key, value in old.fields.items() if key not in binary}
    group = text.get("group", "").rpartition(":")[2]
    id = collections[name].id if name in collections else None
    return StoredJob(
        old.id,
        kind,
        collection=name,
        collection_id=id,
        file=file,
        annotation=annotation,
        owner=text["owner"],
        lane=text.get("lane", "interactive"),
        group={"fits": fits(name), "uploads": uploads(id), "": None}.get(group, group),
        keep=int(text.get("keep", 0)) / 1000,
        created=int(text["created"]) / 1000,
        state=text["state"],
        outcome=old.fields.get("outcome"),
    )


def _resumed(store: Store, transaction: Transaction, job: StoredJob, work: bytes) -> StoredJob:
    """An open job with today's message. An edit is made now, since it no longer needs a worker."""
    fields = msgspec.msgpack.decode(work)
    if fields["type"] == "Prepare":  # whatever needed the model will ask for it again
        return _resumed(store, transaction, job, fields["then"])
    if fields["type"] == "Forget":
        return _forgotten(store, transaction, job, fields.get("example"), fields.get("concept"))
    if fields["type"] in RENAMED:
        return job.doing(_message(fields))
    if fields["type"] in ("Complete", "Explain"):  # their askers have gone
        return job.cancelled()
    edit = msgspec.convert(fields, _Edit)
    try:
        locked = store.collections.lock(transaction, job.collection_id)
        change = partial(edit.made, store.collections.taxonomy(locked))
        rest = editing.edit(store, transaction, locked, {edit.annotation: None}, change)
    except SiaError as error:
        return job.failed(error.status, str(error))
    return job.doing(rest) if rest else job.done()


def _forgotten(
    store: Store, transaction: Transaction, job: StoredJob, example: str | None, concept: str | None
) -> StoredJob:
    """Remove the examples now, and leave the job to fit."""
    try:
        locked = store.collections.lock(transaction, job.collection_id)
        ids = [example] if example else []
        if concept:
            taxonomy = store.collections.taxonomy(locked)
            below = set(taxonomy.descendants(concept))
            ids = [e.id for e in store.examples.all(locked) if e.concept_in(taxonomy) in below]
    except SiaError as error:
        return job.failed(error.status, str(error))
    store.examples.remove(transaction, locked, ids)
    return job.doing(messages.CompileTaxonomy())


def _message(fields: dict[str, Any]) -> messages.Message:
    if compiled := fields.get("compiled"):
        return messages.CompileTaxonomy(fields.get("profile"), compiled["vocabulary"])
    if fields.get("again"):
        return messages.DescribeAgain((fields["example"]["id"],), fields["profile"], ())
    kind = RENAMED[fields.pop("type")]
    fields.pop("after", None)  # a cursor of format 1, so the pages start again
    if "search" in fields:
        del fields["search"]["type"]
    if "draft" in fields:
        fields["draft"] = format_1.record(fields["draft"])
    return msgspec.convert(fields, kind)
