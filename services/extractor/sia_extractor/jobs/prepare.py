"""The `prepare` queue: fetching and trying models, and encoding texts, whose model is large."""

import time
from dataclasses import replace as amend

from msgspec.structs import replace

from sia_extractor import learned
from sia_extractor.learned import own
from sia_shared.domain.vectors import TEXT_DTYPE
from sia_shared.errors import Unavailable
from sia_shared.queue.step import Handlers, Outcome, Step
from sia_shared.store import progress
from sia_shared.store.store import Store
from sia_shared.wire import messages
from sia_shared.wire.api import Progress

REMEMBER_SECONDS = 10
"""For so long, a failed download fails the jobs behind it without being tried again."""
TEXTS_A_STEP = 20
"""About two seconds' work, which is the longest that a search in words waits behind names."""

_failures: dict[str, tuple[float, str]] = {}


def load() -> Handlers:
    return {
        messages.PrepareModel: prepare_model,
        messages.FindOwnModels: find_own_models,
        messages.EncodeNames: encode_names,
        messages.EncodeQuery: encode_query,
    }


def prepare_model(message: messages.PrepareModel, step: Step) -> Outcome:
    _prepare(message.model, step.store)
    return messages.decode(message.then)


def find_own_models(message: messages.FindOwnModels, _: Step) -> Outcome:
    return replace(message.fit, models=tuple(map(own.current, message.names)))


def encode_names(message: messages.EncodeNames, step: Step) -> Outcome:
    """Encode the first few texts, and pass the others on to the next step."""
    now, later = message.texts[:TEXTS_A_STEP], message.texts[TEXTS_A_STEP:]
    _prepare(learned.TEXT, step.store)
    vectors = {text: learned.encode(text) for text in step.store.texts.missing(now)}
    step.store.texts.save(step.transaction, vectors)
    reached = amend(message.progress, done=message.progress.done + len(now))
    progress.report(step.transaction, reached)
    return replace(message, texts=later, progress=reached) if later else message.fit


def encode_query(message: messages.EncodeQuery, step: Step) -> Outcome:
    _prepare(learned.TEXT, step.store)
    vector = learned.encode(message.text).astype(TEXT_DTYPE).tobytes()
    return messages.SearchInWords(vector, message.query)


def _prepare(model: str, store: Store) -> None:
    """Download and build a model unless it is ready, reporting once a second how far that is."""
    if learned.ready(model):
        return
    until, cause = _failures.get(model, (0, ""))
    if time.monotonic() < until:
        raise Unavailable(cause)
    due = 0.0

    def report(done: int, total: int) -> None:
        nonlocal due
        if done and (time.monotonic() > due or done == total):
            due = time.monotonic() + 1
            with store.writing() as transaction:
                progress.report(transaction, Progress.of_download(model, done, total))

    try:
        learned.prepare(model, report)
    except Unavailable as error:
        _failures[model] = (time.monotonic() + REMEMBER_SECONDS, str(error))
        raise
    finally:
        with store.writing() as transaction:
            progress.end(transaction, Progress.of_download(model, 0, 0).doing)
