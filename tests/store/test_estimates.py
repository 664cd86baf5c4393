"""With an audit, counts come with estimates of the true figures."""

import random
from collections import Counter

import pytest
from msgspec.structs import replace

from sia_gateway.counting.table import counted
from sia_shared.domain.audit import Draw, Drawn, StoredAudit
from sia_shared.domain.records import Review
from sia_shared.query import parse
from tests.shared.annotations import NS, TAXONOMY
from tests.shared.shop import SHOP, answered, finding, matching
from tests.store.records import CREATED, collection_of, part, record

DRAWN = CREATED / 1e6 + 1


@pytest.fixture
def survey(store):
    """300 photos, and each one's true concept. In the north, half the cairns are taken for cats."""
    rng, records, truths = random.Random(1), [], []
    for number in range(300):
        folder, truth = rng.choice(["north", "south"]), rng.choice(["cat", "cairn", "cairn", None])
        given = "cat" if (folder, truth) == ("north", "cairn") and rng.random() < 0.5 else truth
        records.append(record(part(given if rng.random() < 0.9 else None), f"{folder}/{number}"))
        truths.append(truth)
    collection, records = collection_of(store, records)
    return collection, [*zip(records, truths, strict=True)]


def audit(store, collection, shows, concepts=TAXONOMY.concepts):
    """`shows` has what was seen in each photo, by the root of each facet that was checked."""
    photos = (Drawn(photo, at, (0,), seen) for at, (photo, seen) in enumerate(shows.items()))
    with store.writing() as transaction:
        store.audits.discard(transaction, collection)
        stored = StoredAudit(0, (Draw(DRAWN, 0),), tuple(concepts), photos=tuple(photos))
        store.audits.save(transaction, collection, stored)


def truly(photos):
    return {each.photo: {"": (NS + truth,) if truth else ()} for each, truth in photos}


def estimates(store, collection, text="", by="", owner=None, taxonomy=TAXONOMY):
    with store.database.snapshot():
        rows = counted(store, collection, parse(text, taxonomy), by, owner).rows
    return {row.group: (row.low, row.estimate, row.high) for row in rows}


def true_counts(photos):
    labels = {name: TAXONOMY.concepts[NS + name].label for name in ("cat", "cairn")}
    return Counter((labels.get(truth), each.file.partition("/")[0]) for each, truth in photos)


def confirm(store, collection, photos, changed):
    old = store.annotations.read([each.id for each, _ in photos], vectors=True)
    new = [
        replace(each, whole=replace(each.whole, review=Review((NS + truth,))))
        for each, truth in photos
    ]
    with store.writing() as transaction, pytest.MonkeyPatch.context() as patch:
        patch.setattr(store.annotations, "now", lambda: round(changed * 1e6))
        store.annotations.save(transaction, collection, new, old)


def test_auditing_every_photo_gives_the_true_counts_whenever_mistakes_were_mended(store, survey):
    collection, photos = survey
    earlier, later = ([e for e in half if e[1]] for half in (photos[:60], photos[60:120]))
    confirm(store, collection, earlier, DRAWN - 0.5)
    audit(store, collection, truly(each for each in photos if each not in earlier))
    confirm(store, collection, later, DRAWN + 0.5)

    expected = true_counts(photos)
    assert estimates(store, collection, by="concept,folder") == {
        group: (count,) * 3 for group, count in expected.items()
    }
    cairns = sum(truth == "cairn" and "north" in each.file for each, truth in photos)
    assert estimates(store, collection, "terrier file:north/*") == {(): (cairns,) * 3}
    assert estimates(store, collection) == {(): (300,) * 3}


def test_intervals_hold_the_true_counts_and_estimates_beat_the_raw_ones(store, survey):
    collection, photos = survey
    expected, held, errors = true_counts(photos), [], []
    for seed in range(15):
        audit(store, collection, truly(random.Random(seed).sample(photos, 100)))
        for group, (low, estimate, high) in estimates(
            store, collection, by="concept,folder"
        ).items():
            held.append(low <= expected[group] <= high)
            errors.append(abs(estimate - expected[group]))
    raw = counted(store, collection, parse("", TAXONOMY), "concept,folder", None).rows
    assert sum(held) >= 0.95 * len(held) and len(held) == 90
    assert sum(errors) / 15 < sum(abs(row.photos - expected[row.group]) for row in raw) / 2


def test_there_is_no_estimate_where_the_audit_cannot_give_one(store, survey):
    collection, photos = survey
    audit(store, collection, truly(photos[:50]), TAXONOMY.concepts.keys() - {NS + "cat"})
    nothing = {(): (None,) * 3}
    assert estimates(store, collection, "cairn") != nothing
    assert estimates(store, collection, "cat") == nothing
    assert estimates(store, collection, "cairn or file:north/*") == nothing
    assert estimates(store, collection, "cairn", owner="") == nothing


def test_each_facet_is_corrected_by_the_photos_that_were_checked_in_it(store):
    shirt, red, beach = "article/shirt", "colour/red", "place/outdoors/beach"
    made = [answered(matching(shirt), matching(red), finding(beach), file=f) for f in "ab"]
    shop, (a, b) = collection_of(store, [replace(e, id=f"audited {e.file}") for e in made], SHOP)
    shows = {
        a.photo: {"colour": ("colour/orange",), "place": (beach, "place/studio")},
        b.photo: {"colour": (red,), "place": ()},
    }
    audit(store, shop, shows, SHOP.concepts)
    assert estimates(store, shop, by="concept", taxonomy=SHOP) == {
        ("article", "shirt"): (0, 2, 2),
        ("colour", "colour > orange"): (1, 1, 1),
        ("colour", "red"): (1, 1, 1),
        ("place", "beach"): (1, 1, 1),
        ("place", "studio"): (1, 1, 1),
        ("place", None): (1, 1, 1),
    }
