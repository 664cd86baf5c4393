"""What is stored, in the shapes that the API returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from itertools import chain
from typing import Any

import msgspec
from fastapi import Response
from fastapi.responses import StreamingResponse

from sia_shared.domain.annotation import Annotation
from sia_shared.domain.present import present
from sia_shared.domain.records import Record
from sia_shared.store.collections import CollectionState
from sia_shared.store.ledger import Entry
from sia_shared.store.store import Store
from sia_shared.wire.api import Collection, Job


@dataclass(frozen=True)
class Coco:
    """The answer to `format=coco`."""

    images: list[dict[str, Any]]
    annotations: list[dict[str, Any]]
    categories: list[dict[str, Any]]


def json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")


def stream(chunks: Iterator[bytes], media_type: str) -> Response:
    """Takes the first chunk now, while an error can still become the response."""
    return StreamingResponse(chain([next(chunks, b"")], chunks), media_type=media_type)


def brief(job: Job) -> dict[str, object]:
    """A job without the fields that do not apply to it."""
    return {name: value for name, value in vars(job).items() if value is not None}


def annotations(store: Store, records: Sequence[Record]) -> list[Annotation]:
    """Leaves out those whose collection is being deleted."""
    find = cache(store.collections.find)
    return [
        present(record, store.collections.taxonomy(collection))
        for record in records
        if (collection := find(record.collection))
    ]


def jobs(store: Store, entries: Sequence[Entry | None]) -> list[Job]:
    """A job shows its annotation as it is now, corrections included."""
    known = [entry for entry in entries if entry]
    ids = [e.ticket.annotation for e in known if e.state == "done" and e.ticket.annotation]
    current = {each.id: each for each in annotations(store, store.annotations.records(ids))}
    return [_job(entry, current) for entry in known]


def collection(store: Store, state: CollectionState) -> Collection:
    return Collection(
        name=state.name,
        revision=state.revision,
        profile=state.profile,
        settings=state.settings,
        starter=state.starter,
        examples=store.examples.count(state),
        annotations=store.annotations.count(state.name),
        unreviewed=store.annotations.count(state.name, "review"),
    )


def _job(entry: Entry, current: Mapping[str, Annotation]) -> Job:
    done = entry.state == "done"
    return Job(
        id=entry.id,
        state=entry.state,
        kind=entry.ticket.kind,
        created=datetime.fromtimestamp(entry.created, UTC),
        collection=entry.ticket.collection,
        file=entry.ticket.file,
        annotation=current.get(entry.ticket.annotation or "") if done else None,
        result=msgspec.json.decode(entry.outcome) if done and entry.outcome else None,
        error=entry.problem,
    )
