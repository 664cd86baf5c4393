"""The sentences for concepts, and the rivals that WordNet supplies."""

import pytest

from sia_annotator.ontology.build import build
from sia_ranker.names.wording import wordings

DOGS = ["beagle", "pug", "Saint_Bernard", "golden-retriever"]


def worded(paths, collection="test"):
    folders = [tuple(path.split("/")) for path in paths]
    options = {"vocabulary": None, "overrides": {}, "previous": None}
    taxonomy, _ = build(collection=collection, folders=folders, **options)
    return {each.label: each for each in wordings(taxonomy)}, taxonomy


@pytest.mark.parametrize(
    ("collection", "sentence"),
    [("dogs2", "saint bernard, a type of dogs."), ("test", "saint bernard")],
)
def test_a_collections_name_is_used_only_if_it_says_what_the_concepts_are(collection, sentence):
    assert worded(DOGS, collection)[0]["Saint Bernard"].sentence == sentence


def test_a_concept_is_worded_with_its_parent():
    found, _ = worded(["Fruit/Pink-Lady", "Fruit/Kiwi", "Milk"])
    assert found["Pink-Lady"].sentence == "pink lady, a type of fruit."
    assert (found["Fruit"].general, found["Kiwi"].general) == (True, False)


@pytest.mark.parametrize("names", [["class_01", "class_02"], ["SKU-4411", "sku 17"], ["1", "2"]])
def test_concepts_that_are_only_numbered_have_no_sentences(names):
    assert not worded(names)[0]


def test_names_with_numbers_that_differ_in_more_have_sentences():
    assert {"Boeing 747", "Airbus A320"} <= worded(["Boeing 747", "Airbus A320"])[0].keys()


def test_rivals_are_relatives_but_never_what_a_concept_could_rightly_be_called():
    found, _ = worded(DOGS)
    rivals = {label for label, each in found.items() if each.lacking}
    assert {"Leonberg", "basset", "Labrador retriever"} <= rivals
    assert not rivals & {"dog", "hound", "retriever", "golden retriever", "pug", "apple"}


def test_a_rival_belongs_to_the_nearest_concept_above_it():
    found, taxonomy = worded(["hound/beagle", "hound/whippet", "pug", "boxer"])
    assert found["basset"].home == taxonomy.find("hound")
    assert found["Leonberg"].home == taxonomy.root


def test_unrelated_names_bring_no_rivals():
    assert not any(each.lacking for each in worded(["zxq", "Qwertz", "blorp"])[0].values())
