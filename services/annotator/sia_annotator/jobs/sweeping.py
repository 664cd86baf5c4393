"""Jobs that go through all of a collection's annotations, committing a page at a time."""

from itertools import islice

from sia_shared.queue.job import Done, Job, Later, Outcome
from sia_shared.store.collections import DELETING
from sia_shared.store.ledger import Order, Ticket
from sia_shared.wire import work

PAGE = 500


def refresh(message: work.Refresh, job: Job) -> Outcome:
    """Ends once every annotation has been made again. Keeps a few pages in flight."""
    group = f"sia:awaited:{job.id}"
    if (flying := job.store.ledger.open_in(group)) > 4 * PAGE:
        return Later(message)
    hits = job.store.search.hits(job.collection, after=message.after, step=PAGE)
    older = (hit for hit in hits if hit.annotation.revision < job.collection.revision)
    if not (page := list(islice(older, PAGE))):
        return Later(message) if flying else Done({"refreshed": message.started})
    for hit in page:
        record = hit.stored.record
        ticket = Ticket("annotate", job.name, record.file, record.id)
        # In the feed, so that whoever sent the image learns of its new answer.
        Order(ticket, work.Rerank(record.id), "bulk", record.owner, group=group).place(
            job.transaction
        )
    return work.Refresh(page[-1].cursor, message.started + len(page))


def purge(message: work.Purge, job: Job) -> Outcome:
    hits = job.store.search.hits(
        job.collection, message.query, after=message.after, owner=message.owner, step=PAGE
    )
    # What arrives after the request is not the request's to delete.
    page = [hit for hit in islice(hits, PAGE) if hit.annotation.created.timestamp() <= job.created]
    if not page:
        return Done({"deleted": message.deleted})
    for hit in page:
        job.store.annotations.delete(job.transaction, hit.stored)
    return work.Purge(message.query, message.owner, page[-1].cursor, message.deleted + len(page))


def drop(message: work.Drop, job: Job) -> Outcome:
    store = job.store
    if store.collections.standing(job.name) != DELETING:
        return Done()
    store.collections.move(job.transaction, job.name, DELETING, DELETING)
    annotations = store.annotations.read(store.search.ids(job.name, stop=PAGE))
    for stored in filter(None, annotations):
        store.annotations.delete(job.transaction, stored)
    for example in (examples := store.examples.some(job.name, PAGE)):
        store.examples.remove(job.transaction, job.name, example)
    if annotations or examples:
        return message
    store.collections.forget(job.transaction, job.name)
    return Done()
