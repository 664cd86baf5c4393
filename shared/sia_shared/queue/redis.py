"""The connection to Redis."""

from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from sia_shared.errors import BadInput
from sia_shared.settings import Settings

Redis = Any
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


def connect(settings: Settings) -> Redis:
    # No hidden retries: whatever an error loses is sent again from the database.
    return redis.Redis.from_url(
        redis_url(settings), protocol=2, retry=Retry(NoBackoff(), 0), **TIMEOUTS
    )


def evicts(server: Redis) -> bool:
    """Whether Redis drops keys when it is full, which has work done twice. Some will not say."""
    try:
        return server.config_get("maxmemory-policy").get("maxmemory-policy") not in (
            None,
            "noeviction",
        )
    except redis.ResponseError:
        return False
