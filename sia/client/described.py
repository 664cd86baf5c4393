"""Remembers the jobs that described objects in a bucket, so that they can serve again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

from sia.client.transport import Transport, route
from sia.files import Photo
from sia.sources.places import S3Path
from sia.sources.remembered import recall, remember
from sia_shared.errors import NotFound
from sia_shared.wire.api import Collection, Job, Jobs

FRESH = timedelta(hours=12)
"""The gateway keeps such a job for a day, and it must last until the evaluation is done."""


@dataclass(frozen=True)
class Described:
    """`way` stands for all that decides which vectors a description has."""

    transport: Transport
    way: str

    @staticmethod
    def of(transport: Transport, collection: Collection) -> "Described":
        settings = collection.settings
        own = settings.models and (settings.models, collection.revision)  # their files may change
        way = version("semantic-image-annotation"), collection.profile, settings.facets, own
        return Described(transport, repr(way))

    def earlier(self, photos: Sequence[Photo]) -> list[Job | None]:
        """For each photo, the job that has described it as it now is, if there is one."""
        ids = [self._job_of(photo) for photo in photos]
        jobs: Sequence[Job] = ()
        if known := [id for id in ids if id]:
            with suppress(NotFound):
                jobs = self.transport.call(Jobs, "GET", route("jobs"), params={"id": known}).jobs
        fresh = {job.id: job for job in jobs if job.created > datetime.now(UTC) - FRESH}
        return [fresh.get(id) for id in ids]

    def note(self, photo: Photo, job: Job) -> None:
        if job.state == "done" and isinstance(photo.path, S3Path) and photo.path.listed:
            remember(photo.path, photo.path.listed, self._fact(photo), job.id.encode())

    def _job_of(self, photo: Photo) -> str:
        if isinstance(photo.path, S3Path) and photo.path.listed:
            return (recall(photo.path, self._fact(photo)) or b"").decode()
        return ""

    def _fact(self, photo: Photo) -> str:
        return f"job {self.way} {photo.box} {photo.page}"
