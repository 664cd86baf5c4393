"""Annotations in the formats that other tools read. Each writer is loaded on first use."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import chain, islice

from sia_shared.domain.annotation import Annotation
from sia_shared.errors import BadInput
from sia_shared.formats.lookup import Lookup

WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Format:
    """An output format. `per_image` is true if a document can describe only one image."""

    name: str
    label: str
    media_type: str
    suffix: str
    per_image: bool = False


FORMATS = {
    format.name: format
    for format in (
        Format("mpeg7", "MPEG-7", "application/xml", ".xml", per_image=True),
        Format("xmp", "XMP sidecar", "application/rdf+xml", ".xmp", per_image=True),
        Format("jsonl", "JSON Lines", "application/x-ndjson", ".jsonl"),
        Format("csv", "CSV", "text/csv; charset=utf-8", ".csv"),
        Format("xlsx", "Excel workbook", WORKBOOK, ".xlsx"),
        Format("coco", "COCO", "application/json", ".coco.json"),
        Format("label-studio", "Label Studio tasks", "application/json", ".tasks.json"),
        Format("jsonld", "Web Annotation", "application/ld+json", ".jsonld"),
    )
}
"""What the command line, the API and the page offer. Each name is a module of this package."""

PER_IMAGE = tuple(name for name, format in FORMATS.items() if format.per_image)
COMBINED = tuple(name for name in FORMATS if name not in PER_IMAGE)

Writer = Callable[[Iterable[Annotation], Lookup], Iterator[bytes]]


def render(name: str, annotations: Iterable[Annotation], lookup: Lookup) -> Iterator[bytes]:
    """Write a document in pieces, as the annotations arrive. `xmp` takes those of one image.

    MPEG-7 also holds an image's descriptors, which annotations lack: call `mpeg7.write` for it.
    """
    if name not in FORMATS:
        raise BadInput(f"no format is called {name!r}; choose from {', '.join(FORMATS)}")
    write: Writer = import_module(f"{__name__}.{name.replace('-', '_')}").write
    # A collection that is still being set up has its legend only once it answers.
    rest = iter(annotations)
    first = list(islice(rest, 1))
    yield from write(chain(first, rest), lookup)
