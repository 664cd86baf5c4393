"""What every gateway does in the background. Any number may do it at once."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from redis import RedisError

from sia_gateway.keeping_up import KeepingUp
from sia_shared import starter
from sia_shared.errors import NotFound, SiaError
from sia_shared.query.terms import Added
from sia_shared.queue.backend import Backend, pair
from sia_shared.queue.queues import ENDED
from sia_shared.queue.sweep import Sweep
from sia_shared.settings import DAY
from sia_shared.store import counters
from sia_shared.store.collections import StoredCollection, fits
from sia_shared.store.jobs import new_job
from sia_shared.store.store import Store
from sia_shared.wire.messages import CompileTaxonomy

log = logging.getLogger("sia")


def start(backend: Backend, notice: Callable[[list[str]], object]) -> None:
    """Begin the chores. `notice` is given the ids of jobs as they end."""
    store, sweep = backend.store, Sweep(backend)
    _repeat(0.25, sweep.tend)
    _repeat(1, sweep.recover)
    _repeat(1, store.holds.collect, store.feed.expire, store.requests.expire)
    _repeat(1, KeepingUp(store).tend)
    _repeat(5, partial(_retain, store), partial(_let_go, store))
    _repeat(store.settings.lease_seconds / 5, partial(pair, backend))
    _repeat(0.2, partial(_listen, backend, notice))


def install_starter(store: Store) -> None:
    """Make the starter collection, only once, so that one that has been deleted stays deleted."""
    with store.writing() as transaction:
        if counters.record(transaction, starter.INSTALLED):
            new = StoredCollection(name=starter.NAME, starter=True)
            made = store.collections.create(transaction, new)
            fit = new_job("fit", CompileTaxonomy(), made, group=fits(made.name), keep=DAY)
            store.jobs.open(transaction, [fit])


def _repeat(pause: float, *chores: Callable[[], object]) -> None:
    """Do the chores in turn for ever, and pause whenever none says that it has more to do."""
    complaints: dict[object, str] = {}

    def attempt(chore: Callable[[], object]) -> object:
        try:
            more = chore()
            complaints.pop(chore, None)
            return more
        except (RedisError, SiaError) as error:
            if complaints.get(chore) != str(error):
                complaints[chore] = str(error)
                log.warning("waiting: %s", error)
        except Exception:
            log.exception("a background chore failed")
        return False

    def forever() -> None:
        while True:
            if not any([attempt(chore) for chore in chores]):  # noqa: C419
                time.sleep(pause)

    threading.Thread(target=forever, daemon=True).start()


def _listen(backend: Backend, notice: Callable[[list[str]], object]) -> None:
    with backend.queues.redis.pubsub(ignore_subscribe_messages=True) as channel:
        channel.subscribe(ENDED)
        while True:
            if message := channel.get_message(timeout=5):
                notice(message["data"].decode().split())


def _let_go(store: Store) -> None:
    """Delete the old states, the spare examples and the unmade collections whose time is up."""
    due = store.history.overdue() | store.examples.lapsing()
    for each in store.collections.all(hidden=True):
        if each.state == "being made" or (each.state == "live" and each.id in due):
            with suppress(NotFound), store.writing() as transaction:
                locked = store.collections.lock(transaction, each.id)
                store.history.shorten(transaction, locked)
                store.examples.drop_lapsed(transaction, locked)
                store.collections.remove_if_unmade(transaction, each.id)


def _retain(store: Store) -> None:
    """Delete the annotations that are older than their collection keeps them."""
    for collection in store.collections.all():
        if days := collection.settings.retention_days:
            old = Added(0, round((store.database.now() - days * DAY) * 1e6))
            for ids in store.search.pages(collection, old):
                with store.writing() as transaction:
                    locked = store.collections.lock(transaction, collection.id)
                    store.annotations.delete(transaction, locked, ids)
