"""Responses that wait until a collection's stored answers are all of its live revision."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Annotated

from fastapi import Query, Response

from sia_gateway.call import LONGEST_WAIT, Call
from sia_gateway.waiting import Awaited
from sia_shared.errors import Conflict, Unavailable
from sia_shared.store.collections import StoredCollection
from sia_shared.store.jobs import StoredJob
from sia_shared.wire.counts import Freshness

Wait = Annotated[bool, Query(description="With false, take answers of older revisions as they are")]


class Behind(Exception):
    """Some of the answers are not of the live revision."""


def freshness(call: Call, name: str) -> Freshness:
    with call.store.database.snapshot():
        return call.store.backlog.freshness(call.store.collections.get(name), call.owner)


def current(
    call: Call,
    name: str,
    render: Callable[[], Response],
    *,
    seconds: float = LONGEST_WAIT,
    otherwise: Callable[[], Response] | None = None,
) -> Response:
    """What `render` gives once the caller's annotations are current. It may raise `Behind`.

    If that takes more than so many seconds, the answer is `otherwise`, or else a 503.
    """
    store, deadline = call.store, time.monotonic() + seconds

    def attempt(awaited: Sequence[StoredJob]) -> Response:
        if (state := freshness(call, name)).current:
            with suppress(Behind):
                return render()
        for problem in filter(None, (job.problem for job in awaited)):
            # The cause names a file, which may be another owner's.
            cause = problem.detail if call.owner is None else "a curator can see why"
            raise Conflict(f"the answers of {name} cannot be brought up to date: {cause}")
        if all(job.ended for job in awaited) and (left := deadline - time.monotonic()) > 0:
            with store.writing() as transaction:
                locked = store.collections.lock(transaction, store.collections.get(name).id)
                return Awaited([store.backlog.hurry(transaction, locked)], left, attempt)
        if otherwise:
            return otherwise()
        raise Unavailable(
            f"{name} is still renewing {state.behind:,} of its {state.annotations:,} answers: "
            "ask again, or give wait=false to take them as they are"
        )

    return attempt(())


@contextmanager
def one_moment(call: Call, name: str, *, wait: bool = True) -> Iterator[StoredCollection]:
    """Have the block read the database at one moment. With `wait`, raises `Behind` if it is."""
    with call.store.database.snapshot():
        if wait and not freshness(call, name).current:
            raise Behind
        yield call.store.collections.get(name)
