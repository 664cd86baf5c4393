"""Learning a folder or a table again, after its owner has changed it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_shared.errors import BadInput
from tests.annotator.shop import Shop, files, renamed, without

FLAT = files("Lime", "Milk", "Leek")
NESTED = files("Fruit/Orange", "Fruit/Lime", "Juice/Apple", "Leek")


def test_learning_the_same_again_changes_nothing():
    shop = Shop(NESTED)
    before = shop.state
    assert not shop.learn(NESTED, prune=True).changes_anything
    assert shop.state == before


def test_a_misfiled_photo_moves():
    shop = Shop(FLAT)
    [moved] = shop.learn(renamed(FLAT, "Lime/0", "Milk/new")).examples
    assert (moved.fate, moved.file, moved.concept, moved.to) == (
        "moved",
        "Milk/new.jpg",
        "Lime",
        "Milk",
    )
    assert shop.counts == {"Lime": 3, "Milk": 5, "Leek": 4}


@pytest.mark.parametrize(
    ("old", "new", "concept", "path", "fates"),
    [
        ("Leek", "Big-Leek", "Leek", "Big-Leek", {"renamed": 1}),
        ("Leek", "LEEK", "Leek", "LEEK", {"renamed": 1}),
        ("Fruit", "Obst", "Lime", "Obst/Lime", {"renamed": 1}),
        ("Fruit", "Obst", "Fruit", "Obst", {"renamed": 1}),
        ("Fruit/Lime", "Juice/Lime", "Lime", "Juice/Lime", {"moved": 1}),
        ("Fruit/Lime", "Lime", "Lime", "Lime", {"moved": 1}),
        ("Leek", "Fruit/Leek", "Leek", "Fruit/Leek", {"moved": 1}),
        ("Leek", "Greens/Leek", "Leek", "Greens/Leek", {"moved": 1, "added": 1}),
        ("Leek/", "Fruit/Lime/x", "Leek", "Fruit/Lime", {"merged": 1}),
        ("", "Food/", "Lime", "Food/Fruit/Lime", {"added": 1}),
    ],
)
def test_a_concept_follows_its_folder(old, new, concept, path, fates):
    shop, changed = Shop(NESTED), renamed(NESTED, old, new)
    iri = shop.taxonomy.find(concept)
    report = shop.learn(changed)
    assert (shop.path(iri), report.concept_counts, report.examples) == (path, fates, ())
    assert (shop.counts, shop.paths) == (Shop(changed).counts, Shop(changed).paths)


def test_swapped_folders_swap_their_examples_and_keep_their_concepts():
    shop = Shop(FLAT)
    swapped = renamed(renamed(renamed(FLAT, "Lime", "x"), "Milk", "Lime"), "x", "Milk")
    report = shop.learn(swapped)
    assert (report.concepts, report.example_counts) == ((), {"moved": 8})


def test_a_folder_that_is_split_evenly_has_no_one_heir():
    shop = Shop(FLAT)
    split = renamed(renamed(renamed(FLAT, "Lime/0", "Key/0"), "Lime/1", "Key/1"), "Lime", "Kaffir")
    assert shop.learn(split).concept_counts == {"removed": 1, "added": 2}


def test_a_deleted_file_is_kept_and_reported_until_it_is_pruned():
    shop, fewer = Shop(FLAT), without(FLAT, "Lime/0")
    for _ in range(2):
        report = shop.learn(fewer)
        assert [(each.fate, each.file) for each in report.examples] == [("missing", "Lime/0.jpg")]
    assert shop.learn(renamed(fewer, "Lime", "Key-Lime")).example_counts == {"missing": 1}
    assert shop.counts["Key-Lime"] == 4
    assert shop.learn(renamed(fewer, "Lime", "Key-Lime"), prune=True).example_counts == {
        "removed": 1
    }


def test_what_cannot_be_read_is_not_pruned():
    shop = Shop(FLAT)
    locked = without(FLAT, "Milk") | {"Lime/0.jpg": None, "Milk": None}
    assert not shop.learn(locked, prune=True).example_counts


def test_a_file_with_new_content_replaces_its_example():
    shop = Shop(FLAT)
    assert shop.learn(FLAT | {"Lime/0.jpg": "retouched"}).example_counts == {"replaced": 1}
    assert shop.counts["Lime"] == 4


def test_a_relabelled_row_moves_its_example():
    listing = {f"{n}.jpg": str(n) for n in range(6)}
    labels = {file: ["Lime" if file < "3" else "Milk"] for file in listing}
    shop = Shop(listing, "a.csv", labels=labels)
    report = shop.learn(listing, "b.csv", labels=labels | {"0.jpg": ["Milk"]})
    assert (report.example_counts, shop.counts) == ({"moved": 1}, {"Lime": 2, "Milk": 4})


def test_each_facet_follows_its_own_column():
    listing = {f"{n}.jpg": str(n) for n in range(4)}
    kinds = {file: ["kind/Shirt" if file < "2" else "kind/Hat"] for file in listing}
    colours = {file: ["colour/Red" if file < "3" else "colour/Blue"] for file in listing}
    shop = Shop(listing, "kinds.csv", labels=kinds, facets=("kind",))
    report = shop.learn(
        listing, "colours.csv", labels=colours, facets=("kind", "colour"), prune=True
    )
    assert report.example_counts == {"added": 4}
    colours["0.jpg"] = ["colour/Blue"]
    assert shop.learn(listing, "colours.csv", labels=colours).example_counts == {"moved": 1}
    assert not shop.learn(listing, "kinds.csv", labels=kinds, prune=True).example_counts


FILED = {
    f"{f}/{f[-2:]}{n}.jpg": f"{f} {n}" for f in ("Fruit/Orange", "Fruit/Kiwi", "Leek") for n in "12"
}
LOOSE = {file.rpartition("/")[2]: content for file, content in FILED.items()}
KINDS = {file: content.split()[0].rpartition("/")[2] for file, content in LOOSE.items()}


def test_a_table_of_the_same_photos_out_of_their_folders_changes_no_concept():
    shop = Shop(FILED)
    before = shop.counts
    shop.learn(LOOSE, "/all.csv", labels={file: [kind] for file, kind in KINDS.items()})
    assert shop.counts == before


def test_a_column_takes_over_the_folders_with_their_hierarchy():
    shop, labels = Shop(FILED), {f: [f"kind/{k}", "colour/Orange"] for f, k in KINDS.items()}
    orange = shop.taxonomy.find("Orange")
    shop.learn(LOOSE, "/all.csv", labels=labels, facets=("kind", "colour"))
    assert shop.counts == {
        **dict.fromkeys(("kind/Fruit/Orange", "kind/Fruit/Kiwi", "kind/Leek"), 2),
        "colour/Orange": 6,
    }
    assert shop.path(orange) == "kind/Fruit/Orange"
    assert not shop.learn(LOOSE, "/all.csv", labels=labels).example_counts
    shop.learn(FILED)
    assert sum(shop.counts.values()) == 12
    assert [each.name for each in shop.taxonomy.facets] == ["kind", "colour"]


def test_a_new_facet_takes_no_example_from_a_concept_of_the_same_name():
    colours = {f: ["colour/Orange" if k == "Orange" else "colour/Green"] for f, k in KINDS.items()}
    report = Shop(FILED).learn(LOOSE, "/all.csv", labels=colours, facets=("colour",))
    assert report.example_counts == {"added": 6}


def test_with_several_labels_only_a_photos_own_source_takes_one_away():
    listing = {f"{n}.jpg": str(n) for n in range(4)}
    labels = dict.fromkeys(listing, ("Cat", "Sofa"))
    shop = Shop(listing, "a.csv", labels=labels, several=True)
    report = shop.learn(listing, "a.csv", labels=labels | {"0.jpg": ["Cat"]})
    assert report.example_counts == {"removed": 1}
    assert shop.learn({"Rug/x.jpg": "1"}, "/other").example_counts == {"added": 1}


def test_the_examples_folder_itself_can_move():
    shop = Shop(FLAT)
    assert shop.learn(without(FLAT, "Leek/0"), "/elsewhere").example_counts == {"missing": 1}
    assert shop.learn(without(FLAT, "Leek"), "/elsewhere", prune=True).example_counts == {
        "removed": 4
    }


def test_a_second_folder_leaves_the_first_alone():
    shop, second = Shop(FLAT), files("Lime", "Kiwi", tag="b") | {"Milk/copy.jpg": "Milk 0"}
    assert shop.learn(second, "/w/other", prune=True).example_counts == {"added": 8}
    assert not shop.learn(FLAT, prune=True).example_counts
    assert shop.learn(without(second, "Milk"), "/w/other", prune=True).example_counts == {}
    assert shop.counts == {"Lime": 8, "Milk": 4, "Leek": 4, "Kiwi": 4}


def test_emptying_a_folder_does_not_merge_another_sources_examples():
    shop = Shop(FLAT)
    shop.learn({"Lime/x.jpg": "x"}, "/other")
    shop.learn({"Milk/x.jpg": "x"}, "/other")
    assert shop.counts == {"Lime": 4, "Milk": 5, "Leek": 4}


@pytest.mark.parametrize("listing", [FLAT, NESTED])
@pytest.mark.parametrize("outer", ["/w", "/moved"])
def test_the_folder_above_holds_the_same_concepts(listing, outer):
    shop, above = Shop(listing), renamed(listing, "", "ex/")
    before = shop.counts
    for _ in range(2):
        assert not shop.learn(above, outer, prune=True).changes_anything
    shop.learn(above | files("ex/Kiwi"), outer)
    assert shop.counts == {**before, "Kiwi": 4}
    inner = listing | renamed(files("ex/Kiwi"), "ex/", "")
    assert not shop.learn(inner, f"{outer}/ex", prune=True).changes_anything


def test_the_folder_above_may_hold_more_of_the_same():
    shop = Shop(FLAT)
    more = renamed(files("Lime", "Milk", "Leek", tag="b"), "", "more/")
    shop.learn(renamed(FLAT, "", "ex/") | more, "/w")
    assert shop.counts == {"Lime": 8, "Milk": 8, "Leek": 8}


def test_a_folder_that_gains_neighbours_becomes_a_concept():
    shop = Shop(files("Lime", "Kiwi"), "/w/Fruit")
    shop.learn(renamed(files("Lime", "Kiwi"), "", "Fruit/") | files("Greens/Leek"), "/w")
    assert shop.paths == ["Fruit", "Fruit/Kiwi", "Fruit/Lime", "Greens", "Greens/Leek"]


def test_a_subfolder_speaks_only_for_itself():
    shop = Shop(NESTED)
    inside = renamed({f: c for f, c in NESTED.items() if f.startswith("Fruit")}, "Fruit/", "")
    report = shop.learn(without(inside, "Lime/0") | files("Kiwi"), "/w/ex/Fruit", prune=True)
    assert report.example_counts == {"added": 4, "removed": 1}
    assert shop.counts["Fruit/Kiwi"] == 4


@pytest.mark.parametrize("source", ["/w/ex", "/other"])
def test_a_new_folder_joins_its_namesake(source):
    shop = Shop(NESTED)
    listing = files("orange", tag="b") | (NESTED if source == "/w/ex" else {})
    assert not shop.learn(listing, source).concepts
    assert shop.counts["Fruit/Orange"] == 8
    shop.learn(files("Juice/Orange"), "/third")
    assert not shop.learn(listing, source).changes_anything


def test_a_folder_with_two_namesakes_is_asked_about():
    shop, new = Shop(files("Fruit/Orange", "Juice/Orange")), files("Orange", tag="b")
    with pytest.raises(
        BadInput, match=r"could be Fruit/Orange or Juice/Orange.*Orange=Fruit/Orange"
    ):
        shop.learn(new, "/other")
    shop.learn(new, "/other", overrides={"Orange": "Juice/Orange"})
    assert (shop.counts["Juice/Orange"], shop.state.settings.overrides) == (8, {})
    assert not shop.learn(new, "/other").changes_anything


def test_a_namesake_inside_a_new_folder_is_asked_about_unless_both_are_listed():
    shop, juice = Shop(FLAT), files("Juice/Lime")
    with pytest.raises(BadInput, match=r"learn the folder Juice itself.*Juice=none"):
        shop.learn(juice, "/other")
    shop.learn(juice, "/other", overrides={"Juice": "none"})
    beside = Shop(FLAT)
    beside.learn(FLAT | juice)
    assert shop.counts == beside.counts == {"Lime": 4, "Milk": 4, "Leek": 4, "Juice/Lime": 4}


def test_a_second_vocabulary_says_what_the_first_had():
    shop = Shop(FLAT)
    shop.load("concept,aisle,storage\nLime,1,cool\nMilk,3,chilled\nBread,4,\n")
    report = shop.load("concept,aisle\nLime,1\nMilk,3\n")
    assert (report.lost, report.concept_counts) == ({"storage": 2}, {"removed": 1})


FOLDERS = ["Lime", "Milk", "Fruit/Kiwi", "Fruit/Fig", "Greens/Leek", "Greens/Kale/Curly"]
LISTINGS = st.dictionaries(st.integers(0, 11), st.sampled_from(FOLDERS), min_size=1).map(
    lambda chosen: {f"{folder}/{n}.jpg": str(n) for n, folder in chosen.items()}
)


@given(st.lists(LISTINGS, min_size=2, max_size=5))
def test_whatever_a_folder_held_before_pruning_gives_what_learning_it_afresh_does(listings):
    shop = Shop()
    for listing in listings:
        shop.learn(listing, prune=True)
        assert (shop.counts, shop.paths) == (Shop(listing).counts, Shop(listing).paths)


def test_a_column_takes_over_folders_of_several_labels_without_doubling_their_examples():
    shop, labels = Shop(FILED, several=True), {f: [f"kind/{k}"] for f, k in KINDS.items()}
    for _ in range(2):
        shop.learn(LOOSE, "/all.csv", labels=labels, facets=("kind:several",))
        assert sum(shop.counts.values()) == 6
        shop.learn(FILED)
        assert sum(shop.counts.values()) == 6


def test_a_folder_that_has_most_of_a_tables_photos_does_not_prune_the_others():
    shop = Shop(LOOSE, "labels in /all.csv", labels={f: [k] for f, k in KINDS.items()})
    filed = {f"{KINDS[file]}/{file}": content for file, content in LOOSE.items()}
    assert not shop.learn(without(filed, "Leek/ek1"), prune=True).example_counts


TOPS = {
    f"{top}/{labels[n % len(labels)]}/{top}{n}.jpg": str(n)
    for top, labels in (("colour", ("Red", "Blue")), ("shape", ("Flat", "Tall", "Round")))
    for n in range(12)
}


@pytest.mark.parametrize(
    "facets", [("colour:several", "shape"), ("colour", "shape", "hue:several")]
)
def test_a_facet_follows_its_top_folder(facets):
    shop = Shop(TOPS, facets=("colour:several", "shape"))
    red = shop.taxonomy.find("Red")
    shop.learn(renamed(TOPS, "colour", "hue"), facets=facets)
    assert shop.state.settings.facets == ("hue:several", "shape")
    assert (shop.path(red), shop.counts["hue/Red"], shop.counts.total()) == ("hue/Red", 6, 24)
    assert shop.taxonomy.current("urn:sia:concept:colour") == shop.taxonomy.facets[0].root


def test_an_edited_concept_of_a_forgotten_facet_joins_no_other():
    shop = Shop(TOPS, facets=("colour", "shape"))
    shop.edit("rename", "Red", "Crimson")
    shop.edit("forget", "colour")
    assert [each for each in shop.paths if each.startswith("shape/")] == [
        "shape/Flat",
        "shape/Round",
        "shape/Tall",
    ]


def test_a_facet_that_is_added_a_second_time_takes_nothing_over():
    shop, sizes = Shop(FILED), {f: ["size/Big" if "1" in f else "size/Small"] for f in LOOSE}
    shop.learn(LOOSE, "/all.csv", labels=sizes, facets=("size",))
    shop.edit("forget", "size")
    shop.learn(FILED, facets=())
    report = shop.learn(LOOSE, "/all.csv", labels=sizes, facets=("size",))
    assert report.example_counts == {"added": 6}
