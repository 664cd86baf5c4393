"""The `annotate` queue: stores the machine's answers, and suggests what to write of an image."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from sia_annotator import templates
from sia_shared.domain import revise
from sia_shared.domain.copies import is_marked
from sia_shared.domain.records import UNANSWERED
from sia_shared.errors import NotFound
from sia_shared.queue.step import Done, Handlers, Outcome, Step, Together
from sia_shared.store import sharing
from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Transaction
from sia_shared.store.store import Store
from sia_shared.wire import messages
from sia_shared.words.concept_space import concepts_in


def load() -> Handlers:
    return {messages.StoreDraft: Together(store_drafts), messages.SuggestTemplate: suggest}


def store_drafts(
    drafts: Sequence[messages.StoreDraft],
    store: Store,
    transaction: Transaction,
    locked: StoredCollection,
) -> list[Outcome]:
    ids, uploads = [each.draft.id for each in drafts], [each.draft for each in drafts]
    sharing.identify_older(store, transaction, locked, [d for d in uploads if d.image.original])
    old = store.annotations.read(ids, vectors=True)
    drawn = {
        e.draft.id: old[e.draft.id] for e in drafts if e.cause == "drawing" and e.draft.id in old
    }
    old |= sharing.with_copies(store, locked, drawn)
    now = store.annotations.now()
    first_seen = [replace(draft, created=now) for draft in uploads if draft.id not in old]
    arrivals = {each.id: each for each in sharing.inheriting(store, locked, first_seen)}
    new, outcomes = dict(old), list[Outcome]()
    for message in drafts:
        draft, cause = message.draft, message.cause
        if draft.id in new and cause == "drawing":
            new = sharing.edited(new, [draft.id], partial(revise.merged, draft=draft, cause=cause))
        elif draft.id in new:
            new[draft.id] = revise.merged(new[draft.id], draft, cause)
        elif cause == "upload":
            new[draft.id] = arrivals[draft.id]
        else:
            raise NotFound("the annotation was deleted meanwhile")
        # A new copy of a photo that has taught was ranked against its own examples.
        echoing = draft.id not in old and is_marked(new[draft.id])
        if echoing or revise.unanswered(new[draft.id], draft):
            outcomes.append(messages.RankAgain(draft.id))
        else:
            outcomes.append(Done())
            first, *_ = draft.whole.answers or [UNANSWERED]
            transaction.counts[f"verdict:{first.verdict}"] += 1
    store.annotations.save(transaction, locked, new.values(), old)
    identified = {new[id].photo for id in ids if id in old and new[id].photo != old[id].photo}
    sharing.reconcile(store, transaction, locked, identified)
    return outcomes


def suggest(message: messages.SuggestTemplate, step: Step) -> Outcome:
    store, scores = step.store, dict(message.similar)
    others = store.presented([message.annotation, *scores])
    if (annotation := others.pop(message.annotation, None)) is None:
        raise NotFound("the annotation was deleted meanwhile")
    similar = [(other, min(max(scores[id], 0), 1)) for id, other in others.items()]
    taxonomy = store.collections.taxonomy(store.collections.by_id(step.collection.id))
    counts = store.annotations.links(step.collection, taxonomy, concepts_in(annotation))
    return Done(templates.suggest(annotation, taxonomy, similar, counts))
