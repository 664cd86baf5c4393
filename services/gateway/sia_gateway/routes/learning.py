"""Teaching a collection: examples, a vocabulary, the fit, and how well it went."""

from dataclasses import replace
from typing import Annotated

from fastapi import Body, Query, Response

from sia_gateway import views
from sia_gateway.bodies import FILE_BODY, ImagesBody, OntologyBody
from sia_gateway.call import JOB, Call, Curator, Id, Name, router
from sia_gateway.changing import DryRun, check_folders, start_change
from sia_gateway.routes.annotating import UPLOAD, lane_of, upload
from sia_gateway.routes.annotations import Size, preview_of
from sia_gateway.routes.collections import open_collection
from sia_shared import starter
from sia_shared.domain.descriptors import Profile
from sia_shared.domain.records import Image, StoredExample, example_id
from sia_shared.domain.taxonomy import Folder
from sia_shared.errors import NotFound
from sia_shared.store.collections import StoredCollection, uploads
from sia_shared.store.jobs import new_job
from sia_shared.wire import messages
from sia_shared.wire.api import Example, Item, Lane, Learned, Text, Trial
from sia_shared.wire.changes import Change, Edit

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
def fit(
    call: Curator, name: Name, profile: Profile | None = None, dry_run: DryRun = False
) -> Response:
    """Learn from every example accepted so far. The job's result is what the fit found.

    With another `profile`, the kept images are described again, and then it switches at once.
    """
    return start_change(call, name, Change(profile=profile), dry_run)


@routes.get("/collections/{name}/fit", response_model=Learned)
def learned(call: Curator, name: Name) -> Response:
    """What the last fit found."""
    found = call.store.collections.learned(call.store.collections.get(name))
    # An encoding that has failed, or was cancelled, has left its id behind.
    going = found.encoding and call.store.jobs.is_open(found.encoding)
    return views.json(found if going else replace(found, encoding=None))


@routes.put("/collections/{name}/ontology", **JOB, openapi_extra=FILE_BODY)
def load_ontology(
    call: Curator, name: Name, ontology: OntologyBody, dry_run: DryRun = False
) -> Response:
    """Load a vocabulary (see docs/vocabularies.md), then fit. Makes the collection if need be."""
    if not dry_run:
        open_collection(call, name)
    return start_change(call, name, Change(vocabulary=ontology.key), dry_run, contents=[ontology])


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
def forget_example(call: Curator, name: Name, id: Id, dry_run: DryRun = False) -> Response:
    """Remove an example, then fit."""
    if earlier := call.repeated():
        return call.answer(earlier, several=False)
    edit = Edit(action="forget", examples=(_stored(call, name, id).id,))
    return start_change(call, name, Change(edits=(edit,)), dry_run)


@routes.delete("/collections/{name}/concepts", **JOB)
def forget_concept(call: Curator, name: Name, concept: Text, dry_run: DryRun = False) -> Response:
    """Remove every example of a concept and its descendants, then fit."""
    call.taxonomy(name).find(concept)
    return start_change(
        call, name, Change(edits=(Edit(action="forget", concept=concept),)), dry_run
    )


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
    check_folders(item)
    image = Image(blob, item.page, item.box)
    return StoredExample(example_id(folder, item.file, image), item.file, image, folder)


def _allowed(collection: StoredCollection, profile: Profile | None) -> Profile | None:
    if collection.starter and profile:
        starter.check_descriptors(profile)
    return profile


def _stored(call: Call, name: str, id: str) -> StoredExample:
    if example := call.store.examples.get(call.store.collections.get(name), id):
        return example
    raise NotFound(f"{name} has no example {id}")
