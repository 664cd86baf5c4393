"""A tree of dataclasses and arrays as one file, whose arrays are memory-mapped when it is read."""

import mmap
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from sia_ranker.space.distances import Array
from sia_shared.errors import SiaError

T = TypeVar("T")
ALIGNMENT = 64
FOOTER = 8


class Outdated(SiaError):
    """A snapshot from another version of the layout or of a descriptor. Fit again."""


def write(path: Path, version: str, value: object) -> None:
    """The version, the arrays, the rest as MessagePack, and where that rest begins."""
    with path.open("wb") as file:

        def store(array: Array) -> tuple[str, tuple[int, ...], int]:
            start = file.seek(-file.tell() % ALIGNMENT, 1)
            array.tofile(file)
            return array.dtype.str, array.shape, start

        file.write(version.encode() + b"\n")
        rest = msgspec.msgpack.encode(value, enc_hook=store)
        file.write(rest + file.tell().to_bytes(FOOTER))


def read(path: Path, is_current: Callable[[str], bool], kind: type[T]) -> T:
    with path.open("rb") as file:
        if not is_current(file.readline(10_000).decode(errors="replace").rstrip()):
            raise Outdated("the model was fitted by another version of SIA; fit it again")
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def mapped(_: type, stored: Any) -> Array:
        dtype, shape, start = stored
        return np.ndarray(shape, dtype, data, start)

    rest = data[int.from_bytes(data[-FOOTER:]) : -FOOTER]
    return msgspec.msgpack.decode(rest, type=kind, dec_hook=mapped)
