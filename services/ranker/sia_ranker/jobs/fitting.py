"""Fits a collection and publishes the snapshot, with its taxonomy, as one new revision."""

from collections.abc import Sequence
from dataclasses import replace as amend
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from sia_ranker.evaluation.auditing import audited
from sia_ranker.facets.fit import fit_facets
from sia_ranker.facets.model import CollectionModel
from sia_ranker.jobs import auditing
from sia_ranker.jobs.models import placed, snapshot
from sia_ranker.jobs.naming import Wanted, encode_meanwhile
from sia_shared.domain.descriptors import NAMING, plain_name
from sia_shared.domain.records import StoredExample
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import covers
from sia_shared.errors import Conflict, from_status
from sia_shared.queue.step import Done, Later, Outcome, Step
from sia_shared.settings import DAY
from sia_shared.store.collections import Document, StoredCollection
from sia_shared.store.jobs import new_job
from sia_shared.wire import messages
from sia_shared.wire.api import Learned
from sia_shared.wire.reports import Tuning


def fit_collection(message: messages.FitCollection, step: Step) -> Outcome:
    collection, store, compiled = step.collection, step.store, message.compiled
    if (message.awaiting or message.completing) and not _described(step, message):
        return Later(message, 1)
    if compiled and compiled.replaces != collection.taxonomy:
        return messages.CompileTaxonomy(message.profile, compiled.vocabulary)
    changes = store.examples.changed(collection)
    last = snapshot(store, collection.snapshot) if collection.snapshot else None
    if message.background and (last or not collection.snapshot) and not changes:
        return Done()
    if message.models is None and _must_find_models(message, collection):
        return messages.FindOwnModels(collection.settings.models, message)

    built = compiled and store.read(compiled.taxonomy)
    taxonomy = msgspec.json.decode(built, type=Taxonomy) if built else step.taxonomy
    tuning = _tuning(message, collection, taxonomy)
    wanted = Wanted.of(taxonomy, store) if NAMING in tuning.audible else Wanted()
    if encoding := wanted.first(message, collection.name):
        return encoding
    examples = list(placed(step, store.examples.all(collection), taxonomy))
    if stale := [each for each, e in examples if not covers(e.vectors, tuning.descriptors)]:
        return replace(message, awaiting=_describe_again(step, stale, tuning))
    sample, lacking = auditing.read_sample(step, taxonomy, tuning.descriptors)
    if lacking and not message.completing:
        auditing.complete(step, lacking, tuning.descriptors)
        return replace(message, completing=True)

    # Feedback refits only the facets that it was about. A fit that is asked for does them all.
    reused = last if message.background else None
    fit = partial(fit_facets, taxonomy=taxonomy, tuning=tuning, names=wanted.names(store))
    model, audit = fit(taught := [e for _, e in examples], earlier=reused), None
    if sample:
        again = partial(fit, earlier=model)
        model, audit = audited(model, taught, again, sample, taxonomy, tuning.precision)
    blob, reports = step.keep(_saved(model)) if model.facets else None, model.reports(taxonomy)
    documents: dict[Document, bytes | None] = {
        "taxonomy": built or None,
        "vocabulary": store.read(compiled.vocabulary) if compiled and compiled.vocabulary else None,
    }
    earlier = store.collections.learned(collection)
    transaction, locked = step.transaction, step.locked
    if (locked.fitted, locked.taxonomy) != (collection.fitted, collection.taxonomy):
        return message  # someone else has published first
    learned = Learned(
        vocabulary=compiled.report if compiled else earlier.vocabulary,
        fit=reports[taxonomy.facets[0].name],
        facets=reports,
        audit=audit,
        encoding=encode_meanwhile(step, wanted, earlier.encoding),
    )
    documents["learned"] = msgspec.json.encode(learned)
    for kind, data in documents.items():
        if data is not None:
            store.collections.put_document(transaction, locked, kind, data)
    chosen = {"profile": tuning.profile, "models": tuning.models}
    store.collections.update(transaction, locked, snapshot=blob, fitted=transaction.now, **chosen)
    store.collections.revise(transaction, locked)
    store.examples.settle(transaction, locked, max(changes.values(), default=0))
    return Done(learned)


def _must_find_models(message: messages.FitCollection, collection: StoredCollection) -> bool:
    """Whether to look at the operator's models anew. A refit keeps the versions that it has."""
    named = collection.settings.models
    return named != tuple(map(plain_name, collection.models)) or bool(named and message.compiled)


def _tuning(
    message: messages.FitCollection, collection: StoredCollection, taxonomy: Taxonomy
) -> Tuning:
    """The collection's settings, less the factors of descriptors that this fit does not use."""
    settings = collection.settings
    tuning = Tuning(
        profile=message.profile or collection.profile,
        precision=settings.precision,
        models=collection.models if message.models is None else message.models,
        subject=not collection.starter and any(not each.several for each in taxonomy.declared),
    )
    used = set(map(plain_name, tuning.descriptors))
    return amend(tuning, factors={name: f for name, f in settings.factors.items() if name in used})


def _describe_again(step: Step, stale: Sequence[StoredExample], tuning: Tuning) -> tuple[str, ...]:
    """Open a job for each example that lacks some of the fit's vectors, and give their ids."""
    if any(example.image is None for example in stale):
        raise Conflict(f"the starter's vectors lack what the {tuning.profile} profile needs")
    message = partial(messages.DescribeExample, profile=tuning.profile, models=tuning.extras)
    options = {"lane": "bulk", "group": step.job.id, "keep": DAY}
    jobs = [
        new_job("example", message(each, again=True), step.collection, file=each.file, **options)
        for each in stale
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


def _saved(model: CollectionModel) -> bytes:
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder, "snapshot"))
        return path.read_bytes()
