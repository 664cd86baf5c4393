"""The `rank` queue: answers drafts."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from sia_ranker.answering.subjects import Subject, merge
from sia_ranker.facets.model import CollectionModel
from sia_ranker.jobs.models import Models, Pending, later
from sia_shared.domain.records import UNANSWERED, Part, Record
from sia_shared.domain.revise import lessons
from sia_shared.domain.vectors import Vectors, covers, unpack
from sia_shared.queue.step import Handlers, Outcome, Step
from sia_shared.wire import messages


def load() -> Handlers:
    models = Models()
    return {
        messages.RankDraft: partial(rank, models),
        messages.RankAgain: partial(rank_again, models),
    }


def rank(models: Models, message: messages.RankDraft, step: Step) -> Outcome:
    draft, collection = message.draft, step.collection
    try:
        model = models.of(step)
    except Pending:
        return later(message, step)
    vectors = [unpack(part.vectors) for part in draft.parts]
    taxonomy = step.taxonomy
    if model and (own := _own_examples(draft, step)):
        model = model.amended([], own, taxonomy)
    if any(wanted := tuple(_wanted(each, model, step) for each in vectors)):
        return messages.CompleteDraft(draft, wanted, message.cause)
    answers = model.answers(vectors, taxonomy) if model else [(UNANSWERED,)] * len(vectors)
    whole, *regions = (replace(p, answers=a) for p, a in zip(draft.parts, answers, strict=True))
    if regions and message.cause == "upload":
        regions = _subjects(regions, whole)
    draft = replace(draft, revision=collection.revision, whole=whole, regions=tuple(regions))
    return messages.StoreDraft(draft, message.cause)


def rank_again(models: Models, message: messages.RankAgain, step: Step) -> Outcome:
    record = step.store.annotations.get(message.annotation, vectors=True)
    return rank(models, messages.RankDraft(record, "redo"), step)


def _wanted(vectors: Vectors, model: CollectionModel | None, step: Step) -> tuple[str, ...]:
    """The descriptors that an image lacks for an answer: the first look's, or if in doubt all."""
    needed = model.first_look if model else step.collection.first_look
    if model and covers(vectors, needed) and not covers(vectors, model.descriptors):
        needed = model.descriptors if model.doubts(vectors, step.taxonomy) else needed
    return tuple(name for name in needed if name not in vectors)


def _own_examples(draft: Record, step: Step) -> list[str]:
    """The ids of the examples that this very annotation has given, which it would only echo."""
    stored = step.batch.records.get(draft.id)
    given = lessons(stored).values() if stored else ()
    return [example.id for example, _ in given if not example.negative]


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
