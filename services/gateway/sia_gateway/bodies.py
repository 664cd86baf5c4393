"""The kinds of body that routes take: images, or one file."""

import warnings
from collections.abc import AsyncIterator, Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import IO, Annotated, Any

from fastapi import Depends, Query, Request
from PIL import Image

from sia_gateway.uploads import Form, Limit, Spool
from sia_shared.blobs.content import Content
from sia_shared.errors import BadInput
from sia_shared.settings import Settings
from sia_shared.wire.api import Item, Text

BINARY = {"schema": {"type": "string", "format": "binary"}}
FORM = {
    "type": "object",
    "required": ["files"],
    "properties": {
        "files": {"type": "array", "items": BINARY["schema"]},
        "items": {"type": "string", "description": "JSON: {file, box, page, concept} for each"},
    },
}
FILE_BODY: dict[str, Any] = {"requestBody": {"content": {"application/octet-stream": BINARY}}}
IMAGES_BODY: dict[str, Any] = {
    "requestBody": {
        "content": {"application/octet-stream": BINARY, "multipart/form-data": {"schema": FORM}}
    }
}
BOX = r"^[0-9]{1,9}(, ?[0-9]{1,9}){3}$"

Image.MAX_IMAGE_PIXELS = None  # SIA_MAX_PIXELS takes its place


@dataclass(frozen=True)
class Images:
    files: list[tuple[Item, Content]]
    multipart: bool


async def _images(
    request: Request,
    file: Annotated[Text, Query(description="Your own reference: any text")] = "upload",
    box: Annotated[str | None, Query(pattern=BOX, description="x,y,width,height")] = None,
    page: Annotated[int, Query(ge=1, lt=2**31)] = 1,
) -> AsyncIterator[Images]:
    settings: Settings = request.app.state.settings
    corners: Any = tuple(map(int, box.split(","))) if box else None
    item = Item(file=file, box=corners, page=page)
    with closing(Spool(Limit.of(settings, "max_file_bytes", "bytes a file"))) as spool:
        if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            with closing(Form(spool, settings)) as form:
                files = await form.take(request, item)
            yield Images(files, multipart=True)
        else:
            content = await spool.take(request)
            if page == 1:
                limit = Limit.of(settings, "max_pixels", "pixels an image")
                limit.check(_stated_pixels(spool.file))
            yield Images([(item, content)], multipart=False)


def _stated_pixels(file: IO[bytes]) -> int:
    """From the header alone, where that is cheap to reach. The extractor judges all the rest."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        width, height = Image.open(file, formats=("JPEG", "PNG", "TIFF", "GIF", "BMP")).size
        return width * height
    return 0


def _file(setting: str, what: str) -> Callable[[Request], AsyncIterator[Content]]:
    async def take(request: Request) -> AsyncIterator[Content]:
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise BadInput("send the file itself as the body, not a multipart form")
        with closing(Spool(Limit.of(request.app.state.settings, setting, what))) as spool:
            yield await spool.take(request)

    return take


ImagesBody = Annotated[Images, Depends(_images)]
OntologyBody = Annotated[Content, Depends(_file("max_ontology_bytes", "bytes an ontology"))]
ArchiveBody = Annotated[Content, Depends(_file("max_archive_bytes", "bytes an archive"))]
