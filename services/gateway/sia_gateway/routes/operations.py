"""For operators: liveness, readiness, status and metrics."""

from fastapi import APIRouter, Request, Response

from sia_gateway import metrics, views
from sia_gateway.call import Anyone, Curator
from sia_shared.errors import Unavailable
from sia_shared.store.store import Store
from sia_shared.store.survey import survey
from sia_shared.wire.api import Status

routes = APIRouter(tags=["operations"])


@routes.get("/healthz")
async def alive() -> dict[str, bool]:
    return {"alive": True}


@routes.get("/readyz")
def ready(request: Request) -> dict[str, bool]:
    """200 while every queue has a worker and is making progress; else 503, naming the queue."""
    store: Store = request.app.state.store
    if faults := survey(store.database, store.settings).faults:
        raise Unavailable("; ".join(faults))
    return {"ready": True}


@routes.get("/metrics", response_class=Response)
def prometheus(call: Anyone) -> Response:
    found = survey(call.store.database, call.store.settings)
    return Response(metrics.render(found), media_type=metrics.MEDIA_TYPE)


@routes.get("/v1/status", response_model=Status)
def status(call: Curator) -> Response:
    """Backlog, workers, throughput, and the latest failed jobs."""
    found = survey(call.store.database, call.store.settings)
    return views.json(
        Status(
            ready=not found.faults,
            queues=found.queues,
            jobs_per_second=found.jobs_per_second,
            failed=tuple(views.jobs(call.store, call.store.ledger.read(found.failed))),
        )
    )
