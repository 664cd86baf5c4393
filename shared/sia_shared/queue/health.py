"""A container's health check: `python -m sia_shared.queue.health SERVICE` exits 0 if it works."""

import socket
import sys

from redis import RedisError

from sia_shared.queue.queues import Queues
from sia_shared.queue.redis import connect
from sia_shared.queue.survey import hosts, survey
from sia_shared.settings import Settings, load
from sia_shared.wire.messages import SERVICES


def faults(service: str, settings: Settings) -> list[str]:
    """Each of the service's queues must have a live worker on this host, and be moving."""
    with connect(settings) as redis:
        queues = Queues(redis, settings, wake=lambda _: None)
        statuses = survey(queues, SERVICES[service])
        absent = [each for each in statuses if socket.gethostname() not in hosts(queues, each.name)]
    return [
        *(f"{queue.name} has no worker on this host" for queue in absent),
        *(f"{queue.name} has stalled" for queue in statuses if queue.stalled),
    ]


if __name__ == "__main__":
    try:
        sys.exit("; ".join(faults(sys.argv[1], load())) or 0)
    except RedisError as error:
        sys.exit(f"Redis cannot be reached: {error}")
