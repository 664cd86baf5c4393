"""What every gateway does in the background. Any number may do it at once."""

import logging
import threading
import time
from collections.abc import Callable

from redis import RedisError

from sia_shared import starter
from sia_shared.errors import Outage
from sia_shared.settings import DAY
from sia_shared.store.annotations import position
from sia_shared.store.collections import CollectionState
from sia_shared.store.ledger import Order, Ticket
from sia_shared.store.store import Store
from sia_shared.store.transaction import Transaction
from sia_shared.wire.api import CollectionSettings
from sia_shared.wire.work import Compile

log = logging.getLogger("sia")


def start(store: Store, notice: Callable[[list[str]], object]) -> None:
    _repeat(0.25, store.ledger.sweep)
    _repeat(1, lambda: _collect(store))
    _repeat(5, lambda: _retain(store))
    _repeat(0.2, lambda: _listen(store, notice))


def install_starter(store: Store) -> None:
    """Once for each Redis, so that a starter that has been deleted stays deleted."""
    transaction = Transaction()
    transaction.expect("sia:installed", starter.NAME, None)
    transaction.do("HSET", "sia:installed", starter.NAME, 1)
    collection = CollectionState(name=starter.NAME, settings=CollectionSettings(), starter=True)
    store.collections.create(transaction, collection)
    Order(Ticket("fit", starter.NAME), Compile(), group=collection.fits, keep=DAY).place(
        transaction
    )
    store.ledger.transact(transaction)


def _repeat(pause: float, chore: Callable[[], object]) -> None:
    def forever() -> None:
        complaint = ""
        while True:
            try:
                chore()
                complaint = ""
            except (RedisError, Outage) as error:
                if complaint != str(error):
                    log.warning("waiting: %s", complaint := str(error))
            except Exception:
                log.exception("a background chore failed")
            time.sleep(pause)

    threading.Thread(target=forever, daemon=True).start()


def _listen(store: Store, notice: Callable[[list[str]], object]) -> None:
    with store.database.pubsub(ignore_subscribe_messages=True) as channel:
        channel.subscribe("sia:ended")
        while True:
            if message := channel.get_message(timeout=5):
                notice(message["data"].decode().split())


def _collect(store: Store) -> None:
    while store.references.collect():
        pass


def _retain(store: Store) -> None:
    """Delete the annotations that are older than their collection keeps them."""
    for name in store.collections.names():
        collection = store.collections.find(name)
        if collection and (days := collection.settings.retention_days):
            horizon = position(max(0, round((time.time() - days * DAY) * 1e6)))
            while ids := store.search.ids_before(name, horizon, 200):
                transaction = Transaction()
                for stored in filter(None, store.annotations.read(ids)):
                    store.annotations.delete(transaction, stored)
                store.ledger.transact(transaction)
