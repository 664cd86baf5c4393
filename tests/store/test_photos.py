"""The same pixels are one photo: in counts, in the review queue, and in what people say of it."""

from collections import Counter
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sia_annotator.jobs.annotate import store_drafts
from sia_gateway.counting.table import counted
from sia_shared.domain import revise
from sia_shared.domain.annotation import Metadata, Template
from sia_shared.domain.records import Image, Original
from sia_shared.errors import BadInput
from sia_shared.formats.counts import write_counts
from sia_shared.query import parse
from sia_shared.store import editing, sharing
from sia_shared.wire.messages import RankAgain, StoreDraft
from tests.shared.annotations import NS, TAXONOMY
from tests.shared.shop import SHOP, answered, doubting, finding, matching
from tests.store.records import collection_of, first, part, record, region


def copy(pixels, file="a/1.jpg", name="cat", owner="", date=None, confirmed=False, **fields):
    metadata = Metadata(width=4, height=3, date=date, fingerprint=pixels)
    return record(part(name, confirmed=confirmed), file, owner=owner, metadata=metadata, **fields)


def table(store, collection, text="", by="", owner=None, taxonomy=TAXONOMY):
    with store.database.snapshot():
        counts = counted(store, collection, parse(text, taxonomy), by, owner)
    return {row.group: row.photos for row in counts.rows}


def label(each):
    return next((TAXONOMY.concepts[iri].label for iri in first(each).concepts), None)


QUERIES = {
    "": lambda r: True,
    "cat": lambda r: NS + "cat" in first(r).concepts,
    "file:b/*": lambda r: "b/" in r.file,
    "not date:2020-05": lambda r: not (r.metadata.date or "").startswith("2020-05"),
    "cat or file:a/x/*": lambda r: NS + "cat" in first(r).concepts or "a/x/" in r.file,
}
COLUMNS = {
    "concept": label,
    "verdict": lambda r: first(r).labels[0].verdict,
    "folder": lambda r: r.file.rpartition("/")[0] or None,
    "folder:1": lambda r: r.file.partition("/")[0] if "/" in r.file else None,
    "year": lambda r: r.metadata.date and r.metadata.date[:4],
    "month": lambda r: r.metadata.date[:7] if len(r.metadata.date or "") > 4 else None,
    "day": lambda r: r.metadata.date[:10] if len(r.metadata.date or "") > 4 else None,
}
copies = st.builds(
    copy,
    st.sampled_from("pqr"),
    st.sampled_from(["1.jpg", "a/1.jpg", "a/x/1.jpg", "b/1.jpg"]),
    st.sampled_from(["cat", "cairn", "terrier", None]),
    st.sampled_from(["", "app"]),
    st.sampled_from([None, "2020", "2020-05-17T10:00:00", "2021-02-03"]),
)


@given(
    st.lists(st.tuples(st.integers(0, 7), st.none() | copies), min_size=4, max_size=14),
    st.lists(st.sampled_from(list(COLUMNS)), unique=True, min_size=1, max_size=3),
    st.sampled_from([None, "app"]),
)
def test_the_newest_matching_copy_stands_for_its_photo(store, changes, by, owner):
    collection, _ = collection_of(store, [])
    kept = {}
    for place, new in changes:
        id = f"{collection.name}-{place}"
        with store.writing() as transaction:
            if new is None:
                store.annotations.delete(transaction, collection, [id])
                kept.pop(id, None)
            else:
                kept[id] = replace(new, id=id, collection=collection.name)
                old = store.annotations.read([id], vectors=True)
                store.annotations.save(transaction, collection, [kept[id]], old)
    for text, matches in QUERIES.items():
        query = parse(text, TAXONOMY)
        standing = {r.photo: r for r in kept.values() if matches(r) and owner in (None, r.owner)}
        expected = Counter(tuple(COLUMNS[c](r) for c in by) for r in standing.values())
        assert table(store, collection, text, ",".join(by), owner) == expected
        ids = sorted(each.id for each in standing.values())
        queue = store.search.page(
            collection, query, order="review", owner=owner, limit=2, total=True
        )
        pages = store.search.pages(collection, query, order="review", owner=owner, limit=2)
        assert (sorted(id for page in pages for id in page), queue.total) == (ids, len(ids))
        if owner is None:
            assert sorted(store.photos.sample(collection, 9, 1, query)) == ids
            every = {each.photo for each in kept.values()}
            assert sorted(store.photos.matching(collection, query, every)) == ids


def test_a_sample_favours_no_photo_however_many_copies_it_has(store):
    collection, records = collection_of(store, map(copy, [*"abcdefghij", *"a" * 30]))
    photos = {each.id: each.metadata.fingerprint for each in records}
    draws = [store.photos.sample(collection, 3, seed) for seed in range(200)]
    times = Counter(photos[id] for draw in draws for id in draw)
    assert len(times) == 10 and 40 < min(times.values()) <= max(times.values()) < 80
    assert len(set(map(frozenset, draws))) > 80
    assert store.photos.sample(collection, 7, 0)[:3] == draws[0]


def test_facets_are_counted_side_by_side_or_against_each_other(store):
    shirt, red, beach = "article/shirt", "colour/red", "place/outdoors/beach"
    shop, _ = collection_of(
        store,
        [
            answered(matching(shirt), matching(red), finding(beach), file="=p"),
            answered(matching(shirt), matching("colour/scarlet"), finding(), file="=q/1"),
            answered(
                matching("article/orange"), doubting(red), finding(beach, "place/studio"), file="r"
            ),
        ],
        SHOP,
    )
    by = partial(table, store, shop, taxonomy=SHOP)
    assert by(by="concept") == {
        ("article", "article > orange"): 1,
        ("article", "shirt"): 2,
        ("colour", "red"): 2,
        ("colour", None): 1,
        ("place", "beach"): 2,
        ("place", "studio"): 1,
        ("place", None): 1,
    }
    assert by(by="facet,verdict")[("place", "match")] == 2
    assert by(by="Colour, place") == {
        ("red", "beach"): 1,
        ("red", None): 1,
        (None, "beach"): 1,
        (None, "studio"): 1,
    }
    assert (by("shirt"), by("street")) == ({(): 2}, {(): 0})
    folders = write_counts(counted(store, shop, parse("", SHOP), "folder", None))
    assert folders.splitlines() == [b"folder,photos,revision", b"'=q,1,0", b",2,0"]
    with pytest.raises(BadInput, match=r"cannot count by 'color'.*month.*colour"):
        by(by="color")


def edit(store, collection, id, change):
    with store.writing() as transaction:
        editing.edit(store, transaction, collection, {id: None}, change)


def upload(store, collection, draft, cause="upload"):
    """The stored record, and what its job does next."""
    message = StoreDraft(replace(draft, collection=collection.name), cause)
    with store.writing() as transaction:
        [outcome] = store_drafts([message], store, transaction, collection)
    return store.annotations.get(draft.id, vectors=True), outcome


def saying(name, relevant=True, box=None):
    return partial(
        revise.judged, box=box, concept=NS + name, relevant=relevant, revision=0, taxonomy=TAXONOMY
    )


UNDO = partial(revise.undone, box=None, concepts=None, taxonomy=TAXONOMY)
ACTS = [saying("cairn"), saying("retriever"), saying("cat", False), UNDO, "upload", "delete"]


@given(st.lists(st.tuples(st.sampled_from(ACTS), st.integers(0, 9)), max_size=8))
def test_copies_agree_and_teach_once_whichever_is_edited(store, acts):
    collection, [alone, *others] = collection_of(
        store, [copy("p"), copy("p", "b.jpg", owner="app")]
    )
    ids = [alone.id, others[0].id]
    for act, number in acts:
        id = ids[number % len(ids)]
        if act == "upload":
            ids.append(upload(store, collection, copy("p", f"{number}.jpg"))[0].id)
        elif act != "delete":
            edit(store, collection, id, act)
            alone = act(alone)
        elif ids[1:]:
            ids.remove(id)
            with store.writing() as transaction:
                store.annotations.delete(transaction, collection, [id])
    review = alone.whole.review
    assert {each.whole.review for each in store.annotations.read(ids).values()} == {review}
    taught = sorted((each.concept, each.negative) for each in store.examples.all(collection))
    assert taught == sorted(
        [(c, False) for c in review.confirmed] + [(c, True) for c in review.rejected]
    )


def test_a_template_stays_with_its_owner_and_regions_go_to_all(store):
    collection, [ours, theirs] = collection_of(store, [copy("p"), copy("p", owner="app")])
    drawn, written = replace(region("cat"), drawn=True), Template(place=("our store",))
    upload(store, collection, replace(ours, regions=(drawn,)), "drawing")
    edit(store, collection, theirs.id, saying("cairn", box=drawn.box))
    edit(store, collection, ours.id, partial(revise.filled, template=written))
    later, outcome = upload(store, collection, copy("p", "later.jpg"))
    stranger, _ = upload(store, collection, copy("p", owner="new"))
    every = store.annotations.read([ours.id, later.id, theirs.id, stranger.id]).values()
    assert [each.template for each in every] == [written, written, None, None]
    assert [each.regions[0].review.confirmed for each in every] == [(NS + "cairn",)] * 4
    assert (outcome, store.examples.count(collection)) == (RankAgain(later.id), 1)

    edit(store, collection, later.id, partial(revise.erased, box=drawn.box))
    assert (store.annotations.get(ours.id).regions, store.examples.count(collection)) == ((), 0)


def test_copies_from_format_1_are_found_and_lose_nothing_that_was_said(store):
    large = Image("reduced copy", original=Original("sha", (4, 3)))
    old = [copy(None, confirmed=True), copy(None, "b"), copy(None, "c", "cairn", confirmed=True)]
    collection, old = collection_of(store, [replace(each, image=large) for each in old])
    with store.writing() as transaction:
        sharing.reconcile(store, transaction, collection, [old[0].photo])
    new, _ = upload(store, collection, replace(copy("p", "renamed"), image=large))
    every = store.annotations.read([*(each.id for each in old), new.id]).values()
    said = [iri.removeprefix(NS) for each in every for iri in each.whole.review.confirmed]
    assert (said, store.photos.count(collection)) == (["cat", "cairn", "cairn", "cairn"], 1)
