"""Running a system: status, jobs, keys, and moving collections."""

from pathlib import Path
from typing import Literal

from sia.client.base import Base, PathLike, opened
from sia.client.transport import route
from sia.outputs.disk import write_stream
from sia_shared.wire import archive
from sia_shared.wire.api import Collection, Job, Jobs, Key, Progress, Role, Status


class Operating(Base):
    def status(self) -> Status:
        return self._http.call(Status, "GET", route("status"))

    def progress(self) -> list[Progress]:
        """The downloads, and the long work on collections, that are under way."""
        return self._http.call(list[Progress], "GET", route("progress"))

    def job(self, id: str) -> Job:
        return self._http.call(Job, "GET", route("jobs", id))

    def ended_jobs(self, after: str | None = None) -> Jobs:
        """A page of the feed. Pass its `cursor` to get the next."""
        return self._http.call(Jobs, "GET", route("jobs"), params={"after": after})

    def cancel(self, id: str) -> Job:
        return self._http.call(Job, "DELETE", route("jobs", id))

    def keys(self) -> list[Key]:
        return self._http.call(list[Key], "GET", route("keys"))

    def create_key(self, name: str, role: Role = "annotate") -> Key:
        return self._http.call(Key, "POST", route("keys", name), params={"role": role})

    def revoke_key(self, name: str) -> None:
        self._http.read("DELETE", route("keys", name))

    def export(
        self, name: str, file: PathLike, format: Literal["archive", "owl"] = "archive"
    ) -> None:
        """Write the whole collection as an archive, or its ontology as OWL."""
        job = self._http.run("POST", self._in(name, "exports"), params={"format": format})
        with self._http.stream(route("jobs", job.id, "file")) as chunks:
            write_stream(chunks, Path(file))

    def import_archive(self, file: PathLike, name: str | None = None) -> Collection:
        """Make a collection from an archive, by default under the name it was exported with."""
        with opened(file) as content:
            with archive.reading(content) as (_, manifest):
                name = name or manifest.name
            self._http.run("PUT", self._in(name, "archive"), content=content)
        return self.collection(name)
