"""The `upkeep` queue: work on a whole collection, which must hold up neither uploads nor learning.

Refreshing and deleting commit a page at a time.
"""

from sia_annotator.jobs import exporting, importing
from sia_shared.errors import NotFound
from sia_shared.query import parse
from sia_shared.query.terms import Added, AllOf, Before
from sia_shared.queue.step import Done, Handlers, Later, Outcome, Step
from sia_shared.store.jobs import new_job
from sia_shared.wire import messages

PAGE = 500


def load() -> Handlers:
    return {
        messages.RefreshAnswers: refresh,
        messages.DeleteAnnotations: delete_annotations,
        messages.DeleteCollection: delete_collection,
        messages.ExportCollection: exporting.export,
        messages.ImportCollection: importing.import_archive,
    }


def refresh(message: messages.RefreshAnswers, step: Step) -> Outcome:
    """Keep a few pages of older annotations in flight, until all have been answered again."""
    store, collection, group = step.store, step.collection, step.job.id
    if (flying := store.jobs.open_in(group)) > 4 * PAGE:
        return Later(message)
    page = store.search.page(
        collection, Before(collection.revision), after=message.after, limit=PAGE
    )
    if not page.ids:
        return Later(message) if flying else Done({"refreshed": message.started})
    # In the feed, so that whoever sent the image learns of its new answer.
    jobs = [
        new_job(
            "annotate",
            messages.RankAgain(id),
            collection,
            file=record.file,
            annotation=id,
            owner=record.owner,
            lane="bulk",
            group=group,
        )
        for id, record in store.annotations.read(page.ids).items()
    ]
    store.jobs.open(step.transaction, jobs)
    return messages.RefreshAnswers(page.last, message.started + len(jobs))


def delete_annotations(message: messages.DeleteAnnotations, step: Step) -> Outcome:
    store = step.store
    # What arrives after the request is not the request's to delete.
    query = AllOf((parse(message.query, step.taxonomy), Added(0, round(step.job.created * 1e6))))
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
