"""How the queues are doing, for `/readyz`, `/metrics` and `sia status`."""

from dataclasses import dataclass

from sia_shared.settings import Settings
from sia_shared.store.database import Database, run
from sia_shared.wire.api import QueueStatus
from sia_shared.wire.work import QUEUES


@dataclass(frozen=True)
class Survey:
    queues: tuple[QueueStatus, ...]
    jobs_per_second: float
    counts: dict[str, int]
    failed: list[str]

    @property
    def faults(self) -> list[str]:
        return [
            f"{queue.name} has stalled" if queue.workers else f"{queue.name} has no worker"
            for queue in self.queues
            if queue.stalled or not queue.workers
        ]


def survey(database: Database, settings: Settings) -> Survey:
    """A queue has stalled if work has waited a lease's length and none was claimed meanwhile."""
    rows, ended, milliseconds = run(database, "survey", len(QUEUES), *QUEUES)
    queues = tuple(
        QueueStatus(
            name=name,
            workers=workers,
            interactive=interactive,
            bulk=bulk,
            running=running,
            oldest_seconds=oldest / 1000,
            stalled=not running and min(oldest, idle) / 1000 > settings.lease_seconds,
        )
        for name, (workers, interactive, bulk, running, oldest, idle) in zip(
            QUEUES, rows, strict=True
        )
    )
    counts = {name.decode(): int(n) for name, n in database.hgetall("sia:counts").items()}
    failed = [id.decode() for id in database.lrange("sia:failed", 0, -1)]
    return Survey(queues, round(ended * 1000 / milliseconds, 2), counts, failed)


def hosts(database: Database, queue: str) -> set[str]:
    """Where the queue's live workers run."""
    seconds, microseconds = database.time()
    now = seconds * 1000 + microseconds // 1000
    workers = database.zrangebyscore(f"sia:workers:{queue}", now, "+inf")
    return {worker.decode().rpartition(":")[0] for worker in workers}
