"""Search, start and memory as annotations pile up: `python -m benchmarks.scale [DATABASE...]`.

The annotations are made from real ones and written straight to the store, while SIA is stopped.
Each has its own file, date and `vit` vector: a blend of two real ones, with noise.
"""

import statistics
import sys
import time
from contextlib import closing
from datetime import date, timedelta
from itertools import islice

import numpy as np
import sqlalchemy as sa
from msgspec.structs import replace

from benchmarks.speed.bench import jpegs, median_ms, seconds, show
from benchmarks.systems import DATABASES, NAME, family, place
from sia_shared.domain.annotation import Metadata, Template
from sia_shared.domain.records import Review, identify
from sia_shared.domain.vectors import pack, unpack
from sia_shared.settings import MB, Settings
from sia_shared.store.store import Store
from sia_shared.wire.messages import SERVICES
from tests.harness import eventually, run_sia
from tests.needs import DATA

SIZES = (10_000, 100_000, 1_000_000)
PAGE = 2000
QUERIES = (
    "",
    "pug",
    "dog",
    "-pug",
    "verdict:unknown",
    "source:person",
    "date:2015-06-01",
    "date:>=2012",
    "date:1999",
    "added:>=2020",
    "pug date:2015",
    "place:shelter",
    "file:IMG_0000077",
    "file:*9.jpg",
    "file:nothing",
)


class Maker:
    """Makes annotations from real ones, and keeps the exact best 50 for some query photos."""

    def __init__(self, real, queries):
        self._real, self._rng = real, np.random.default_rng(0)
        self._vectors = [unpack(record.whole.vectors) for record in real]
        self._vit = _unit(np.concatenate([each["vit"][:1] for each in self._vectors]))
        self._queries, self.made = _unit(np.array(queries)), len(real)
        self._scores, self._ids = [self._vit @ self._queries.T], [record.id for record in real]

    def fill(self, store, size):
        collection = store.collections.get(NAME)
        while self.made < size:
            page = self._page(min(PAGE, size - self.made), collection.revision)
            with store.writing() as transaction:
                store.annotations.save(transaction, collection, page, {})

    def best(self):
        order = np.argsort(-np.concatenate(self._scores), axis=0)[:50]
        return [{self._ids[at] for at in column} for column in order.T]

    def _page(self, count, revision):
        own, other = self._rng.integers(len(self._real), size=(2, count))
        noise = self._rng.normal(0, 0.02, (count, self._vit.shape[1]))
        blends = _unit(self._vit[own] + 0.5 * self._vit[other] + noise)
        self._scores.append(blends @ self._queries.T)
        return [self._record(at, blend, revision) for at, blend in zip(own, blends, strict=True)]

    def _record(self, at, vit, revision):
        real, number = self._real[at], self.made
        self.made += 1
        self._ids.append(identify(number))
        # One in a hundred has been confirmed, and one in a thousand described.
        concept = real.whole.answers[0].concept
        review = Review((concept,)) if concept and number % 100 == 0 else Review()
        whole = replace(real.whole, vectors=pack(self._vectors[at] | {"vit": vit}), review=review)
        taken = date(2010, 1, 1) + timedelta(int(self._rng.integers(15 * 365)))
        return replace(
            real,
            id=self._ids[-1],
            file=f"survey/{taken.year}/IMG_{number:07}.jpg",
            created=real.created + number,
            revision=revision,
            metadata=Metadata(
                width=500,
                height=375,
                format="JPEG",
                date=taken.isoformat(),
                fingerprint=str(number),
            ),
            whole=whole,
            template=Template(place=("shelter",)) if number % 1000 == 0 else None,
        )


def _unit(rows):
    rows = rows.astype(np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def own_megabytes(system, name):
    """Resident memory, less mapped files."""
    return sum(p.memory_info().rss - p.memory_info().shared for p in family(system, name)) / MB


def cold_start(where):
    def command():
        run_sia("collections", **where.settings).check_returncode()

    return statistics.median(seconds(command) for _ in range(3))


def await_index(where, count):
    """Until the ranker has indexed what was written behind its back, as it does uploads."""

    def indexed():
        return sum(path.stat().st_size for path in where.home.glob("likeness/*/serials")) // 8

    with where.up("--extractors", 1):
        took = seconds(eventually, lambda: indexed() >= count, 3600)
    show("Indexing the new vectors in the background", f"{took:.0f} s")


def measure(where, maker, photos):
    show("A command that must start the system", f"{cold_start(where):.1f} s")
    with where.up("--extractors", 1) as system:
        client = system.client

        def page(query, order="newest"):
            return list(islice(client.search(query, NAME, order=order, page_size=50), 50))

        def like(photo):
            return {each.id for each, _ in islice(client.similar(photo, NAME), 50)}

        show("The first search by likeness", f"{1000 * seconds(like, photos[0]):.0f} ms")
        show("A later one", f"{median_ms(like, photos):.0f} ms")
        found = [len(like(photo) & best) for photo, best in zip(photos, maker.best(), strict=True)]
        show("Of the exact best 50, it finds", f"{statistics.mean(found) / 50:.1%}")
        for query in QUERIES:
            total = client.total(query, NAME)
            show(
                f"A page of 50 for `{query}`, of {total:,}",
                f"{median_ms(page, [query] * 5):.0f} ms",
            )
        show(
            "A page of the review queue",
            f"{median_ms(lambda q: page(q, 'review'), [''] * 5):.0f} ms",
        )
        for by in ("concept", "month", "concept,month,folder"):
            took = median_ms(lambda by: client.count("", NAME, by=by), [by] * 3)
            show(f"A count by {by}", f"{took:.0f} ms")
        show("The knowledge tree", f"{median_ms(client.concepts, [NAME] * 5):.0f} ms")

        def correct(annotation):
            system.sia("correct", annotation.file, "pug", "-c", NAME).check_returncode()

        corrected = page("source:machine")[:3]
        show("`sia correct FILE`", f"{median_ms(correct, corrected):.0f} ms")
        for each in corrected:
            client.undo(client.annotation(each.id))
        show("Catching up after that", f"{seconds(client.catch_up, NAME):.0f} s")
        time.sleep(25)  # until the slow queues' processes have rested
        for name in ("redis", "gateway", *SERVICES):
            show(f"At rest: {name}", f"{own_megabytes(system, name):.0f} MB")
        database = system.backend.store.database
        size = database.file.stat().st_size if database.file else _postgres_size(database)
        show("The database, for each annotation", f"{size / maker.made:,.0f} bytes")


def _postgres_size(database):
    return database.value(sa.text("SELECT pg_database_size(current_database())"))


def main(database):
    photos = jpegs(DATA / "dogs120")[::97]
    with place(database) as where:
        print(f"\n{database}, empty", flush=True)
        with where.up() as system:
            system.client.learn(NAME, DATA / "dogs30" / "examples", profile="fast")
            queries = [each["vit"] for each in system.client.describe(photos, "fast")]
        show("A command that must start the system", f"{cold_start(where):.1f} s")
        with where.up() as system:
            outcomes = system.client.annotate_many(DATA / "dogs30" / "queries", NAME)
            ids = [each.annotation.id for each in outcomes]
            real = system.backend.store.annotations.read(ids, vectors=True)
        maker, store = Maker(list(real.values()), queries), Store(Settings(**where.settings))
        with closing(store.database):
            for size in SIZES:
                print(f"\n{database}, {size:,} annotations", flush=True)
                maker.fill(store, size)
                await_index(where, size)
                measure(where, maker, photos)


if __name__ == "__main__":
    for each in sys.argv[1:] or DATABASES:
        main(each)
