"""JSON Lines: each annotation whole, as the HTTP API gives it."""

from collections.abc import Iterable, Iterator

import msgspec

from sia_shared.domain.annotation import Annotation


def write(annotations: Iterable[Annotation]) -> Iterator[bytes]:
    return map(line, annotations)


def line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"
