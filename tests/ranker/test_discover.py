from collections import Counter

import pytest

from sia_ranker.exploring.discover import discover, familiarity_of
from sia_shared.domain.answer import Answer, Vote
from sia_shared.domain.descriptors import CLASSIC, PROFILES
from sia_shared.domain.labels import standings
from sia_shared.domain.records import Part, Review
from tests.ranker.made_up import image, taxonomy


def groups(images, familiarity=None, hints=None, profile="fast"):
    familiarity, hints = familiarity or [0] * len(images), hints or [frozenset()] * len(images)
    return discover(images, familiarity, hints, PROFILES[profile])


@pytest.mark.parametrize(("profile", "telling"), [("fast", ["vit"]), ("classic", CLASSIC)])
def test_images_that_look_alike_are_grouped_and_strays_left_out(profile, telling):
    looks = [*"aaaaaaaa", *"bbbbb", *"stuvwxyz"]
    images = [image(look, n, telling=telling, noise=0.3) for n, look in enumerate(looks)]
    found = groups(images, profile=profile)
    assert [sorted(group.members) for group in found] == [[*range(8)], [*range(8, 13)]]


def test_the_most_typical_member_comes_first():
    images = [image("a", n, noise=0.1 if n == 3 else 0.6) for n in range(6)]
    (group,) = groups(images + [image(look) for look in "stuvwxyz"])
    assert group.members[0] == 3


def test_only_the_least_familiar_images_are_grouped_into_ten_groups_at_most():
    found = groups([image(str(n // 5), n) for n in range(200)], familiarity=[*range(200, 0, -1)])
    assert len(found) == 10
    assert min(member for group in found for member in group.members) >= 100


def test_a_shared_description_joins_images_that_looks_alone_would_not():
    images = [image("a", n, noise=4) for n in range(5)] + [image(look) for look in "stuvwxyz"]
    hints = [frozenset({"beach"})] * 5 + [frozenset()] * 8
    assert groups(images) == []
    assert [sorted(group.members) for group in groups(images, hints=hints)] == [[*range(5)]]


def test_too_few_images_give_no_group_and_identical_ones_give_one():
    assert groups([]) == groups([image("a")] * 2) == []
    assert [len(group.members) for group in groups([image("a")] * 4)] == [4]


def test_equally_unfamiliar_images_are_all_looked_at():
    looks = ["a"] * 150 + ["b"] * 150 + ["c"] * 20
    found = groups([image(look, n) for n, look in enumerate(looks)])
    assert {looks[group.members[0]]: len(group.members) for group in found} == Counter(looks)


def test_a_match_is_in_no_group_unless_a_person_has_rejected_it():
    known = taxonomy("a")
    match = Answer("match", "a", 0.99, (Vote("a", 0.99, 1),), (), {}, 0, familiarity=0.1)

    def grouped(review):
        familiarity = familiarity_of(standings(Part(answers=(match,), review=review), known)[0])
        images = [image(look, n) for n, look in enumerate("aaaaabbbbb")]
        return sorted(min(each.members) for each in groups(images, [familiarity] * 5 + [0.5] * 5))

    assert (grouped(Review()), grouped(Review(rejected=("a",)))) == ([5], [0, 5])
