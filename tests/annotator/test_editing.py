"""A person's edits to concepts, and what later builds and rollbacks make of them."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sia_annotator.changes.rollback import rolled_back
from sia_shared.domain.records import Image, StoredExample
from sia_shared.errors import BadInput, NotFound
from tests.annotator.shop import Shop, files, renamed, without

NESTED = files("Fruit/Orange", "Fruit/Lime", "Juice/Orange", "Juice/Apple", "Leek")
EDITS = [
    (("add", "Kiwi", "Fruit"), "Fruit/Kiwi", None),
    (("rename", "Lime", "Key lime"), "Fruit/Key lime", "Fruit/Lime"),
    (("move", "Lime", "Juice"), "Juice/Lime", "Fruit/Lime"),
    (("move", "Juice", "Fruit/Orange"), "Fruit/Orange/Juice/Apple", "Juice/Apple"),
    (("merge", "Lime", "Leek"), "Leek", "Fruit/Lime"),
    (("merge", "Fruit", "Lime"), "Lime/Orange", "Fruit"),
    (("merge", "Juice", "Leek"), "Leek/Apple", "Juice"),
    (("delete", "Lime"), "Fruit/Orange", "Fruit/Lime"),
    (("delete", "Juice"), "Leek", "Juice/Apple"),
    (("add", "Kaffir", "Fruit", "Fruit/Lime/0.jpg", "Lime/1.jpg"), "Fruit/Kaffir", None),
    (("move examples", "Lime", "Leek"), "Fruit/Lime", None),
]


@pytest.mark.parametrize(("edit", "there", "gone"), EDITS)
def test_an_edit_outlasts_the_folders_and_a_vocabulary(edit, there, gone):
    shop = Shop(NESTED)
    assert shop.edit(*edit).changes_anything
    assert there in shop.paths and gone not in shop.paths
    counts, paths = shop.counts, shop.paths
    assert not shop.learn(NESTED, prune=True).changes_anything
    assert not shop.learn(NESTED, "/moved", prune=True).changes_anything
    shop.load(
        "concept,parent,iri\nFruit,,http://x.example/F\nLime,Fruit,http://x.example/L\nLeek,,\n"
    )
    shop.learn(NESTED, "/moved")
    assert (shop.counts, shop.paths) == (counts, paths)


@pytest.mark.parametrize("edit", [each for each, *_ in EDITS if each[1] == "Lime"])
def test_an_edit_outlasts_a_new_name_for_the_folder_above(edit):
    shop = Shop(NESTED)
    shop.edit(*edit)
    paths = sorted(path.replace("Fruit", "Obst") for path in shop.paths)
    report = shop.learn(renamed(NESTED, "Fruit", "Obst"))
    assert (shop.paths, report.concept_counts) == (paths, {"renamed": 1})
    assert report.example_counts.keys() <= {"left out"}


def test_a_later_change_to_the_folder_itself_has_the_last_word():
    shop = Shop(NESTED)
    shop.edit("rename", "Leek", "Porree")
    shop.edit("move", "Porree", "Fruit")
    shop.learn(renamed(NESTED, "Leek", "Lauch"))
    assert "Fruit/Lauch" in shop.paths
    shop.learn(renamed(NESTED, "Leek", "Juice/Lauch"))
    assert "Juice/Lauch" in shop.paths


def test_a_new_folder_joins_a_concept_by_the_name_that_a_person_gave_it():
    shop = Shop(NESTED)
    shop.edit("rename", "Lime", "Key lime")
    shop.edit("add", "Kiwi", "Fruit")
    for _ in range(2):
        assert not shop.learn(files("key-lime", "Kiwi", tag="b"), "/other").concepts
    assert (shop.counts["Fruit/Key lime"], shop.counts["Fruit/Kiwi"]) == (8, 4)


@pytest.mark.parametrize("edit", [("add", "Greens"), ("rename", "Juice", "Greens")])
def test_new_folders_may_be_laid_out_as_the_edited_concepts_are(edit):
    shop = Shop(NESTED)
    shop.edit(*edit)
    shop.edit("move", "Leek", "Greens")
    for _ in range(2):
        assert not shop.learn(files("Greens/Leek", tag="b"), "/other").concepts
    assert shop.counts["Greens/Leek"] == 8


@pytest.mark.parametrize(("concept", "photos"), [("Lime", 4), ("Fruit", 8)])
def test_a_deleted_concept_comes_back_when_it_is_added(concept, photos):
    shop = Shop(NESTED)
    assert shop.edit("delete", concept).example_counts == {"removed": photos}
    assert shop.learn(NESTED).example_counts == {"left out": photos}
    shop.edit("add", concept)
    shop.learn(NESTED)
    assert shop.counts == Shop(NESTED).counts


def test_a_name_that_was_merged_or_changed_is_free_again():
    shop = Shop(NESTED)
    leek, lime = shop.taxonomy.find("Leek"), shop.taxonomy.find("Lime")
    shop.edit("merge", "Leek", "Apple")
    assert not shop.edit("merge", "Leek", "Apple").changes_anything
    shop.edit("rename", "Lime", "Lemon")
    assert shop.edit("add", "Leek").concept_counts == {"added": 1}
    assert shop.edit("add", "Lime", "Fruit").concept_counts == {"added": 1}
    assert (shop.path(leek), shop.path(lime)) == ("Juice/Apple", "Fruit/Lemon")


def test_moved_examples_keep_their_concept_when_its_folder_goes():
    shop = Shop(NESTED)
    shop.edit("move examples", None, "Leek", "/w/ex/Fruit/Lime/0.jpg")
    shop.learn(without(NESTED, "Leek"), prune=True)
    assert shop.counts["Leek"] == 1


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (("rename", "Lime", "orange"), "there is a Fruit > Orange already; to join the two, merge"),
        (("rename", "Lime", " "), "needs a name"),
        (("rename", "Lmie", "x"), "nearest: Lime"),
        (("rename", "Lime"), "needs `to`"),
        (("move", "Fruit", "Lime"), "cannot go under Lime, which is below it"),
        (("move", "Juice/Orange", "Fruit"), "there is a Fruit > Orange already"),
        (("merge", "Lime", "Lime"), "into itself"),
        (("merge", "Lime", "shop"), "only holds concepts"),
        (("delete", "Orange"), "could be several concepts"),
        (("delete", "shop"), "is the root"),
        (("move examples", None, "Leek", "0.jpg"), "could be several examples"),
        (("forget", None, None, "Lime/9.jpg"), "no example is called Lime/9.jpg"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(edit, complaint):
    with pytest.raises((BadInput, NotFound), match=complaint):
        Shop(NESTED).edit(*edit)


def corrected(shop, concept):
    example = StoredExample("c", "c.jpg", Image("c"), concept=shop.taxonomy.find(concept))
    shop.state = replace(shop.state, examples=[*shop.state.examples, example])


def test_a_rollback_keeps_a_later_concept_only_for_a_correction():
    shop = Shop(NESTED)
    before = shop.state
    shop.learn(NESTED | files("Fruit/Kiwi", "Fig"))
    corrected(shop, "Kiwi")
    shop.state, _ = rolled_back(before, shop.state, [], [])
    assert shop.counts == {**Shop(NESTED).counts, "Fruit/Kiwi": 1}
    shop.learn(NESTED)
    assert shop.paths == sorted([*Shop(NESTED).paths, "Fruit/Kiwi"])


def test_a_correction_goes_back_to_a_renamed_folders_old_concept():
    shop = Shop(NESTED)
    before = shop.state
    shop.learn(renamed(NESTED, "Leek", "Porree"))
    corrected(shop, "Porree")
    shop.state, _ = rolled_back(before, shop.state, [], [])
    assert (shop.counts["Leek"], shop.paths) == (5, Shop(NESTED).paths)


NAMES = st.sampled_from(["Fruit", "Juice", "Lime", "Apple", "Leek", "Kiwi", "Fruit/Orange"])
ACTIONS = st.sampled_from(["add", "rename", "move", "merge", "delete", "move examples"])
MOVES = st.sampled_from([("Fruit", "Obst"), ("Leek", "Fruit/Leek"), ("Juice/Apple", "Kiwi")])


@settings(max_examples=200)
@given(st.lists(st.tuples(ACTIONS, NAMES, NAMES) | MOVES | st.integers(0, 9), max_size=10))
def test_any_run_of_changes_leaves_a_sound_taxonomy_that_learning_again_keeps(steps):
    shop, listing = Shop(NESTED), NESTED
    states = [(shop.state, listing)]
    for step in steps:
        if isinstance(step, int):
            target, listing = states[step % len(states)]
            shop.state, _ = rolled_back(target, shop.state, [], [])
        elif len(step) == 2:
            with suppress(BadInput):
                shop.learn(renamed(listing, *step))
                listing = renamed(listing, *step)
        else:
            with suppress(BadInput):
                shop.edit(*step)
        taxonomy = shop.taxonomy
        assert set(taxonomy.descendants(taxonomy.root)) == set(taxonomy.concepts)
        assert taxonomy.concepts.keys() >= states[-1][0].taxonomy.concepts.keys()
        for iri, concept in taxonomy.concepts.items():
            assert not any(iri in taxonomy.ancestors(each) for each in concept.parents)
            assert concept.retired or not any(taxonomy.concepts[e].retired for e in concept.parents)
            assert not taxonomy.concepts[taxonomy.current(iri)].replaced_by
        assert not any(
            taxonomy.concepts[e.concept_in(taxonomy)].retired for e in shop.state.examples
        )
        states.append((shop.state, listing))
    report = shop.learn(listing)
    # Adding a deleted concept again lets its folder back in.
    assert not report.concepts and report.example_counts.keys() <= {"left out", "added"}
