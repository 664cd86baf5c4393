"""Following, cancelling and collecting jobs."""

from typing import Annotated

import msgspec
from fastapi import Query, Response

from sia_gateway import views
from sia_gateway.call import Anyone, Id, router
from sia_shared.errors import Conflict, NotFound
from sia_shared.store.store import Store
from sia_shared.wire.api import Job, Jobs
from sia_shared.wire.work import Download

routes = router("jobs")


@routes.get("/jobs", response_model=Jobs)
def feed(
    call: Anyone,
    after: Annotated[str | None, Query(pattern=r"^([0-9]{1,18}-[0-9]{1,18})?$")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
    id: Annotated[list[str] | None, Query(max_length=1000)] = None,
) -> Response:
    """Ended jobs in order of ending, from a cursor on. 410 if the cursor has expired.

    With `id`, just those jobs, ended or not; `Prefer: wait` then waits for them all.
    """
    if id:
        for each, entry in zip(id, call.store.ledger.read(id), strict=True):
            call.visible(each, entry)
        return call.answer(id, several=True, accepted=200)
    ids, cursor = call.store.ledger.feed(call.owner, after, limit)
    jobs = views.jobs(call.store, call.store.ledger.read(ids))
    return views.json({"jobs": [views.brief(job) for job in jobs], "cursor": cursor})


@routes.get("/jobs/{id}", response_model=Job)
def job(call: Anyone, id: Id) -> Response:
    """A job. Honours `Prefer: wait`."""
    return call.answer([call.entry(id).id], several=False, accepted=200)


@routes.delete("/jobs/{id}", response_model=Job)
def cancel(call: Anyone, id: Id) -> Response:
    """Cancel a job that is still queued. 409 once a worker has started it."""
    call.store.ledger.cancel(call.entry(id).id)
    if (state := call.entry(id).state) != "cancelled":
        raise Conflict(f"only a queued job can be cancelled, and this one is {state}")
    return call.answer([id], several=False, accepted=200)


@routes.get("/jobs/{id}/file", response_class=Response)
def file(call: Anyone, id: Id) -> Response:
    """The file that an export made. It is kept for a day."""
    entry = call.entry(id)
    if entry.ticket.kind != "export" or entry.state != "done" or not entry.outcome:
        raise NotFound(f"job {id} has made no file")
    return download(call.store, entry.outcome)


def download(store: Store, result: bytes) -> Response:
    made = msgspec.json.decode(result, type=Download)
    return views.stream(store.blobs.chunks(made.blob), made.media_type)
