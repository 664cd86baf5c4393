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
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import covers
from sia_shared.errors import Conflict, from_status
from sia_shared.queue.step import Done, Later, Outcome, Step
from sia_shared.settings import DAY
from sia_shared.store.collections import Document
from sia_shared.store.jobs import new_job
from sia_shared.wire import messages
from sia_shared.wire.api import Learned
from sia_shared.wire.reports import Tuning


def fit_collection(message: messages.FitCollection, step: Step) -> Outcome:
    collection, store, compiled = step.collection, step.store, message.compiled
    if message.awaiting and not _described(step, message):
        return Later(message, 1)
    if compiled and compiled.replaces != collection.taxonomy:
        return messages.CompileTaxonomy(message.profile, compiled.vocabulary)
    changes = store.examples.changed(collection)
    usable = collection.snapshot is None or snapshot(store, collection.snapshot)
    if message.background and usable and not changes:
        return Done()

    profile, built = (
        message.profile or collection.profile,
        compiled and store.read(compiled.taxonomy),
    )
    taxonomy = msgspec.json.decode(built, type=Taxonomy) if built else step.taxonomy
    examples = list(placed(step, store.examples.all(collection), taxonomy))
    if stale := [each for each, e in examples if not covers(e.vectors, PROFILES[profile])]:
        return replace(message, awaiting=_describe_again(step, stale, profile))

    blob, report = None, None
    if any(not example.negative for _, example in examples):
        settings = collection.settings
        factors = {name: f for name, f in settings.factors.items() if name in PROFILES[profile]}
        tuning = Tuning(profile=profile, precision=settings.precision, factors=factors)
        model, report = fit([example for _, example in examples], taxonomy, tuning)
        blob = step.keep(_saved(model))
    learned = amend(store.collections.learned(collection), fit=report)
    if compiled:
        learned = Learned(vocabulary=compiled.report, fit=report)
    documents: dict[Document, bytes | None] = {
        "learned": msgspec.json.encode(learned),
        "taxonomy": built or None,
        "vocabulary": store.read(compiled.vocabulary) if compiled and compiled.vocabulary else None,
    }
    transaction, locked = step.transaction, step.locked
    if (locked.fitted, locked.taxonomy) != (collection.fitted, collection.taxonomy):
        return message  # someone else has published first
    for kind, data in documents.items():
        if data is not None:
            store.collections.put_document(transaction, locked, kind, data)
    store.collections.update(
        transaction, locked, profile=profile, snapshot=blob, fitted=transaction.now
    )
    store.collections.revise(transaction, locked)
    store.examples.settle(transaction, locked, max(changes.values(), default=0))
    return Done(learned)


def _describe_again(
    step: Step, stale: Sequence[StoredExample], profile: Profile
) -> tuple[str, ...]:
    """Open a job for each example that lacks some of the profile's vectors, and give their ids."""
    if any(example.image is None for example in stale):
        raise Conflict(f"the starter's vectors lack what the {profile} profile needs")
    options = {"lane": "bulk", "group": step.job.id, "keep": DAY}
    jobs = [
        new_job("example", again, step.collection, file=again.example.file, **options)
        for again in (messages.DescribeExample(each, profile, again=True) for each in stale)
    ]
    return tuple(job.id for job in step.store.jobs.open(step.transaction, jobs))


def _described(step: Step, message: messages.FitCollection) -> bool:
    """Whether the examples' jobs have all ended. One that failed fails the fit."""
    if step.store.jobs.open_in(step.job.id):
        return False
    for job in step.store.jobs.read(message.awaiting):
        if job and (problem := job.problem):
            raise from_status(problem.status, f"{job.file}: {problem.detail}")
    return True


def _saved(model: Model) -> bytes:
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder, "snapshot"))
        return path.read_bytes()
