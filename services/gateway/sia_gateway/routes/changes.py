"""Changing a collection in one step, seeing a change first, and taking it back."""

import secrets
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Body, Query, Response

from sia_gateway import views
from sia_gateway.bodies import FILE_BODY, ImagesBody, OntologyBody
from sia_gateway.call import JOB, Admin, Call, Curator, Id, Name, router
from sia_gateway.changing import DryRun, check_folders, opening, start_change, unmade_or_live
from sia_gateway.routes.annotating import UPLOAD, lane_of
from sia_gateway.uploads import Limit, ListingRoute
from sia_shared.domain.descriptors import SUBJECT, Profile
from sia_shared.domain.records import Image
from sia_shared.errors import NotFound
from sia_shared.settings import DAY
from sia_shared.store.collections import fits
from sia_shared.store.database import Transaction
from sia_shared.store.examples import SENT_KEEP
from sia_shared.store.jobs import StoredJob, new_job
from sia_shared.wire import messages
from sia_shared.wire.api import CollectionSettings, Found, Lane, Lookup
from sia_shared.wire.changes import Change, Received
from sia_shared.wire.history import HistoryEntry

routes = router("changes")

BRIEFLY = 600
"""Seconds for which a job is kept whose result is wanted only at once."""


@routes.post("/collections/{name}/photos", **UPLOAD)
def send_photos(
    call: Curator,
    name: Name,
    images: ImagesBody,
    profile: Profile | None = None,
    facets: bool = False,
    lane: Lane | None = None,
) -> Response:
    """Have photos described for a change to come, which names each by the `id` in its result.

    This changes nothing, and makes no collection. A photo that no change uses goes after a day.
    Say which `profile` the change will ask for, and if it has `facets`, to save describing twice.
    """
    collection, jobs = unmade_or_live(call, name, profile), []
    extras = (*collection.models, *(SUBJECT if facets and not collection.starter else ()))
    for item, content in images.files:
        check_folders(item)
        image = Image(content.key, item.page, item.box)
        message = messages.DescribePhoto(item.file, image, profile or collection.profile, extras)
        options = {"file": item.file, "lane": lane_of(images, lane), "keep": DAY}
        jobs.append(new_job("example", message, collection, **options))
    call.store.jobs.admit(jobs[0].lane)
    opened = call.open(jobs, [content for _, content in images.files], opening(call, collection))
    return call.answer(opened, several=images.multipart)


@routes.post("/collections/{name}/photos/lookup", response_model=list[Found])
def look_up_photos(
    call: Curator,
    name: Name,
    images: Annotated[list[Lookup], Body()],
    profile: Profile | None = None,
    facets: bool = False,
    lane: Lane = "bulk",
) -> Response:
    """Find out which photos need not be sent. Each of those gets a job that is done."""
    Limit.of(call.store.settings, "max_files", "files a request").check(len(images))
    for image in images:
        check_folders(image)
    collection = unmade_or_live(call, name, profile)
    keys = [Image(each.sha256, each.page, each.box).key for each in images]
    known = call.store.examples.of_photos(collection, keys)
    jobs = {
        place: new_job("example", None, collection, file=each.file, lane=lane, keep=BRIEFLY).done(
            Received(id=key, new=False)
        )
        for place, (each, key) in enumerate(zip(images, keys, strict=True))
        if key in known
    }
    shown = views.jobs(call.backend, call.open([*jobs.values()])) if jobs else []
    found = dict(zip(jobs, shown, strict=True))
    return views.json([Found(job=found.get(place)) for place in range(len(images))])


@routes.post("/vocabularies", response_model=Received, openapi_extra=FILE_BODY)
def send_vocabulary(call: Curator, vocabulary: OntologyBody) -> Response:
    """Keep a vocabulary, for a day at most, for a change that names it by its `id`."""
    id = secrets.token_hex(12)
    call.store.holds.write([(_holder(id), vocabulary)], SENT_KEEP)
    return views.json(Received(id=id, new=True))


@routes.post("/vocabularies/{id}/check", **JOB)
def check_vocabulary(call: Curator, id: Id, settings: CollectionSettings) -> Response:
    """The job fails if the vocabulary cannot be read with these settings."""
    message = messages.CheckVocabulary(_blob(call, id), settings.language, settings.columns)
    return call.start(new_job("check", message, keep=BRIEFLY))


def change(
    call: Curator,
    name: Name,
    change: Change,
    dry_run: DryRun = False,
    keep: Annotated[bool, Query(description="Keep what was sent, for the change itself")] = False,
) -> Response:
    """Learn a folder or a vocabulary, edit concepts or change settings, and fit.

    All of it happens, or none. The job's result is what the fit found, with the `change`.
    """
    if earlier := call.repeated():
        return call.answer(earlier, several=False)
    holder = _holder(change.vocabulary or "")
    if change.vocabulary:
        change = replace(change, vocabulary=_blob(call, change.vocabulary))

    def take_over(job: StoredJob, transaction: Transaction) -> None:
        if change.vocabulary:
            held = [(job.id, change.vocabulary)]
            call.store.holds.hold(transaction, held, call.store.settings.slow_seconds)
            call.store.holds.release(transaction, [] if dry_run and keep else [holder])

    return start_change(call, name, change, dry_run, keep=dry_run and keep, also=take_over)


routes.add_api_route(
    "/collections/{name}/changes",
    change,
    methods=["POST"],
    route_class_override=ListingRoute,
    **JOB,
)


@routes.get("/collections/{name}/history", response_model=list[HistoryEntry])
def history(call: Curator, name: Name) -> Response:
    """The revisions that the collection can be rolled back to, the newest first."""
    return views.json(
        [
            HistoryEntry(
                revision=e.revision, made=datetime.fromtimestamp(e.made, UTC), change=e.change
            )
            for e in reversed(call.store.history.entries(call.store.collections.get(name)))
        ]
    )


@routes.delete("/collections/{name}/history", status_code=204)
def clear_history(call: Admin, name: Name) -> Response:
    """Drop all but the present state, and delete the photos that were kept for a rollback."""
    store, collection = call.store, call.store.collections.get(name)
    with store.writing() as transaction:
        locked = store.collections.lock(transaction, collection.id)
        store.history.shorten(transaction, locked, 1)
        store.examples.drop_removed(transaction, locked, transaction.now)
        store.examples.drop_sent(transaction, locked)
    return Response(status_code=204)


@routes.post("/collections/{name}/rollback", **JOB)
def rollback(
    call: Curator,
    name: Name,
    revision: Annotated[int | None, Query(ge=0, lt=2**62)] = None,
    dry_run: DryRun = False,
) -> Response:
    """Go back to a revision, or else undo the last change. Corrections made since are kept."""
    options = {"keep": DAY} if dry_run else {"group": fits(name)}
    message = messages.PlanRollback(revision, dry_run)
    return call.start(new_job("rollback", message, call.learned(name), **options))


def _blob(call: Call, vocabulary: str) -> str:
    if blob := call.store.holds.held_by(_holder(vocabulary)):
        return blob
    raise NotFound("that vocabulary has been used, or is no longer kept; send it again")


def _holder(vocabulary: str) -> str:
    return f"vocabulary {vocabulary}"
