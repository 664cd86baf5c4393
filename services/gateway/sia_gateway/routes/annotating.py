"""Uploading images to be annotated or described."""

from typing import Annotated, Any

from fastapi import Body, Response

from sia_gateway import views
from sia_gateway.bodies import IMAGES_BODY, ImagesBody
from sia_gateway.call import JOB, Anyone, Call, Curator, Name, router
from sia_gateway.uploads import Limit
from sia_shared.domain.descriptors import Profile
from sia_shared.domain.present import present
from sia_shared.domain.records import Image, Record, annotation_id
from sia_shared.settings import DAY
from sia_shared.store.collections import CollectionState
from sia_shared.store.ledger import Order, Ticket
from sia_shared.wire.api import Found, Item, Job, Jobs, Lane, Lookup
from sia_shared.wire.work import Describe, Measure, Refresh, Rerank

routes = router("annotating")
UPLOAD: dict[str, Any] = JOB | {"response_model": Job | Jobs, "openapi_extra": IMAGES_BODY}


def upload(call: Call, images: ImagesBody, orders: list[Order]) -> Response:
    ids = call.open(orders, [content for _, content in images.files])
    return call.answer(ids, several=images.multipart)


def lane_of(images: ImagesBody, asked: Lane | None) -> Lane:
    return asked or ("bulk" if images.multipart else "interactive")


@routes.post("/collections/{name}/annotations", **UPLOAD)
def annotate(
    call: Anyone, name: Name, images: ImagesBody, lane: Lane | None = None, regions: bool = False
) -> Response:
    """Annotate the image in the body, or each of the `files` of a multipart body.

    Multipart uploads go in the bulk lane. `regions` also splits each image into its subjects.
    """
    collection, orders = _answering(call, name), []
    for item, content in images.files:
        image = _image(item, content.key)
        id = annotation_id(name, call.owner or "", item.file, image)
        draft = Record(id, name, item.file, call.owner or "", image, split=regions)
        ticket, work = Ticket("annotate", name, item.file, id), Describe(draft, collection.profile)
        orders.append(Order(ticket, work, lane_of(images, lane), blobs=[content.key]))
    return upload(call, images, orders)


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
    known = [r for r in call.store.annotations.records(ids) if r.split or not regions]
    found, orders = {}, []
    for record in known:
        if record.revision == collection.revision:
            taxonomy = call.store.collections.taxonomy(collection)
            found[record.id] = Found(annotation=present(record, taxonomy))
        else:
            ticket = Ticket("annotate", name, record.file, record.id)
            orders.append(Order(ticket, Rerank(record.id), lane))
    if orders:
        jobs = views.jobs(call.store, call.store.ledger.read(call.open(orders)))
        found |= {
            o.ticket.annotation or "": Found(job=j) for o, j in zip(orders, jobs, strict=False)
        }
    return views.json([found.get(id, Found()) for id in ids])


@routes.post("/collections/{name}/refresh", **JOB)
def refresh(call: Curator, name: Name) -> Response:
    """Make every annotation of an older revision again, from its stored vectors."""
    _answering(call, name)
    return call.start(Order(Ticket("refresh", name), Refresh()))


@routes.post("/descriptions", **UPLOAD)
def describe(
    call: Anyone, images: ImagesBody, profile: Profile = "classic", lane: Lane | None = None
) -> Response:
    """Compute a profile's descriptors and store nothing. These jobs expire after a day."""
    orders = [
        Order(
            Ticket("describe", file=item.file),
            Measure(_image(item, content.key), profile),
            lane_of(images, lane),
            blobs=[content.key],
            keep=DAY,
        )
        for item, content in images.files
    ]
    return upload(call, images, orders)


def _image(item: Item, blob: str) -> Image:
    return Image(blob, item.page, item.box)


def _answering(call: Call, name: str) -> CollectionState:
    """The collection, if it can answer now or as soon as its first fit is done."""
    collection = call.store.collections.get(name)
    if collection.taxonomy is None and not call.store.ledger.open_in(collection.fits):
        call.taxonomy(name)  # says what is missing, unless a fit has only just ended
    return collection
