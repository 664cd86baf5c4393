"""The connection to Redis."""

from contextlib import suppress
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from sia_shared.errors import BadInput
from sia_shared.settings import Settings

Redis = Any
"""A `redis.Redis`, whose own annotations cannot tell its replies from its async twin's."""

OLDEST = 7
"""The first major version of Redis, or of Valkey, that SIA works with."""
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
    try:
        redis.ConnectionPool.from_url(url).make_connection()  # which does not connect yet
    except (TypeError, ValueError, redis.RedisError):
        # Its own message may quote a part of the password.
        raise BadInput(
            "SIA_REDIS_URL has a port or an option that cannot be used; it should look like"
            " redis://:PASSWORD@host:6379/0, with any punctuation in the password percent-encoded"
        ) from None
    return url


def address(settings: Settings) -> dict[str, Any]:
    """What SIA_REDIS_URL says, as the keyword arguments of a redis-py connection."""
    return dict(parse_url(redis_url(settings)))  # type: ignore[no-untyped-call]


def connect(settings: Settings) -> Redis:
    # No hidden retries: whatever an error loses is sent again from the database.
    return redis.Redis.from_url(
        redis_url(settings), protocol=2, retry=Retry(NoBackoff(), 0), **TIMEOUTS
    )


def check_version(server: Redis) -> None:
    """Refuse a server that is too old. Some will not say."""
    with suppress(redis.ResponseError):
        version = str(server.info("server").get("redis_version", OLDEST))
        if int(version.partition(".")[0]) < OLDEST:
            raise BadInput(f"SIA_REDIS_URL names Redis {version}; SIA needs {OLDEST} or later")


def evicts(server: Redis) -> bool:
    """Whether Redis drops keys when it is full, which has work done twice. Some will not say."""
    try:
        return server.config_get("maxmemory-policy").get("maxmemory-policy") not in (
            None,
            "noeviction",
        )
    except redis.ResponseError:
        return False
