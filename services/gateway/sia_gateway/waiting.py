"""Responses that wait for jobs to end, without holding a thread."""

import asyncio
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from fastapi import Response
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from sia_shared.errors import NotFound
from sia_shared.store.jobs import Jobs, StoredJob

RECHECK_SECONDS = 2.0
"""A notice can be lost, as when Redis restarts, so waiters also look for themselves."""
NOTICES_KEPT = 4096

Render = Callable[[Sequence[StoredJob]], Response]


class Endings:
    """Passes Redis's notices of ended jobs on to the requests that wait for them."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._waiters: dict[str, list[Callable[[str], None]]] = defaultdict(list)
        self._latest: OrderedDict[str, None] = OrderedDict()
        """For jobs that end after a request has read them, but before it waits."""
        self.closing = False

    def notice(self, ids: Sequence[str]) -> None:
        for id in ids:
            self._latest[id] = None
            for waiter in self._waiters.get(id, ()):
                waiter(id)
        while len(self._latest) > NOTICES_KEPT:
            self._latest.popitem(last=False)

    async def wait(self, jobs: Sequence[StoredJob], seconds: float, render: Render) -> Response:
        """What `render` makes of the jobs, once they have ended or the time is up."""
        clock, ids = asyncio.get_running_loop().time, [job.id for job in jobs]
        deadline, all_ended = clock() + seconds, asyncio.Event()
        pending = {job.id for job in jobs if not job.ended and job.id not in self._latest}

        def ended(id: str) -> None:
            pending.discard(id)
            if not pending:
                all_ended.set()

        def look(last_time: bool) -> Response | None:
            latest = [job for job in self._jobs.read(ids) if job]
            if len(latest) < len(ids):
                raise NotFound("the job has expired")
            return render(latest) if last_time or all(job.ended for job in latest) else None

        for id in set(ids):
            self._waiters[id].append(ended)
        if not pending:
            all_ended.set()
        try:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(deadline - clock(), RECHECK_SECONDS)):
                        await all_ended.wait()
                all_ended.clear()
                if response := await run_in_threadpool(look, self.closing or clock() >= deadline):
                    return response
        finally:
            for id in set(ids):
                self._waiters[id].remove(ended)
                if not self._waiters[id]:
                    del self._waiters[id]


class Awaited(Response):
    """A response that `Endings.wait` makes only when it is about to be sent."""

    def __init__(self, jobs: Sequence[StoredJob], seconds: float, render: Render) -> None:
        super().__init__()
        self._jobs, self._seconds, self._render = jobs, seconds, render

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await scope["app"].state.endings.wait(self._jobs, self._seconds, self._render)
        await response(scope, receive, send)
