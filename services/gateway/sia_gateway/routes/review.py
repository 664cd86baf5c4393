"""What a person says of an annotation: feedback, regions and templates."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import msgspec
from fastapi import Path, Query, Response

from sia_gateway import judging, views
from sia_gateway.call import JOB, Call, Curator, Id, Name, Seen, router
from sia_gateway.routes.annotations import RegionNumber, part_of
from sia_shared.domain import revise
from sia_shared.domain.annotation import Template
from sia_shared.domain.records import Record
from sia_shared.errors import TooLarge
from sia_shared.store import editing
from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Transaction
from sia_shared.store.jobs import StoredJob, new_job
from sia_shared.wire import messages
from sia_shared.wire.api import Drawing, Feedback, NewConcept, Text
from sia_shared.wire.semantics import Completion, Suggestions, TemplateField
from sia_shared.words import completion, concept_space

routes = router("review")

TEMPLATE_CHARACTERS = 20_000
COMPLETIONS = 12


@routes.post("/annotations/{id}/feedback", **JOB)
def feedback(call: Curator, id: Id, feedback: Feedback, seen: Seen) -> Response:
    """Confirm, correct, add or reject a label. Once the job is done, later jobs see it.

    Naming an answer's rival, where the collection lacks it, also adds that concept.
    """
    record = call.record(id)
    if new := judging.adopted(feedback, record, seen, call.taxonomy(record.collection)):
        return call.start(_job(call, "feedback", record, messages.NameConcept(new)))

    def judge(record: Record, collection: StoredCollection) -> Record:
        part, taxonomy = (
            part_of(record, feedback.region),
            call.store.collections.taxonomy(collection),
        )
        return judging.applied(feedback, record, part, collection.revision, taxonomy)

    return _edit(call, "feedback", id, seen, judge)


@routes.delete("/annotations/{id}/feedback", **JOB)
def undo(
    call: Curator,
    id: Id,
    seen: Seen,
    region: RegionNumber = None,
    concept: Text | None = None,
    facet: Text | None = None,
) -> Response:
    """Take back what was said of one concept, of one facet, or else of the image or region."""

    def take_back(record: Record, collection: StoredCollection) -> Record:
        taxonomy = call.store.collections.taxonomy(collection)
        concepts = judging.meant(concept, facet, taxonomy)
        return revise.undone(record, part_of(record, region).box, concepts, taxonomy)

    return _edit(call, "undo", id, seen, take_back)


@routes.post("/annotations/{id}/regions", **JOB)
def draw(call: Curator, id: Id, drawing: Drawing, seen: Seen) -> Response:
    """Add a region: the box and strokes are refined by GrabCut, and the subject annotated."""
    record = call.record(id)
    if not call.repeated():
        editing.check_version(record, seen)
    return call.start(_job(call, "draw", record, messages.DrawRegion(id, drawing)))


@routes.delete("/annotations/{id}/regions/{region}", **JOB)
def erase(call: Curator, id: Id, region: Annotated[int, Path(ge=0)], seen: Seen) -> Response:
    """Remove a region, and what feedback on it taught."""
    return _edit(call, "erase", id, seen, lambda r, _: revise.erased(r, part_of(r, region).box))


@routes.get("/annotations/{id}/template", response_model=Suggestions)
def template(call: Curator, id: Id) -> Response:
    """What has been written about the image, and apart from that, what is suggested."""

    def render(_: str, result: bytes) -> Response:
        suggestions = msgspec.json.decode(result, type=Suggestions)
        return views.json(suggestions, headers=views.tagged(suggestions.version))

    collection = call.learned(call.record(id).collection)
    return call.ask(new_job("suggest", messages.FindDescribed(id), collection), render)


@routes.put("/annotations/{id}/template", **JOB)
def fill(call: Curator, id: Id, template: Template, seen: Seen) -> Response:
    """Replace what has been written about the image."""
    entries = concept_space.entries(template)
    if sum(len(text) + 1 for _, text in entries) > TEMPLATE_CHARACTERS:
        raise TooLarge(f"over the limit of {TEMPLATE_CHARACTERS:,} characters a template")
    tidy = concept_space.template_of(entries)
    return _edit(call, "fill", id, seen, lambda record, _: revise.filled(record, tidy))


@routes.get("/words", response_model=list[Completion])
def complete(
    call: Curator, field: TemplateField, prefix: Annotated[str, Query(min_length=1, max_length=100)]
) -> Response:
    """WordNet's words for a template field."""
    return views.json(completion.complete(field, prefix, COMPLETIONS))


@routes.post("/collections/{name}/discoveries", **JOB)
def discover(call: Curator, name: Name, facet: Text | None = None) -> Response:
    """Group the images that have no match in a facet, by default the first.

    The job's result holds `groups`.
    """
    message = messages.DiscoverConcepts(facet and call.taxonomy(name).facet_named(facet).name)
    return call.start(new_job("discover", message, call.learned(name)))


@routes.post("/collections/{name}/concepts", **JOB)
def name_concept(call: Curator, name: Name, concept: NewConcept) -> Response:
    """Make a concept, with these annotations as its examples. The result holds its `iri`."""
    return call.start(new_job("name", messages.NameConcept(concept), call.learned(name)))


def _edit(
    call: Call,
    kind: str,
    id: str,
    seen: int | None,
    change: Callable[[Record, StoredCollection], Record],
) -> Response:
    """Store an edit within the request, so that edits count in the order in which they were made.

    Its job has ended already, unless the machine must answer or fit again.
    """
    store = call.store

    def apply(job: StoredJob, transaction: Transaction) -> StoredJob:
        locked = store.collections.lock(transaction, job.collection_id)
        edit = partial(editing.edit, store, transaction, locked, teaching=kind == "feedback")
        rest = edit({id: seen}, lambda record: change(record, locked))
        return job.doing(rest) if rest else job.done()

    return call.start(_job(call, kind, call.record(id), None), first_step=apply)


def _job(call: Call, kind: str, record: Record, message: messages.Message | None) -> StoredJob:
    collection = call.store.collections.get(record.collection)
    return new_job(kind, message, collection, file=record.file, annotation=record.id)
