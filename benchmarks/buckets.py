"""Photos from a bucket on SeaweedFS: `python -m benchmarks.buckets [rate] [memory]`.

The server, the client and SIA share this machine's cores. `weed` must be on PATH.
"""

import argparse
import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from obstore.store import S3Store

from benchmarks.speed.bench import Bench, jpegs, show
from benchmarks.systems import NAME, place
from tests import patterns
from tests.durability import seaweed
from tests.durability.parts import Processes
from tests.needs import DATA

PHOTOS, TURNS = 800, 3
OBJECTS = (2_000, 20_000)


@contextmanager
def running():
    with (
        place("sqlite") as where,
        Processes(where.home) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        seaweed.start(server, "127.0.0.1", patch)
        with where.up() as system:
            yield Bench(system, where.home)


def put(prefix, objects):
    """Store pairs of a name and its bytes, and return their address."""
    store = S3Store("sia", prefix=prefix, client_options={"allow_http": True})
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda each: store.put(*each), objects))
    return f"s3://sia/{prefix}"


def annotate(bench, source, collection):
    """The command's seconds and its peak memory."""
    return bench.command("annotate", source, "-c", collection, "-f", "jsonl", "-o", os.devnull)


def rate(bench, profile):
    """The whole command, from a folder and from a bucket in turns, each time with new crops."""
    bench.system.client.learn(NAME, DATA / "dogs30/examples", profile=profile)
    annotate(bench, bench.photos(64), NAME)
    ratios = []
    for turn in range(TURNS):
        folder, other = bench.photos(PHOTOS), bench.photos(PHOTOS)
        files = ((str(path.relative_to(other)), path.read_bytes()) for path in jpegs(other))
        bucket = put(other.name, files)
        order = (folder, bucket) if turn % 2 else (bucket, folder)
        rates = {source: PHOTOS / annotate(bench, source, NAME)[0] for source in order}
        ratios.append(rates[bucket] / rates[folder])
        show("Images a second: folder; bucket", f"{rates[folder]:.1f}; {rates[bucket]:.1f}")
    show(f"The bucket's share on {profile}, median", f"{statistics.median(ratios):.1%}")


def memory(bench, profile):
    """The command's own memory, with tiny photos so that many are soon done."""
    bench.system.client.learn("tiny", patterns.folder(bench.scratch / "tiny"), profile="classic")
    photo = patterns.photo("red", 100, size=(48, 36))
    for count in OBJECTS:
        # Bytes after a JPEG's end make it another file with the same pixels.
        objects = ((f"{n:06}.jpg", photo + b"%d of %d" % (n, count)) for n in range(count))
        bucket = put(f"tiny-{count}", objects)
        first, again = (annotate(bench, bucket, "tiny")[1] for _ in range(2))
        show(f"Peak MB over {count:,} objects: first run; second", f"{first:.0f}; {again:.0f}")
    assert bench.system.client.collection("tiny").annotations == sum(OBJECTS)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rate, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--profile", default="fast", help="of the collection in `rate`")
    arguments = parser.parse_args()
    with running() as bench:
        for name in arguments.parts:
            parts[name](bench, arguments.profile)
