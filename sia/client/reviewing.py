"""What a person says of annotations: feedback, regions, templates and new concepts."""

from collections.abc import Sequence

from sia.client.base import Base, annotation_of, result_of
from sia.client.transport import route
from sia_shared.domain.annotation import Annotation, Box, Template
from sia_shared.errors import NotFound
from sia_shared.wire.api import Discovery, Drawing, Feedback, Group, Job, NewConcept, Stroke
from sia_shared.wire.semantics import Completion, Suggestions, TemplateField


class Reviewing(Base):
    def feedback(
        self,
        id: str,
        concept: str | None = None,
        *,
        relevant: bool = True,
        region: int | None = None,
    ) -> Annotation:
        """Confirm or reject a concept, by default the one answered. Later uploads see it."""
        said = Feedback(concept=concept, relevant=relevant, region=region)
        return annotation_of(
            self._http.run("POST", route("annotations", id, "feedback"), json=said)
        )

    def undo(self, id: str, concept: str | None = None, *, region: int | None = None) -> Annotation:
        """Take back what was said of a concept, or by default all feedback."""
        path, params = route("annotations", id, "feedback"), {"concept": concept, "region": region}
        return annotation_of(self._http.run("DELETE", path, params=params))

    def draw(
        self,
        id: str,
        box: Box,
        foreground: Sequence[Stroke] = (),
        background: Sequence[Stroke] = (),
    ) -> Annotation:
        """Add a region, refined by GrabCut. It comes first in `regions`."""
        drawing = Drawing(box=box, foreground=tuple(foreground), background=tuple(background))
        path = route("annotations", id, "regions")
        return annotation_of(self._http.run("POST", path, json=drawing))

    def erase(self, id: str, region: int) -> Annotation:
        return annotation_of(
            self._http.run("DELETE", route("annotations", id, "regions", str(region)))
        )

    def template(self, id: str) -> Suggestions:
        return self._http.call(Suggestions, "GET", route("annotations", id, "template"))

    def fill(self, id: str, template: Template) -> Annotation:
        path = route("annotations", id, "template")
        return annotation_of(self._http.run("PUT", path, json=template))

    def complete(self, field: TemplateField, prefix: str) -> list[Completion]:
        params = {"field": field, "prefix": prefix}
        return self._http.call(list[Completion], "GET", route("words"), params=params)

    def discover(self, collection: str | None = None) -> tuple[Group, ...]:
        """Groups of unknown and unreviewed images that may be concepts of their own."""
        job = self._http.run("POST", self._in(collection, "discoveries"))
        return result_of(job, Discovery).groups

    def group(self, id: str) -> Group:
        """A group that `discover` found in the last week."""
        job = self._http.call(Job, "GET", route("jobs", id.partition("-")[0]))
        groups = result_of(job, Discovery).groups if job.kind == "discover" and job.result else ()
        for group in groups:
            if group.id == id:
                return group
        raise NotFound(f"there is no group {id}")

    def name_concept(
        self,
        name: str,
        annotations: Sequence[str],
        collection: str | None = None,
        *,
        parent: str | None = None,
    ) -> str:
        """Make a concept with these annotations as its examples, and return its IRI."""
        concept = NewConcept(name=name, parent=parent, annotations=tuple(annotations))
        job = self._http.run("POST", self._in(collection, "concepts"), json=concept)
        return str((job.result or {})["iri"])
