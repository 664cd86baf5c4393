"""One request by one caller: what they may see, and how their jobs are opened and answered."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Depends, Header, Path, Request, Response

from sia_gateway import views
from sia_gateway.uploads import LimitedRoute
from sia_gateway.waiting import Awaited, Entries
from sia_shared.domain.records import Record, identify
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import Forbidden, NotFound, Unavailable, from_status
from sia_shared.store.blobs import Content
from sia_shared.store.collections import NAME
from sia_shared.store.ledger import Entry, Order, Repeatable, Ticket
from sia_shared.store.store import Store
from sia_shared.store.transaction import Transaction
from sia_shared.wire.api import Job, Key, Problem, Role
from sia_shared.wire.work import Work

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


def router(tag: str) -> APIRouter:
    problem = {"model": Problem, "description": "RFC 9457 problem details"}
    return APIRouter(prefix="/v1", tags=[tag], route_class=LimitedRoute, responses={"4XX": problem})


@dataclass(frozen=True)
class Call:
    request: Request
    store: Store
    caller: Key
    wait: int
    idempotency_key: str | None

    @property
    def owner(self) -> str | None:
        """Whose things alone the caller sees. Curators and admins see everything."""
        return self.caller.name if self.caller.role == "annotate" else None

    def record(self, id: str) -> Record:
        [stored] = self.store.annotations.read([id])
        if stored is None or self.owner not in (None, stored.record.owner):
            raise NotFound(f"there is no annotation {id}")
        return stored.record

    def taxonomy(self, name: str) -> Taxonomy:
        return self.store.collections.taxonomy(self.store.collections.get(name))

    def entry(self, id: str) -> Entry:
        return self.visible(id, *self.store.ledger.read([id]))

    def visible(self, id: str, entry: Entry | None) -> Entry:
        if entry is None or self.owner not in (None, entry.owner):
            raise NotFound(f"there is no job {id}; it may have expired")
        return entry

    def open(
        self,
        orders: Sequence[Order],
        contents: Sequence[Content] = (),
        also: Transaction | None = None,
    ) -> list[str]:
        """Returns only once the blobs and the jobs are on disk."""
        repeatable = self._repeatable() if orders[0].keep == 0 else Repeatable()
        if first := self.store.ledger.admit(orders[0].lane, repeatable):
            return first
        transaction = also or Transaction()
        hold = self.store.references.stage(contents)
        owned = [replace(order, owner=self.owner or "") for order in orders]
        return self.store.ledger.accept(owned, repeatable, transaction, hold)

    def start(
        self, order: Order, contents: Sequence[Content] = (), also: Transaction | None = None
    ) -> Response:
        return self.answer(self.open([order], contents, also), several=False)

    def answer(self, ids: Sequence[str], *, several: bool, accepted: int = 202) -> Response:
        """The jobs, after waiting as long as the caller asked. 200 if they ended in that time."""

        def render(entries: Entries) -> Response:
            jobs = views.jobs(self.store, entries)
            if len(jobs) < len(ids):
                raise NotFound("the job has expired")
            ended = all(job.ended for job in jobs)
            headers = {} if ended else {"Retry-After": "1"}
            if not several and accepted == 202:
                headers["Location"] = f"/v1/jobs/{ids[0]}"
            briefs = [views.brief(job) for job in jobs]
            status = 200 if ended and self.wait else accepted
            return views.json({"jobs": briefs} if several else briefs[0], status, headers)

        return Awaited(ids, self.wait, render) if self.wait else render(self.store.ledger.read(ids))

    def ask(
        self,
        ticket: Ticket,
        work: Work,
        render: Callable[[str, bytes], Response] | None = None,
        contents: Sequence[Content] = (),
    ) -> Response:
        """Have a worker answer within this request. `render` gets the job's id and its JSON."""

        def conclude(entries: Entries) -> Response:
            [entry] = entries
            if entry is None or not entry.outcome:
                raise Unavailable(f"no worker answered within {LONGEST_WAIT} seconds")
            if problem := entry.problem:
                # Not 503, which would have clients retry what has already failed.
                raise from_status(min(problem.status, 500), problem.detail)
            if render:
                return render(entry.id, entry.outcome)
            return Response(entry.outcome, media_type="application/json")

        order = Order(ticket, work, blobs=[content.key for content in contents], keep=ASK_KEEP)
        return Awaited(self.open([order], contents), LONGEST_WAIT, conclude)

    def _repeatable(self) -> Repeatable:
        if self.idempotency_key is None:
            return Repeatable()
        request = self.request
        query = sorted(request.query_params.multi_items())
        digest = identify(request.method, request.url.path, query, request.scope.get("digest"))
        return Repeatable(identify(self.caller.name, self.idempotency_key), digest)


def _needing(role: Role) -> Callable[..., Awaitable[Call]]:
    roles = get_args(Role)

    async def call(
        request: Request,
        prefer: Annotated[str, Header(description="`wait=N`: wait N seconds for the job")] = "",
        idempotency_key: Annotated[str | None, Header(min_length=1, max_length=4096)] = None,
    ) -> Call:
        caller: Key = request.scope["caller"]
        if roles.index(caller.role) < roles.index(role):
            raise Forbidden(f"this needs a key with the {role} role; yours has {caller.role}")
        wait = re.search(r'\bwait\s*=\s*"?([0-9]{1,9})', prefer, re.IGNORECASE)
        seconds = min(int(wait[1]), LONGEST_WAIT) if wait else 0
        return Call(request, request.app.state.store, caller, seconds, idempotency_key)

    return call


Anyone = Annotated[Call, Depends(_needing("annotate"))]
Curator = Annotated[Call, Depends(_needing("curate"))]
Admin = Annotated[Call, Depends(_needing("admin"))]
