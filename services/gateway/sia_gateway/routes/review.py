"""What a person says of an annotation: feedback, regions and templates."""

from typing import Annotated

from fastapi import Path, Query, Response

from sia_gateway.call import JOB, Call, Curator, Id, Name, router
from sia_gateway.routes.annotations import RegionNumber, part_of
from sia_shared.domain.annotation import Template
from sia_shared.domain.records import Record
from sia_shared.errors import BadInput, TooLarge
from sia_shared.store.ledger import Order, Ticket
from sia_shared.wire.api import Drawing, Feedback, NewConcept, Text
from sia_shared.wire.semantics import Completion, Suggestions, TemplateField
from sia_shared.wire.work import Complete, Discover, Draw, Erase, Fill, FindDescribed, Teach, Work
from sia_shared.wire.work import Name as NameConcept

routes = router("review")

TEMPLATE_CHARACTERS = 20_000


@routes.post("/annotations/{id}/feedback", **JOB)
def feedback(call: Curator, id: Id, feedback: Feedback) -> Response:
    """Confirm, correct or reject. Once the job is done, later jobs see it."""
    record = call.record(id)
    part, taxonomy = part_of(record, feedback.region), call.taxonomy(record.collection)
    concept = taxonomy.find(feedback.concept) if feedback.concept else part.concept
    if concept is None and not feedback.relevant and part.review.rejected:
        concept = part.review.rejected[-1]
    if concept is None:
        raise BadInput("the answer is unknown, so there is nothing to judge: name a concept")
    concept = taxonomy.current(concept)
    if feedback.relevant and taxonomy.concepts[concept].retired:
        raise BadInput(f"{taxonomy.concepts[concept].label} is retired from the vocabulary")
    return _start(call, "feedback", record, Teach(id, part.box, concept, feedback.relevant))


@routes.delete("/annotations/{id}/feedback", **JOB)
def undo(
    call: Curator, id: Id, region: RegionNumber = None, concept: Text | None = None
) -> Response:
    """Take back what was said about one concept, or else all feedback on the image or region."""
    record = call.record(id)
    iri = call.taxonomy(record.collection).find(concept) if concept else None
    return _start(call, "undo", record, Teach(id, part_of(record, region).box, iri, None))


@routes.post("/annotations/{id}/regions", **JOB)
def draw(call: Curator, id: Id, drawing: Drawing) -> Response:
    """Add a region: the box and strokes are refined by GrabCut, and the subject annotated."""
    return _start(call, "draw", call.record(id), Draw(id, drawing))


@routes.delete("/annotations/{id}/regions/{region}", **JOB)
def erase(call: Curator, id: Id, region: Annotated[int, Path(ge=0)]) -> Response:
    """Remove a region, and what feedback on it taught."""
    record = call.record(id)
    return _start(call, "erase", record, Erase(id, part_of(record, region).box))


@routes.get("/annotations/{id}/template", response_model=Suggestions)
def template(call: Curator, id: Id) -> Response:
    """What has been written about the image, and apart from that, what is suggested."""
    return call.ask(Ticket("suggest", call.record(id).collection), FindDescribed(id))


@routes.put("/annotations/{id}/template", **JOB)
def fill(call: Curator, id: Id, template: Template) -> Response:
    """Replace what has been written about the image."""
    if (
        sum(len(word) + 1 for words in vars(template).values() for word in words)
        > TEMPLATE_CHARACTERS
    ):
        raise TooLarge(f"over the limit of {TEMPLATE_CHARACTERS:,} characters a template")
    return _start(call, "fill", call.record(id), Fill(id, template))


@routes.get("/words", response_model=list[Completion])
def complete(
    call: Curator, field: TemplateField, prefix: Annotated[str, Query(min_length=1, max_length=100)]
) -> Response:
    """WordNet's words for a template field."""
    return call.ask(Ticket("complete"), Complete(field, prefix))


@routes.post("/collections/{name}/discoveries", **JOB)
def discover(call: Curator, name: Name) -> Response:
    """Group the unknown and unreviewed images. The job's result holds `groups`."""
    call.taxonomy(name)
    return call.start(Order(Ticket("discover", name), Discover()))


@routes.post("/collections/{name}/concepts", **JOB)
def name_concept(call: Curator, name: Name, concept: NewConcept) -> Response:
    """Make a concept, with these annotations as its examples. The result holds its `iri`."""
    call.taxonomy(name)
    return call.start(Order(Ticket("name", name), NameConcept(concept)))


def _start(call: Call, kind: str, record: Record, work: Work) -> Response:
    return call.start(Order(Ticket(kind, record.collection, record.file, record.id), work))
