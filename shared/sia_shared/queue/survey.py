"""How the queues are doing, for `/readyz`, `/metrics` and `sia status`."""

from collections.abc import Iterable
from typing import Any

from redis import ResponseError

from sia_shared.queue.queues import GROUP, LANES, Queues, delayed, stream
from sia_shared.wire.api import QueueStatus
from sia_shared.wire.messages import QUEUES


def workers_key(queue: str) -> str:
    """A sorted set of the queue's workers, each with the time at which it counts as silent."""
    return f"sia:live:{queue}"


def survey(queues: Queues, names: Iterable[str] = QUEUES) -> tuple[QueueStatus, ...]:
    now = queues.now()
    return tuple(_status(queues, name, now) for name in names)


def faults(statuses: Iterable[QueueStatus]) -> list[str]:
    return [
        f"{queue.name} has stalled" if queue.workers else f"{queue.name} has no worker"
        for queue in statuses
        if queue.stalled or not queue.workers
    ]


def hosts(queues: Queues, queue: str) -> set[str]:
    """Where the queue's live workers run."""
    workers = queues.redis.zrangebyscore(workers_key(queue), queues.now(), "+inf")
    return {worker.decode().rpartition(":")[0] for worker in workers}


def _status(queues: Queues, queue: str, now: float) -> QueueStatus:
    """A queue has stalled if work has waited a lease's length and none was claimed meanwhile."""
    batch = queues.redis.pipeline(transaction=False)
    batch.zcount(workers_key(queue), now, "+inf").exists(f"sia:moving:{queue}")
    for lane in LANES:
        name = stream(queue, lane)
        batch.xlen(name).xinfo_groups(name).zcard(delayed(name))
    workers, moving, *replies = batch.execute(raise_on_error=False)
    waiting, running, oldest = {}, 0, 0.0
    for lane, length, groups, later in zip(LANES, *3 * [iter(replies)], strict=True):
        known = [] if isinstance(groups, ResponseError) else groups
        group: Any = next((each for each in known if each["name"] == GROUP.encode()), {})
        running += group.get("pending", 0)
        ready = max(0, length - group.get("pending", 0))
        waiting[lane] = ready + later
        if ready:
            after = b"(" + group.get("last-delivered-id", b"0-0")
            for entry, _ in queues.redis.xrange(stream(queue, lane), after, count=1):
                oldest = max(oldest, now - int(entry.split(b"-")[0]) / 1000)
    return QueueStatus(
        name=queue,
        workers=workers,
        interactive=waiting["retry"] + waiting["interactive"],
        bulk=waiting["bulk"],
        running=running,
        oldest_seconds=round(oldest, 3),
        stalled=not (running or moving) and oldest * 1000 > queues.lease_ms,
    )
