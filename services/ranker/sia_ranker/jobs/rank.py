"""The `rank` queue: answers drafts."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from sia_ranker.answering.subjects import Subject, merge
from sia_ranker.jobs.answers import answered
from sia_ranker.jobs.models import Models, Pending, later
from sia_shared.domain.records import Part, Record
from sia_shared.queue.step import Handlers, Outcome, Step
from sia_shared.wire import messages


def load() -> Handlers:
    models = Models()
    return {
        messages.RankDraft: partial(rank, models),
        messages.RankAgain: partial(rank_again, models),
    }


def rank(models: Models, message: messages.RankDraft, step: Step) -> Outcome:
    try:
        model = models.of(step)
    except Pending:
        return later(message, step)
    stored = step.batch.records.get(message.draft.id)
    draft = answered(model, message.draft, step.collection, step.taxonomy, stored)
    if not isinstance(draft, Record):
        return messages.CompleteDraft(message.draft, draft, message.cause)
    if draft.regions and message.cause == "upload":
        draft = replace(draft, regions=tuple(_subjects(draft.regions, draft.whole)))
    return messages.StoreDraft(draft, message.cause)


def rank_again(models: Models, message: messages.RankAgain, step: Step) -> Outcome:
    record = step.store.annotations.get(message.annotation, vectors=True)
    return rank(models, messages.RankDraft(record, "redo"), step)


def _subjects(candidates: Sequence[Part], whole: Part) -> list[Part]:
    """The candidates that stand for a subject each, going by the first facet."""
    subjects = [
        Subject(part.box, part.area, part.answers[0], index, part.guess)
        for index, part in enumerate(candidates)
        if part.box
    ]
    return [
        replace(candidates[each.index], box=each.box, area=each.area, guess=False)
        for each in merge(subjects, whole.answers[0])
    ]
