"""Annotations in the formats that other tools read. Each writer is loaded on first use."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module

from sia_shared.domain.annotation import Annotation
from sia_shared.errors import BadInput

MEDIA_TYPES = {
    "jsonl": "application/x-ndjson",
    "csv": "text/csv; charset=utf-8",
    "coco": "application/json",
    "jsonld": "application/ld+json",
    "xmp": "application/rdf+xml",
}
"""Each name is a module of this package with a `write` function."""

Writer = Callable[[Iterable[Annotation]], Iterator[bytes]]


def render(name: str, annotations: Iterable[Annotation]) -> Iterator[bytes]:
    """The document in pieces, as the annotations arrive. `xmp` takes those of one image."""
    if name not in MEDIA_TYPES:
        raise BadInput(f"no format is called {name!r}; choose from {', '.join(MEDIA_TYPES)}")
    write: Writer = import_module(f"{__name__}.{name}").write
    return write(annotations)
