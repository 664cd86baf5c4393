"""Writing and deleting blobs so that none is orphaned, and none vanishes under a reference."""

import time
from collections.abc import Sequence

from sia_shared.errors import Outage
from sia_shared.settings import Settings
from sia_shared.store.blobs import BlobStore, Content
from sia_shared.store.database import Database, run
from sia_shared.store.ledger import Ledger, new_id
from sia_shared.store.transaction import Transaction


class References:
    def __init__(
        self, database: Database, blobs: BlobStore, ledger: Ledger, settings: Settings
    ) -> None:
        self._database, self._blobs, self._ledger = database, blobs, ledger
        self._settings = settings

    def stage(self, contents: Sequence[Content], seconds: float | None = None) -> str:
        """Hold the blobs, then write them. Returns the hold, to end once they are referred to."""
        if not contents:
            return ""
        distinct = {content.key: content for content in contents}
        token, keys = new_id(), " ".join(distinct)
        hold = Transaction()
        hold.check("not_being_deleted", keys)
        hold.do("hold", token, round((seconds or self._settings.slow_seconds) * 1000), keys)
        deadline = time.monotonic() + 2 * self._settings.lease_seconds
        while not self._ledger.transact(hold):
            if time.monotonic() > deadline:
                raise Outage("the blob store is still deleting an earlier copy")
            time.sleep(0.02)
        self._blobs.put(list(distinct.values()))
        return token

    def apply(self, transaction: Transaction) -> bool:
        """Write a transaction's blobs and apply it. False if a check failed."""
        if hold := self.stage(transaction.contents):
            transaction.do("unhold", hold)
        return self._ledger.transact(transaction)

    def attached(self, blob: str, name: str) -> str | None:
        found = self._database.hget(f"sia:attached:{blob}", name)
        return found.decode() if found else None

    def collect(self) -> int:
        """Delete some of the blobs that nothing refers to, and say how many."""
        lease = self._settings.lease_seconds
        # Stop well inside the lease: after it, the same content may be written again.
        deadline = time.monotonic() + lease / 2
        deleted = []
        for key in run(self._database, "collect", round(lease * 1000)):
            if time.monotonic() > deadline:
                break
            self._blobs.delete(key.decode())
            deleted.append(key)
        if deleted:
            self._database.zrem("sia:deleting", *deleted)
        return len(deleted)
