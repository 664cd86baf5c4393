"""Reads and writes collections' audits."""

from collections.abc import Collection

import sqlalchemy as sa
from msgspec.structs import replace

from sia_shared.domain.audit import Shown, StoredAudit
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Database, Transaction
from sia_shared.store.matching import any_copy
from sia_shared.store.rows import photo_key
from sia_shared.store.schema import audited, audits, images
from sia_shared.store.sql import among

_SOME = audited.delete().where(audited.c.collection == sa.bindparam("own"), among(audited.c.photo))
_ORPHANED = _SOME.where(
    ~sa.exists().where(
        images.c.collection == audited.c.collection,
        any_copy(images.c),
        images.c.photo == audited.c.photo,
    )
)


def drop_orphans(transaction: Transaction, locked: StoredCollection, keys: Collection[int]) -> None:
    """Take out of the audit those of these photos that have no annotation."""
    transaction.run(_ORPHANED, own=locked.id, values=keys)


class Audits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, collection: StoredCollection) -> StoredAudit | None:
        """With its photos in the order of their places. None before the first draw."""
        with self._database.snapshot():
            own = sa.select(audits.c.audit).filter_by(collection=collection.id)
            audit: StoredAudit | None = self._database.value(own)
            if audit is None:
                return None
            rows = self._database.rows(
                sa.select(audited.c.drawn).filter_by(collection=collection.id)
            )
        return replace(audit, photos=tuple(sorted((e for [e] in rows), key=lambda e: e.place)))

    def checked(self, collection: StoredCollection, taxonomy: Taxonomy) -> dict[str, Shown]:
        """What each checked photo of the random sample shows, by `Record.photo`."""
        audit = self.read(collection)
        photos = audit.sample()[1] if audit else ()
        return {each.photo: shown for each in photos if (shown := each.shown(taxonomy))}

    def unaudited(self, collection: StoredCollection, taxonomy: Taxonomy) -> set[str]:
        """The concepts that were added after the checking, and so could not be named."""
        audit = self.read(collection)
        return audit.unaudited(taxonomy) if audit else set()

    def drawn_at(self, collection: StoredCollection) -> float | None:
        """When the sample was drawn, in seconds since 1970."""
        audit = self.read(collection)
        return audit.sample()[0].time if audit else None

    def save(self, transaction: Transaction, locked: StoredCollection, audit: StoredAudit) -> None:
        """Write what has changed. A photo that has been deleted meanwhile is left out."""
        old = self.read(locked)
        if (plan := replace(audit, photos=())) != (old and replace(old, photos=())):
            transaction.run(audits.delete().filter_by(collection=locked.id))
            transaction.insert(audits, [{"collection": locked.id, "audit": plan}])
        before = {each.photo: each for each in old.photos} if old else {}
        changed = {photo_key(e.photo): e for e in audit.photos if e != before.get(e.photo)}
        transaction.run(_SOME, own=locked.id, values=changed)
        rows = [{"collection": locked.id, "photo": k, "drawn": e} for k, e in changed.items()]
        transaction.insert(audited, rows)
        drop_orphans(transaction, locked, changed)

    def discard(self, transaction: Transaction, locked: StoredCollection) -> None:
        for table in (audited, audits):
            transaction.run(table.delete().filter_by(collection=locked.id))
