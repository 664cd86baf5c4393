"""Responses that wait for jobs to end, without holding a thread."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from fastapi import Response
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from sia_shared.store.ledger import Entry, Ledger

RECHECK_SECONDS = 2.0
"""A notice can be lost, as when Redis restarts, so waiters also look for themselves."""

Entries = list[Entry | None]


class Endings:
    """Passes Redis's notices of ended jobs on to the requests that wait for them."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._waiters: dict[str, list[Callable[[str], None]]] = defaultdict(list)
        self.closing = False

    def notice(self, ids: Sequence[str]) -> None:
        for id in ids:
            for waiter in self._waiters.get(id, ()):
                waiter(id)

    async def wait(self, ids: Sequence[str], seconds: float) -> Entries:
        deadline = asyncio.get_running_loop().time() + seconds
        pending, all_ended = set(ids), asyncio.Event()

        def ended(id: str) -> None:
            pending.discard(id)
            if not pending:
                all_ended.set()

        for id in set(ids):
            self._waiters[id].append(ended)
        try:
            while True:
                entries = await run_in_threadpool(self._ledger.read, ids)
                waiting = {entry.id for entry in entries if entry and not entry.ended}
                left = deadline - asyncio.get_running_loop().time()
                if not waiting or left <= 0 or self.closing:
                    return entries
                pending &= waiting
                if pending:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(all_ended.wait(), min(left, RECHECK_SECONDS))
        finally:
            for id in set(ids):
                self._waiters[id].remove(ended)
                if not self._waiters[id]:
                    del self._waiters[id]


class Awaited(Response):
    """Becomes whatever `render` makes of the jobs, once they have ended or the time is up."""

    def __init__(
        self, ids: Sequence[str], seconds: float, render: Callable[[Entries], Response]
    ) -> None:
        super().__init__()
        self._ids, self._seconds, self._render = ids, seconds, render

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        entries = await scope["app"].state.endings.wait(self._ids, self._seconds)
        response = await run_in_threadpool(self._render, entries)
        await response(scope, receive, send)
