"""Copies format 1's keys and collections, and checks each page by reading it back."""

from collections.abc import Callable
from typing import get_args

import msgspec

from sia_shared import starter
from sia_shared.errors import Conflict, NotFound
from sia_shared.store import counters, schema
from sia_shared.store.collections import Document, StoredCollection
from sia_shared.store.database import Transaction
from sia_shared.store.store import Store
from sia_shared.upgrade.reader import Format1


def copy_collections(
    old: Format1, store: Store, transaction: Transaction, advance: Callable[[], object]
) -> None:
    counters.record(transaction, starter.INSTALLED)
    for name, stored in old.hash("keys").items():
        role, digest = msgspec.json.decode(stored)
        # Its annotations were stored under its name.
        key = {"name": name, "owner": name, "role": role, "digest": digest}
        transaction.insert(schema.keys, [key])
    for name, fields in old.collections().items():
        made = _create(store, transaction, name, fields)
        for examples in old.examples(name):
            store.examples.save(transaction, made, examples)
            copies = store.examples.read(made, [example.id for example, _ in examples])
            verify(set(store.examples.with_vectors(made, copies)) == set(examples), name)
            for _ in examples:
                advance()
        store.examples.remove(transaction, made, old.withdrawn(name))
        change = {"collection": made.id, "revision": made.revision}
        transaction.insert(schema.changes, [change | {"example": id} for id in old.changed(name)])
        for records in old.annotations(name):
            store.annotations.save(transaction, made, records, {})
            stored_again = store.annotations.read([each.id for each in records], vectors=True)
            verify(list(stored_again.values()) == records, name)
            for _ in records:
                advance()
        verify(store.tallies.total(made) == old.size_of(name)[1], name)
    previews = [{"source": s, "name": name, "blob": blob} for s, name, blob in old.previews()]
    transaction.insert(schema.previews, previews)


def verify(same: bool, what: str) -> None:
    if not same:
        raise Conflict(f"the upgrade's copy of {what} differs from the original, which is kept")


def _create(
    store: Store, transaction: Transaction, name: str, fields: dict[str, str]
) -> StoredCollection:
    plain = {"name": name, "settings": msgspec.json.decode(fields["settings"])}
    plain |= {key: fields.get(key) for key in ("revision", "profile", "starter", "snapshot")}
    new = msgspec.convert(plain, StoredCollection, strict=False)
    made = store.collections.create(transaction, new)
    for kind in fields.keys() & get_args(Document):
        try:
            data = store.read(fields[kind])
        except NotFound:
            if kind == "learned":  # only a report, which the next fit makes again
                continue
            raise NotFound(
                f"the blob store lacks the {kind} of {name}, so nothing was upgraded: check "
                "SIA_STORE_URL, restore the blob, or delete that collection with the earlier SIA"
            ) from None
        store.collections.put_document(transaction, made, kind, data)  # type: ignore[arg-type]
    return store.collections.lock(transaction, made.id)
