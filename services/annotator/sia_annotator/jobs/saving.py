"""Stores an annotation with all that follows from it: MPEG-7, links and examples."""

import zlib

from msgspec.structs import replace

from sia_annotator.annotations.revise import lessons
from sia_shared.domain.present import present
from sia_shared.domain.records import Record
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import unpack
from sia_shared.formats import mpeg7
from sia_shared.queue.job import Job
from sia_shared.store.annotations import Stored
from sia_shared.store.transaction import Transaction
from sia_shared.words import concept_space


def finished(record: Record, taxonomy: Taxonomy, transaction: Transaction) -> Record:
    annotation = present(record, taxonomy)
    whole, *regions = (unpack(part.vectors) for part in record.parts)
    document = zlib.compress(mpeg7.write(annotation, taxonomy, whole, regions), 1)
    vouched = record.template or any(part.review.concept for part in record.parts)
    links = tuple(concept_space.links(annotation)) if vouched else ()
    return replace(record, mpeg7=transaction.put(document), links=links)


def save(job: Job, record: Record, old: Stored | None, taxonomy: Taxonomy) -> None:
    job.require_collection()
    job.store.annotations.save(job.transaction, finished(record, taxonomy, job.transaction), old)


def save_taught(job: Job, record: Record, old: Stored, taxonomy: Taxonomy) -> bool:
    """Also adds and removes the examples that its feedback stands for. True if any changed."""
    if record == old.record:
        return False
    save(job, record, old, taxonomy)
    examples, before, after = job.store.examples, lessons(old.record), lessons(record)
    for id in before.keys() - after.keys():
        examples.remove(job.transaction, job.name, before[id][0])
    for id in after.keys() - before.keys():
        examples.save(job.transaction, job.name, *after[id])
    changed = before.keys() ^ after.keys()
    examples.announce(job.transaction, job.name, changed)
    return bool(changed)
