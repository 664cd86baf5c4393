"""The `rank` queue: answers drafts, and searches by example."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from sia_ranker.answering.subjects import Subject, merge
from sia_ranker.exploring.similar import Catalog
from sia_ranker.jobs.catalogs import Catalogs
from sia_ranker.jobs.models import Models, Pending
from sia_shared.domain.descriptors import PROFILES
from sia_shared.domain.records import UNANSWERED, Part
from sia_shared.domain.vectors import Vectors, covers, unpack
from sia_shared.errors import Conflict
from sia_shared.queue.job import Done, Handlers, Job, Later, Outcome
from sia_shared.wire import work

DESCRIBED_CONSULTED = 500
"""Suggestions for a template come from so many of the latest descriptions."""


def load() -> Handlers:
    return {
        work.Rank: partial(rank, Models()),
        work.Rerank: rerank,
        work.Search: partial(search, Catalogs()),
        work.FindDescribed: find_described,
    }


def rank(models: Models, message: work.Rank, job: Job) -> Outcome:
    draft, collection = message.draft, job.collection
    try:
        model = models.of(job)
    except Pending:
        return Later(message)
    vectors = [unpack(part.vectors) for part in draft.parts]
    if not all(covers(each, PROFILES[collection.profile]) for each in vectors):
        return work.Describe(draft, collection.profile, message.cause)
    taxonomy = job.taxonomy
    answers = model.answer(vectors, taxonomy) if model else [UNANSWERED] * len(vectors)
    whole, *regions = (replace(p, answer=a) for p, a in zip(draft.parts, answers, strict=True))
    if regions and message.cause == "upload":
        regions = _subjects(regions, whole)
    draft = replace(draft, revision=collection.revision, whole=whole, regions=tuple(regions))
    return work.Publish(draft, message.cause)


def rerank(message: work.Rerank, job: Job) -> Outcome:
    return work.Rank(job.store.annotations.get(message.annotation).record, "redo")


def search(catalogs: Catalogs, message: work.Search, job: Job) -> Outcome:
    like = [_vectors(job, id) for id in message.like]
    if message.query:
        like.append(unpack(message.query))
    unlike = [_vectors(job, id) for id in message.unlike]
    hits = catalogs.of(job).search(like, unlike, work.MOST_HITS)
    return Done(work.Hits([(id, score) for id, score in hits if id not in message.unlike]))


def find_described(message: work.FindDescribed, job: Job) -> Outcome:
    names, catalog = PROFILES[job.collection.profile], Catalog(job.collection.profile)
    ids = job.store.search.ids(job.name, "described", -DESCRIBED_CONSULTED)
    for record in job.store.annotations.records([id for id in ids if id != message.annotation]):
        if covers(vectors := unpack(record.whole.vectors), names):
            catalog.add(record.id, vectors)
    own = unpack(job.store.annotations.get(message.annotation).record.whole.vectors)
    similar = catalog.search([own], [], 10) if covers(own, names) else []
    return work.Suggest(message.annotation, tuple(similar))


def _subjects(candidates: Sequence[Part], whole: Part) -> list[Part]:
    subjects = [
        Subject(part.box, part.area, part.answer, index, part.guess)
        for index, part in enumerate(candidates)
        if part.box
    ]
    return [
        Part(candidates[each.index].vectors, each.answer, box=each.box, area=each.area)
        for each in merge(subjects, whole.answer)
    ]


def _vectors(job: Job, id: str) -> Vectors:
    vectors = unpack(job.store.annotations.get(id, job.name).record.whole.vectors)
    if not covers(vectors, PROFILES[job.collection.profile]):
        raise Conflict(f"annotation {id} was made with other descriptors; refresh the collection")
    return vectors
