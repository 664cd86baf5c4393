"""Searches and the review queue know each facet's labels."""

import pytest
from msgspec.structs import replace

from sia_shared.domain import revise
from sia_shared.domain.annotation import Template
from sia_shared.errors import BadInput
from sia_shared.query import parse
from sia_shared.query.terms import UNREVIEWED
from tests.shared.shop import SHOP, answered, doubting, finding, matching
from tests.store.records import collection_of

SHIRT, FRUIT, BEACH = "article/shirt", "article/orange", "place/outdoors/beach"
A = answered(matching(SHIRT, 0.9), matching("colour/red", 0.1), finding(BEACH), file="a")
B = answered(matching(SHIRT), matching("colour/orange"), finding("place/studio", BEACH), file="b")
C = answered(matching(FRUIT), doubting("colour/red", 0.7), finding(), file="c")
D = answered(matching(SHIRT), matching("colour/scarlet"), finding(), file="d")


@pytest.fixture(scope="module")
def shop(store):
    a = revise.judged(revise.judged(A, None, SHIRT, True, 1, SHOP), None, BEACH, True, 1, SHOP)
    c = replace(C, template=Template(place=("Hove beach",)))
    return collection_of(store, [a, B, c, revise.approved(D, None, 1, SHOP)], SHOP)[0]


def found(store, shop, text, **options):
    page = store.search.page(shop, parse(text, SHOP), limit=9, total=True, **options)
    assert page.total == len(page.ids)
    return "".join(id[-1] for id in page.ids)


@pytest.mark.parametrize(
    ("text", "files"),
    {
        "colour:red article:shirt": "ad",
        "orange": "bc",
        "Colour:Orange": "b",
        "colour:*": "abd",
        "colour": "abd",
        "colour:unknown": "c",
        "colour:match not red": "b",
        "outdoors studio": "b",
        "place:unknown": "cd",
        "place:beach": "abc",
        "place:hove": "c",
    }.items(),
)
def test_a_facet_is_a_field(store, shop, text, files):
    assert found(store, shop, text) == files


def test_a_concept_of_another_facet_is_a_mistake():
    with pytest.raises(BadInput, match="at 'shirt': no concept has this name"):
        parse("colour:shirt", SHOP)
    with pytest.raises(BadInput, match="nearest: 'colour'"):
        parse("color:red", SHOP)


def test_the_review_queue_goes_by_the_facets_that_are_still_open(store, shop):
    assert found(store, shop, "", order="review") == "cba"
    assert (store.tallies.total(shop), store.photos.count(shop, UNREVIEWED)) == (4, 3)
    assert store.tallies.by_concept(shop) == {
        SHIRT: 3,
        FRUIT: 1,
        BEACH: 2,
        "colour/red": 2,
        "colour/orange": 1,
        "place/studio": 1,
    }
