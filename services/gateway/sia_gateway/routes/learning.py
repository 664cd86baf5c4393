"""Teaching a collection: examples, a vocabulary, the fit, and how well it went."""

import unicodedata
from dataclasses import replace
from typing import Annotated

from fastapi import Body, Query, Response

from sia_gateway import views
from sia_gateway.bodies import FILE_BODY, ImagesBody, OntologyBody
from sia_gateway.call import JOB, Call, Curator, Id, Name, router
from sia_gateway.routes.annotating import UPLOAD, lane_of, upload
from sia_gateway.routes.annotations import Size, preview_of
from sia_gateway.routes.collections import open_collection
from sia_shared import starter
from sia_shared.domain.descriptors import Profile
from sia_shared.domain.records import Image, StoredExample, identify
from sia_shared.domain.taxonomy import Folder
from sia_shared.errors import BadInput, NotFound
from sia_shared.store.collections import StoredCollection, fits, uploads
from sia_shared.store.jobs import new_job
from sia_shared.wire import messages
from sia_shared.wire.api import Example, Item, Lane, Learned, Text, Trial

routes = router("learning")


@routes.post("/collections/{name}/examples", **UPLOAD)
def add_examples(
    call: Curator,
    name: Name,
    images: ImagesBody,
    profile: Profile | None = None,
    lane: Lane | None = None,
) -> Response:
    """Add examples, which count from the next fit. The folders in `file` name the concept.

    Makes the collection if there is none. `profile` is the one that the fit will ask for.
    """
    examples = [
        [_example(item, each, content.key) for each in dict.fromkeys((item.folder, *item.others))]
        for item, content in images.files
    ]
    collection = open_collection(call, name, profile)
    profile = _allowed(collection, profile) or collection.profile
    jobs = [
        new_job(
            "example",
            messages.DescribeExample(example, profile, others=tuple(others)),
            collection,
            file=example.file,
            lane=lane_of(images, lane),
            group=uploads(collection.id),
        )
        for example, *others in examples
    ]
    return upload(call, images, jobs)


@routes.post("/collections/{name}/fit", **JOB)
def fit(call: Curator, name: Name, profile: Profile | None = None) -> Response:
    """Learn from every example accepted so far. The job's result is what the fit found.

    With another `profile`, the kept images are described again, and then it switches at once.
    """
    collection = call.store.collections.get(name)
    message = messages.CompileTaxonomy(_allowed(collection, profile))
    return call.start(new_job("fit", message, collection, group=fits(name)))


@routes.get("/collections/{name}/fit", response_model=Learned)
def learned(call: Curator, name: Name) -> Response:
    """What the last fit found."""
    found = call.store.collections.learned(call.store.collections.get(name))
    # An encoding that has failed, or was cancelled, has left its id behind.
    going = found.encoding and call.store.jobs.is_open(found.encoding)
    return views.json(found if going else replace(found, encoding=None))


@routes.put("/collections/{name}/ontology", **JOB, openapi_extra=FILE_BODY)
def load_ontology(call: Curator, name: Name, ontology: OntologyBody) -> Response:
    """Load a vocabulary (see docs/vocabularies.md), then fit. Makes the collection if need be."""
    message = messages.CompileTaxonomy(vocabulary=ontology.key)
    job = new_job("fit", message, open_collection(call, name), group=fits(name))
    return call.start(job, [ontology])


@routes.get("/collections/{name}/examples", response_model=list[Example])
def examples(
    call: Curator,
    name: Name,
    concept: Annotated[Text | None, Query(description="With its descendants")] = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=100_000)] = 1000,
) -> Response:
    """Examples, in order of `file`."""
    collection = call.store.collections.get(name)
    taxonomy = call.taxonomy(name) if collection.taxonomy or concept else None
    wanted = set(taxonomy.descendants(taxonomy.find(concept))) if taxonomy and concept else None
    shown = [
        Example(
            id=each.id,
            file=each.file,
            concept=each.concept_in(taxonomy) if taxonomy else None,
            negative=each.negative,
            box=each.image.box if each.image else None,
            has_image=each.image is not None,
        )
        for each in call.store.examples.all(collection)
    ]
    chosen = [each for each in shown if wanted is None or each.concept in wanted]
    return views.json(chosen[offset : offset + limit])


@routes.get("/collections/{name}/examples/{id}/preview", response_class=Response)
def example_preview(call: Curator, name: Name, id: Id, size: Size = "thumbnail") -> Response:
    """The example as a JPEG. The starter's examples, whose ids begin `starter-`, have none."""
    if image := _stored(call, name, id).image:
        return preview_of(call, image, size)
    raise NotFound("the starter's examples come without photos")


@routes.delete("/collections/{name}/examples/{id}", **JOB)
def forget_example(call: Curator, name: Name, id: Id) -> Response:
    """Remove an example, then fit."""
    return _forget(call, name, messages.ForgetExamples(example=_stored(call, name, id).id))


@routes.delete("/collections/{name}/concepts", **JOB)
def forget_concept(call: Curator, name: Name, concept: Text) -> Response:
    """Remove every example of a concept and its descendants, then fit."""
    return _forget(call, name, messages.ForgetExamples(concept=call.taxonomy(name).find(concept)))


@routes.post("/collections/{name}/evaluations", **JOB)
def evaluate(
    call: Curator,
    name: Name,
    trials: Annotated[list[Trial], Body(min_length=1)],
    experiments: bool = False,
) -> Response:
    """Score the collection on images described by `POST /v1/descriptions`. Teaches nothing.

    `experiments` also repeats those of the thesis.
    """
    message = messages.EvaluateCollection(tuple(trials), experiments)
    return call.start(new_job("evaluate", message, call.learned(name)))


def _example(item: Item, folder: Folder, blob: str) -> StoredExample:
    if not 0 < len(folder) <= 64:
        raise BadInput(f"{item.file!r} must be in a folder that names its concept, as in cat/1.jpg")
    spelling = [unicodedata.normalize("NFC", name) for name in (*folder, item.file)]
    id = identify(spelling, blob, item.page, item.box)
    return StoredExample(id, item.file, Image(blob, item.page, item.box), folder)


def _allowed(collection: StoredCollection, profile: Profile | None) -> Profile | None:
    if collection.starter and profile:
        starter.check_descriptors(profile)
    return profile


def _stored(call: Call, name: str, id: str) -> StoredExample:
    if example := call.store.examples.get(call.store.collections.get(name), id):
        return example
    raise NotFound(f"{name} has no example {id}")


def _forget(call: Call, name: str, message: messages.ForgetExamples) -> Response:
    collection = call.store.collections.get(name)
    return call.start(new_job("forget", message, collection, group=fits(name)))
