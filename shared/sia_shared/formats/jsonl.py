"""JSON Lines: each annotation whole, as the HTTP API gives it."""

from collections.abc import Iterable, Iterator

import msgspec

from sia_shared.domain.annotation import Annotation
from sia_shared.formats.lookup import Lookup


def write(annotations: Iterable[Annotation], lookup: Lookup) -> Iterator[bytes]:
    return map(line, annotations)


def line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"
