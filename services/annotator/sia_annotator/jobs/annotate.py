"""The `annotate` queue: stores the machine's answers and what people say of them."""

from msgspec.structs import replace

from sia_annotator.annotations import revise
from sia_annotator.jobs import describing
from sia_annotator.jobs.saving import save, save_taught
from sia_shared.domain.descriptors import PROFILES
from sia_shared.domain.records import Record
from sia_shared.domain.vectors import covers, unpack
from sia_shared.errors import NotFound
from sia_shared.queue.job import Done, Handlers, Job, Outcome
from sia_shared.store.annotations import Stored
from sia_shared.wire import work


def load() -> Handlers:
    return {
        work.Publish: publish,
        work.Teach: teach,
        work.Erase: erase,
        work.Fill: describing.fill,
        work.Suggest: describing.suggest,
        work.Complete: describing.complete,
        work.Explain: describing.explain,
        work.MatchDescriptions: describing.match,
    }


def publish(message: work.Publish, job: Job) -> Outcome:
    [old] = job.store.annotations.read([message.draft.id])
    if old:
        record = revise.merged(old.record, message.draft, message.cause)
    elif message.cause == "upload":
        record = replace(message.draft, created=round(job.now * 1e6))
    else:
        raise NotFound("the annotation was deleted meanwhile")
    save(job, record, old, job.taxonomy)
    job.transaction.do("count", f"verdict:{record.whole.answer.verdict}", 1)
    return Done()


def teach(message: work.Teach, job: Job) -> Outcome:
    old = job.store.annotations.get(message.annotation)
    record = revise.judged(old.record, message.box, message.concept, message.relevant)
    return _taught(job, record, old)


def erase(message: work.Erase, job: Job) -> Outcome:
    old = job.store.annotations.get(message.annotation)
    return _taught(job, revise.erased(old.record, message.box), old)


def _taught(job: Job, record: Record, old: Stored) -> Outcome:
    if save_taught(job, record, old, job.taxonomy):
        if not covers(unpack(record.whole.vectors), PROFILES[job.collection.profile]):
            # Rankers cannot take up vectors of another profile, so this job waits for the fit.
            return work.Fit(background=True)
        job.refit_soon()
    return Done()
