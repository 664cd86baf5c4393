"""Uploads while every part is killed again and again: `python -m benchmarks.chaos [SEED]`.

Exits with 1 unless every accepted job ends exactly once, with the answer it gets undisturbed.
"""

import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

import redis

from benchmarks.systems import (
    DATABASES,
    NAME,
    UPLOAD,
    counted,
    feed,
    feed_end,
    open_jobs,
    place,
    rows,
)
from sia.client.transport import Transport
from sia_shared.queue import queues
from sia_shared.wire.api import Jobs
from sia_shared.wire.messages import SERVICES
from tests.durability.parts import service
from tests.harness import eventually, succeeds
from tests.needs import DATA

UPLOADS, KILLS_EACH, RECOVERY_SECONDS = 3_000, 3, 30


@dataclass(frozen=True)
class Findings:
    accepted: int
    faults: Counter
    retaken: int
    recoveries: list[float]
    """For each job that a killed worker held, the seconds from that kill to the job's end."""


def send(transport, files, lane="bulk"):
    """Job ids. The transport retries under one Idempotency-Key, as every client does."""
    parts = [("files", file) for file in files]
    jobs = transport.call(Jobs, "POST", UPLOAD, params={"lane": lane}, files=parts).jobs
    return [job.id for job in jobs]


def answer(annotation):
    return annotation and (annotation.verdict, annotation.concept, annotation.candidates)


class Killer:
    def __init__(self, system, postgres, rng):
        self._system, self._postgres, self._rng = system, postgres, rng
        self._redis, self._orphaned = system.backend.queues.redis, set()
        self.held_since = {}

    def strike(self, victim, sending):
        """A worker is struck while it holds work; the others while uploads are coming in."""
        if victim in SERVICES:
            return self._kill_worker(victim, sending)
        eventually(lambda: sending[self._rng.randrange(len(sending))].done())
        if victim == "flush":
            self._redis.flushall()
        elif victim == "database":
            self._postgres.kill()
            self._postgres.start()
        else:
            process = eventually(lambda: service(self._system, victim))
            process.kill()
            eventually(lambda: service(self._system, victim) not in (None, process))
            eventually(lambda: succeeds(self._redis.ping, redis.RedisError))
        return None

    def _kill_worker(self, victim, sending):
        process = eventually(lambda: service(self._system, victim))
        while not self._leased(victim) and (open_jobs(self._system) or not sending[-1].done()):
            time.sleep(0.001)
        for each in (*process.children(recursive=True), process):
            succeeds(each.kill, Exception)
        killed = time.time()
        for name, entry in self._leased(victim):
            self._orphaned.add((name, entry))
            for _, fields in self._redis.xrange(name, entry, entry):
                self.held_since[queues.decode(fields[b"d"]).job.id] = killed

    def _leased(self, victim):
        names = [queues.stream(SERVICES[victim][0], lane) for lane in queues.LANES]
        batch = self._redis.pipeline(transaction=False)
        for name in names:
            batch.xpending_range(name, queues.GROUP, "-", "+", 1000)
        replies = zip(names, batch.execute(raise_on_error=False), strict=True)
        leased = {
            (n, e["message_id"]) for n, found in replies if type(found) is list for e in found
        }
        return leased - self._orphaned


def victims_of(postgres):
    """Redis comes back empty, and `flush` empties it while it runs. SQLite dies with a service."""
    return ("redis", "flush", "gateway", *SERVICES, *["database"] * bool(postgres))


def storm(system, postgres, photos, uploads, kills_each, seed):
    """The uploads go in rounds, with one kill in each. `system` has learned NAME."""
    rng, client, each_once = random.Random(seed), system.client, victims_of(postgres)
    undisturbed = [answer(client.annotate(photo, NAME)) for photo in photos]
    cursor, before = feed_end(system), client.collection(NAME).annotations
    victims = rng.sample(each_once * kills_each, k=len(each_once) * kills_each)
    killer, accepted = Killer(system, postgres, rng), []

    def upload(numbers):
        # Bytes after a JPEG's end make it another file with the same pixels.
        files = [(str(n), photos[n % len(photos)] + b"%d" % n) for n in numbers]
        return send(transport, files, "interactive" if numbers[0] % 5 == 0 else "bulk")

    with (
        closing(Transport(system.url, None, 120, True)) as transport,
        ThreadPoolExecutor(4) as pool,
    ):
        for round, victim in enumerate(victims):
            share = range(round, uploads, len(victims))
            sending = [pool.submit(upload, share[n : n + 8]) for n in range(0, len(share), 8)]
            killer.strike(victim, sending)
            accepted += (id for each in sending for id in each.result())
            eventually(lambda share=share: open_jobs(system) < len(share) / 2, 300)
    eventually(lambda: not open_jobs(system), 300)

    jobs = list(feed(client, cursor))
    endings = Counter(job.id for job in jobs)
    faults = Counter(
        lost=len(set(accepted) - endings.keys()),
        never_accepted=len(endings.keys() - set(accepted)),
        ended_twice=sum(count > 1 for count in endings.values()),
        failed=sum(job.state != "done" for job in jobs),
        other_answer=sum(
            answer(j.annotation) != undisturbed[int(j.file) % len(photos)] for j in jobs
        ),
        annotations_off=abs(client.collection(NAME).annotations - before - uploads),
        blobs_missing=len({blob for [blob] in rows(system, "images", "blob")} - system.blobs()),
    )
    ended = dict(map(tuple, rows(system, "jobs", "id", "ended")))
    recoveries = [ended[id] - at for id, at in killer.held_since.items()]
    retaken = counted(system, "retaken")
    return Findings(len(accepted), +faults, retaken, recoveries)


def main(database, seed):
    photos = [path.read_bytes() for path in sorted((DATA / "dogs30/queries").rglob("*.jpg"))]
    with place(database) as where, where.up("--extractors", 2) as system:
        system.client.learn(NAME, DATA / "dogs30/examples", profile="fast")
        found = storm(system, where.postgres, photos, UPLOADS, KILLS_EACH, seed)
    slowest, victims = max(found.recoveries), ", ".join(victims_of(where.postgres))
    print(f"{database}: {found.accepted:,} jobs accepted; {KILLS_EACH} strikes each at {victims}")
    print(f"faults: {dict(found.faults) or 'none'}; {found.retaken} jobs were taken back")
    print(f"{len(found.recoveries)} jobs held by a killed worker, all done within {slowest:.1f} s")
    return bool(found.faults) or slowest > RECOVERY_SECONDS


if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else 1
    sys.exit(sum(main(database, seed) for database in DATABASES) > 0)
