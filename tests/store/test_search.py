"""Pages and totals agree with a plain filter and sort, whichever way the search goes."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sia_shared.domain.annotation import Metadata
from sia_shared.errors import BadInput
from sia_shared.query import parse, terms
from sia_shared.store import search
from tests.shared.annotations import NS, TAXONOMY
from tests.store.records import collection_of, first, part, record

MEANINGS = {
    "": lambda r: True,
    "cat": lambda r: first(r).concepts == [NS + "cat"],
    "not cat": lambda r: first(r).concepts != [NS + "cat"],
    "retriever": lambda r: first(r).concepts == [NS + "retriever"],
    "source:person": lambda r: first(r).settled,
    "file:7.jpg": lambda r: "7.jpg" in r.file,
    "file:late": lambda r: "late" in r.file,
    "file:absent": lambda r: False,
    "date:2020": lambda r: r.metadata.date == "2020-01-01",
    "retriever file:late": lambda r: first(r).concepts == [NS + "retriever"] and "late" in r.file,
    "cat date:2020": lambda r: (
        first(r).concepts == [NS + "cat"] and r.metadata.date == "2020-01-01"
    ),
    "cat or file:late": lambda r: first(r).concepts == [NS + "cat"] or "late" in r.file,
}
ORDERS = {
    "oldest": list,
    "newest": lambda found: found[::-1],
    "review": lambda found: sorted(
        (r for r in found if not first(r).settled), key=lambda r: -first(r).answer.priority
    ),
}


@pytest.fixture(scope="module")
def stored(store):
    rng = random.Random(1)

    def made_up(number):
        [name] = rng.choices(["cat", "cairn", "retriever", None], [40, 50, 3, 7])
        confirmed, priority = bool(name) and rng.random() < 0.2, rng.choice([0, 1e-7, 0.25, 1])
        date = rng.choice([None, "2019-06-01", "2020-01-01"])
        return record(
            part(name, confirmed=confirmed, priority=priority),
            f"{'late' if number > 130 else 'early'}/{number}.jpg",
            owner=rng.choice(["", "app"]),
            metadata=Metadata(width=1, height=1, date=date),
        )

    # Between two others, whose annotations must never show.
    return [collection_of(store, map(made_up, range(size))) for size in (20, 150, 20)][1]


@settings(max_examples=150)
@given(
    st.sampled_from(list(MEANINGS)),
    st.sampled_from(list(ORDERS)),
    st.sampled_from([None, "app", "nobody"]),
    st.sampled_from([7, 50, 1000]),
    st.sampled_from([1, 100]),
)
def test_pages_hold_every_match_once_in_order(store, stored, text, order, owner, limit, nearby):
    collection, records = stored
    wanted = [r for r in records if MEANINGS[text](r) and owner in (None, r.owner)]
    expected = [each.id for each in ORDERS[order](wanted)]
    query, options = parse(text, TAXONOMY), {"order": order, "owner": owner, "limit": limit}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "NEARBY", nearby)
        pages = list(store.search.pages(collection, query, **options))
        first = store.search.page(collection, query, total=True, **options)
    assert pages == [expected[at : at + limit] for at in range(0, len(expected), limit)]
    assert (first.total, first.more) == (len(expected), len(expected) > limit)


@pytest.mark.parametrize("text", MEANINGS)
def test_given_ids_are_filtered_by_the_same_meanings(store, stored, text):
    collection, records = stored
    kept = store.search.among(collection, parse(text, TAXONOMY), [r.id for r in records[::2]])
    assert kept == {each.id for each in records[::2] if MEANINGS[text](each)}


def test_a_file_is_found_by_its_exact_name_whatever_that_holds(store):
    files = ["a%b", "a_b", "A_b", "a\0b", "a\uffff0b", "a*b", "x" * 4096]
    collection, records = collection_of(store, [record(part("cat"), file) for file in files])
    for each in records:
        assert store.search.page(collection, terms.FileIs(each.file), limit=9).ids == [each.id]


@pytest.mark.parametrize(("order", "after"), [("oldest", "x"), ("review", "5"), ("review", "../5")])
def test_a_cursor_of_another_search_is_refused(store, stored, order, after):
    with pytest.raises(BadInput, match="not a cursor"):
        store.search.page(stored[0], order=order, after=after, limit=1)
