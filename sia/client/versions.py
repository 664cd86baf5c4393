"""Remembers each annotation's version and labels as the client last saw them, for its edits."""

import threading
from collections import OrderedDict

from sia_shared.domain.annotation import Annotation, Verdict
from sia_shared.wire.api import Found, Job, Jobs, Page

KEPT = 20_000

Target = str | Annotation
"""An annotation to edit: as it was seen, or by its id, as this client last saw it."""

Shown = dict[str, Verdict]
"""The verdicts of an image's or a region's labels, by IRI."""


class Versions:
    def __init__(self) -> None:
        self._seen: OrderedDict[str, tuple[int, list[Shown]]] = OrderedDict()
        self._changing = threading.Lock()

    def notice(self, answer: object) -> None:
        """Remember the annotations in one of the gateway's answers."""
        match answer:
            case Annotation(id=id, version=version):
                self.remember(id, version, _shown(answer))
            case Job(annotation=annotation):
                self.notice(annotation)
            case Found(annotation=annotation, job=job):
                self.notice(annotation or job)
            case Jobs(jobs=parts) | Page(annotations=parts) | [*parts]:
                for part in parts:
                    self.notice(part)

    def remember(self, id: str, version: int, shown: list[Shown] | None = None) -> None:
        with self._changing:
            earlier, labels = self._seen.get(id, (version, []))
            self._seen[id] = version, shown or (labels if earlier == version else [])
            self._seen.move_to_end(id)
            if len(self._seen) > KEPT:
                self._seen.popitem(last=False)

    def of(self, target: Target) -> tuple[str, int | None]:
        """Its id, and the version at which it was seen, if it was."""
        if isinstance(target, Annotation):
            return target.id, target.version
        return target, self._seen.get(target, (None,))[0]

    def shown(self, target: Target, region: int | None) -> Shown | None:
        """The labels that its whole image or one region had when it was seen, if it was."""
        parts = (
            _shown(target) if isinstance(target, Annotation) else self._seen.get(target, (0, []))[1]
        )
        return dict(enumerate(parts)).get(0 if region is None else region + 1)

    def condition(self, target: Target) -> tuple[str, dict[str, str]]:
        """Its id, and the header that has an edit refused if someone else has made one since."""
        id, version = self.of(target)
        return id, {"If-Match": "*" if version is None else f'"{version}"'}


def _shown(annotation: Annotation) -> list[Shown]:
    parts = (annotation, *annotation.regions)
    return [{e.concept.iri: e.verdict for e in part.labels if e.concept} for part in parts]
