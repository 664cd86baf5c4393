"""The connection to Redis, its scripts, and the version of what is stored there."""

import itertools
import logging
import math
import time
from functools import cache
from importlib.resources import files
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from sia_shared.errors import BadInput, Outage
from sia_shared.settings import Settings
from sia_shared.versions import STORE_FORMAT, refuse_newer

DURABLE = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}

Database = Any
"""A `redis.Redis`, whose own annotations cannot tell its replies from its async twin's."""

TIMEOUTS: dict[str, Any] = {
    "socket_timeout": 10,
    "socket_connect_timeout": 2,
    "health_check_interval": 5,
}


def redis_url(settings: Settings) -> str:
    if settings.redis_url is None:
        raise BadInput("set SIA_REDIS_URL, or use `sia up`, which starts a Redis of its own")
    url = settings.redis_url.get_secret_value()
    if not url.startswith(("redis://", "rediss://", "unix://")):
        raise BadInput("SIA_REDIS_URL must start with redis://, rediss:// or unix://")
    return url


def connect(settings: Settings) -> Database:
    # No hidden retries: a script whose reply was lost may have run, and only its caller knows
    # whether it may run again.
    return redis.Redis.from_url(
        redis_url(settings), protocol=2, retry=Retry(NoBackoff(), 0), **TIMEOUTS
    )


def run(database: Database, script: str, *arguments: object) -> Any:
    return _script(database, script)(args=arguments)


@cache
def _script(database: Database, name: str) -> Any:
    folder = files(__package__) / "lua"
    parts = ("prelude", "transaction", name)
    return database.register_script("\n".join((folder / f"{p}.lua").read_text() for p in parts))


def await_database(settings: Settings, patience: float = math.inf) -> None:
    """Wait until Redis answers, and check that we can read what it holds."""
    deadline = time.monotonic() + patience
    with connect(settings) as database:
        for attempt in itertools.count(1):
            try:
                if (found := database.get("sia:format")) is None:
                    database.setnx("sia:format", STORE_FORMAT)
                refuse_newer(int(found or STORE_FORMAT), STORE_FORMAT, "the stored data")
                return
            except redis.AuthenticationError:
                raise BadInput("Redis refuses the password in SIA_REDIS_URL") from None
            except redis.RedisError as error:
                if time.monotonic() > deadline and not isinstance(error, redis.BusyLoadingError):
                    raise Outage(f"Redis cannot be reached: {error}") from None
                if attempt % 500 == 0:
                    logging.getLogger("sia").warning("waiting for Redis: %s", error)
                time.sleep(0.02)


def unsafe_settings(database: Database) -> list[str]:
    """What, in Redis's configuration, could lose an accepted job. Managed servers may not say."""
    try:
        found = {name: database.config_get(name).get(name) for name in DURABLE}
    except redis.ResponseError:
        return []
    return [f"{name} {value}" for name, value in DURABLE.items() if found[name] != value]
