"""What one system carries, and what each job costs it: `python -m benchmarks.capacity [PART...]`.

The parts are `backlog`, `saturated`, `ledger`, `scaling` and `limits`. They need two idle cores.
"""

import io
import itertools
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.chaos import NAME, UPLOAD, VICTIMS, feed, feed_end, open_jobs, send
from benchmarks.traffic import Traffic
from sia.client.transport import Transport
from sia_shared.settings import GB, MB
from sia_shared.wire.work import SERVICES
from tests.durability.parts import service
from tests.durability.test_limits import png_claiming
from tests.harness import up
from tests.needs import DATA

BACKLOG, SINGLES, WARM_UP, SCALING = 20_000, 200, 2_000, 2_000
BATCH, CLIENTS = 32, 16


def distinct_photos():
    """Dog photos of about 500 x 375 pixels, no two cropped alike, each with a plausible name."""
    originals = [Image.open(p).convert("RGB") for p in sorted(DATA.glob("dogs30/queries/*/*.jpg"))]
    margins = random.Random(1).sample(list(itertools.product(range(8), repeat=4)), 8**4)
    for number, ((a, b, c, d), image) in enumerate(itertools.product(margins, originals)):
        image.crop((a, b, image.width - c, image.height - d)).save(file := io.BytesIO(), "JPEG")
        yield f"shelter/2026/IMG_{number:06}.jpg", file.getvalue()


@contextmanager
def learned(extractors):
    with (
        tempfile.TemporaryDirectory() as home,
        up(Path(home), "--extractors", extractors) as system,
        closing(Transport(system.url, None, 120, True)) as transport,
    ):
        system.client.learn(NAME, DATA / "dogs30/examples")
        yield system, transport


def upload(transport, photos, count, batch=BATCH):
    batches = [list(itertools.islice(photos, batch)) for _ in range(count // batch)]
    with ThreadPoolExecutor(4) as pool:
        return sum(map(len, pool.map(lambda files: send(transport, files), batches)))


def drain(database, to=0):
    while open_jobs(database) > to:
        time.sleep(0.5)


def family(system, name):
    process = service(system, name)
    return [process, *process.children(recursive=True)]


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


def cpu_seconds(system):
    """User and system time, with that of ended children such as Redis's log rewrites."""
    return {name: sum(sum(p.cpu_times()[:4]) for p in family(system, name)) for name in VICTIMS}


def megabytes(system):
    return {n: sum(p.memory_info().rss for p in family(system, n)) / MB for n in SERVICES}


@contextmanager
def costs(system, title):
    """Reports CPU a job for the uploads made in the block, each read once from the feed."""
    database = system.redis()
    cursor, before = feed_end(database), cpu_seconds(system)
    yield
    drain(database)
    states = [job.state for job in feed(system.client, cursor)]
    assert set(states) == {"done"}
    each = {name: (now - before[name]) / len(states) for name, now in cpu_seconds(system).items()}
    print(f"CPU a job, {len(states):,} {title}:")
    for name, seconds in each.items():
        print(f"  {name:10}{seconds * 1000:6.2f} ms, feeds {each['extractor'] / seconds:.0f}")


def backlog():
    photos = distinct_photos()
    with learned(extractors=2) as (system, transport):
        database, empty = system.redis(), system.redis().info()["used_memory"]
        upload(transport, photos, WARM_UP)
        drain(database)
        memory = [megabytes(system)]
        with costs(system, f"uploads in batches of {BATCH}"):
            waits = []
            while len(waits) < SINGLES:
                if open_jobs(database) < BACKLOG + 200:
                    upload(transport, photos, 512)
                    continue
                (file, photo), start = next(photos), time.monotonic()
                system.client.annotate(photo, NAME, file=file)
                waits.append((time.monotonic() - start) * 1000)
                time.sleep(random.uniform(0, 0.1))
            drain(database, to=BACKLOG // 2)
            memory.append(megabytes(system))
        memory.append(megabytes(system))
        stored = system.client.collection(NAME).annotations
        size = (database.info()["used_memory"] - empty) / stored
        median, high = np.percentile(waits, [50, 95])
        print(f"a single upload behind {BACKLOG:,}: median {median:.0f} ms, 95% {high:.0f} ms")
        print(f"Redis: {size:.0f} bytes an annotation with its job, over {stored:,}")
        print(f"resident MB after {WARM_UP:,} images, {BACKLOG // 2:,} before the end, at the end:")
        for name in SERVICES:
            print(f"  {name:10}", *(f"{sample[name]:7.1f}" for sample in memory))


def saturated():
    """Ranker and annotator each meet a backlog, as at their limit, where batches are full."""
    photos = distinct_photos()
    with learned(extractors=2) as (system, transport):
        database = system.redis()
        with costs(system, "uploads, one a request"):
            upload(transport, photos, 500, batch=1)
        stages = {"rank": service(system, "ranker"), "annotate": service(system, "annotator")}
        with suspended(stages.values()), costs(system, "uploads, a stage at a time"):
            count = upload(transport, photos, SCALING)
            for queue, process in stages.items():
                while database.llen(f"sia:ready:{queue}:bulk") < count:
                    time.sleep(0.5)
                process.resume()


def ledger():
    """Redis's CPU a job when it is kept busy, which two real extractors are far from doing."""
    with learned(extractors=1) as (system, _):
        file, photo = next(distinct_photos())
        model = system.client.annotate(photo, NAME, file=file).id
        workers = [service(system, name) for name in SERVICES]
        with suspended(workers), ThreadPoolExecutor(CLIENTS) as pool:
            traffic, before = Traffic(system, model), cpu_seconds(system)["redis"]
            start, jobs = time.monotonic(), sum(pool.map(traffic.round, range(300)))
            each = (cpu_seconds(system)["redis"] - before) / jobs * 1000
            rate = jobs / (time.monotonic() - start)
        assert not open_jobs(system.redis())
    print(f"Redis at {rate:.0f} jobs a second, over {jobs:,}: {each:.3f} ms of CPU a job")


def throughput(extractors):
    """Jobs a second while a backlog drains."""
    with learned(extractors) as (system, transport):
        database = system.redis()
        upload(transport, distinct_photos(), SCALING)
        start, waiting = time.monotonic(), open_jobs(database)
        drain(database, to=100)
        return (waiting - open_jobs(database)) / (time.monotonic() - start)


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
    with learned(extractors=1) as (system, _):
        system.http.headers["Prefer"] = "wait=30"
        for process in (p for name in ("gateway", *SERVICES) for p in family(system, name)):
            process.rlimit(resource.RLIMIT_DATA, (2 * GB, 2 * GB))
        for title, (method, path, body) in requests.items():
            start, answer = time.monotonic(), system.http.request(method, path, **body).json()
            problem = answer["jobs"][0]["error"] if "jobs" in answer else answer
            seconds = time.monotonic() - start
            print(f"{title}: {problem['status']} in {seconds:.3f} s, {problem['detail']}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (backlog, saturated, ledger, scaling, limits)}
    for name in sys.argv[1:] or parts:
        parts[name]()
