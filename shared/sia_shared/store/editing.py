"""Stores a person's edits, with the examples that their feedback stands for."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from sia_shared.domain import revise
from sia_shared.domain.records import Record
from sia_shared.domain.vectors import covers, unpack
from sia_shared.errors import Changed, NotFound
from sia_shared.store import sharing
from sia_shared.store.collections import StoredCollection, fits
from sia_shared.store.database import Transaction
from sia_shared.store.jobs import new_job
from sia_shared.store.store import Store
from sia_shared.wire.messages import CompleteExamples, FitCollection, Message, RankAgain

REFIT_DELAY = 1.0
"""Seconds that a refit waits, so that one serves a burst of feedback."""
REFIT_KEEP = 7 * 86_400
"""Seconds for which a refit's job is kept, so that an operator can see one that failed."""


def edit(
    store: Store,
    transaction: Transaction,
    locked: StoredCollection,
    seen: Mapping[str, int | None],
    change: Callable[[Record], Record],
    *,
    teaching: bool = False,
) -> Message | None:
    """Change annotations and their copies, unless one has left the version that the person saw.

    `seen` has that version, if it is known, by id. Returns what is left to do before the edit
    has its full effect. With `teaching`, saying the same again brings back forgotten examples.
    """
    old = store.annotations.read(seen, vectors=True)
    for id, version in seen.items():
        if id not in old or old[id].collection != locked.name:
            raise NotFound(f"there is no annotation {id}")
        check_version(old[id], version)
    old = sharing.with_copies(store, locked, old)
    edited = sharing.edited(old, seen, change).values()
    new = [
        replace(r, version=old[r.id].version + 1) if r.id in seen else r
        for r in edited
        if r != old[r.id]
    ]
    store.annotations.save(transaction, locked, new, old)

    # Copies give the same lessons. The edited one comes last, so that examples have its file.
    before = {id: lesson for r in old.values() for id, lesson in revise.lessons(r).items()}
    after = {id: lesson for r in reversed([*edited]) for id, lesson in revise.lessons(r).items()}
    if teaching:
        repeated = [old[id] for id in seen.keys() - {record.id for record in new}]
        said = {id for record in repeated for id in revise.lessons(record)}
        forgotten = said - {each.id for each in store.examples.read(locked, said)}
        before = {id: lesson for id, lesson in before.items() if id not in forgotten}
    if before.keys() == after.keys():
        return None
    added = [after[id] for id in after.keys() - before.keys()]
    store.examples.remove(transaction, locked, before.keys() - after.keys())
    store.examples.save(transaction, locked, added)
    store.examples.announce(transaction, locked, before.keys() ^ after.keys())
    refit_soon(store, transaction, locked)
    echoing = next((record.id for record in new if revise.echoes(old[record.id], record)), None)
    if lacking := [e.id for e, packed in added if not covers(unpack(packed), locked.descriptors)]:
        return CompleteExamples(tuple(lacking), echoing)
    return RankAgain(echoing) if echoing else None


def check_version(record: Record, seen: int | None) -> None:
    if seen not in (None, record.version):
        raise Changed(
            f"someone has edited {record.file!r} since you saw it; look at it again before you do"
        )


def refit_soon(
    store: Store, transaction: Transaction, collection: StoredCollection, *, always: bool = False
) -> None:
    """Open a job that fits again if examples have changed by then, or `always`."""
    refit = FitCollection(background=not always)
    job = new_job("refit", refit, collection, group=fits(collection.name), keep=REFIT_KEEP)
    store.jobs.open(transaction, [job], REFIT_DELAY)
