"""The `prepare` queue: fetches and builds a model that a job found missing."""

import time

from sia_extractor import learned
from sia_shared.errors import Unavailable
from sia_shared.queue.job import Handlers, Job, Outcome
from sia_shared.wire import work

REMEMBER_SECONDS = 10
"""For so long, a failed download fails the jobs behind it without being tried again."""


def load() -> Handlers:
    failures: dict[str, tuple[float, str]] = {}

    def prepare(message: work.Prepare, _: Job) -> Outcome:
        if not learned.ready(message.model):
            until, cause = failures.get(message.model, (0, ""))
            if time.monotonic() < until:
                raise Unavailable(cause)
            try:
                learned.prepare(message.model)
            except Unavailable as error:
                failures[message.model] = (time.monotonic() + REMEMBER_SECONDS, str(error))
                raise
        return work.decode(message.then)

    return {work.Prepare: prepare}
