"""Fits a collection, or what a planned change leaves of it, and then shows or publishes that."""

from collections import defaultdict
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
from sia_ranker.jobs.models import Models, Pending, placed, snapshot
from sia_ranker.jobs.naming import Wanted, encode_meanwhile
from sia_ranker.jobs.previewing import compared, preview
from sia_ranker.jobs.publishing import Publication, discard
from sia_shared.domain.descriptors import NAMING, Profile, plain_name
from sia_shared.domain.records import StoredExample
from sia_shared.domain.vectors import covers
from sia_shared.errors import Conflict, from_status
from sia_shared.queue.step import Done, Later, Outcome, Step
from sia_shared.settings import DAY
from sia_shared.store.collections import StoredCollection
from sia_shared.store.jobs import new_job
from sia_shared.wire import messages
from sia_shared.wire.api import CollectionSettings, Learned
from sia_shared.wire.plans import Plan
from sia_shared.wire.reports import Tuning


def fit_collection(live: Models, message: messages.FitCollection, step: Step) -> Outcome:
    collection, store, planned = step.collection, step.store, message.planned
    if (message.awaiting or message.completing) and not _described(step, message):
        return Later(message, 1)
    plan = msgspec.json.decode(store.read(planned.plan), type=Plan) if planned else None
    if planned and plan and plan.basis != store.history.basis(collection):
        return planned.asked
    changes = store.examples.changed(collection)
    last = snapshot(store, collection.snapshot) if collection.snapshot else None
    if message.background and (last or not collection.snapshot) and not changes:
        return Done()
    chosen = plan.state if plan else collection
    if message.models is None and _must_find_models(chosen.settings.models, message, collection):
        return messages.FindOwnModels(chosen.settings.models, message)

    models = collection.models if message.models is None else message.models
    taxonomy = plan.state.taxonomy if plan else step.taxonomy
    subject = not collection.starter and any(not each.several for each in taxonomy.declared)
    tuning = _tuning(chosen.profile, chosen.settings, models, subject)
    wanted = Wanted.of(taxonomy, store) if NAMING in tuning.audible else Wanted()
    if encoding := wanted.first(message, collection.name):
        return encoding
    stored = store.examples.all(collection)
    examples = list(placed(step, plan.applied_to(stored) if plan else stored, taxonomy))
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
    earlier, reports = store.collections.learned(collection), model.reports(taxonomy)
    learned = Learned(
        vocabulary=plan.state.report if plan else earlier.vocabulary,
        fit=reports[taxonomy.facets[0].name],
        facets=reports,
        audit=audit,
    )
    if planned and plan and planned.asked.dry_run:
        try:
            present = live.of(step) if last else None
        except Pending:
            return message  # another fit has been published meanwhile
        shown = preview(step, plan, (present, model), compared(plan.change, earlier, learned))
        discard(plan, step)
        return Done(amend(learned, change=shown))

    blob = step.keep(_saved(model)) if model.facets else None
    publication = Publication(plan, step) if plan else None
    transaction, locked = step.transaction, step.locked
    if (locked.fitted, locked.taxonomy) != (collection.fitted, collection.taxonomy):
        return message  # someone else has published first
    if planned and publication and publication.is_overtaken():
        return planned.asked
    learned = amend(learned, encoding=encode_meanwhile(step, wanted, earlier.encoding))
    store.collections.put_document(transaction, locked, "learned", msgspec.json.encode(learned))
    fitted = {"profile": tuning.profile, "models": tuning.models, "fitted": transaction.now}
    store.collections.update(transaction, locked, snapshot=blob, **fitted)
    store.examples.settle(transaction, locked, max(changes.values(), default=0))
    # Learning the same again is no reason to answer every stored annotation again.
    is_idle = publication.is_idle if publication else not message.background
    is_idle = is_idle and blob == locked.snapshot and not changes
    revision = locked.revision if is_idle else store.collections.revise(transaction, locked)
    change = publication.write(revision, earlier, learned) if publication else None
    return Done(amend(learned, change=change))


def _must_find_models(
    named: tuple[str, ...], message: messages.FitCollection, collection: StoredCollection
) -> bool:
    """Whether to look at the operator's models anew. A refit keeps the versions that it has."""
    return named != tuple(map(plain_name, collection.models)) or bool(named and message.planned)


def _tuning(
    profile: Profile, settings: CollectionSettings, models: tuple[str, ...], subject: bool
) -> Tuning:
    """The settings, less the factors of descriptors that this fit does not use."""
    tuning = Tuning(profile=profile, precision=settings.precision, models=models, subject=subject)
    used = set(map(plain_name, tuning.descriptors))
    return amend(tuning, factors={name: f for name, f in settings.factors.items() if name in used})


def _describe_again(step: Step, stale: Sequence[StoredExample], tuning: Tuning) -> tuple[str, ...]:
    """Open a job for each photo that lacks some of the fit's vectors, and give their ids."""
    if any(example.image is None for example in stale):
        raise Conflict(f"the starter's vectors lack what the {tuning.profile} profile needs")
    alike = defaultdict(list)
    for each in stale:
        alike[each.image, each.folder is None and each.id].append(each)
    options = {"lane": "bulk", "group": step.job.id, "keep": DAY}
    jobs = [
        new_job(
            "example",
            messages.DescribeAgain(tuple(e.id for e in own), tuning.profile, tuning.extras),
            step.collection,
            file=own[0].file,
            **options,
        )
        for own in alike.values()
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
