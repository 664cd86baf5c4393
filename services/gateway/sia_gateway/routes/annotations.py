"""Reading and deleting one annotation."""

import zlib
from typing import Annotated, Literal

import msgspec
from fastapi import Query, Response

from sia_gateway import views
from sia_gateway.call import Anyone, Call, Id, router
from sia_gateway.routes.jobs import download
from sia_shared import formats
from sia_shared.domain.annotation import Annotation
from sia_shared.domain.present import present
from sia_shared.domain.records import Image, Part, Record
from sia_shared.errors import NotFound
from sia_shared.store.ledger import Ticket
from sia_shared.store.transaction import Transaction
from sia_shared.wire.work import Preview

routes = router("annotations")

Size = Literal["thumbnail", "large"]
SIDES: dict[Size, int] = {"thumbnail": 320, "large": 1024}
RegionNumber = Annotated[int | None, Query(ge=0, description="A position in `regions`")]
FormatName = Literal[*formats.FORMATS]  # type: ignore[valid-type]


@routes.get("/formats")
def list_formats(call: Anyone) -> list[formats.Format]:
    """The formats that `format=` takes. A search takes those that are not `per_image`."""
    return list(formats.FORMATS.values())


@routes.get("/annotations/{id}", response_model=Annotation | views.Coco)
def annotation(call: Anyone, id: Id, format: FormatName | None = None) -> Response:
    """The annotation, as JSON or in another format."""
    if format == "mpeg7":
        return mpeg7(call, id)
    record = call.record(id)
    shown = present(record, call.taxonomy(record.collection))
    if format is None:
        return views.json(shown)
    return views.stream(formats.render(format, [shown]), formats.FORMATS[format].media_type)


@routes.get("/annotations/{id}/mpeg7", response_class=Response)
def mpeg7(call: Anyone, id: Id) -> Response:
    """The annotation as an MPEG-7 document."""
    document = zlib.decompress(call.store.read(call.record(id).mpeg7 or ""))
    return Response(document, media_type=formats.FORMATS["mpeg7"].media_type)


@routes.get("/annotations/{id}/preview", response_class=Response)
def preview(call: Anyone, id: Id, size: Size = "large") -> Response:
    """The whole image, upright, as a JPEG without metadata."""
    return preview_of(call, msgspec.structs.replace(call.record(id).image, box=None), size)


@routes.get("/annotations/{id}/mask", response_class=Response)
def mask(call: Anyone, id: Id, region: RegionNumber = None) -> Response:
    """The foreground that `regions=true` found, or a drawn region's mask, as a full-size PNG."""
    if blob := part_of(call.record(id), region).mask:
        return Response(call.store.read(blob), media_type="image/png")
    raise NotFound("only an image annotated with regions, or a drawn region, has a mask")


@routes.delete("/annotations/{id}", status_code=204)
def delete(call: Anyone, id: Id) -> None:
    """Delete an annotation, and its image unless an example or another annotation has it."""
    while True:
        transaction, annotations = Transaction(), call.store.annotations
        annotations.delete(transaction, annotations.get(call.record(id).id))
        if call.store.ledger.transact(transaction):
            return


def part_of(record: Record, region: int | None) -> Part:
    if region is None:
        return record.whole
    if region >= len(record.regions):
        raise NotFound(f"annotation {record.id} has no region {region}")
    return record.regions[region]


def preview_of(call: Call, image: Image, size: Size) -> Response:
    work = Preview(image, SIDES[size])
    if blob := call.store.references.attached(image.blob, work.name):
        return Response(call.store.read(blob), media_type="image/jpeg")
    return call.ask(Ticket("preview"), work, lambda _, result: download(call.store, result))
