"""Search among 100,000 annotations: copies of 2,000 real ones, written straight to the store."""

from itertools import cycle, islice

import numpy as np
from msgspec.structs import replace

from benchmarks.speed.bench import jpegs, median_ms, seconds, show
from benchmarks.speed.parts import through_client
from sia.system.home import Home
from sia_shared.domain.records import identify
from sia_shared.settings import Settings
from sia_shared.store.store import Store
from sia_shared.store.transaction import Transaction
from tests.needs import DATA

STORED = 100_000


def measure(bench):
    client, home = bench.system.client, bench.system.home
    client.learn("many", DATA / "dogs30" / "examples")
    through_client(bench, bench.photos(2000), "many")
    _multiply(Store(Settings(home=home, redis_url=Home(home).running().redis_url)))
    assert client.collection("many").annotations == STORED

    def page(query, order="newest"):
        return list(islice(client.search(query, "many", order=order, page_size=50), 50))

    def like(photo):
        assert len(list(islice(client.similar(photo, "many"), 50))) == 50

    for query in ("pug", "terrier", "dog", "verdict:unknown"):
        assert len(page(query)) == 50
        show(f"A page of 50 for `{query}`", f"{median_ms(page, [query] * 15):.1f} ms")
    show(
        "A page of the review queue", f"{median_ms(lambda q: page(q, 'review'), [''] * 15):.1f} ms"
    )
    show("A `file:` that matches nothing", f"{seconds(page, 'file:nothing'):.1f} s")
    first, *photos = jpegs(bench.photos(16))
    show("The first search by example, which loads the vectors", f"{seconds(like, first):.1f} s")
    show("A page by example", f"{median_ms(like, photos):.0f} ms")
    show("Discovery", f"{seconds(client.discover, 'many'):.1f} s")


def _multiply(store):
    real = list(store.search.records("many"))
    copies = enumerate(islice(cycle(real), STORED - len(real)))
    delays = np.random.default_rng(0).integers(0, 10**9, STORED).tolist()
    while batch := list(islice(copies, 500)):
        transaction = Transaction()
        for number, record in batch:
            copy = replace(record, id=identify(number), created=record.created - delays[number])
            store.annotations.save(transaction, copy, None)
        assert store.ledger.transact(transaction)
