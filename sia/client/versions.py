"""Remembers the version at which the client last saw each annotation, for `If-Match`."""

import threading
from collections import OrderedDict

from sia_shared.domain.annotation import Annotation
from sia_shared.wire.api import Found, Job, Jobs, Page

KEPT = 20_000

Target = str | Annotation
"""An annotation to edit: as it was seen, or by its id, as this client last saw it."""


class Versions:
    def __init__(self) -> None:
        self._seen: OrderedDict[str, int] = OrderedDict()
        self._changing = threading.Lock()

    def notice(self, answer: object) -> None:
        """Remember the annotations in one of the gateway's answers."""
        match answer:
            case Annotation(id=id, version=version):
                self.remember(id, version)
            case Job(annotation=annotation):
                self.notice(annotation)
            case Found(annotation=annotation, job=job):
                self.notice(annotation or job)
            case Jobs(jobs=parts) | Page(annotations=parts) | [*parts]:
                for part in parts:
                    self.notice(part)

    def remember(self, id: str, version: int) -> None:
        with self._changing:
            self._seen[id] = version
            self._seen.move_to_end(id)
            if len(self._seen) > KEPT:
                self._seen.popitem(last=False)

    def of(self, target: Target) -> tuple[str, int | None]:
        """Its id, and the version at which it was seen, if it was."""
        if isinstance(target, Annotation):
            return target.id, target.version
        return target, self._seen.get(target)

    def condition(self, target: Target) -> tuple[str, dict[str, str]]:
        """Its id, and the header that has an edit refused if someone else has made one since."""
        id, version = self.of(target)
        return id, {"If-Match": "*" if version is None else f'"{version}"'}
