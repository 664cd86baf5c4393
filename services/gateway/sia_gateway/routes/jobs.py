"""Following, cancelling and collecting jobs."""

from typing import Annotated

import msgspec
from fastapi import Query, Response

from sia_gateway import views
from sia_gateway.call import Anyone, Id, router
from sia_shared.errors import Conflict, NotFound
from sia_shared.store.store import Store
from sia_shared.wire import messages
from sia_shared.wire.api import Job, Jobs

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
        return call.answer(call.jobs(id), several=True, accepted=200)
    ended, cursor = call.store.feed.page(call.owner, after, limit)
    jobs = views.jobs(call.backend, ended)
    return views.json({"jobs": [views.brief(job) for job in jobs], "cursor": cursor})


@routes.get("/jobs/{id}", response_model=Job)
def job(call: Anyone, id: Id) -> Response:
    """A job. Honours `Prefer: wait`."""
    return call.answer(call.jobs([id]), several=False, accepted=200)


@routes.delete("/jobs/{id}", response_model=Job)
def cancel(call: Anyone, id: Id) -> Response:
    """Cancel a job that is still queued. 409 once a worker has started it."""
    store, [job] = call.store, call.jobs([id])
    if job.state == "queued" and not call.backend.queues.begun([job]):
        with store.writing() as transaction:
            store.jobs.advance(transaction, store.jobs.lock(transaction, [job.cancelled()]))
        [job] = call.jobs([id])
    if job.state != "cancelled":
        state = job.state if job.ended else "running"
        raise Conflict(f"only a queued job can be cancelled, and this one is {state}")
    return call.answer([job], several=False, accepted=200)


@routes.get("/jobs/{id}/file", response_class=Response)
def file(call: Anyone, id: Id) -> Response:
    """The file that an export made. It is kept for a day."""
    [job] = call.jobs([id])
    if job.kind != "export" or job.state != "done" or not job.outcome:
        raise NotFound(f"job {id} has made no file")
    return download(call.store, job.outcome)


def download(store: Store, result: bytes) -> Response:
    made = msgspec.json.decode(result, type=messages.Download)
    return views.stream(store.blobs.chunks(made.blob), made.media_type)
