import os

import pytest

from sia_ranker.exploring import similar
from sia_ranker.exploring.likeness import LikenessIndex
from sia_ranker.space.features import most_telling
from sia_shared.domain.descriptors import DESCRIPTORS, PROFILES
from sia_shared.errors import BadInput
from tests.ranker.made_up import image


def photo(look, shot=0):
    return image(look, shot, telling=DESCRIPTORS, profile="accurate")


def search(index, like, unlike, limit):
    query = similar.query_of(index.names, map_photos(like), map_photos(unlike))
    return index.search(query, limit)


def map_photos(looks):
    return [photo(look) for look in looks]


@pytest.fixture
def index_of(tmp_path):
    """Makes an index in which the looks have the serials from 1 on."""

    def make(looks, profile="fast"):
        index = LikenessIndex(tmp_path, most_telling(PROFILES[profile]))
        if looks:
            index.add(list(enumerate(map_photos(looks), 1)))
        return index

    return make


@pytest.mark.parametrize("profile", ["classic", "fast", "accurate"])
def test_the_image_itself_comes_first_and_its_like_next(index_of, profile):
    found = search(index_of(["b", "a+b", "a"], profile), ["a"], [], 2)
    assert [serial for serial, _ in found] == [3, 2]
    assert found[0][1] == 1 > found[1][1]


@pytest.mark.parametrize(("unlike", "first"), [("b", 2), ("c", 1)])
def test_an_unlike_image_pushes_its_kind_down(index_of, unlike, first):
    assert search(index_of(["a+b", "a+c"]), ["a"], [unlike], 1)[0][0] == first


def test_the_best_are_found_in_whichever_block_they_lie(index_of, monkeypatch):
    index = index_of([f"a+{n}" if n % 7 == 0 else str(n) for n in range(50)])
    whole = search(index, ["a"], [], 8)
    monkeypatch.setattr(similar, "BLOCK", 6)
    assert search(index, ["a"], [], 8) == whole
    assert {serial for serial, _ in whole} == set(range(1, 51, 7))


def test_an_empty_index_finds_nothing_and_a_search_needs_an_image(index_of):
    assert search(index_of([]), ["a"], [], 5) == []
    with pytest.raises(BadInput):
        search(index_of([]), [], ["a"], 5)


def test_what_is_void_or_lacks_a_descriptor_is_not_found(index_of):
    index = index_of(["a", "b", "c"])
    index.add([(7, {})])
    index.void([1, 99])
    assert ([serial for serial, _ in search(index, ["c"], [], 5)], index.last) == ([3, 2], 7)


def test_a_write_that_a_crash_cut_short_is_made_again(index_of, tmp_path):
    index = index_of(["a", "b"])
    os.truncate(tmp_path / "serials", 11)
    assert index.last == 1
    index.add([(2, photo("c"))])
    assert search(index, ["c"], [], 1) == [(2, 1)]
