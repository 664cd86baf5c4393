"""What is stored, in the shapes that the API returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain
from typing import Any

import msgspec
from fastapi import Response
from fastapi.responses import StreamingResponse

from sia_shared.domain.annotation import Annotation
from sia_shared.query.terms import UNREVIEWED
from sia_shared.queue.backend import Backend
from sia_shared.store.collections import StoredCollection
from sia_shared.store.jobs import StoredJob
from sia_shared.store.store import Store
from sia_shared.wire.api import Collection, Job

JUST_OPENED = 0.02
"""Seconds for which a new job shows as queued, which spares each upload a question to Redis."""


@dataclass(frozen=True)
class Coco:
    """The answer to `format=coco`."""

    images: list[dict[str, Any]]
    annotations: list[dict[str, Any]]
    categories: list[dict[str, Any]]


Tasks = list[dict[str, Any]]
"""The answer to `format=label-studio`."""


def json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")


def stream(chunks: Iterator[bytes], media_type: str) -> Response:
    """Takes the first chunk now, while an error can still become the response."""
    return StreamingResponse(chain([next(chunks, b"")], chunks), media_type=media_type)


def brief(job: Job) -> dict[str, object]:
    """A job without the fields that do not apply to it."""
    return {name: value for name, value in vars(job).items() if value is not None}


def tagged(version: int) -> dict[str, str]:
    """The header that gives an annotation's version, for a later `If-Match`."""
    return {"ETag": f'"{version}"'}


def jobs(backend: Backend, stored: Sequence[StoredJob]) -> list[Job]:
    """Jobs as the API shows them, each with its annotation as it is now, corrections included."""
    ids = {job.annotation for job in stored if job.state == "done" and job.annotation}
    current = backend.store.presented(ids)
    a_moment_ago = backend.store.database.now() - JUST_OPENED
    waiting = [job for job in stored if job.state == "queued" and job.created < a_moment_ago]
    begun = backend.queues.begun(waiting)
    return [_job(job, job.id in begun, current) for job in stored]


def collection(store: Store, stored: StoredCollection, owner: str | None) -> Collection:
    """A collection, with the counts of everyone's annotations or of one owner's."""
    return Collection(
        name=stored.name,
        revision=stored.revision,
        profile=stored.profile,
        settings=stored.settings,
        starter=stored.starter,
        examples=store.examples.count(stored),
        annotations=store.tallies.total(stored, owner),
        unreviewed=store.photos.count(stored, UNREVIEWED, owner),
    )


def _job(job: StoredJob, begun: bool, current: Mapping[str, Annotation]) -> Job:
    done = job.state == "done"
    return Job(
        id=job.id,
        state="running" if begun else job.state,
        kind=job.kind,
        created=datetime.fromtimestamp(job.created, UTC),
        collection=job.collection,
        file=job.file,
        annotation=current.get(job.annotation or "") if done else None,
        result=msgspec.json.decode(job.outcome) if done and job.outcome else None,
        error=job.problem,
    )
