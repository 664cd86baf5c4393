"""Keeps the stored copies of a photo in agreement about what people have said of it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace as amend

from msgspec.structs import replace

from sia_shared.domain import copies
from sia_shared.domain.records import Record
from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Transaction
from sia_shared.store.store import Store


def with_copies(
    store: Store, locked: StoredCollection, records: Mapping[str, Record]
) -> dict[str, Record]:
    """The records, and then all the other copies of their photos, with vectors."""
    ids = store.photos.copies(locked, {record.photo for record in records.values()})
    others = store.annotations.read([id for id in ids if id not in records], vectors=True)
    return {**records, **others}


def edited(
    records: Mapping[str, Record], ids: Iterable[str], change: Callable[[Record], Record]
) -> dict[str, Record]:
    """The records once those of the ids have been changed, and their copies have followed."""
    new, by_photo = dict(records), _by_photo(records.values())
    for id in ids:
        before, after = new[id], change(new[id])
        if after != before:
            for copy in by_photo[before.photo]:
                new[copy.id] = copies.following(new[copy.id], before, after)
            new[id] = after
    return new


def inheriting(store: Store, locked: StoredCollection, new: Sequence[Record]) -> list[Record]:
    """New annotations, each with what was said of the copies that are stored already."""
    earlier = store.annotations.read(store.photos.forerunners(locked, new), vectors=True)
    by_photo = _by_photo(earlier.values())
    return [copies.inheriting(r, by_photo[r.photo]) for r in new] if earlier else list(new)


def identify_older(
    store: Store, transaction: Transaction, locked: StoredCollection, drafts: Iterable[Record]
) -> None:
    """Give uploads' fingerprints to the annotations of the same files that have none.

    Format 1 took no fingerprints, and of a large file it kept only a reduced copy.
    """
    known = {d.image.key: d.metadata.fingerprint for d in drafts if d.metadata.fingerprint}
    old = store.annotations.read(store.photos.copies(locked, known), vectors=True)
    new = [
        replace(record, metadata=amend(record.metadata, fingerprint=known[record.image.key]))
        for record in old.values()
    ]
    store.annotations.save(transaction, locked, new, old)
    reconcile(store, transaction, locked, {record.photo for record in new})


def reconcile(
    store: Store, transaction: Transaction, locked: StoredCollection, photos: Collection[str]
) -> None:
    """Share what was said among copies that were stored without being known as such."""
    old, new = store.annotations.read(store.photos.copies(locked, photos), vectors=True), []
    for every in _by_photo(old.values()).values():
        said = [each for each in reversed(every) if each.template or copies.is_marked(each)]
        new += [copies.inheriting(each, said) for each in every if said]
    store.annotations.save(transaction, locked, new, old)


def _by_photo(records: Iterable[Record]) -> dict[str, list[Record]]:
    found = defaultdict(list)
    for record in records:
        found[record.photo].append(record)
    return found
