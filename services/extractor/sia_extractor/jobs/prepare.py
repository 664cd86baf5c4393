"""The `prepare` queue: fetches and builds a model that a job found missing."""

import time

from sia_extractor import learned
from sia_shared.errors import Unavailable
from sia_shared.queue.step import Handlers, Outcome, Step
from sia_shared.wire import messages

REMEMBER_SECONDS = 10
"""For so long, a failed download fails the jobs behind it without being tried again."""


def load() -> Handlers:
    failures: dict[str, tuple[float, str]] = {}

    def prepare(message: messages.PrepareModel, _: Step) -> Outcome:
        if not learned.ready(message.model):
            until, cause = failures.get(message.model, (0, ""))
            if time.monotonic() < until:
                raise Unavailable(cause)
            try:
                learned.prepare(message.model)
            except Unavailable as error:
                failures[message.model] = (time.monotonic() + REMEMBER_SECONDS, str(error))
                raise
        return messages.decode(message.then)

    return {messages.PrepareModel: prepare}
