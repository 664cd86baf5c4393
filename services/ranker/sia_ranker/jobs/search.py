"""The `search` queue: search by likeness, of images, of their descriptions, or to words."""

import threading
from itertools import islice
from statistics import fmean

import numpy as np

from sia_ranker.exploring import similar
from sia_ranker.exploring.matching import likeness
from sia_ranker.jobs import indexes
from sia_shared import settings
from sia_shared.domain.annotation import Annotation
from sia_shared.domain.descriptors import NAMING
from sia_shared.domain.present import present
from sia_shared.domain.records import identify
from sia_shared.domain.vectors import TEXT_DTYPE, Vectors, covers, unpack
from sia_shared.errors import Conflict
from sia_shared.query import parse
from sia_shared.query.terms import Showing, unlooked
from sia_shared.queue.step import Done, Handlers, Outcome, Step
from sia_shared.settings import DAY
from sia_shared.store.jobs import new_job
from sia_shared.store.store import Store
from sia_shared.wire import messages
from sia_shared.words.concept_space import concepts_in

DESCRIBED_CONSULTED = 500
"""Suggestions for a template come from so many of the latest descriptions."""
COMPARED = 2000
"""A search compares so many of the latest descriptions, and as many of related concepts."""
UNLIKE_WEIGHT = 0.5


def load() -> Handlers:
    threading.Thread(target=indexes.follow, args=[Store(settings.load())], daemon=True).start()
    return {
        messages.SearchByImage: search_by_image,
        messages.SearchInWords: search_in_words,
        messages.SearchByDescription: search_by_description,
        messages.FindDescribed: find_described,
    }


def search_by_image(message: messages.SearchByImage, step: Step) -> Outcome:
    like = [_vectors(step, id) for id in message.like]
    if message.query:
        like.append(unpack(message.query))
    unlike = [_vectors(step, id) for id in message.unlike]
    names = indexes.searched(step.collection)
    query = similar.query_of(names, like, unlike)
    hits = indexes.search(step.store, step.collection, names, query, messages.MOST_HITS)
    return Done(messages.Hits([(id, score) for id, score in hits if id not in message.unlike]))


def search_in_words(message: messages.SearchInWords, step: Step) -> Outcome:
    store, collection, query = step.store, step.collection, parse(message.query, step.taxonomy)
    # Counted first, so that an image whose look ends meanwhile is not left out of both.
    pending = store.search.page(collection, unlooked(query), limit=1, total=True).total or 0
    among = store.search.serials(collection, query) if message.query.strip() else None
    words = similar.query_of([NAMING], [{NAMING: np.frombuffer(message.vector, TEXT_DTYPE)}], [])
    hits = indexes.search(store, collection, [NAMING], words, messages.MOST_HITS, among)
    looking = _start_looking(step, message.query, pending) if pending else None
    return Done(messages.Hits(hits, pending, looking))


def search_by_description(message: messages.SearchByDescription, step: Step) -> Outcome:
    like, unlike = ([_annotation(step, id) for id in ids] for ids in (message.like, message.unlike))
    ids = {*step.store.search.described(step.collection, COMPARED), *_related(step, like)}
    others, taxonomy, hits = step.store.presented(ids - {*message.unlike}), step.taxonomy, []
    for id, other in others.items():
        score = fmean(likeness(each, other, taxonomy) for each in like)
        penalty = max((likeness(each, other, taxonomy) for each in unlike), default=0)
        hits.append((id, round(score - UNLIKE_WEIGHT * penalty, 4)))
    return Done(
        messages.Hits(sorted(hits, key=lambda hit: (-hit[1], hit[0]))[: messages.MOST_HITS])
    )


def find_described(message: messages.FindDescribed, step: Step) -> Outcome:
    names, store = indexes.searched(step.collection), step.store
    own = unpack(store.annotations.get(message.annotation, vectors=True).whole.vectors)
    others = store.annotations.read(
        store.search.described(step.collection, DESCRIBED_CONSULTED), vectors=True
    )
    described = {id: unpack(record.whole.vectors) for id, record in others.items()}
    ids = [id for id in described if id != message.annotation and covers(described[id], names)]
    if not covers(own, names):
        return messages.SuggestTemplate(message.annotation, ())
    rows = similar.rows_of(names, [described[id] for id in ids])
    found = similar.nearest(similar.query_of(names, [own], []), rows, 10)
    return messages.SuggestTemplate(message.annotation, tuple((ids[at], s) for at, s in found))


def _start_looking(step: Step, query: str, pending: int) -> str:
    """The id of the job that gives a query's matches their second look, opened if need be."""
    jobs, group = step.store.jobs, f"looks {identify(step.locked.id, query)}"
    if earlier := jobs.first_open_in(group):
        return earlier
    message = messages.TakeSecondLooks(query, pending)
    job = new_job("looks", message, step.locked, lane="bulk", group=group, keep=DAY)
    jobs.open(step.transaction, [job])
    return job.id


def _related(step: Step, annotations: list[Annotation]) -> list[str]:
    """The latest annotations of the same concepts, and then of ever more distant kin."""
    taxonomy, own = step.taxonomy, [iri for each in annotations for iri in concepts_in(each)]
    circles = [frozenset(own)]
    circles += (
        frozenset(taxonomy.descendants(up)) for iri in own for up in taxonomy.ancestors(iri)
    )
    found: dict[str, None] = {}
    for circle in dict.fromkeys(circles):
        if len(found) < COMPARED:
            page = step.store.search.page(
                step.collection, Showing(circle), order="newest", limit=COMPARED
            )
            found |= dict.fromkeys(page.ids)
    return list(islice(found, COMPARED))


def _annotation(step: Step, id: str) -> Annotation:
    return present(step.store.annotations.get(id, step.collection.name), step.taxonomy)


def _vectors(step: Step, id: str) -> Vectors:
    record = step.store.annotations.get(id, step.collection.name, vectors=True)
    if not covers(vectors := unpack(record.whole.vectors), indexes.searched(step.collection)):
        raise Conflict(f"annotation {id} was made with other descriptors; refresh the collection")
    return vectors
