"""Opens the store and the queues together, once they are fit to be used."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TypeVar

import redis

from sia_shared.errors import BadInput, Conflict, Outage
from sia_shared.queue.app import Waker
from sia_shared.queue.queues import Queues
from sia_shared.queue.redis import Redis, check_version, connect
from sia_shared.settings import Settings
from sia_shared.store.database import Database
from sia_shared.store.migrating import identity, migrate
from sia_shared.store.store import Store
from sia_shared.versions import STORE_FORMAT

T = TypeVar("T")

PAIRED = "sia:database"
"""Names the database of the services that use this Redis, for as long as any of them runs."""


@dataclass(frozen=True)
class Backend:
    store: Store
    queues: Queues

    @staticmethod
    def open(settings: Settings) -> "Backend":
        queues = Queues(connect(settings), settings, Waker(settings).wake)
        return Backend(Store(settings, queues.follow), queues)

    def close(self) -> None:
        self.store.database.close()
        self.queues.redis.close()


def await_backend(settings: Settings, patience: float = math.inf) -> None:
    """Wait until Redis and the database answer, migrate the tables, and check the pairing."""
    with connect(settings) as server, closing(Database(settings)) as database:
        await_redis(server, patience)
        _patiently(lambda: check_version(server), patience)
        _patiently(lambda: migrate(database), patience)
        ours = _patiently(lambda: identity(database), patience)
        _patiently(lambda: _pair(server, ours, settings), patience)


def await_redis(server: Redis, patience: float) -> None:
    _patiently(server.ping, patience)


def pair(backend: Backend) -> None:
    """Renew the claim that keeps services with another database off this Redis."""
    _pair(backend.queues.redis, backend.store.identity, backend.store.settings)


def _pair(server: Redis, ours: str, settings: Settings) -> None:
    seconds = math.ceil(2 * settings.lease_seconds)
    batch = server.pipeline(transaction=False).set(PAIRED, ours, nx=True, ex=seconds).get(PAIRED)
    if batch.execute(raise_on_error=False)[1] not in (None, ours.encode()):
        raise Conflict(
            "the services on this Redis use another database: give them all the same "
            "SIA_DATABASE_URL or, on one host, SIA_HOME. If they have just stopped, "
            f"wait {seconds} s"
        )
    server.expire(PAIRED, seconds)
    with suppress(redis.OutOfMemoryError):
        server.setnx("sia:format", STORE_FORMAT)  # keeps a SIA of format 1 away


def _patiently(attempt: Callable[[], T], patience: float) -> T:
    deadline = time.monotonic() + patience
    count = 0
    while True:
        count += 1
        try:
            return attempt()
        except redis.AuthenticationError:
            raise BadInput("Redis refuses the password in SIA_REDIS_URL") from None
        except (redis.RedisError, Outage) as error:
            if "authentication failed" in str(error):
                raise BadInput("the database refuses the password in SIA_DATABASE_URL") from None
            cause = str(error) if isinstance(error, Outage) else f"Redis cannot be reached: {error}"
            if time.monotonic() > deadline and not isinstance(error, redis.BusyLoadingError):
                raise Outage(cause) from None
            if count % 200 == 0:
                logging.getLogger("sia").warning("waiting: %s", cause)
            time.sleep(min(0.01 * count, 0.05))
