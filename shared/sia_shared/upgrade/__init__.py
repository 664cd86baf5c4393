"""Moves what format 1 kept in Redis into the database.

It all goes in one transaction, so an interruption leaves the database empty and Redis whole.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager

from sia_shared.errors import Conflict
from sia_shared.store import counters
from sia_shared.store.holds import stop_using
from sia_shared.store.store import Store
from sia_shared.upgrade.collections import copy_collections
from sia_shared.upgrade.jobs import copy_jobs
from sia_shared.upgrade.reader import Format1
from sia_shared.versions import STORE_FORMAT

UPGRADED = "upgraded from format 1"

Progress = Callable[[int], AbstractContextManager[Callable[[], object]]]
"""Given the number of items to move, yields the function to call after each."""


def upgrade(old: Format1, store: Store, progress: Progress, *, keep_old: bool = False) -> None:
    """Copy the old data and read it back, unless that has been done, and then delete it."""
    database = store.database
    with database.alone():
        ours = counters.fact(database, "identity") or ""
        if old.present and not (old.copied_to == ours and counters.fact(database, UPGRADED)):
            _check_unused(store)
            with progress(old.size) as advance, store.writing() as transaction:
                copy_collections(old, store, transaction, advance)
                copy_jobs(old, store, transaction, advance)
                counters.record(transaction, UPGRADED)
                old.close_to_format_1(ours, STORE_FORMAT)
        if old.copied_to == ours and not keep_old:
            # Old blobs, such as MPEG-7 documents, go unless a row names them.
            for blobs in old.blobs():
                with store.writing() as transaction:
                    stop_using(transaction, blobs)
            old.delete()


def _check_unused(store: Store) -> None:
    if counters.read(store.database, "collections") or counters.fact(store.database, UPGRADED):
        where = store.database.file or "the database in SIA_DATABASE_URL"
        raise Conflict(
            f"Redis holds the data of an earlier SIA, but {where} is in use already: "
            "upgrade into an empty database, or use an empty Redis"
        )
