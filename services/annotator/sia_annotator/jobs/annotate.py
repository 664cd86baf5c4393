"""The `annotate` queue: stores the machine's answers, and suggests what to write of an image."""

from collections.abc import Sequence

from msgspec.structs import replace

from sia_annotator import templates
from sia_shared.domain import revise
from sia_shared.domain.records import UNANSWERED
from sia_shared.errors import NotFound
from sia_shared.queue.step import Done, Handlers, Outcome, Step, Together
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
    old = store.annotations.read([each.draft.id for each in drafts], vectors=True)
    new, outcomes = dict(old), list[Outcome]()
    for message in drafts:
        draft, before = message.draft, new.get(message.draft.id)
        if before:
            new[draft.id] = revise.merged(before, draft, message.cause)
        elif message.cause == "upload":
            new[draft.id] = replace(draft, created=round(transaction.now * 1e6))
        else:
            raise NotFound("the annotation was deleted meanwhile")
        if revise.unanswered(new[draft.id], draft):
            outcomes.append(messages.RankAgain(draft.id))
        else:
            outcomes.append(Done())
            first, *_ = draft.whole.answers or [UNANSWERED]
            transaction.counts[f"verdict:{first.verdict}"] += 1
    store.annotations.save(transaction, locked, new.values(), old)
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
