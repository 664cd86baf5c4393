"""Writes to Redis that happen together, and only if what was read has not changed."""

import hashlib
from collections.abc import Iterable

from sia_shared.store.blobs import Content

Argument = str | bytes | int | float


class Transaction:
    """A step is a Redis command in capitals, or a function of `lua/transaction.lua`."""

    def __init__(self) -> None:
        self.contents: list[Content] = []
        self._checks: list[tuple[Argument, ...]] = []
        self._steps: list[tuple[Argument, ...]] = []

    def check(self, *check: Argument) -> None:
        self._checks.append(check)

    def expect(self, key: str, field: str, value: str | bytes | None) -> None:
        """Apply nothing unless this hash field still has the value; None stands for absent."""
        data = value.encode() if isinstance(value, str) else value
        self.check("unchanged", key, field, "" if data is None else hashlib.sha1(data).hexdigest())

    def do(self, *step: Argument) -> None:
        self._steps.append(step)

    def put(self, content: bytes | Content) -> str:
        """Write a blob before the steps run. It is kept only if a step refers to it."""
        self.contents.append(Content.of(content) if isinstance(content, bytes) else content)
        return self.contents[-1].key

    def swap_blobs(self, old: Iterable[str | None], new: Iterable[str | None]) -> None:
        for blob in filter(None, new):
            self.do("retain", blob)
        for blob in filter(None, old):
            self.do("release", blob)

    def arguments(self) -> list[Argument]:
        arguments: list[Argument] = []
        for section in (self._checks, self._steps):
            arguments.append(len(section))
            for entry in section:
                arguments += (len(entry), *entry)
        return arguments
