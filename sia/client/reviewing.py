"""What a person says of annotations: feedback, regions, templates and new concepts."""

from collections.abc import Sequence
from typing import Any

from sia.client.base import Base, annotation_of, result_of
from sia.client.transport import route
from sia.client.versions import Target
from sia_shared.domain.annotation import Annotation, Box, Template
from sia_shared.errors import NotFound
from sia_shared.wire.api import Discovery, Drawing, Feedback, Group, Job, NewConcept, Stroke
from sia_shared.wire.semantics import Completion, Suggestions, TemplateField


class Reviewing(Base):
    """An edit raises `Changed` if someone else has edited the annotation since it was seen."""

    def feedback(
        self,
        id: Target,
        concept: str | None = None,
        *,
        relevant: bool = True,
        region: int | None = None,
        facet: str | None = None,
        all: bool = False,
    ) -> Annotation:
        """Confirm, add or reject one label, or confirm `all`. Later uploads see it.

        The label is `concept`, by default the best one of `facet` or of the first facet, as
        this client last saw it.
        """
        shown = self._http.versions.shown(id, region)
        said = Feedback(
            concept=concept, relevant=relevant, region=region, facet=facet, all=all, shown=shown
        )
        return self._edit("POST", id, "feedback", json=said)

    def undo(
        self,
        id: Target,
        concept: str | None = None,
        *,
        region: int | None = None,
        facet: str | None = None,
    ) -> Annotation:
        """Take back what was said of a concept, of a facet, or by default all feedback."""
        params = {"concept": concept, "region": region, "facet": facet}
        return self._edit("DELETE", id, "feedback", params=params)

    def draw(
        self,
        id: Target,
        box: Box,
        foreground: Sequence[Stroke] = (),
        background: Sequence[Stroke] = (),
    ) -> Annotation:
        """Add a region, refined by GrabCut. It comes first in `regions`."""
        drawing = Drawing(box=box, foreground=tuple(foreground), background=tuple(background))
        return self._edit("POST", id, "regions", json=drawing)

    def erase(self, id: Target, region: int) -> Annotation:
        return self._edit("DELETE", id, "regions", str(region))

    def template(self, id: str) -> Suggestions:
        found = self._http.call(Suggestions, "GET", route("annotations", id, "template"))
        self._http.versions.remember(id, found.version)
        return found

    def fill(self, id: Target, template: Template) -> Annotation:
        return self._edit("PUT", id, "template", json=template)

    def complete(self, field: TemplateField, prefix: str) -> list[Completion]:
        params = {"field": field, "prefix": prefix}
        return self._http.call(list[Completion], "GET", route("words"), params=params)

    def discover(
        self, collection: str | None = None, *, facet: str | None = None
    ) -> tuple[Group, ...]:
        """Groups of unmatched images that may be new concepts of a facet, by default the first."""
        job = self._http.run("POST", self._in(collection, "discoveries"), params={"facet": facet})
        return self._noticed(result_of(job, Discovery).groups)

    def group(self, id: str) -> Group:
        """A group that `discover` found in the last week."""
        job = self._http.call(Job, "GET", route("jobs", id.partition("-")[0]))
        groups = result_of(job, Discovery).groups if job.kind == "discover" and job.result else ()
        for group in groups:
            if group.id == id:
                return self._noticed([group])[0]
        raise NotFound(f"there is no group {id}")

    def name_concept(
        self,
        name: str,
        annotations: Sequence[Target],
        collection: str | None = None,
        *,
        parent: str | None = None,
    ) -> str:
        """Make a concept with these annotations as its examples, and return its IRI."""
        seen = dict(map(self._http.versions.of, annotations))
        versions = {id: version for id, version in seen.items() if version is not None}
        concept = NewConcept(name=name, parent=parent, annotations=tuple(seen), versions=versions)
        job = self._http.run("POST", self._in(collection, "concepts"), json=concept)
        return str((job.result or {})["iri"])

    def _edit(self, method: str, target: Target, *names: str, **options: Any) -> Annotation:
        id, headers = self._http.versions.condition(target)
        path = route("annotations", id, *names)
        return annotation_of(self._http.run(method, path, headers, **options))

    def _noticed(self, groups: Sequence[Group]) -> tuple[Group, ...]:
        for group in groups:
            for id, version in group.versions.items():
                self._http.versions.remember(id, version)
        return tuple(groups)
