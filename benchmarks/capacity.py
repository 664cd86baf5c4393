"""What one system carries, and what each job costs it: `python -m benchmarks.capacity [PART...]`.

The parts are `backlog`, `saturated`, `stores`, `scaling` and `limits`. They need two idle cores.
"""

import io
import itertools
import random
import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import numpy as np
from PIL import Image

from benchmarks.chaos import send
from benchmarks.systems import NAME, UPLOAD, family, feed, feed_end, open_jobs, place
from benchmarks.traffic import Traffic
from sia.client.transport import Transport
from sia.system.home import Home
from sia_shared.queue.queues import stream
from sia_shared.settings import GB, MB
from sia_shared.wire.messages import SERVICES
from tests.durability.parts import service
from tests.durability.test_limits import png_claiming
from tests.needs import DATA

BACKLOG, SINGLES, WARM_UP, SCALING = 20_000, 200, 2_000, 2_000
BATCH = 32


def distinct_photos():
    """Dog photos of about 500 x 375 pixels, no two cropped alike, each with a plausible name."""
    originals = [Image.open(p).convert("RGB") for p in sorted(DATA.glob("dogs30/queries/*/*.jpg"))]
    margins = random.Random(1).sample(list(itertools.product(range(8), repeat=4)), 8**4)
    for number, ((a, b, c, d), image) in enumerate(itertools.product(margins, originals)):
        image.crop((a, b, image.width - c, image.height - d)).save(file := io.BytesIO(), "JPEG")
        yield f"shelter/2026/IMG_{number:06}.jpg", file.getvalue()


@contextmanager
def learned(extractors, database="sqlite"):
    with (
        place(database) as where,
        where.up("--extractors", extractors) as system,
        closing(Transport(system.url, None, 120, True)) as transport,
    ):
        system.client.learn(NAME, DATA / "dogs30/examples", profile="fast")
        yield system, transport, where


def upload(transport, photos, count, batch=BATCH):
    batches = [list(itertools.islice(photos, batch)) for _ in range(count // batch)]
    with ThreadPoolExecutor(4) as pool:
        return sum(map(len, pool.map(lambda files: send(transport, files), batches)))


def drain(system, to=0):
    while open_jobs(system) > to:
        time.sleep(0.5)


@contextmanager
def suspended(processes):
    time.sleep(3)  # until no wake-up is left
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


def cpu_seconds(system, postgres=None):
    """User and system time, with that of ended children."""
    families = {name: family(system, name) for name in ("redis", "gateway", *SERVICES)}
    families |= {"postgresql": postgres.family()} if postgres else {}
    return {name: sum(sum(p.cpu_times()[:4]) for p in each) for name, each in families.items()}


def redis_bytes(system):
    return system.backend.queues.redis.info()["used_memory"]


def megabytes(system):
    return {n: sum(p.memory_info().rss for p in family(system, n)) / MB for n in SERVICES}


@contextmanager
def costs(system, title, postgres=None):
    """Reports CPU a job for the uploads made in the block, each read once from the feed."""
    cursor, before, each = feed_end(system), cpu_seconds(system, postgres), {}
    yield each
    drain(system)
    states = [job.state for job in feed(system.client, cursor)]
    assert set(states) == {"done"}
    for name, now in cpu_seconds(system, postgres).items():
        each[name] = (now - before[name]) / len(states)
    print(f"CPU a job, {len(states):,} {title}:")
    for name, seconds in each.items():
        print(f"  {name:11}{seconds * 1000:6.2f} ms, feeds {each['extractor'] / seconds:.0f}")


def backlog():
    photos = distinct_photos()
    with learned(extractors=2) as (system, transport, _):
        upload(transport, photos, WARM_UP)
        drain(system)
        memory, empty = [megabytes(system)], redis_bytes(system)
        with costs(system, f"uploads in batches of {BATCH}"):
            waits = []
            while len(waits) < SINGLES:
                if open_jobs(system) < BACKLOG + 200:
                    upload(transport, photos, 512)
                    continue
                (file, photo), start = next(photos), time.monotonic()
                system.client.annotate(photo, NAME, file=file)
                waits.append((time.monotonic() - start) * 1000)
                time.sleep(random.uniform(0, 0.1))
            size = (redis_bytes(system) - empty) / open_jobs(system)
            drain(system, to=BACKLOG // 2)
            memory.append(megabytes(system))
        memory.append(megabytes(system))
        median, high = np.percentile(waits, [50, 95])
        print(f"a single upload behind {BACKLOG:,}: median {median:.0f} ms, 95% {high:.0f} ms")
        print(f"Redis: {size:.0f} bytes a waiting job")
        print(f"resident MB after {WARM_UP:,} images, {BACKLOG // 2:,} before the end, at the end:")
        for name in SERVICES:
            print(f"  {name:10}", *(f"{sample[name]:7.1f}" for sample in memory))


def saturated():
    """Ranker and annotator each meet a backlog, as at their limit, where batches are full."""
    photos = distinct_photos()
    with learned(extractors=2) as (system, transport, _):
        with costs(system, "uploads, one a request"):
            upload(transport, photos, 500, batch=1)
        stages = {"rank": service(system, "ranker"), "annotate": service(system, "annotator")}
        with suspended(stages.values()), costs(system, "uploads, a stage at a time"):
            count = upload(transport, photos, SCALING)
            for queue, process in stages.items():
                while system.backend.queues.redis.xlen(stream(queue, "bulk")) < count:
                    time.sleep(0.5)
                process.resume()


def stores():
    """The CPU a job of PostgreSQL and of Redis when kept busy, as two extractors cannot do."""
    with learned(extractors=2, database="postgresql") as (system, transport, where):
        photos = distinct_photos()
        upload(transport, photos, 64)
        drain(system)
        with costs(system, f"uploads in batches of {BATCH}", where.postgres) as each:
            upload(transport, photos, 1000)
        file, photo = next(photos)
        model = system.client.annotate(photo, NAME, file=file).id
        settings = where.settings | {"redis_url": Home(system.home).running().redis_url}
        with suspended([service(system, name) for name in SERVICES]):
            traffic, before = Traffic(settings, model), cpu_seconds(system, where.postgres)
            jobs = sum(traffic.round() for _ in range(100))
            after = cpu_seconds(system, where.postgres)
        assert not open_jobs(system)
    print(f"CPU a job, {jobs:,} jobs with no image work:")
    for name in ("postgresql", "redis"):
        seconds = (after[name] - before[name]) / jobs
        print(f"  {name:11}{seconds * 1000:6.3f} ms, feeds {each['extractor'] / seconds:.0f}")


def throughput(extractors):
    """Jobs a second while a backlog drains."""
    with learned(extractors) as (system, transport, _):
        upload(transport, distinct_photos(), SCALING)
        start, waiting = time.monotonic(), open_jobs(system)
        drain(system, to=100)
        return (waiting - open_jobs(system)) / (time.monotonic() - start)


def scaling():
    one, two = throughput(1), throughput(2)
    print(
        f"jobs a second: {one:.1f} with one extractor, {two:.1f} with two ({two / one:.2f} times)"
    )


def zeros(size, *, declared=True):
    chunks = itertools.repeat(bytes(MB), size // MB)
    return {"content": chunks, "headers": {"Content-Length": str(size)} if declared else {}}


def limits():
    """At the default limits, with every process's data held to 2 GB."""
    wide, ontology = png_claiming(20_000, 12_501), f"/v1/collections/{NAME}/ontology"
    requests = {
        "a 1,001 MB file": ("POST", UPLOAD, zeros(1001 * MB)),
        "the same, length not declared": ("POST", UPLOAD, zeros(1001 * MB, declared=False)),
        "251 megapixels": ("POST", UPLOAD, {"content": wide}),
        "the same in a form": ("POST", UPLOAD, {"files": {"files": wide}}),
        "1,001 files": ("POST", UPLOAD, {"files": [("files", bytes(10_000))] * 1001}),
        "a 101 MB ontology": ("PUT", ontology, zeros(101 * MB)),
    }
    with learned(extractors=1) as (system, *_):
        system.http.headers["Prefer"] = "wait=30"
        for process in (p for name in ("gateway", *SERVICES) for p in family(system, name)):
            process.rlimit(resource.RLIMIT_DATA, (2 * GB, 2 * GB))
        for title, (method, path, body) in requests.items():
            start, answer = time.monotonic(), system.http.request(method, path, **body).json()
            problem = answer["jobs"][0]["error"] if "jobs" in answer else answer
            seconds = time.monotonic() - start
            print(f"{title}: {problem['status']} in {seconds:.3f} s, {problem['detail']}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (backlog, saturated, stores, scaling, limits)}
    for name in sys.argv[1:] or parts:
        parts[name]()
