import pytest

from sia_ranker.exploring.similar import PAGE, Catalog
from sia_shared.domain.descriptors import DESCRIPTORS
from sia_shared.errors import BadInput
from tests.ranker.made_up import image


def photo(look, shot=0):
    return image(look, shot, telling=DESCRIPTORS, profile="accurate")


def catalog_of(profile, looks):
    catalog = Catalog(profile)
    for look in looks:
        catalog.add(look, photo(look))
    return catalog


@pytest.mark.parametrize("profile", ["classic", "fast", "accurate"])
def test_the_image_itself_comes_first_and_its_like_next(profile):
    found = catalog_of(profile, ["b", "a+b", "a"]).search([photo("a")], [], 2)
    assert [id for id, _ in found] == ["a", "a+b"]
    assert found[0][1] == 1 > found[1][1]


@pytest.mark.parametrize(("unlike", "first"), [("b", "a+c"), ("c", "a+b")])
def test_an_unlike_image_pushes_its_kind_down(unlike, first):
    catalog = catalog_of("fast", ["a+b", "a+c"])
    assert catalog.search([photo("a")], [photo(unlike)], 1)[0][0] == first


def test_adding_an_id_again_replaces_it_on_any_page():
    catalog, filler = Catalog("fast"), photo("filler")
    for n in range(PAGE + 200):
        catalog.add(str(n), filler)
    catalog.add(str(PAGE + 1), photo("a"))
    found = catalog.search([photo("a")], [], 2 * PAGE)
    assert (found[0], len(found)) == ((str(PAGE + 1), 1), PAGE + 200)


def test_an_empty_catalog_finds_nothing_and_a_search_needs_an_image():
    assert Catalog("fast").search([photo("a")], [], 5) == []
    with pytest.raises(BadInput):
        Catalog("fast").search([], [photo("a")], 5)


@pytest.mark.parametrize("gone", [["a"], ["c"], ["a", "c", "never added"]])
def test_what_is_discarded_is_not_found_and_the_rest_still_is(gone):
    catalog = catalog_of("fast", ["a", "b", "c"])
    catalog.discard(gone)
    left = {"a", "b", "c"}.difference(gone)
    for look in left:
        found = catalog.search([photo(look)], [], 5)
        assert (found[0], {id for id, _ in found}) == ((look, 1), left)
