import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_annotator.ontology.build import with_concept
from sia_shared.errors import BadInput
from tests.annotator.samples import built, named, of_folder

SHOP = """concept,parent,synonyms,iri
Fruit,,,
Orange,Fruit,Apelsin,
Kiwi,Fruit,,http://shop.example/K1
Colour,,,
Orange,Colour,,
Juice,,,
"""


def test_nested_folders_are_the_hierarchy():
    taxonomy, report = built("Fruit/Apple/Pink_Lady", "Fruit/Apple", "Juice/Apple")
    lady = of_folder(taxonomy, "Fruit/Apple/Pink_Lady")
    assert (lady.name, lady.path) == ("Pink_Lady", ("things", "Fruit", "Apple", "Pink Lady"))
    assert of_folder(taxonomy, "Fruit/Apple").path == ("things", "Fruit", "Apple")
    assert of_folder(taxonomy, "Juice/Apple").path == ("things", "Juice", "Apple")
    assert (report.concepts, report.unmatched) == (5, ())


def test_a_folder_that_holds_all_others_is_the_root():
    assert of_folder(built("Fruit/Kiwi", "Fruit/Lime")[0], "Fruit/Kiwi").path == ("Fruit", "Kiwi")
    assert of_folder(built("Kiwi")[0], "Kiwi").path == ("things", "Kiwi")


def test_both_unicode_spellings_are_one_concept():
    composed, decomposed = (unicodedata.normalize(form, "épée") for form in ("NFC", "NFD"))
    assert (
        of_folder(built(composed)[0], decomposed).iri
        == of_folder(built(decomposed)[0], composed).iri
    )


def test_codes_that_differ_only_in_their_hyphens_stay_apart():
    assert built("1-11", "11-1", "B", "B-")[1].concepts == 4


names = st.sampled_from(
    ["a", "A", "b c", "n02110063", "n02084071-dog", "n02121808", "urn:x:y", "犬"]
)
folder_lists = st.lists(st.lists(names | st.text(min_size=1), min_size=1, max_size=3).map(tuple))


@given(folder_lists, folder_lists, st.sampled_from([None, SHOP]))
def test_more_folders_change_no_iri_and_every_concept_descends_from_the_root(first, more, table):
    before, _ = built(*first, vocabulary=table)
    after, _ = built(*more, *first, vocabulary=table, previous=before)
    assert all(
        after.concept_of(folder) == before.concept_of(folder) is not None for folder in first
    )
    assert set(after.descendants(after.root)) == after.concepts.keys() >= before.concepts.keys()
    for concept in after.concepts.values():
        assert all(concept.iri not in after.ancestors(parent) for parent in concept.parents)


@pytest.mark.parametrize("name", ["KIWI", "k1", "http://shop.example/K1"])
def test_a_folder_finds_its_concept_by_label_iri_name_or_iri(name):
    taxonomy, report = built((name,), vocabulary=SHOP)
    assert taxonomy.concept_of((name,)) == "http://shop.example/K1"
    assert report.unmatched == report.ambiguous == ()


def test_parent_folders_and_synonyms_tell_namesakes_apart():
    taxonomy, _ = built("colour/orange", "batch 1/apelsin", vocabulary=SHOP)
    assert of_folder(taxonomy, "colour/orange").path == ("things", "Colour", "Orange")
    assert of_folder(taxonomy, "batch 1/apelsin").path == ("things", "Fruit", "Orange")
    assert not taxonomy.named("batch 1")


def test_folders_of_one_name_under_different_parents_are_not_pooled():
    taxonomy, _ = built("Fruit/Kiwi", "Juice/Kiwi", vocabulary=SHOP)
    assert of_folder(taxonomy, "Fruit/Kiwi").iri == "http://shop.example/K1"
    assert of_folder(taxonomy, "Juice/Kiwi").path == ("things", "Juice", "Kiwi")


def test_an_ambiguous_folder_waits_for_an_override():
    taxonomy, report = built("orange", vocabulary=SHOP)
    assert taxonomy.concept_of(("orange",)) is None
    choices = {choice.path[1]: choice.id for choice in report.ambiguous[0].candidates}
    assert choices.keys() == {"Fruit", "Colour"}
    taxonomy, report = built("orange", vocabulary=SHOP, overrides={"Orange": choices["Fruit"]})
    assert (taxonomy.concept_of(("orange",)), report.ambiguous) == (choices["Fruit"], ())


def test_an_unmatched_folder_becomes_a_concept_and_is_reported_with_the_nearest():
    taxonomy, report = built("Fruit/Kiwwi", vocabulary=SHOP)
    assert of_folder(taxonomy, "Fruit/Kiwwi").path == ("things", "Fruit", "Kiwwi")
    (problem,) = report.unmatched
    assert (problem.folder, problem.candidates[0].label) == ("Fruit/Kiwwi", "Kiwi")


WOODLAND = "concept,parent,season\nwoodland flowers,,spring\nbluebell,woodland flowers,\n"


@pytest.mark.parametrize("wordnet", [False, True])
def test_a_folder_that_the_vocabulary_lacks_stands_beside_its_top(wordnet):
    taxonomy, _ = built("sunflower", "bluebell", vocabulary=WOODLAND, wordnet=wordnet)
    sunflower, bluebell = of_folder(taxonomy, "sunflower"), of_folder(taxonomy, "bluebell")
    assert (sunflower.path, sunflower.properties) == (("things", "sunflower"), {})
    assert bluebell.path == ("things", "woodland flowers", "bluebell")
    assert bluebell.properties == {"season": ("spring",)}


def test_a_concept_that_a_person_put_below_the_top_stays_there():
    taxonomy, _ = with_concept(built(vocabulary=WOODLAND)[0], "anemone", "woodland flowers")
    after, _ = built("anemone", "sunflower", vocabulary=WOODLAND, previous=taxonomy)
    assert of_folder(after, "anemone").path == ("things", "woodland flowers", "anemone")


def test_an_override_that_names_nothing_is_refused():
    with pytest.raises(BadInput, match="override for 'x' names no concept"):
        built("x", vocabulary=SHOP, overrides={"x": "http://shop.example/K2"})


def test_a_newer_vocabulary_retires_what_it_drops():
    before, _ = built("kiwi", vocabulary=SHOP)
    newer = SHOP.replace("K1", "K2").replace("Juice,,,\n", "")
    after, report = built("kiwi", vocabulary=newer, previous=before)
    removed = {each.label: each.replaced_by for each in report.removed}
    assert removed == {"Kiwi": "http://shop.example/K2", "Juice": None}
    assert after.concepts[before.find("Juice")].retired
    assert after.current("http://shop.example/K1") == after.find("kiwi")
    again, report = built("kiwi", vocabulary=newer, previous=after)
    assert (again, report.removed) == (after, ())
    restored, _ = built("kiwi", vocabulary=SHOP, previous=after)
    assert restored.current("http://shop.example/K2") == "http://shop.example/K1"


def test_a_removed_concept_is_not_replaced_by_an_old_namesake():
    before, _ = built("Fruit/Orange", "Juice/Orange", "Juice/Apple")
    _, report = built("Fruit/Orange", "Juice/Apple", previous=before)
    assert [(each.label, each.replaced_by) for each in report.removed] == [("Orange", None)]


def test_a_concept_named_by_hand_outlives_its_parent():
    taxonomy, iri = with_concept(built(vocabulary=SHOP)[0], "Golden kiwi", "Kiwi")
    assert taxonomy.resolve(iri).path == ("things", "Fruit", "Kiwi", "Golden kiwi")
    assert with_concept(taxonomy, "golden_kiwi", None) == (taxonomy, iri)
    after, report = built(vocabulary="concept\nFruit\nJuice", previous=taxonomy)
    assert after.resolve(iri).path == ("things", "Fruit", "Golden kiwi")
    assert iri not in [each.iri for each in report.removed]


def test_a_later_folder_joins_the_concept_named_by_hand():
    taxonomy, iri = with_concept(built(vocabulary=SHOP)[0], "Golden kiwi", "http://shop.example/K1")
    after, report = built("golden-kiwi", vocabulary=SHOP, previous=taxonomy)
    assert (after.concept_of(("golden-kiwi",)), report.unmatched) == (iri, ())
    assert named(after, "golden kiwi").path[:3] == ("things", "Fruit", "Kiwi")


def test_a_concept_needs_a_name_and_a_known_parent():
    taxonomy, _ = built(vocabulary=SHOP)
    with pytest.raises(BadInput, match="needs a name"):
        with_concept(taxonomy, " ", None)
    with pytest.raises(BadInput, match="nearest: Fruit"):
        with_concept(taxonomy, "Lime", "Friut")
