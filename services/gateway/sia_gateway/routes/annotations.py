"""Reading and deleting one annotation."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal

import msgspec
from fastapi import Query, Response

from sia_gateway import views
from sia_gateway.call import Anyone, Call, Id, Seen, router
from sia_gateway.routes.formats import legend_for
from sia_gateway.routes.jobs import download
from sia_shared import formats
from sia_shared.domain.annotation import Annotation
from sia_shared.domain.present import present
from sia_shared.domain.records import Image, Part, Record
from sia_shared.domain.vectors import unpack
from sia_shared.errors import NotFound
from sia_shared.formats.lookup import Lookup
from sia_shared.formats.mpeg7 import write as write_mpeg7
from sia_shared.store.editing import check_version
from sia_shared.store.jobs import new_job
from sia_shared.wire import messages

routes = router("annotations")

Size = Literal["thumbnail", "large"]
SIDES: dict[Size, int] = {"thumbnail": 320, "large": 1024}
RegionNumber = Annotated[int | None, Query(ge=0, description="A position in `regions`")]
FormatName = Literal[*formats.FORMATS]  # type: ignore[valid-type]
Base = Annotated[
    str | None, Query(description="For `label-studio` and `jsonld`: where the photos' folder is")
]


@routes.get("/annotations/{id}", response_model=Annotation | views.Coco | views.Tasks)
def annotation(
    call: Anyone, id: Id, format: FormatName | None = None, base: Base = None
) -> Response:
    """The annotation, as JSON or in another format."""
    if format == "mpeg7":
        return mpeg7(call, id)
    record = call.record(id)
    shown = present(record, call.taxonomy(record.collection))
    if format is None:
        return views.json(shown, headers=views.tagged(record.version))
    pieces = written(call, record.collection, [shown], format, base)
    return views.stream(pieces, formats.FORMATS[format].media_type)


@routes.get("/annotations/{id}/mpeg7", response_class=Response)
def mpeg7(call: Anyone, id: Id) -> Response:
    """The annotation as an MPEG-7 document."""
    record = call.record(id, vectors=True)
    taxonomy = call.taxonomy(record.collection)
    whole, *regions = (unpack(part.vectors) for part in record.parts)
    document = write_mpeg7(present(record, taxonomy), taxonomy, whole, regions)
    return Response(document, media_type=formats.FORMATS["mpeg7"].media_type)


@routes.get("/annotations/{id}/preview", response_class=Response)
def preview(call: Anyone, id: Id, size: Size = "large") -> Response:
    """The whole image, upright, as a JPEG without metadata."""
    return preview_of(call, msgspec.structs.replace(call.record(id).image, box=None), size)


@routes.get("/annotations/{id}/mask", response_class=Response)
def mask(call: Anyone, id: Id, region: RegionNumber = None) -> Response:
    """The foreground that `regions=true` found, or a drawn region's mask, as a full-size PNG."""
    return Response(_read_mask(call, id, region), media_type="image/png")


@routes.delete("/annotations/{id}", status_code=204)
def delete(call: Anyone, id: Id, seen: Seen) -> None:
    """Delete an annotation, and its image unless an example or another annotation has it."""
    store = call.store
    collection = store.collections.get(call.record(id).collection)
    with store.writing() as transaction:
        locked = store.collections.lock(transaction, collection.id)
        check_version(call.record(id), seen)
        store.annotations.delete(transaction, locked, [id])


def written(
    call: Call, collection: str, annotations: Iterable[Annotation], format: str, base: str | None
) -> Iterator[bytes]:
    """A collection's annotations in one of the formats, a piece at a time."""
    legend = partial(legend_for, call, collection)
    lookup = Lookup(legend=legend, mask=partial(_read_mask, call), base=base)
    return formats.render(format, annotations, lookup)


def _read_mask(call: Call, id: str, region: int | None) -> bytes:
    if blob := part_of(call.record(id), region).mask:
        return call.store.read(blob)
    raise NotFound("only an image annotated with regions, or a drawn region, has a mask")


def part_of(record: Record, region: int | None) -> Part:
    if region is None:
        return record.whole
    if region >= len(record.regions):
        raise NotFound(f"annotation {record.id} has no region {region}")
    return record.regions[region]


def preview_of(call: Call, image: Image, size: Size) -> Response:
    """The image's preview: the one that is kept, or else one that an extractor makes now."""
    message = messages.MakePreview(image, SIDES[size])
    if blob := call.store.holds.preview(image.blob, message.name):
        with suppress(NotFound):
            return Response(call.store.read(blob), media_type="image/jpeg")
    return call.ask(new_job("preview", message), lambda _, result: download(call.store, result))
