"""Makes a fit, and the change that it was of, a collection's next revision. Or else discards it."""

import hashlib
from dataclasses import replace as amend
from functools import partial

import msgspec
from msgspec.structs import replace

from sia_ranker.jobs.previewing import compared
from sia_shared.domain import revise
from sia_shared.domain.records import Record, StoredExample
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.queue.step import Step
from sia_shared.store import editing, history
from sia_shared.store.history import Entry
from sia_shared.wire.api import Learned
from sia_shared.wire.history import ChangeReport
from sia_shared.wire.plans import Corrections, Lesson, Plan


class Publication:
    """A planned change, with all that is slow to prepare done before the collection is locked."""

    def __init__(self, plan: Plan, step: Step) -> None:
        self._plan, self._step = plan, step
        self._taxonomy = msgspec.json.encode(plan.state.taxonomy)
        self._vocabulary = step.store.read(plan.vocabulary) if plan.vocabulary else None
        self._state = history.packed(plan.state) if plan.recorded else b""
        self._before = history.packed(plan.unrecorded) if plan.recorded and plan.unrecorded else b""

    @property
    def is_idle(self) -> bool:
        """Whether the change leaves the taxonomy as it is, and is not worth a place in history."""
        same = hashlib.sha256(self._taxonomy).hexdigest() == self._plan.basis.taxonomy
        return same and not self._plan.recorded

    def is_overtaken(self) -> bool:
        """Whether the locked collection has changed in a way that the plan did not reckon with."""
        plan, store, locked = self._plan, self._step.store, self._step.locked
        ids = {each.id for each in plan.put}
        all_held = len(store.examples.held(locked, ids)) == len(ids)
        if store.history.basis(locked) != plan.basis or not all_held:
            return True
        taxonomy, seen = plan.state.taxonomy, {*plan.removed, *(e.id for e in plan.state.examples)}
        later = (e for e in store.examples.all(locked) if e.id not in seen and not e.negative)
        return any(taxonomy.concepts[iri].retired for e in later if (iri := e.concept_in(taxonomy)))

    def write(self, revision: int, earlier: Learned, learned: Learned) -> ChangeReport:
        """Store the change as this revision, and return its report."""
        plan, store, locked = self._plan, self._step.store, self._step.locked
        transaction, examples = self._step.transaction, store.examples
        change = compared(plan.change, earlier, learned)
        last = next(reversed(store.history.entries(locked)), None)
        if self._before and change.undo is not None:
            was = ChangeReport(action="as it stood", revision=change.undo)
            back, vocabulary = (last.back, last.vocabulary) if last else (None, change.undo)
            last = Entry(change.undo, transaction.now, back, was, Corrections(), vocabulary)
            store.history.record(transaction, locked, last, self._before)

        store.collections.put_document(transaction, locked, "taxonomy", self._taxonomy)
        if change.new_vocabulary:
            store.collections.put_document(transaction, locked, "vocabulary", self._vocabulary)
        chosen = {name: getattr(plan.state.settings, name) for name in plan.settings}
        settings = amend(locked.settings, **chosen)
        store.collections.update(transaction, locked, settings=settings, state="live")
        examples.set_aside(transaction, locked, plan.removed)
        examples.put(transaction, locked, plan.put)
        examples.drop_sent(transaction, locked, plan.spare)
        self._relabel(revision)
        if not plan.recorded:
            return amend(change, undo=None)
        change = amend(change, revision=revision)
        vocabulary = last.vocabulary if last and not change.new_vocabulary else revision
        entry = Entry(revision, transaction.now, plan.back, change, plan.corrections, vocabulary)
        store.history.record(transaction, locked, entry, self._state)
        return change

    def _relabel(self, revision: int) -> None:
        """Have each correction whose example was moved say so too."""
        plan, store, transaction = self._plan, self._step.store, self._step.transaction
        if not (moves := {each.id: each.after.concept for each in plan.corrections.relabelled}):
            return
        examples, locked = store.examples, store.collections.lock(transaction, self._step.locked.id)
        moved = [replace(each, concept=moves[each.id]) for each in examples.held(locked, moves)]
        examples.put(transaction, locked, moved)
        for example in moved:
            seen = dict.fromkeys(examples.annotations_of(locked, example))
            move = partial(_corrected, example, revision, plan.state.taxonomy)
            editing.edit(store, transaction, locked, seen, move)
        forgotten = set(plan.corrections.forgotten)
        again = [each.id for each in examples.all(locked) if Lesson.of(each) in forgotten]
        examples.set_aside(transaction, locked, again)


def discard(plan: Plan, step: Step) -> None:
    """Remove what a dry run has stored, and its collection if that was not there before."""
    step.store.examples.drop_sent(step.transaction, step.locked, plan.spare)
    step.store.collections.remove_if_unmade(step.transaction, step.locked.id, step.job.id)


def _corrected(example: StoredExample, revision: int, taxonomy: Taxonomy, record: Record) -> Record:
    """The record with the example's concept in place of the one that it once gave that example."""
    given, _ = revise.lessons(record).get(example.id, (None, None))
    if not (given and given.image and given.concept and example.concept):
        return record
    box = next((part.box for part in record.regions if part.box == given.image.box), None)
    record = revise.undone(record, box, [taxonomy.current(given.concept)], taxonomy)
    return revise.judged(record, box, example.concept, True, revision, taxonomy)
