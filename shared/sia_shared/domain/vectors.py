"""An image's descriptor vectors, and their packed form in the database and in archives."""

import zlib
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from sia_shared.domain.descriptors import DESCRIPTORS, is_known

Vectors = dict[str, NDArray[Any]]
"""By descriptor name. A classic vector is flat. A learned one has a row for each view of the
image: the plain view first, and for an example perhaps mirrored or cropped ones after it."""

TEXT_DTYPE = "<f2"
"""How the vector of a text is stored."""


def pack(vectors: Vectors) -> bytes:
    fields = {
        DESCRIPTORS[name].fingerprint: vector.astype(DESCRIPTORS[name].dtype).tobytes()
        for name, vector in vectors.items()
    }
    return zlib.compress(msgspec.msgpack.encode(fields), 1)


def unpack(packed: bytes) -> Vectors:
    """Leaves out vectors of an outdated fingerprint, so that they can never be compared."""
    vectors = {}
    fields = msgspec.msgpack.decode(zlib.decompress(packed), type=dict[str, bytes])
    for fingerprint, data in fields.items():
        name = fingerprint.partition("/")[0]
        if is_known(name) and DESCRIPTORS[name].fingerprint == fingerprint:
            vectors[name] = shaped(name, np.frombuffer(data, DESCRIPTORS[name].dtype))
    return vectors


def shaped(name: str, values: NDArray[Any]) -> NDArray[Any]:
    descriptor = DESCRIPTORS[name]
    learned = descriptor.family == "learned"
    return values.reshape((-1, descriptor.length) if learned else descriptor.length)


def covers(vectors: Vectors, names: Iterable[str]) -> bool:
    return all(name in vectors for name in names)
