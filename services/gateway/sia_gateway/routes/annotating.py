"""Uploading images to be annotated or described."""

from typing import Annotated, Any

from fastapi import Body, Query, Response
from msgspec.structs import replace

from sia_gateway import views
from sia_gateway.bodies import IMAGES_BODY, ImagesBody
from sia_gateway.call import JOB, Anyone, Call, Curator, Name, router
from sia_gateway.uploads import Limit
from sia_shared.domain.descriptors import Profile
from sia_shared.domain.present import present
from sia_shared.domain.records import Image, Record, annotation_id
from sia_shared.settings import DAY
from sia_shared.store.collections import NAME, StoredCollection, fits
from sia_shared.store.freshness import refresh_job
from sia_shared.store.jobs import StoredJob, new_job
from sia_shared.wire import messages
from sia_shared.wire.api import Found, Item, Job, Jobs, Lane, Lookup

routes = router("annotating")
UPLOAD: dict[str, Any] = JOB | {"response_model": Job | Jobs, "openapi_extra": IMAGES_BODY}


def upload(call: Call, images: ImagesBody, jobs: list[StoredJob]) -> Response:
    """Open a job for each of the images, and answer with them."""
    opened = call.open(jobs, [content for _, content in images.files])
    return call.answer(opened, several=images.multipart)


def lane_of(images: ImagesBody, asked: Lane | None) -> Lane:
    return asked or ("bulk" if images.multipart else "interactive")


@routes.post("/collections/{name}/annotations", **UPLOAD)
def annotate(
    call: Anyone, name: Name, images: ImagesBody, lane: Lane | None = None, regions: bool = False
) -> Response:
    """Annotate the image in the body, or each of the `files` of a multipart body.

    Multipart uploads go in the bulk lane. `regions` also splits each image into its subjects.
    """
    collection, jobs = _answering(call, name), []
    for item, content in images.files:
        image = _image(item, content.key)
        id = annotation_id(name, call.owner or "", item.file, image)
        draft = Record(id, name, item.file, call.owner or "", image, split=regions)
        message = messages.DescribeDraft(draft, collection.profile)
        jobs.append(_annotating(message, collection, draft, lane_of(images, lane)))
    return upload(call, images, jobs)


@routes.post("/collections/{name}/annotations/lookup", response_model=list[Found])
def lookup(
    call: Anyone,
    name: Name,
    images: Annotated[list[Lookup], Body()],
    lane: Lane = "bulk",
    regions: bool = False,
) -> Response:
    """Find out which images need not be sent again.

    An annotation of an older revision is made again from its stored vectors, by the job returned.
    """
    Limit.of(call.store.settings, "max_files", "files a request").check(len(images))
    collection = _answering(call, name)
    ids = [annotation_id(name, call.owner or "", i.file, _image(i, i.sha256)) for i in images]
    known = [r for r in call.store.annotations.read(ids).values() if r.split or not regions]
    current = [record for record in known if record.revision >= collection.revision]
    taxonomy = call.taxonomy(name) if current else None
    found = {r.id: Found(annotation=present(r, taxonomy)) for r in current if taxonomy}
    if older := [record for record in known if record.id not in found]:
        # A repeat gets the first request's jobs, so each is known by its annotation, not its place.
        opened = call.open(
            [_annotating(messages.RankAgain(r.id), collection, r, lane) for r in older]
        )
        for stored, job in zip(opened, views.jobs(call.backend, opened), strict=True):
            found.setdefault(stored.annotation or "", Found(job=job))
    return views.json([found.get(id, Found()) for id in ids])


@routes.post("/collections/{name}/refresh", **JOB)
def refresh(call: Curator, name: Name) -> Response:
    """Answer every annotation of an older revision again now, without waiting for a lull."""
    job = refresh_job(messages.RefreshAnswers(), _answering(call, name), awaited=True)
    return call.start(replace(job, keep=0))


@routes.post("/descriptions", **UPLOAD)
def describe(
    call: Anyone,
    images: ImagesBody,
    profile: Profile = "classic",
    collection: Annotated[str | None, Query(pattern=NAME)] = None,
    lane: Lane | None = None,
) -> Response:
    """Compute a profile's descriptors and store nothing. These jobs expire after a day.

    With `collection`, they are all that the collection uses, its own models included.
    """
    stored = call.store.collections.get(collection) if collection else None
    profile, models = (stored.profile, stored.models + stored.subject) if stored else (profile, ())
    jobs = [
        new_job(
            "describe",
            messages.DescribeImage(_image(item, content.key), profile, models),
            file=item.file,
            lane=lane_of(images, lane),
            keep=DAY,
        )
        for item, content in images.files
    ]
    return upload(call, images, jobs)


def _annotating(
    message: messages.Message, collection: StoredCollection, record: Record, lane: Lane
) -> StoredJob:
    return new_job(
        "annotate", message, collection, file=record.file, annotation=record.id, lane=lane
    )


def _image(item: Item, blob: str) -> Image:
    return Image(blob, item.page, item.box)


def _answering(call: Call, name: str) -> StoredCollection:
    """The collection, if it can answer now or as soon as its first fit is done."""
    collection = call.store.collections.get(name)
    if collection.taxonomy is None and not call.store.jobs.open_in(fits(name)):
        call.taxonomy(name)  # says what is missing, unless a fit has only just ended
    return collection
