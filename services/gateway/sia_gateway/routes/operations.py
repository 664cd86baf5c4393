"""For operators: liveness, readiness, status and metrics."""

from collections.abc import Sequence

from fastapi import APIRouter, Request, Response

from sia_gateway import metrics, views
from sia_gateway.call import Anyone, Curator
from sia_shared.errors import Unavailable
from sia_shared.queue import survey
from sia_shared.queue.backend import Backend
from sia_shared.store import counters, progress
from sia_shared.wire.api import Progress, QueueStatus, Status

routes = APIRouter(tags=["operations"])

FAILURES_SHOWN = 50


@routes.get("/healthz")
async def alive() -> dict[str, bool]:
    return {"alive": True}


@routes.get("/readyz")
def ready(request: Request) -> dict[str, bool]:
    """200 while both stores can be written and every queue is moving; else 503, with the cause."""
    backend: Backend = request.app.state.backend
    if faults := _faults(backend, survey.survey(backend.queues)):
        raise Unavailable("; ".join(faults))
    return {"ready": True}


@routes.get("/metrics", response_class=Response)
def prometheus(call: Anyone) -> Response:
    """The queues' metrics and, unless the key has the `annotate` role, the counts of jobs."""
    counts = counters.read_all(call.store.database) if call.owner is None else None
    page = metrics.render(survey.survey(call.backend.queues), counts)
    return Response(page, media_type=metrics.MEDIA_TYPE)


@routes.get("/v1/status", response_model=Status)
def status(call: Curator) -> Response:
    """Backlog, workers, throughput, what needs an operator, and the latest failed jobs."""
    store, queues = call.store, survey.survey(call.backend.queues)
    faults = _faults(call.backend, queues)
    refits = [
        f"{each.name} cannot be fitted again: {job.problem.detail}"
        for each in store.collections.all()
        if (job := store.jobs.failed_refit(each)) and job.problem
    ]
    return views.json(
        Status(
            ready=not faults,
            faults=(*faults, *refits),
            queues=queues,
            jobs_per_second=round(store.feed.ended_within(60) / 60, 2),
            failed=tuple(views.jobs(call.backend, store.jobs.failures(FAILURES_SHOWN))),
        )
    )


@routes.get("/v1/progress", response_model=list[Progress])
def under_way(call: Anyone) -> Response:
    """Downloads, names being encoded and second looks. An `annotate` key sees only downloads."""
    every = progress.under_way(call.store.database)
    return views.json([each for each in every if call.owner is None or not each.collection])


def _faults(backend: Backend, queues: Sequence[QueueStatus]) -> list[str]:
    """What keeps the system from taking or finishing work."""
    return [*backend.store.faults(), *survey.faults(queues)]
