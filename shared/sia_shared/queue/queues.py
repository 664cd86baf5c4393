"""The queues: a Redis stream for each lane of each, holding the steps of open jobs.

An entry that a worker has read but not acknowledged is under its lease. Nothing here has to
survive: the database knows every open job, and `FLYING` says which of them Redis has.
"""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec
from redis import RedisError, ResponseError

from sia_shared.queue.redis import Redis
from sia_shared.settings import Settings
from sia_shared.store.database import Transaction
from sia_shared.store.jobs import StoredJob
from sia_shared.wire import messages

LANES = ("retry", "interactive", "bulk")
FLYING = "sia:flying"
"""A sorted set of the steps that Redis holds. A score of 1 means that a worker has begun."""
ENDED = "sia:ended"
GROUP = "workers"

log = logging.getLogger("sia")


class Delivery(msgspec.Struct, frozen=True, array_like=True):
    """A job on its way to a queue. Its message may be further on than the database's."""

    job: StoredJob
    queue: str
    attempts: int = 0
    """How many workers have gone silent over it in this queue."""

    @property
    def stream(self) -> str:
        return stream(self.queue, "retry" if self.attempts else self.job.lane)


@dataclass(frozen=True)
class Lease:
    """Entries of one stream that a worker has in hand, and the deliveries still wanted in them."""

    stream: str = ""
    entries: Sequence[bytes] = ()
    deliveries: Sequence[Delivery] = field(default_factory=list)


def stream(queue: str, lane: str) -> str:
    return f"sia:queue:{queue}:{lane}"


def delayed(stream: str) -> str:
    """A sorted set of the deliveries that enter this stream later, each with its time."""
    return f"{stream}:delayed"


def delivery_of(job: StoredJob) -> Delivery:
    return Delivery(job, messages.decode(job.message or b"").queue)


def step_name(id: str, step: int) -> str:
    return f"{id}:{step}"


decode = msgspec.msgpack.Decoder(Delivery).decode
_encode = msgspec.msgpack.Encoder().encode


class Queues:
    def __init__(self, redis: Redis, settings: Settings, wake: Callable[[str], None]) -> None:
        self.redis, self._wake = redis, wake
        self.lease_ms = round(settings.lease_seconds * 1000)

    def follow(self, transaction: Transaction) -> None:
        """Bring Redis in line with a commit, if it can be reached. If not, the sweep will."""
        if transaction.to_send or transaction.to_drop:
            try:
                self.send(transaction.to_send, transaction.to_drop)
            except RedisError as error:
                log.debug("left to the sweep: %s", error)

    def send(
        self, opened: Sequence[tuple[StoredJob, float]], dropped: Sequence[StoredJob] = ()
    ) -> None:
        """Queue jobs, each after a delay, and forget the steps that others have left behind."""
        batch = self.redis.pipeline()
        deliveries = [(delivery_of(job), delay) for job, delay in opened]
        if dropped:
            batch.zrem(FLYING, *{step_name(job.id, job.step) for job in dropped})
        if ended := [job.id for job in dropped if job.ended]:
            batch.publish(ENDED, " ".join(ended))
        if opened:
            batch.zadd(FLYING, {step_name(job.id, job.step): 0 for job, _ in opened}, nx=True)
        self._run(batch, deliveries, {each.queue for each, delay in deliveries if not delay})

    def claim(self, queue: str, lanes: Iterable[str], most: int) -> Lease:
        """Lease entries from the first of the lanes that has any."""
        for lane in lanes:
            # Alone, so that an image that kills its worker takes no other with it twice.
            if entries := self._read(stream(queue, lane), 1 if lane == "retry" else most):
                break
        else:
            return Lease()
        deliveries = [decode(fields[b"d"]) for _, fields in entries]
        steps = [step_name(each.job.id, each.job.step) for each in deliveries]
        batch = self.redis.pipeline(transaction=False).zmscore(FLYING, steps)
        batch.zadd(FLYING, dict.fromkeys(steps, 1), xx=True)
        batch.set(f"sia:moving:{queue}", 1, px=self.lease_ms)
        flying, *_ = batch.execute(raise_on_error=False)
        wanted = [each for each, score in zip(deliveries, flying, strict=True) if score is not None]
        return Lease(stream(queue, lane), [entry for entry, _ in entries], wanted)

    def renew(self, lease: Lease) -> None:
        if lease.entries:
            with suppress(ResponseError):  # Redis has been emptied
                self.redis.xclaim(lease.stream, GROUP, GROUP, 0, lease.entries, justid=True)

    def finish(
        self, lease: Lease, onward: Sequence[tuple[Delivery, float]], wake: Collection[str] = ()
    ) -> bool:
        """End a lease and pass deliveries on, each after a delay. False if it had lapsed."""
        try:
            batch = self.redis.pipeline()
            batch.xack(lease.stream, GROUP, *lease.entries).xdel(lease.stream, *lease.entries)
            return bool(self._run(batch, onward, wake)[0])
        except ResponseError:
            # A full Redis can still delete. The sweep sends these jobs again when there is room.
            batch = self.redis.pipeline(transaction=False)
            for each, _ in onward:
                batch.zrem(FLYING, step_name(each.job.id, each.job.step))
            batch.xack(lease.stream, GROUP, *lease.entries).xdel(lease.stream, *lease.entries)
            return bool(batch.execute()[-2])

    def release_delayed(self, stream: str) -> int:
        """Add to a stream the deliveries whose delay is over, and say how many."""
        if due := self.redis.zrangebyscore(delayed(stream), 0, self.now(), 0, 1000):
            batch = self.redis.pipeline().zrem(delayed(stream), *due)
            self._run(batch, [(decode(each), 0) for each in due], ())
        return len(due)

    def wake(self, queues: Collection[str]) -> None:
        if queues:
            self._run(self.redis.pipeline(transaction=False), (), queues)

    def begun(self, jobs: Sequence[StoredJob]) -> set[str]:
        """The ids of those of the jobs that a worker has begun, as far as Redis can say."""
        with suppress(RedisError):
            steps = [step_name(job.id, job.step) for job in jobs]
            scores = self.redis.zmscore(FLYING, steps) if steps else []
            return {job.id for job, score in zip(jobs, scores, strict=True) if score}
        return set()

    def now(self) -> float:
        """The time by Redis's clock, on which all hosts agree."""
        seconds, microseconds = self.redis.time()
        return float(seconds + microseconds / 1e6)

    def _read(self, name: str, most: int) -> Any:
        try:
            found = self.redis.xreadgroup(GROUP, GROUP, {name: ">"}, most)
        except ResponseError as error:
            if "NOGROUP" not in str(error):
                raise
            with suppress(ResponseError):  # another worker was first
                self.redis.xgroup_create(name, GROUP, "0", mkstream=True)
            found = self.redis.xreadgroup(GROUP, GROUP, {name: ">"}, most)
        return found[0][1] if found else []

    def _run(
        self, batch: Any, deliveries: Sequence[tuple[Delivery, float]], wake: Collection[str]
    ) -> list[Any]:
        """Add the deliveries to a batch of commands, run it, and wake workers."""
        now = self.now() if any(delay for _, delay in deliveries) else 0
        for delivery, delay in deliveries:
            if delay:
                batch.zadd(delayed(delivery.stream), {_encode(delivery): now + delay})
            else:
                batch.execute_command("XADD", delivery.stream, "*", "d", _encode(delivery))
        for queue in wake:
            batch.llen(f"sia.{queue}")
        replies: list[Any] = batch.execute()
        for queue, calls in zip(wake, replies[len(replies) - len(wake) :], strict=True):
            # Two Celery messages are enough: whoever takes one and finds more work sends the next.
            if calls < 2:
                self._wake(queue)
        return replies
