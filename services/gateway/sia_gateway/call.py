"""One request by one caller: what they may see, and how their jobs are opened and answered."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Depends, Header, Path, Request, Response
from msgspec.structs import replace

from sia_gateway import views
from sia_gateway.uploads import LimitedRoute
from sia_gateway.waiting import Awaited
from sia_shared.blobs.content import Content
from sia_shared.domain.records import Record, identify
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import Changed, Forbidden, NotFound, Unavailable, from_status
from sia_shared.queue.backend import Backend
from sia_shared.store.collections import NAME, StoredCollection
from sia_shared.store.database import Transaction
from sia_shared.store.jobs import StoredJob
from sia_shared.store.keys import Caller
from sia_shared.store.requests import Repeatable
from sia_shared.store.store import Store
from sia_shared.wire.api import Job, Problem, Role

LONGEST_WAIT = 120
ASK_KEEP = 3600
"""Seconds for which the answer to a question put to a worker can be read again."""

Name = Annotated[str, Path(pattern=NAME, description="The collection")]
Id = Annotated[str, Path(max_length=200)]
JOB: dict[str, Any] = {
    "status_code": 202,
    "response_model": Job,
    "responses": {200: {"model": Job, "description": "It ended within `Prefer: wait`"}},
}

FirstStep = Callable[[StoredJob, Transaction], StoredJob]
"""Does some or all of a job's work in the transaction that opens it, and returns the job."""


def router(tag: str) -> APIRouter:
    problem = {"model": Problem, "description": "RFC 9457 problem details"}
    return APIRouter(prefix="/v1", tags=[tag], route_class=LimitedRoute, responses={"4XX": problem})


@dataclass(frozen=True)
class Call:
    request: Request
    backend: Backend
    caller: Caller
    wait: int
    idempotency_key: str | None

    @property
    def store(self) -> Store:
        return self.backend.store

    @property
    def owner(self) -> str | None:
        """Whose things alone the caller sees. Curators and admins see everything."""
        return self.caller.owner if self.caller.role == "annotate" else None

    def record(self, id: str, *, vectors: bool = False) -> Record:
        record = self.store.annotations.get(id, vectors=vectors)
        if self.owner not in (None, record.owner):
            raise NotFound(f"there is no annotation {id}")
        return record

    def taxonomy(self, name: str) -> Taxonomy:
        return self.store.collections.taxonomy(self.store.collections.get(name))

    def learned(self, name: str) -> StoredCollection:
        """The collection, which must have a taxonomy."""
        collection = self.store.collections.get(name)
        self.store.collections.taxonomy(collection)
        return collection

    def jobs(self, ids: Sequence[str]) -> list[StoredJob]:
        found = []
        for id, job in zip(ids, self.store.jobs.read(ids), strict=True):
            if job is None or self.owner not in (None, job.owner):
                raise NotFound(f"there is no job {id}; it may have expired")
            found.append(job)
        return found

    def repeated(self) -> list[StoredJob] | None:
        """The jobs that this request opened before, if its `Idempotency-Key` has been seen."""
        ids = self.store.requests.earlier(self._repeatable())
        return None if ids is None else self.jobs(ids)

    def open(
        self,
        jobs: Sequence[StoredJob],
        contents: Sequence[Content] = (),
        first_step: FirstStep | None = None,
    ) -> list[StoredJob]:
        """Open jobs, each with its content if any. Returns once all of that is on disk."""
        store, ids = self.store, [job.id for job in jobs]
        repeatable = None if jobs[0].keep else self._repeatable()
        if repeatable and (earlier := self.repeated()):
            return earlier
        if first_step is None:
            store.jobs.admit(jobs[0].lane)
        store.holds.write(list(zip(ids, contents, strict=False)))
        with store.writing() as transaction:
            if (twins := store.requests.record(transaction, repeatable, ids)) is not None:
                store.holds.release(transaction, ids)
                return self.jobs(twins)
            jobs = [replace(job, owner=self.owner or "") for job in jobs]
            if first_step:
                jobs = [first_step(replace(job, state="running"), transaction) for job in jobs]
            return store.jobs.open(transaction, jobs)

    def start(
        self, job: StoredJob, contents: Sequence[Content] = (), first_step: FirstStep | None = None
    ) -> Response:
        return self.answer(self.open([job], contents, first_step), several=False)

    def answer(self, jobs: Sequence[StoredJob], *, several: bool, accepted: int = 202) -> Response:
        """The jobs, after waiting as long as the caller asked. 200 if they ended in that time."""

        def render(latest: Sequence[StoredJob]) -> Response:
            ended = all(job.ended for job in latest)
            headers = {} if ended else {"Retry-After": "1"}
            if not several and accepted == 202:
                headers["Location"] = f"/v1/jobs/{jobs[0].id}"
            briefs = [views.brief(job) for job in views.jobs(self.backend, latest)]
            status = 200 if ended and self.wait else accepted
            return views.json({"jobs": briefs} if several else briefs[0], status, headers)

        if self.wait and not all(job.ended for job in jobs):
            return Awaited(jobs, self.wait, render)
        return render(jobs)

    def ask(
        self,
        question: StoredJob,
        render: Callable[[str, bytes], Response],
        contents: Sequence[Content] = (),
    ) -> Response:
        """Have a worker answer within this request. `render` gets the job's id and its JSON."""

        def conclude(latest: Sequence[StoredJob]) -> Response:
            [job] = latest
            if not job.outcome:
                raise Unavailable(f"no worker answered within {LONGEST_WAIT} seconds")
            if problem := job.problem:
                # Not 503, which would have clients retry what has already failed.
                raise from_status(min(problem.status, 500), problem.detail)
            return render(job.id, job.outcome)

        opened = self.open([replace(question, keep=ASK_KEEP)], contents)
        return Awaited(opened, LONGEST_WAIT, conclude)

    def _repeatable(self) -> Repeatable | None:
        if self.idempotency_key is None:
            return None
        request = self.request
        query = sorted(request.query_params.multi_items())
        digest = identify(request.method, request.url.path, query, request.scope.get("digest"))
        return Repeatable(identify(self.caller.owner, self.idempotency_key), digest)


def _needing(role: Role) -> Callable[..., Awaitable[Call]]:
    roles = get_args(Role)

    async def call(
        request: Request,
        prefer: Annotated[str, Header(description="`wait=N`: wait N seconds for the job")] = "",
        idempotency_key: Annotated[str | None, Header(min_length=1, max_length=4096)] = None,
    ) -> Call:
        caller: Caller = request.scope["caller"]
        if roles.index(caller.role) < roles.index(role):
            raise Forbidden(f"this needs a key with the {role} role; yours has {caller.role}")
        wait = re.search(r'\bwait\s*=\s*"?([0-9]{1,9})', prefer, re.IGNORECASE)
        seconds = min(int(wait[1]), LONGEST_WAIT) if wait else 0
        return Call(request, request.app.state.backend, caller, seconds, idempotency_key)

    return call


async def _seen(
    if_match: Annotated[
        str, Header(description="The annotation's `ETag`, or `version`, as you last saw it")
    ] = "*",
) -> int | None:
    if found := re.fullmatch(r'\*|(?:W/)?"?([0-9]{1,18})"?', if_match.strip()):
        return int(found[1]) if found[1] else None
    raise Changed('If-Match must be one ETag of the annotation, such as "3"')


Anyone = Annotated[Call, Depends(_needing("annotate"))]
Curator = Annotated[Call, Depends(_needing("curate"))]
Admin = Annotated[Call, Depends(_needing("admin"))]
Seen = Annotated[int | None, Depends(_seen)]
"""The version of the annotation that the caller last saw, if they say."""
