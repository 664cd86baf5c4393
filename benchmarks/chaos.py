"""Uploads while every part is killed again and again: `python -m benchmarks.chaos [SEED]`.

Exits with 1 unless every accepted job ends exactly once, with the answer it gets undisturbed.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import redis

from sia.client.transport import Transport
from sia_shared.wire.api import Jobs
from sia_shared.wire.work import SERVICES
from tests.durability.parts import service, succeeds
from tests.harness import eventually, up
from tests.needs import DATA

UPLOADS, KILLS_EACH, RECOVERY_SECONDS = 10_000, 5, 30
VICTIMS = ("redis", "gateway", *SERVICES)
NAME = "measured"
UPLOAD = f"/v1/collections/{NAME}/annotations"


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


def open_jobs(database):
    return sum(int(n or 0) for n in database.hmget("sia:counts", "open:bulk", "open:interactive"))


def feed(client, cursor):
    while (page := client.ended_jobs(cursor)).jobs:
        yield from page.jobs
        cursor = page.cursor


def feed_end(database):
    return database.xrevrange("sia:feed", count=1)[0][0].decode()


def referred_to(database):
    """Blobs, but for those that only a killed writer holds: it may never have written them."""
    pipeline = database.pipeline().hgetall("sia:references").hvals("sia:holds")
    references, holds = pipeline.execute()
    held = Counter(b" ".join(holds).split())
    return {blob.decode() for blob, count in references.items() if int(count) > held[blob]}


def answer(annotation):
    return annotation and (annotation.verdict, annotation.concept, annotation.candidates)


class Killer:
    def __init__(self, system, rng):
        self._system, self._rng, self._redis = system, rng, system.redis()
        self._orphaned = set()
        self.held_since = {}

    def kill(self, victim, sending):
        """A worker is struck while it holds work; the others while uploads are coming in."""
        process = eventually(lambda: service(self._system, victim))
        if victim not in SERVICES:
            eventually(lambda: sending[self._rng.randrange(len(sending))].done())
            process.kill()
            eventually(lambda: service(self._system, victim) not in (None, process))
            eventually(lambda: succeeds(self._redis.ping, redis.RedisError))
            return
        while not self._claims(victim) and (open_jobs(self._redis) or not sending[-1].done()):
            time.sleep(0.001)
        for each in (*process.children(recursive=True), process):
            succeeds(each.kill, Exception)
        killed = time.time()
        for token in self._claims(victim):
            self._orphaned.add(token)
            ids = self._redis.hget("sia:claims", token) or b""
            self.held_since |= dict.fromkeys(ids.decode().split(), killed)

    def _claims(self, victim):
        return set(self._redis.zrange(f"sia:leases:{SERVICES[victim][0]}", 0, -1)) - self._orphaned


def storm(system, photos, uploads, kills_each, seed):
    """The uploads go in rounds, with one kill in each. `system` has learned NAME."""
    rng, database, client = random.Random(seed), system.redis(), system.client
    undisturbed = [answer(client.annotate(photo, NAME)) for photo in photos]
    cursor, before = feed_end(database), client.collection(NAME).annotations
    victims = rng.sample(VICTIMS * kills_each, k=len(VICTIMS) * kills_each)
    killer, accepted = Killer(system, rng), []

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
            killer.kill(victim, sending)
            accepted += (id for each in sending for id in each.result())
            eventually(lambda share=share: open_jobs(database) < len(share) / 2, 300)
    eventually(lambda: not open_jobs(database), 300)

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
        blobs_missing=len(referred_to(database) - system.blobs()),
    )
    ended = {
        fields[b"job"].decode(): int(entry.split(b"-")[0]) / 1000
        for entry, fields in database.xrange("sia:feed")
    }
    recoveries = [ended[id] - at for id, at in killer.held_since.items() if id in ended]
    retaken = int(database.hget("sia:counts", "retaken") or 0)
    return Findings(len(accepted), +faults, retaken, recoveries)


def main(seed=1):
    photos = [path.read_bytes() for path in sorted((DATA / "dogs30/queries").rglob("*.jpg"))]
    with tempfile.TemporaryDirectory() as home, up(Path(home), "--extractors", 2) as system:
        system.client.learn(NAME, DATA / "dogs30/examples")
        found = storm(system, photos, UPLOADS, KILLS_EACH, seed)
    slowest = max(found.recoveries)
    print(f"{found.accepted:,} jobs accepted; {KILLS_EACH} kills each of {', '.join(VICTIMS)}")
    print(f"faults: {dict(found.faults) or 'none'}; {found.retaken} jobs were taken back")
    print(f"{len(found.recoveries)} jobs held by a killed worker, all done within {slowest:.1f} s")
    return bool(found.faults) or slowest > RECOVERY_SECONDS


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
