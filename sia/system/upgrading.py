"""Upgrades what an earlier SIA stored, before any service starts."""

import logging
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from sia import terminal
from sia.system import redis
from sia.system.home import Home
from sia_shared.errors import Conflict
from sia_shared.queue.backend import Backend, await_backend, pair
from sia_shared.queue.redis import connect
from sia_shared.settings import Settings
from sia_shared.upgrade import upgrade
from sia_shared.upgrade.reader import Format1

DOING = "Moving the stored data into the database"
log = logging.getLogger("sia")


def upgrade_private(settings: Settings, home: Home, files: list[int]) -> None:
    """Upgrade the data that format 1's private Redis left, if any. `files` hold the home's lock."""
    if home.format_1.exists():
        with redis.Private(settings, home.redis, files, old_data=True) as private:
            _upgrade(private.settings, keep_old=False)
        home.format_1.replace(home.redis / "upgraded")  # in one step, unlike deleting it
    shutil.rmtree(home.redis / "upgraded", ignore_errors=True)
    redis.close_to_format_1(home.redis)


def upgrade_outside(settings: Settings, patience: float) -> None:
    """Wait for the Redis of `SIA_REDIS_URL`, and upgrade any format-1 data in it."""
    await_backend(settings, patience)
    with connect(settings) as server:
        if not ((old := Format1(server)).present or old.copied_to):
            return
        if not old.copied_to and (left := old.silent_at()) > 0:
            time.sleep(left)
            if old.silent_at() > 0:
                raise Conflict("an earlier SIA still runs on this Redis: stop all of its services")
    # SIA_HOME has held nothing of value so far, so it may be a container's scratch space.
    keep_old = settings.database_url is None and settings.store_url is not None
    _upgrade(settings, keep_old=keep_old)
    if keep_old:
        log.warning(
            "the database is in %s; Redis keeps the old data until SIA_DATABASE_URL names one",
            settings.home,
        )


def _upgrade(settings: Settings, *, keep_old: bool) -> None:
    await_backend(settings)
    backend = Backend.open(settings)

    @contextmanager
    def progress(total: int) -> Iterator[Callable[[], None]]:
        done, told = 0, time.monotonic()

        def advance() -> None:
            nonlocal done, told
            done += 1
            advance_bar()
            if time.monotonic() > told + settings.lease_seconds / 3:
                told = time.monotonic()
                pair(backend)
                if not terminal.is_watched():
                    log.info("%s: %d of %d", DOING, done, total)

        terminal.note(f"{DOING}: {total:,} annotations, examples and jobs. Ctrl-C loses nothing.")
        with terminal.progress("Upgrading", lambda: total) as advance_bar:
            yield advance

    with closing(backend):
        upgrade(Format1(backend.queues.redis), backend.store, progress, keep_old=keep_old)
