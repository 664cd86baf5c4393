"""Splits any number of items into pages, as `itertools.batched` does from Python 3.12 on."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def pages(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Lists of `size` items, the last perhaps shorter, read only as they are asked for."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])
