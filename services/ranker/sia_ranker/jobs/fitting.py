"""Fits a collection and publishes the snapshot, with its taxonomy, as one new revision."""

from collections.abc import Sequence
from dataclasses import replace as amend
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from sia_ranker.answering.model import Model
from sia_ranker.fitting.fit import fit
from sia_ranker.jobs.models import placed, snapshot
from sia_shared.domain.descriptors import PROFILES, Profile
from sia_shared.domain.records import StoredExample
from sia_shared.domain.vectors import covers
from sia_shared.errors import Conflict, from_status
from sia_shared.queue.job import Done, Job, Later, Outcome
from sia_shared.settings import DAY
from sia_shared.store.ledger import Order, Ticket
from sia_shared.wire import work
from sia_shared.wire.api import Learned
from sia_shared.wire.reports import Tuning


def fit_collection(message: work.Fit, job: Job) -> Outcome:
    collection, store, compiled = job.collection, job.store, message.compiled
    if message.awaiting and not _described(job, message):
        return Later(message, 1)
    if compiled and compiled.replaces != collection.taxonomy:
        return work.Compile(message.profile, compiled.vocabulary)
    changes = store.examples.changed(job.name)
    usable = collection.snapshot is None or snapshot(store, collection.snapshot)
    if message.background and usable and not changes:
        return Done()

    profile = message.profile or collection.profile
    taxonomy = store.collections.taxonomy_at(compiled.taxonomy) if compiled else job.taxonomy
    examples = list(placed(job, store.examples.all(collection), taxonomy))
    if stale := [each for each, e in examples if not covers(e.vectors, PROFILES[profile])]:
        return replace(message, awaiting=_describe_again(job, stale, profile))

    blob, report = None, None
    if any(not example.negative for _, example in examples):
        settings = collection.settings
        factors = {name: f for name, f in settings.factors.items() if name in PROFILES[profile]}
        tuning = Tuning(profile=profile, precision=settings.precision, factors=factors)
        model, report = fit([example for _, example in examples], taxonomy, tuning)
        blob = job.transaction.put(_saved(model))
    learned = amend(store.collections.learned(collection), fit=report)
    if compiled:
        learned = Learned(vocabulary=compiled.report, fit=report)
    store.collections.publish(
        job.transaction,
        collection,
        profile=profile,
        snapshot=blob,
        taxonomy=compiled.taxonomy if compiled else collection.taxonomy,
        vocabulary=(compiled and compiled.vocabulary) or collection.vocabulary,
        learned=job.transaction.put(msgspec.json.encode(learned)),
    )
    store.examples.settle(job.transaction, job.name, max(changes.values(), default=0))
    return Done(learned)


def _describe_again(job: Job, stale: Sequence[StoredExample], profile: Profile) -> tuple[str, ...]:
    ids = []
    for example in stale:
        if example.image is None:
            raise Conflict(f"the starter's vectors lack what the {profile} profile needs")
        order = Order(
            Ticket("example", job.name, example.file),
            work.DescribeExample(example, profile, again=True),
            "bulk",
            blobs=[example.image.blob],
            group=f"sia:awaited:{job.id}",
            keep=DAY,
        )
        order.place(job.transaction)
        ids.append(order.id)
    return tuple(ids)


def _described(job: Job, message: work.Fit) -> bool:
    """Whether the examples' jobs have all ended. One that failed fails the fit."""
    if job.store.ledger.open_in(f"sia:awaited:{job.id}"):
        return False
    for entry in job.store.ledger.read(message.awaiting):
        if entry and (problem := entry.problem):
            raise from_status(problem.status, f"{entry.ticket.file}: {problem.detail}")
    return True


def _saved(model: Model) -> bytes:
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder, "snapshot"))
        return path.read_bytes()
