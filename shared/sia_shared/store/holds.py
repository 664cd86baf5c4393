"""Decides how long blobs last, so that none is orphaned and none vanishes while it is used.

A writer holds a blob before writing it, and a row that stops using one leaves a lapsed hold.
So every blob that may be unused has a hold, and only `collect` deletes.
"""

import secrets
import time
from collections.abc import Collection, Iterable, Sequence

import sqlalchemy as sa

from sia_shared.blobs.content import BlobStore, Content
from sia_shared.settings import Settings
from sia_shared.store import counters, schema
from sia_shared.store.database import Database, Transaction
from sia_shared.store.schema import deletions, holds, jobs, previews
from sia_shared.store.sql import among

PAGE = 500
USES = (
    holds.c.blob,
    previews.c.blob,
    schema.images.c.blob,
    schema.images.c.mask,
    schema.regions.c.mask,
    schema.examples.c.blob,
    schema.collections.c.snapshot,
)
"""Every column that names a blob."""

_HOLD = sa.text(
    "INSERT INTO holds (blob, holder, until) VALUES (:blob, :holder, :until)"
    " ON CONFLICT (blob, holder) DO UPDATE SET until = excluded.until"
)
_MARK = sa.text(
    "INSERT INTO deletions (blob, until) VALUES (:blob, :until) ON CONFLICT (blob)"
    " DO UPDATE SET until = excluded.until WHERE deletions.until < :now RETURNING blob"
)
_ATTACH = sa.text(
    "INSERT INTO previews (source, name, blob) VALUES (:source, :name, :blob)"
    " ON CONFLICT (source, name) DO UPDATE SET blob = excluded.blob"
)
_RELEASE = holds.delete().where(among(holds.c.holder)).returning(holds.c.blob)
_MARKED = sa.select(sa.func.max(deletions.c.until)).where(among(deletions.c.blob))
_USED = sa.union(*(sa.select(column).where(among(column), column.is_not(None)) for column in USES))
_NOW = sa.bindparam("now", type_=sa.Double)
_LAPSED = sa.select(holds).where(holds.c.until < _NOW).order_by(holds.c.until).limit(PAGE)
_ABANDONED = sa.select(deletions.c.blob).where(deletions.c.until < _NOW).limit(PAGE)
_OPEN = sa.select(jobs.c.id).where(among(jobs.c.id), jobs.c.ended.is_(None))
_ONE = (holds.c.blob == sa.bindparam("its_blob")) & (holds.c.holder == sa.bindparam("its_holder"))


class Holds:
    def __init__(self, database: Database, blobs: BlobStore, settings: Settings) -> None:
        self._database, self._blobs, self._settings = database, blobs, settings

    def write(self, held: Sequence[tuple[str, Content]], seconds: float | None = None) -> None:
        """Write blobs, each held for a while by its holder. An open job's hold never lapses."""
        if not held:
            return
        with self._database.writing() as transaction:
            pairs = [(holder, content.key) for holder, content in held]
            self.hold(transaction, pairs, seconds or self._settings.slow_seconds)
        distinct = {content.key: content for _, content in held}
        # We hold and then look for marks, and `collect` marks and then looks for holds. So at
        # least one of us sees the other.
        while (self._database.value(_MARKED, values=distinct) or 0) > self._database.now():
            time.sleep(0.02)
        self._blobs.put(list(distinct.values()))

    def hold(
        self, transaction: Transaction, pairs: Iterable[tuple[str, str]], seconds: float
    ) -> None:
        """Hold blobs that are stored already. Each pair is a holder and a blob."""
        until = transaction.now + seconds
        rows = [{"holder": holder, "blob": blob, "until": until} for holder, blob in pairs]
        transaction.run_each(_HOLD, rows)

    def held_by(self, holder: str) -> str | None:
        """The one blob that a holder holds."""
        blob: str | None = self._database.value(sa.select(holds.c.blob).filter_by(holder=holder))
        return blob

    def release(self, transaction: Transaction, holders: Collection[str]) -> None:
        stop_using(transaction, (blob for [blob] in transaction.run(_RELEASE, values=holders)))

    def settle(self, transaction: Transaction) -> None:
        """Leave a lapsed hold on each blob that the transaction stopped using."""
        holder = secrets.token_hex(8)
        unused = (blob for blob, used in transaction.blobs.items() if not used)
        transaction.insert(holds, [{"holder": holder, "blob": each, "until": 0} for each in unused])

    def preview(self, source: str, name: str) -> str | None:
        found = sa.select(previews.c.blob).filter_by(source=source, name=name)
        blob: str | None = self._database.value(found)
        return blob

    def attach(self, transaction: Transaction, source: str, name: str, blob: str) -> None:
        """Keep a preview for as long as the blob that it shows."""
        stop_using(transaction, [self.preview(source, name), source])
        transaction.run(_ATTACH, source=source, name=name, blob=blob)

    def collect(self) -> bool:
        """Delete some of the blobs that nothing uses. False if there was nothing to look at."""
        database, lease = self._database, self._settings.lease_seconds
        lapsed = database.rows(_LAPSED, now=database.now())
        blobs = {blob for [blob] in database.rows(_ABANDONED, now=database.now())}
        if not (lapsed or blobs):
            return False
        # Stop well before the marks lapse: after that, the same content may be written again.
        deadline = time.monotonic() + lease / 2
        with database.writing() as transaction:
            counters.take(transaction, "collected", 1)  # one gateway at a time
            now, let_go = transaction.now, self._end(transaction, lapsed)
            unused = let_go - self._used(let_go)
            marked = {
                blob
                for blob in sorted(blobs | unused)
                if transaction.run(_MARK, blob=blob, until=now + lease, now=now)
            }
            stop_using(transaction, unused - marked)
            self.settle(transaction)
        used, deleted = self._used(marked), []
        for blob in marked - used:
            if time.monotonic() > deadline:
                break
            self._blobs.delete(blob)
            deleted.append(blob)
        if marked:
            with database.writing() as transaction:
                transaction.run(
                    deletions.delete().where(among(deletions.c.blob, [*used, *deleted]))
                )
                shown = previews.delete().where(among(previews.c.source, deleted))
                stop_using(
                    transaction, (b for [b] in transaction.run(shown.returning(previews.c.blob)))
                )
                self.settle(transaction)
        return bool(marked) or len(lapsed) == PAGE

    def _end(self, transaction: Transaction, lapsed: Sequence[sa.Row[str, str, float]]) -> set[str]:
        """Remove lapsed holds, renew those of open jobs, and return the blobs let go."""
        waiting = {id for [id] in transaction.run(_OPEN, values={each.holder for each in lapsed})}
        renewed = [(each.holder, each.blob) for each in lapsed if each.holder in waiting]
        self.hold(transaction, renewed, self._settings.slow_seconds)
        transaction.run_each(
            holds.delete().where(_ONE, holds.c.until < transaction.now),
            [{"its_blob": each.blob, "its_holder": each.holder} for each in lapsed],
        )
        return {each.blob for each in lapsed}

    def _used(self, blobs: Collection[str]) -> set[str]:
        return {blob for [blob] in self._database.rows(_USED, values=blobs)} if blobs else set()


def start_using(transaction: Transaction, blobs: Iterable[str | None]) -> None:
    """Note that rows now name these blobs, which spares `collect` a look at them."""
    transaction.blobs |= dict.fromkeys(filter(None, blobs), True)


def stop_using(transaction: Transaction, blobs: Iterable[str | None]) -> None:
    """Note that a row no longer names these blobs, so that they go unless another does."""
    for blob in filter(None, blobs):
        transaction.blobs.setdefault(blob, False)
