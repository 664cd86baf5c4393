import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_annotator.ontology.branches import crowded
from sia_annotator.ontology.build import with_concept
from sia_shared.domain.records import Image, StoredExample
from sia_shared.errors import BadInput
from tests.annotator.samples import STARTER, built, of_folder

SHOP = "Food > Fruit > Orange\nFood > Fruit > Kiwi\nFood > Bread\nTools > Saw\n"
BRANCHES = "Thing\n\tColours\n\t\tOrange\n\t\tRed\n\tFruit\n\t\tOrange\n\t\tKiwi\n"
COLUMNS = ("article/Orange", "article/Kiwi", "colour/Orange", "colour/Green")


def shown(taxonomy):
    """Each facet's concepts in use, by their paths below its root."""
    return {
        facet.name + "*" * facet.several: sorted(
            "/".join(taxonomy.resolve(iri).path[2 if facet.root != taxonomy.root else 1 :])
            for iri, concept in taxonomy.within(facet).concepts.items()
            if not concept.retired and iri != facet.root
        )
        for facet in taxonomy.facets
    }


def test_top_folders_are_facets_in_the_order_asked_and_share_no_concept():
    taxonomy, report = built(*COLUMNS, facets=["Colour:several", "article:one"])
    assert list(shown(taxonomy).items()) == [
        ("Colour*", ["Green", "Orange"]),
        ("article", ["Kiwi", "Orange"]),
    ]
    assert report.facets == ()


def test_several_alone_leaves_the_concepts_as_they_are():
    plain, several = built("cat", "dog")[0], built("cat", "dog", several=True)[0]
    assert (several.concepts, shown(several)) == (plain.concepts, {"concept*": ["cat", "dog"]})
    assert shown(built("a/x", "a/y", facets=["a"], several=True)[0]) == {"a*": ["x", "y"]}


def test_the_column_whose_labels_are_in_the_vocabulary_takes_it():
    taxonomy, report = built(*COLUMNS, "article/Hat", vocabulary=SHOP, facets=["article", "colour"])
    assert shown(taxonomy)["colour"] == ["Green", "Orange"]
    assert {"Food/Fruit/Orange", "Tools/Saw", "Hat"} < set(shown(taxonomy)["article"])
    assert taxonomy.concept_of(("article", "Kiwi")) == "urn:sia:concept:food/fruit/kiwi"
    assert [each.folder for each in report.unmatched] == ["article/Hat"]
    assert report.facets == ("article has Food, Hat, Tools, with all below",)


def test_a_column_finds_its_branch_and_another_takes_the_rest():
    taxonomy, _ = built(*COLUMNS, vocabulary=BRANCHES, facets=["article", "colour"])
    assert shown(taxonomy) == {
        "article": ["Thing", "Thing/Fruit", "Thing/Fruit/Kiwi", "Thing/Fruit/Orange"],
        "colour": ["Green", "Orange", "Red"],
    }


def test_two_columns_that_suit_the_vocabulary_wait_for_an_override():
    folders, facets = ("a/Kiwi", "a/Orange", "b/Red", "b/Orange"), ["a", "b"]
    with pytest.raises(BadInput, match="--override b=CONCEPT or --override b=none"):
        built(*folders, vocabulary=BRANCHES, facets=facets)
    taxonomy, _ = built(*folders, vocabulary=BRANCHES, facets=facets, overrides={"b": "Colours"})
    assert of_folder(taxonomy, "b/Orange").path[1:] == ("Colours", "Orange")
    taxonomy, _ = built(*folders, vocabulary=BRANCHES, facets=facets, overrides={"b": "none"})
    assert of_folder(taxonomy, "b/Orange").path[1:] == ("b", "Orange")


def test_an_override_gives_the_vocabulary_to_a_column_that_hardly_uses_it():
    options = {"vocabulary": SHOP, "facets": ["article"]}
    assert list(shown(built("article/Kiwi", **options)[0])) == ["concept", "article"]
    taxonomy, _ = built("article/Kiwi", overrides={"article": "concept"}, **options)
    assert list(shown(taxonomy)) == ["article"]
    assert of_folder(taxonomy, "article/Kiwi").path[2:] == ("Food", "Fruit", "Kiwi")


def test_branches_of_a_vocabulary_keep_what_they_inherit_and_the_rest_is_reported():
    table = "concept,parent,aisle\nFood,,3\nFruit,Food,\nKiwi,Fruit,\nTools,,\nSaw,Tools,\n"
    taxonomy, report = built("Kiwi", vocabulary=table, facets=["Food > Fruit"])
    assert shown(taxonomy) == {"Fruit": ["Kiwi"]}
    assert of_folder(taxonomy, "Kiwi").properties == {"aisle": ("3",)}
    assert report.facets[0].startswith("In no facet, so never answered: Tools.")
    taxonomy, _ = built(vocabulary=table, facets=["fruit", "concept"])
    assert shown(taxonomy) == {"fruit": ["Kiwi"], "concept": ["Tools", "Tools/Saw"]}


def test_examples_outside_every_facet_are_reported():
    taxonomy, report = built(*COLUMNS, "misc", "colour", facets=["article", "colour"])
    assert list(shown(taxonomy)) == ["article", "colour"]
    assert "their examples unused: misc." in report.facets[0]
    assert "directly in colour have no colour" in report.facets[1]


@pytest.mark.parametrize(
    ("folders", "vocabulary"),
    [(("Fruit/Orange", "Kiwi"), None), (("Fruit/Orange", "Fruit/Kiwi"), None), (("pug",), STARTER)],
    ids=["folders", "one top", "vocabulary"],
)
def test_a_collection_gains_a_facet_and_keeps_its_concepts(folders, vocabulary):
    before, by_hand = with_concept(built(*folders, vocabulary=vocabulary)[0], "Yuzu", None)
    options = {"vocabulary": vocabulary, "facets": ["colour"]}
    after, report = built(*folders, *COLUMNS[2:], previous=before, **options)
    assert (list(shown(after)), report.removed) == (["concept", "colour"], ())
    for iri in before.concepts.keys() - {before.root}:
        assert (after.current(iri), after.facet_of(iri).name) == (iri, "concept")
    assert after.concepts[by_hand].by_hand
    assert built(*folders, *COLUMNS[2:], previous=after, **options)[0] == after


@pytest.mark.parametrize("kept", [("Orange", "Kiwi"), ()], ids=["kept", "moved"])
def test_a_column_takes_over_the_concepts_that_it_taught_before_it_was_a_facet(kept):
    before, _ = built("Orange", "Kiwi")
    after, report = built(*kept, *COLUMNS, facets=["article", "colour"], previous=before)
    assert shown(after) == {"article": ["Kiwi", "Orange"], "colour": ["Green", "Orange"]}
    assert after.concept_of(("article", "Orange")) == before.concept_of(("Orange",))
    assert report.removed == ()
    assert built(*COLUMNS, facets=["article", "colour"], previous=after)[1].removed == ()


def test_wordnet_reads_each_facet_in_its_own_domain():
    folders = ("fruit/orange", "fruit/lime", "fruit/plum", "color/orange", "color/red")
    taxonomy, _ = built(*folders, facets=["fruit", "color"], wordnet=True)
    assert "fruit" in of_folder(taxonomy, "fruit/orange").definition
    assert "color" in of_folder(taxonomy, "color/orange").definition


@pytest.mark.parametrize(
    ("facets", "message"),
    [
        (["article", "color"], "'color' is no column.*; nearest: colour"),
        (["size"], "there are: article, colour, Food, Tools"),
        (["Food", "Fruit"], "'Fruit' lies inside the facet 'Food'"),
        (["Fruit", "Food > Fruit"], "are the same"),
        (["colour", "Colour:several"], "'Colour' is given twice"),
        (["Saw"], "no concepts below it"),
        ([":several"], "has no name"),
    ],
)
def test_a_facet_that_cannot_be_says_why(facets, message):
    with pytest.raises(BadInput, match=message):
        built("article/Hat", "colour/Green", vocabulary=SHOP, facets=facets)


def test_a_new_concept_needs_a_parent_unless_one_facet_takes_all_the_rest():
    taxonomy, _ = built(*COLUMNS, facets=["article", "colour"])
    with pytest.raises(BadInput, match=r"which facet is 'Red' of.*: article, colour"):
        with_concept(taxonomy, "Red", None)
    taxonomy, _ = built(*COLUMNS, facets=["article", "colour"], vocabulary=SHOP)
    taxonomy, iri = with_concept(taxonomy, "Hat", None)
    assert taxonomy.facet_of(iri).name == "article"


def test_several_must_say_which_of_many_facets():
    with pytest.raises(BadInput, match="as in --facet article:several"):
        built(*COLUMNS, facets=["article", "colour"], several=True)


def test_a_facet_with_examples_goes_only_with_all_the_others():
    taxonomy, _ = built(*COLUMNS, facets=["article", "colour"])
    with pytest.raises(BadInput, match="'colour' still has examples"):
        built(*COLUMNS, facets=["article"], previous=taxonomy)
    assert built(*COLUMNS, previous=taxonomy)[0] == built(*COLUMNS)[0]


def test_a_facet_whose_examples_are_gone_or_yet_to_come_is_not_asked():
    facets = ["article", "colour"]
    taxonomy, report = built(vocabulary=SHOP, facets=facets, strict=False)
    assert (taxonomy.declared, len(report.facets)) == ((), 2)
    taxonomy, _ = built(*COLUMNS, facets=facets)
    for _ in range(2):
        taxonomy, report = built(*COLUMNS[:2], facets=facets, previous=taxonomy)
        assert list(shown(taxonomy)) == ["article"]
        assert report.facets == ("colour has no concepts, so it is not asked",)


words = st.sampled_from(["a", "b", "Fruit", "Orange", "Kiwi", "Colours", "n02110063", "concept"])
steps = st.tuples(
    st.lists(st.lists(words, min_size=1, max_size=3).map(tuple), min_size=1, max_size=6),
    st.lists(st.sampled_from(["a", "b:several", "Fruit", "colour", "concept"]), unique=True),
    st.sampled_from([None, SHOP, BRANCHES]),
)


@given(st.lists(steps, min_size=1, max_size=4))
def test_after_any_changes_every_concept_resolves_and_no_facet_holds_another(history):
    taxonomy = None
    for folders, facets, vocabulary in history:
        before = taxonomy
        options = {"vocabulary": vocabulary, "facets": facets, "previous": before, "strict": False}
        try:
            taxonomy, _ = built(*folders, **options)
        except BadInput:
            continue
        assert set(taxonomy.descendants(taxonomy.root)) == taxonomy.concepts.keys()
        assert not before or before.concepts.keys() <= taxonomy.concepts.keys()
        for iri, concept in taxonomy.concepts.items():
            above = [each for parent in concept.parents for each in taxonomy.ancestors(parent)]
            assert iri not in above
            assert concept.retired or not any(taxonomy.concepts[each].retired for each in above)
        for facet in taxonomy.declared:
            assert taxonomy.concepts[facet.root].parents == (taxonomy.root,)
            assert shown(taxonomy)[facet.name + "*" * facet.several]


def test_many_photos_under_several_concepts_of_one_facet_are_found():
    def complaint(*labels, copies=3, **options):
        folders = [tuple(label.split("/")) for label in labels]
        examples = [
            StoredExample("", f"{n}.jpg", Image(f"blob {n}"), folder)
            for n in range(20)
            for folder in (folders if n < copies else folders[:1])
        ]
        return crowded(examples, built(*folders, **options)[0])

    assert "3 of 20 photos have several labels, such as 0.jpg (cat, dog)" in complaint("cat", "dog")
    assert "say --facet a --facet b" in complaint("a/x", "b/y")
    assert "say --facet a:several" in complaint("a/x", "a/y", facets=["a"])
    assert not complaint("cat", "dog", copies=2)
    assert not complaint("cat", "dog", several=True)
    assert not complaint("a/x", "b/y", facets=["a", "b"])
    assert not complaint("Kiwi", "Fruit", vocabulary=SHOP)
