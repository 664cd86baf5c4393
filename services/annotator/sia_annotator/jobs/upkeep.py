"""The `upkeep` queue: work on a whole collection, which must hold up neither uploads nor learning.

Looking and deleting commit a page at a time.
"""

from contextlib import suppress

from msgspec.structs import replace

from sia_annotator.jobs import exporting, importing
from sia_shared.errors import NotFound
from sia_shared.formats import embedded
from sia_shared.query import parse
from sia_shared.query.terms import Added, AllOf, unlooked
from sia_shared.queue.step import Done, Handlers, Later, Outcome, Step
from sia_shared.store import progress, sharing
from sia_shared.store.jobs import new_job
from sia_shared.wire import messages
from sia_shared.wire.api import Progress

PAGE = 500
LOOKS_PAGE = 100
"""Few second looks are queued at a time, since bulk uploads wait behind them."""
LOOK_KEEP = 3600


def load() -> Handlers:
    return {
        messages.TakeSecondLooks: take_second_looks,
        messages.ReadEmbedded: read_embedded,
        messages.DeleteAnnotations: delete_annotations,
        messages.DeleteCollection: delete_collection,
        messages.ExportCollection: exporting.export,
        messages.ImportCollection: importing.import_archive,
    }


def take_second_looks(message: messages.TakeSecondLooks, step: Step) -> Outcome:
    """Keep a page or two of second looks in flight, until each match has had its turn."""
    store, collection, group = step.store, step.collection, step.job.id
    ids, flying = [], store.jobs.open_in(group)
    reached = Progress(
        doing=f"Taking a second look at the photos of {collection.name}",
        done=message.started - flying,
        total=max(message.total, message.started),
        unit="photos",
        collection=collection.name,
    )
    if flying <= LOOKS_PAGE:
        query = AllOf((unlooked(parse(message.query, step.taxonomy)), _before(step)))
        page = store.search.page(collection, query, after=message.after, limit=LOOKS_PAGE)
        ids = page.ids
        message = replace(message, after=page.last, started=message.started + len(ids))
    if not (ids or flying):
        progress.end(step.transaction, reached.doing)
        return Done({"tried": message.started})
    options = {"lane": "bulk", "group": group, "keep": LOOK_KEEP}
    jobs = [new_job("look", messages.TakeSecondLook(id), collection, **options) for id in ids]
    progress.report(step.transaction, reached)
    store.jobs.open(step.transaction, jobs)
    return Later(message, 1)


def read_embedded(message: messages.ReadEmbedded, step: Step) -> Outcome:
    """Read a page of older annotations' keywords and fingerprints, and so find their copies.

    Without this, a sidecar written from such an annotation would hide the photo's keywords.
    """
    store, found = step.store, {}
    page = store.search.page(step.collection, after=message.after, limit=PAGE)
    for id, record in store.annotations.read(page.ids).items():
        if not (record.metadata.fingerprint or record.image.original):
            with (
                suppress(NotFound),
                store.blobs.local(record.image.blob) as path,
                path.open("rb") as file,
            ):
                found[id] = embedded.read(file).add_to(record.metadata)
    if found:
        locked, old = step.locked, store.annotations.read(found, vectors=True)
        new = [replace(record, metadata=found[id]) for id, record in old.items()]
        store.annotations.save(step.transaction, locked, new, old)
    photos = {record.photo for record in store.annotations.read(page.ids).values()}
    sharing.reconcile(store, step.transaction, step.locked, photos)
    return messages.ReadEmbedded(page.last) if page.more else Done()


def delete_annotations(message: messages.DeleteAnnotations, step: Step) -> Outcome:
    store = step.store
    query = AllOf((parse(message.query, step.taxonomy), _before(step)))
    page = store.search.page(
        step.collection, query, after=message.after, owner=message.owner, limit=PAGE
    )
    if not page.ids:
        return Done({"deleted": message.deleted})
    still = store.search.among(step.locked, query, page.ids)
    deleted = message.deleted + store.annotations.delete(step.transaction, step.locked, list(still))
    return messages.DeleteAnnotations(message.query, message.owner, page.last, deleted)


def delete_collection(message: messages.DeleteCollection, step: Step) -> Outcome:
    store, transaction = step.store, step.transaction
    try:
        locked = store.collections.lock(transaction, step.job.collection_id, "being deleted")
    except NotFound:
        return Done()
    annotations, examples = store.annotations.some(locked, PAGE), store.examples.some(locked, PAGE)
    store.annotations.delete(transaction, locked, annotations)
    store.examples.remove(transaction, locked, examples)
    if annotations or examples:
        return message
    store.collections.remove(transaction, locked)
    return Done()


def _before(step: Step) -> Added:
    """The annotations that were there when the job was asked for, which alone concern it."""
    return Added(0, round(step.job.created * 1e6))
