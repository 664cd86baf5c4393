"""Answers stored annotations again from their vectors, a page to a step.

One that needs its pixels again, as for a second look, gets a job that goes the way of an upload.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from sia_ranker.jobs.answers import each_answered
from sia_ranker.jobs.models import Models, Pending, later
from sia_shared.domain.records import Record
from sia_shared.errors import Conflict
from sia_shared.queue.step import Done, Later, Outcome, Step
from sia_shared.store.freshness import refreshes
from sia_shared.store.jobs import new_job
from sia_shared.wire import messages

PAGE = 400
"""Uploads wait while a page is written, and fits while it is answered."""
LOOKS = 25
"""Few jobs go to the extractors at a time, since bulk uploads wait behind them."""
LOOK_KEEP = 3600
START = messages.RefreshAnswers().after


def refresh(models: Models, message: messages.RefreshAnswers, step: Step) -> Outcome:
    """Answer the next page. A pass that nobody waits for gives way to a new revision."""
    store, collection = step.store, step.collection
    if message.only_at is not None:
        awaited = store.jobs.open_in(refreshes(collection, awaited=True))
        if awaited or message.only_at != collection.revision:
            return Done({"refreshed": message.started})
    looking = store.jobs.open_in(step.job.id)
    if looking > LOOKS or store.backlog.refitting(collection):
        return Later(message)
    if page := store.backlog.after(collection, message.after, PAGE):
        try:
            taken = _answer(models, list(page), step)
        except Pending:
            return later(message, step)
        last = page[taken[-1]] if taken else max(page.values())
        return replace(message, after=last, started=message.started + len(taken))
    if looking:
        return Later(message)
    _check_answered(step)
    # An annotation that was being edited or stored at its turn is still behind.
    if store.backlog.after(collection, START, 1):
        return replace(message, after=START)
    return Done({"refreshed": message.started})


def answer_again(models: Models, message: messages.AnswerAgain, step: Step) -> Outcome:
    if step.store.jobs.open_in(step.job.id):
        return Later(message)
    if not (behind := step.store.backlog.among(step.collection, message.ids)):
        return Done()
    try:
        taken = set(_answer(models, behind[:PAGE], step))
    except Pending:
        return later(message, step)
    return messages.AnswerAgain(tuple(id for id in behind if id not in taken))


def _answer(models: Models, ids: Sequence[str], step: Step) -> list[str]:
    """Renew the answers of these annotations, or of the first ones, and give their ids."""
    store, collection, model, taxonomy = step.store, step.collection, models.of(step), step.taxonomy
    old, new, lacking, taken = store.annotations.read(ids, vectors=True), [], [], []
    results = each_answered(model, old.values(), collection, taxonomy)
    for (id, record), result in zip(old.items(), results, strict=True):
        if isinstance(result, Record):
            new.append(result)
        else:
            lacking.append(record)
        taken.append(id)
        if len(lacking) == LOOKS:
            break
    store.annotations.save_answers(step.transaction, step.locked, new, old)
    options = {"lane": "bulk", "group": step.job.id, "keep": LOOK_KEEP}
    jobs = [
        new_job("look", messages.RankAgain(r.id), collection, annotation=r.id, **options)
        for r in lacking
    ]
    store.jobs.open(step.transaction, jobs)
    return taken


def _check_answered(step: Step) -> None:
    """Raise an error that names a photo, if its job failed and left it behind."""
    store = step.store
    failed = {job.annotation or "": job.problem for job in store.jobs.failed_in(step.job.id)}
    behind = store.backlog.among(step.collection, list(failed))
    for id, record in store.annotations.read(behind[:1]).items():
        cause = problem.detail if (problem := failed[id]) else ""
        more = f" and {len(behind) - 1:,} more" if behind[1:] else ""
        raise Conflict(
            f"{record.file!r}{more} cannot be answered again ({cause}). Mend that, send the photo "
            f"again, or delete annotation {id}; --no-wait takes the answers as they are"
        )
