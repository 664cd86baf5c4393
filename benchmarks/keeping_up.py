"""What renewing stored answers costs: `python -m benchmarks.keeping_up [PROFILE [COUNT]]`.

The annotations have the vectors of real photos, and are written straight to the store. All have had
their second look, so that the figure leaves out the network. CPU time is of all SIA's processes.
"""

import sys
from datetime import UTC, date, datetime, timedelta
from itertools import cycle, islice

import psutil
from msgspec.structs import replace

from benchmarks.photos import Photos, vectors
from benchmarks.speed.bench import median_ms, show
from benchmarks.systems import NAME, place
from sia_shared.domain.annotation import Metadata
from sia_shared.domain.records import Image, Part, Record, StoredExample, identify
from sia_shared.domain.vectors import pack
from sia_shared.paging import pages


def cpu_seconds(system):
    family = psutil.Process(system.process.pid).children(recursive=True)
    return sum(sum(process.cpu_times()[:4]) for process in family)


def write(store, save, items):
    for page in pages(items, 2000):
        with store.writing() as transaction:
            save(transaction, store.collections.get(NAME), page)


def main(profile="balanced", count=100_000):
    photos, count = Photos.of("dogs30"), int(count)
    with place("sqlite") as where, where.up("--extractors", 1) as system:
        client, store = system.client, system.backend.store
        client.configure(NAME, profile=profile)

        def teach(folders):
            examples = [
                (
                    StoredExample(identify(path.name), path.name, Image(path.name), folder),
                    pack(vectors(path, profile, example=True, box=None)),
                )
                for path, folder in photos.teaching(folders).shown
            ]
            write(store, store.examples.save, examples)
            client.fit(NAME)

        def add(records):
            write(store, lambda *given: store.annotations.save(*given, {}), records)

        teach(photos.folders[:-3])
        real = [
            Record(identify(p.name), NAME, p.name, "", Image(p.name), whole=Part(pack(described)))
            for p, _ in photos.asked
            for described in [vectors(p, profile, box=None)]
        ]
        add(real)
        client.catch_up(NAME)
        real = list(store.annotations.read([each.id for each in real], vectors=True).values())
        add(made_from(record, n) for n, record in enumerate(islice(cycle(real), count - len(real))))

        since = datetime.now(UTC)
        teach(photos.folders[-3:])
        start = cpu_seconds(system)
        client.catch_up(NAME)
        spent = cpu_seconds(system) - start
        print(f"{count:,} annotations on {profile}, after teaching three more concepts")
        show("CPU time to catch up", f"{spent:.0f} s")
        show("For each annotation", f"{1000 * spent / count:.2f} ms")
        show("Answers that changed", f"{client.total('', NAME, since=since):,}")
        for by in ("concept", "month", "concept,month,folder"):
            took = median_ms(lambda by: client.count("", NAME, by=by), [by] * 3)
            show(f"A count by {by}", f"{took:.0f} ms")


def made_from(record, number):
    """Another photo with the same vectors. Each folder is a camera that takes ten a day."""
    taken = date(2020, 1, 1) + timedelta(number % 10_000 // 10)
    metadata = Metadata(width=1, height=1, date=taken.isoformat(), fingerprint=str(number))
    file = f"camera {number // 10_000}/{number}.jpg"
    return replace(record, id=identify(number), file=file, metadata=metadata)


if __name__ == "__main__":
    main(*sys.argv[1:])
