"""Reads the audited photos that score a fit, and has them described for it."""

from collections.abc import Sequence

from sia_ranker.evaluation.auditing import Checked, Sample
from sia_shared.domain.records import Record
from sia_shared.domain.revise import lessons
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import covers, unpack
from sia_shared.queue.step import Step
from sia_shared.settings import DAY
from sia_shared.store.jobs import new_job
from sia_shared.wire import messages


def read_sample(
    step: Step, taxonomy: Taxonomy, descriptors: Sequence[str]
) -> tuple[Sample | None, list[Record]]:
    """The audit's sample if any of it is checked, and the photos left out for lack of vectors."""
    store, audit = step.store, step.store.audits.read(step.collection)
    if audit is None:
        return None, []
    draw, drawn = audit.sample()
    shown = {each.photo: seen for each in drawn if (seen := each.shown(taxonomy))}
    records = store.annotations.read(store.photos.newest(step.collection, shown), vectors=True)
    checked, lacking = [], []
    for record in sorted(records.values(), key=lambda each: each.photo):
        if covers(vectors := unpack(record.whole.vectors), descriptors):
            checked.append(Checked(vectors, shown[record.photo], lessons(record).keys()))
        else:
            lacking.append(record)
    sample = Sample(draw, len(drawn), checked, audit.unaudited(taxonomy))
    return sample if checked else None, lacking


def complete(step: Step, records: Sequence[Record], descriptors: tuple[str, ...]) -> None:
    """Open a job for each photo, in this job's group, that adds the descriptors which it lacks."""
    jobs = [
        new_job(
            "look",
            messages.TakeSecondLook(record.id, descriptors),
            step.collection,
            file=record.file,
            group=step.job.id,
            keep=DAY,
        )
        for record in records
    ]
    step.store.jobs.open(step.transaction, jobs)
