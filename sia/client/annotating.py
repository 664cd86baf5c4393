"""Annotating and describing photos, and reading what was stored."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from sia.client.base import PathLike, Photos, annotation_of, box_text, opened, photos_in
from sia.client.bulk import Sender
from sia.client.keeping_up import KeepingUp
from sia.client.transport import route
from sia.client.versions import Target
from sia.files import Outcome, spelt
from sia.sources.memory import InMemory
from sia_shared.domain.annotation import Annotation, Box
from sia_shared.domain.descriptors import Profile


class Annotating(KeepingUp):
    def annotate(
        self,
        image: PathLike | bytes,
        collection: str | None = None,
        *,
        file: str | None = None,
        box: Box | None = None,
        page: int = 1,
        regions: bool = False,
    ) -> Annotation:
        """Annotate one image, ahead of any bulk backlog. `file` defaults to the file's name."""
        if file is None and not isinstance(image, bytes):
            file = spelt(Path(image).name)
        params = {"file": file, "box": box_text(box), "page": page, "regions": regions}
        with opened(image) as content:
            path = self._in(collection, "annotations")
            return annotation_of(self._http.run("POST", path, params=params, content=content))

    def annotate_many(
        self, photos: Photos, collection: str | None = None, *, regions: bool = False
    ) -> Iterator[Outcome]:
        """An outcome for each photo, in order, as they end. One that fails stops no other.

        `photos` is read as the work goes on, so it may be a generator of any length.
        Photos that were annotated before are not sent again, so a broken run can be repeated.
        """
        path = route("collections", self.collection(collection).name, "annotations")
        sender = Sender(self._http, path, {"regions": regions}, self._window, resume=True)
        return (
            Outcome(
                sent.photo.file,
                None if isinstance(sent.photo, InMemory) else sent.photo.path,
                sent.annotation,
                None if sent.annotation else sent.error or "the annotation has been deleted",
            )
            for sent in sender.send(photos_in(photos))
        )

    def describe(self, photos: Photos, profile: Profile = "classic") -> Iterator[dict[str, Any]]:
        """For each photo, its `file` and each descriptor by name, or its `error`."""
        sender = Sender(self._http, route("descriptions"), {"profile": profile}, self._window)
        for sent in sender.send(photos_in(photos)):
            result = sent.job.result if sent.job else None
            yield {"file": sent.photo.file, **(result or {"error": sent.error})}

    def annotation(self, id: str) -> Annotation:
        return self._http.call(Annotation, "GET", route("annotations", id))

    def mpeg7(self, id: str) -> bytes:
        return self._http.read("GET", route("annotations", id, "mpeg7"))

    def preview(self, id: str, size: Literal["thumbnail", "large"] = "large") -> bytes:
        return self._http.read("GET", route("annotations", id, "preview"), params={"size": size})

    def mask(self, id: str, region: int | None = None) -> bytes:
        """A PNG of the foreground, or of a drawn region."""
        return self._http.read("GET", route("annotations", id, "mask"), params={"region": region})

    def delete(self, id: Target) -> None:
        id, headers = self._http.versions.condition(id)
        self._http.read("DELETE", route("annotations", id), headers=headers)

    def delete_matching(self, query: str | None, collection: str | None = None) -> int:
        """Delete the annotations that match, or with None all of them, and say how many."""
        if query:
            self.catch_up(collection)  # so that it deletes what a search would find
        params = {"q": query, "all": query is None}
        job = self._http.run("DELETE", self._in(collection, "annotations"), params=params)
        return int((job.result or {})["deleted"])
