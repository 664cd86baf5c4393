"""Plans a change to a collection in full. The ranker then fits it, and shows or publishes it."""

from collections.abc import Sequence
from dataclasses import replace as amend

import msgspec
from msgspec.structs import replace

from sia_annotator.changes.differences import Differences
from sia_annotator.changes.following import Listing
from sia_annotator.changes.rollback import corrections_between, rolled_back
from sia_annotator.changes.sources import photo_of
from sia_annotator.changes.teaching import Teaching
from sia_shared import starter
from sia_shared.domain.records import StoredExample
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import BadInput, Conflict, NotFound
from sia_shared.paging import pages
from sia_shared.queue.step import Later, Outcome, Step
from sia_shared.store.collections import uploads
from sia_shared.store.history import Entry
from sia_shared.wire import messages
from sia_shared.wire.changes import Change
from sia_shared.wire.history import ChangeReport
from sia_shared.wire.plans import Basis, Plan, State, keeping
from sia_shared.words import iris

PAGE = 1000


class _Present:
    """A collection as it is `now`, and as it was `settled` by its last change and corrections.

    The two differ by the examples and settings that are waiting for a fit.
    """

    def __init__(self, step: Step) -> None:
        collection, store = step.collection, step.store
        self.entries = store.history.entries(collection)
        last = self.entries[-1] if self.entries else None
        self.basis = Basis(collection.taxonomy, last.revision if last else None)
        self.vocabulary = store.collections.document(collection, "vocabulary")
        root = iris.named_concept(iris.COLLECTIONS + iris.slug(collection.name), collection.name)
        self.now = now = State(
            collection.profile,
            collection.settings,
            step.taxonomy if collection.taxonomy else Taxonomy(root.iri, {root.iri: root}),
            store.examples.all(collection),
            store.collections.learned(collection).vocabulary,
        )
        if recorded := last and store.history.state(collection, last):
            known = {each.id for each in recorded.examples}
            examples = [each for each in now.examples if each.id in known or each.folder is None]
            settings = keeping(recorded.settings, now.settings)
        else:
            examples = [each for each in now.examples if each.concept_in(now.taxonomy)]
            settings = now.settings
        self.settled = replace(now, examples=examples, settings=settings)
        is_new = collection.taxonomy is None or step.job.kind == "import"
        self.is_recorded = is_new or bool(recorded and recorded.taxonomy == now.taxonomy)
        self.revision = self.basis.revision if self.is_recorded else collection.revision
        """Where a rollback finds the settled state."""

    @property
    def waiting(self) -> list[StoredExample]:
        settled = {each.id for each in self.settled.examples}
        return [each for each in self.now.examples if each.id not in settled]


def plan_change(message: messages.CompileTaxonomy, step: Step) -> Outcome:
    if step.store.jobs.open_in(uploads(step.collection.id), until=step.job.created):
        return Later(message)
    change = Change()
    if message.change:
        change = msgspec.json.decode(step.store.read(message.change), type=Change)
    sent = [] if message.keep else [each.photo for each in change.photos if each.photo]
    try:
        return _plan_change(message, change, sent, step)
    except BadInput:
        # A real change leaves its photos for a while, so that the next attempt need not send them.
        if message.dry_run:
            with step.store.writing() as transaction:
                locked = step.store.collections.lock(transaction, step.collection.id)
                step.store.examples.drop_sent(transaction, locked, sent)
        raise


def plan_rollback(message: messages.PlanRollback, step: Step) -> Outcome:
    collection, store, present = step.collection, step.store, _Present(step)
    entry = _target(present.entries, message.revision, collection.name, collection.revision)
    if (target := store.history.state(collection, entry)) is None:
        return message  # the history has been shortened meanwhile
    since = [each.corrections for each in present.entries if each.revision > entry.revision]
    after, corrections = rolled_back(target, present.now, since, store.examples.removed(collection))
    ids = {each.id for each in after.examples}
    after.examples.extend(each for each in present.waiting if each.id not in ids)
    if len(store.examples.held(collection, ids)) < len(ids):
        raise Conflict(f"some examples of revision {entry.revision} are no longer kept")
    vocabulary = store.history.vocabulary(collection, entry)
    is_other = vocabulary != present.vocabulary
    report = Differences(present.now, after).report(
        f"roll back to revision {entry.revision}", new_vocabulary=is_other
    )
    plan = _plan(
        present,
        after,
        report,
        step.keep(vocabulary) if is_other and vocabulary is not None else None,
    )
    plan = replace(plan, corrections=corrections)
    if message.revision is None:  # so that the next goes further back
        plan = replace(plan, back=entry.back, recorded=True)
    return _fit(plan, message, step)


def _plan_change(
    message: messages.CompileTaxonomy, change: Change, sent: list[str], step: Step
) -> Outcome:
    collection, store, present = step.collection, step.store, _Present(step)
    vocabulary = store.read(message.vocabulary) if message.vocabulary else present.vocabulary
    is_other = vocabulary != present.vocabulary
    if vocabulary is None and collection.starter:
        vocabulary = starter.vocabulary()
    described = store.examples.of_photos(collection, {e.photo for e in change.photos if e.photo})
    if lost := next((e for e in change.photos if e.photo and e.photo not in described), None):
        raise Conflict(f"{lost.file} has not been sent, or is no longer kept; send it again")
    images = {key: each.image for key, each in described.items() if each.image}

    teaching = Teaching(collection.name, present.now, vocabulary, is_new=not collection.taxonomy)
    teaching.configure(message.profile, change.settings)
    if collection.taxonomy and step.job.kind == "fit" and not change.photos:
        teaching.take_in(added := [each for each in present.waiting if each.image])
        described = {photo_of(each): each for each in added}
    source = change.source or f"listing:{step.job.id}"
    teaching.follow(Listing(change.photos, images, source, step.job.created), prune=change.prune)
    teaching.edit(change.edits)
    # Edits and imports are never refused for what was wrong before, since they may be the way out.
    after = teaching.built(
        stored=not message.vocabulary,
        strict=step.job.kind == "fit",
        is_whole=not message.vocabulary or bool(change.photos or change.settings.get("facets")),
    )

    ids = {each.id for each in after.examples}
    removed = [each for each in present.waiting if change.edits and each.id not in ids]
    before = replace(present.settled, examples=[*present.settled.examples, *removed])
    report = Differences(before, after).report(
        "import" if step.job.kind == "import" else change.in_words(bool(message.vocabulary)),
        new_vocabulary=is_other,
        missing=teaching.missing,
        left_out=teaching.left_out,
    )
    plan = _plan(present, after, amend(report, joined=teaching.joined), message.vocabulary)
    held = {each.id for each in store.examples.held(collection, {each.id for each in plan.put})}
    new = [each for each in plan.put if each.id not in held]
    spare, corrections = (
        [*sent, *(each.id for each in new)],
        corrections_between(present.now, after),
    )
    outcome = _fit(replace(plan, spare=spare, corrections=corrections), message, step)
    _store_spare(step, new, [described[photo_of(each)] for each in new])
    return outcome


def _plan(present: _Present, after: State, report: ChangeReport, vocabulary: str | None) -> Plan:
    now, ids = {each.id: each for each in present.now.examples}, {e.id for e in after.examples}
    was = present.now.settings.by_name()
    return Plan(
        basis=present.basis,
        state=after,
        change=amend(report, undo=present.revision),
        put=[each for each in after.examples if now.get(each.id) != each],
        removed=[id for id in now if id not in ids],
        settings=[name for name, value in after.settings.by_name().items() if value != was[name]],
        vocabulary=vocabulary,
        unrecorded=None if present.is_recorded else present.settled,
        recorded=report.changes_anything or present.revision is None,
        back=present.revision,
    )


def _fit(
    plan: Plan, asked: messages.CompileTaxonomy | messages.PlanRollback, step: Step
) -> messages.FitCollection:
    return messages.FitCollection(messages.Planned(step.keep(msgspec.json.encode(plan)), asked))


def _store_spare(
    step: Step, new: Sequence[StoredExample], described: Sequence[StoredExample]
) -> None:
    """Store each new example with its photo's vectors, where the fit can find it."""
    if not new:
        return
    examples, locked = step.store.examples, step.locked
    there = {each.id for each in examples.held(locked, {each.id for each in new})}
    for page in pages(zip(new, described, strict=True), PAGE):
        vectors = {e.id: v for e, v in examples.with_vectors(locked, [own for _, own in page])}
        rows = [(e, vectors[own.id]) for e, own in page if own.id in vectors and e.id not in there]
        examples.save(step.transaction, locked, rows, spare=True)


def _target(entries: Sequence[Entry], revision: int | None, name: str, latest: int) -> Entry:
    """The entry of a revision, or else the one before the last change."""
    if not entries or (revision is None and entries[-1].back is None):
        raise Conflict(f"{name} has no earlier state to go back to; see `sia history {name}`")
    wanted = entries[-1].back or 0 if revision is None else revision
    if wanted > latest:
        raise NotFound(f"{name} has no revision {wanted}; its latest is {latest}")
    if wanted < (oldest := entries[0].revision):
        raise NotFound(f"the history of {name} goes back to revision {oldest}, not to {wanted}")
    # The revisions between two entries differ only by corrections, which are kept anyway.
    return [each for each in entries if each.revision <= wanted][-1]
