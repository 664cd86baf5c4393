"""Auditing: a person checks a random sample of the uploads. See docs/audit.md."""

from typing import Annotated

from fastapi import Body, Query, Response

from sia_gateway import auditing, views
from sia_gateway.call import JOB, Curator, Name, router
from sia_shared.store.collections import StoredCollection, fits
from sia_shared.store.database import Transaction
from sia_shared.store.jobs import StoredJob, new_job
from sia_shared.wire import messages
from sia_shared.wire.audit import MOST_AUDITED, Audit, Check

routes = router("auditing")


@routes.post("/collections/{name}/audit/draws", response_model=Audit)
def draw(
    call: Curator, name: Name, count: Annotated[int, Query(ge=1, le=MOST_AUDITED)]
) -> Response:
    """Up to `count` photos to check. Until some are checked, asking again gives the same ones."""
    return views.json(auditing.draw(call.store, call.learned(name), count))


@routes.get("/collections/{name}/audit", response_model=Audit)
def audit(call: Curator, name: Name) -> Response:
    """The photos that have been checked, and the others of the last draw."""
    collection = call.learned(name)
    found = call.store.audits.read(collection)
    last = len(found.draws) - 1 if found else 0
    photos = [each for each in found.photos if each.shows or last in each.draws] if found else []
    return views.json(auditing.shown(call.store, collection, photos))


@routes.put("/collections/{name}/audit/checks", response_model=Audit)
def check(
    call: Curator, name: Name, checks: Annotated[list[Check], Body(max_length=MOST_AUDITED)]
) -> Response:
    """Say what drawn photos show, one or many at a time. They count from the next fit.

    This changes no annotation and gives no example. The answer has those photos alone.
    """
    return views.json(auditing.check(call.store, call.learned(name), checks))


@routes.post("/collections/{name}/audit/conclusion", **JOB)
def conclude(call: Curator, name: Name) -> Response:
    """Fit with the checks so far, tightening thresholds if need be.

    The result's `audit` has the figures, as has `GET …/fit` from then on.
    """
    auditing.existing(call.store, collection := call.learned(name))
    return call.start(_fit(collection))


@routes.delete("/collections/{name}/audit", **JOB)
def discard(call: Curator, name: Name) -> Response:
    """Delete the audit with all its checks, and fit again without its thresholds."""

    def delete(job: StoredJob, transaction: Transaction) -> StoredJob:
        locked = call.store.collections.lock(transaction, job.collection_id)
        call.store.audits.discard(transaction, locked)
        return job.doing(messages.FitCollection())

    return call.start(_fit(call.learned(name)), first_step=delete)


def _fit(collection: StoredCollection) -> StoredJob:
    return new_job("audit", messages.FitCollection(), collection, group=fits(collection.name))
