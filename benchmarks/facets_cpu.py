"""What three facets cost beside one, on a running system: `python -m benchmarks.facets_cpu`.

Each collection has a concept with only a name, so that every image gets the second look.
"""

from collections import Counter

from benchmarks.capacity import cpu_seconds
from benchmarks.facets import FACETS, FASHION
from benchmarks.systems import place
from sia import labelled
from sia_shared.domain.descriptors import NAMING
from sia_shared.domain.vectors import unpack

ROUNDS, EACH = 4, 25
COLLECTIONS = {"one": FACETS[:1], "three": FACETS}


def learn(system, name, facets):
    (vocabulary := system.home / "names.txt").write_text("article > Scarves\n")
    photos = labelled(FASHION / "examples.csv", FASHION / "examples", facets=facets)
    system.client.learn(name, photos, ontology=vocabulary, settings={"facets": facets})


def spent(system, name, paths):
    """The CPU seconds of each process, from upload to stored annotation."""
    before = Counter(cpu_seconds(system))
    ids = [outcome.annotation.id for outcome in system.client.annotate_many(paths, name)]
    used = Counter(cpu_seconds(system)) - before
    records = system.backend.store.annotations.read(ids, vectors=True).values()
    assert all(NAMING in unpack(record.whole.vectors) for record in records)
    return used


def compare(system):
    """The collections take turns on the same photos, after a round that warms them up."""
    paths = sorted((FASHION / "queries").glob("*.jpg"))
    totals = {name: Counter() for name in COLLECTIONS}
    for name in COLLECTIONS:
        spent(system, name, paths[-4:])
    for turn in range(ROUNDS):
        for name in list(COLLECTIONS)[:: (-1) ** turn]:
            totals[name] += spent(system, name, paths[turn * EACH :][:EACH])
    for name, total in totals.items():
        parts = ", ".join(f"{part} {1000 * s / ROUNDS / EACH:.1f}" for part, s in total.items())
        print(f"{name}: {1000 * total.total() / ROUNDS / EACH:.0f} ms an image ({parts})")
    print(f"Three facets against one: {totals['three'].total() / totals['one'].total():.3f}")


if __name__ == "__main__":
    with place("sqlite") as where, where.up("--extractors", 1) as system:
        for name, facets in COLLECTIONS.items():
            learn(system, name, facets)
        compare(system)
