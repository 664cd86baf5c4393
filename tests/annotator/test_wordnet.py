import csv
from zipfile import ZipFile

import pytest

from sia_shared.words import wordnet
from tests.annotator.samples import STARTER, built, named, of_folder
from tests.needs import data

MISSPELT = ["Labrador", "boxer", "chow", "Dalmation", "German Sheperd", "Labradoodle"]
BREEDS = [row["concept"] for row in csv.DictReader(STARTER.decode().splitlines()) if row["hasSize"]]


def matches(report):
    return {match.folder: match.label + "?" * match.guess for match in report.wordnet}


def test_the_data_file_carries_princetons_notice():
    with ZipFile(wordnet.ARCHIVE) as archive:
        assert b"WordNet 3.0 Copyright 2006 by Princeton University" in archive.read("LICENSE")


def test_words_are_found_from_the_first_to_the_last_and_when_inflected():
    assert wordnet.synset("n00001740").size == wordnet.NOUNS
    assert wordnet.senses("'hood") and wordnet.senses("zoom in", "v")
    assert wordnet.senses("geese") == wordnet.senses("goose")
    assert wordnet.senses("zzz", "v") == wordnet.senses("犬") == ()


def test_ids_need_no_flag():
    taxonomy, report = built("n02110063-malamute", "n02099712")
    malamute = of_folder(taxonomy, "n02110063-malamute")
    assert (malamute.name, malamute.label) == ("n02110063-malamute", "malamute")
    assert malamute.path == ("dog", "working dog", "sled dog", "malamute")
    assert malamute.definition == "breed of sled dog developed in Alaska"
    assert matches(report) == {"n02110063-malamute": "malamute", "n02099712": "Labrador retriever"}


def test_a_collection_named_after_an_ancestor_is_rooted_there():
    taxonomy, _ = built("n02110063", collection="dogs")
    assert of_folder(taxonomy, "n02110063").path == ("dog", "working dog", "sled dog", "malamute")


def test_folders_around_ids_replace_wordnets_groups():
    taxonomy, _ = built("Herding/n02106662", "Sporting/n02099712")
    assert named(taxonomy, "alsatian").path == ("things", "Herding", "German shepherd")


def test_words_take_the_sense_of_their_company_and_a_guess_says_so():
    taxonomy, report = built(*MISSPELT, wordnet=True)
    assert matches(report) == {
        "Labrador": "Labrador retriever?",
        "boxer": "boxer",
        "chow": "chow",
        "Dalmation": "dalmatian?",
        "German Sheperd": "German shepherd?",
    }
    assert of_folder(taxonomy, "boxer").path == ("dog", "working dog", "boxer")
    assert of_folder(taxonomy, "Labradoodle").path == ("dog", "Labradoodle")
    assert [problem.folder for problem in report.unmatched] == ["Labradoodle"]


@pytest.mark.parametrize(
    ("folders", "name", "kind"),
    [
        ("crane, swift, kite, robin, tennis ball", "crane", "bird"),
        ("bass, pike, perch, carp", "bass", "freshwater fish"),
        ("bass, drum, horn, organ", "bass", "musical instrument"),
        ("airplane, bird, cat, deer, dog, frog, horse, ship, truck", "bird", "animal"),
        ("Fruit/Kiwi, Fruit/Lime, Vegetables/Leek, Vegetables/Onion", "Fruit/Kiwi", "edible fruit"),
    ],
)
def test_the_domain_is_inferred(folders, name, kind):
    assert kind in of_folder(built(*folders.split(", "), wordnet=True)[0], name).path


def test_overrides_take_an_id_a_word_or_none():
    overrides = {"boxer": "n09870208", "Labradoodle": "poodle", "Labrador": "none"}
    taxonomy, report = built(*MISSPELT, wordnet=True, overrides=overrides)
    assert "person" in of_folder(taxonomy, "boxer").path
    assert matches(report)["Labradoodle"] == "poodle"
    assert of_folder(taxonomy, "Labrador").definition is None


def test_new_folders_leave_earlier_senses_alone():
    before, _ = built("bass", "pike", wordnet=True)
    after, _ = built("bass", "pike", "drum", "horn", "flute", "harp", wordnet=True, previous=before)
    assert of_folder(after, "bass").iri == of_folder(before, "bass").iri


def test_two_folders_are_never_pooled_by_a_guess():
    taxonomy, report = built("Labrador", "Labrador retriever", "beagle", wordnet=True)
    assert of_folder(taxonomy, "Labrador").iri != of_folder(taxonomy, "Labrador retriever").iri
    assert report.unmatched[0].folder == "Labrador"


def test_pets_are_cats_and_dogs_and_not_places():
    taxonomy, report = built(*(each.name for each in data("pets/examples").iterdir()), wordnet=True)
    assert (report.root, len(report.wordnet)) == ("domestic animal", 24)
    assert of_folder(taxonomy, "Persian").path[1] == "domestic cat"
    assert of_folder(taxonomy, "newfoundland").path[1] == "dog"
    assert of_folder(taxonomy, "Bombay").path == ("domestic animal", "Bombay")


def test_the_starter_has_wordnets_hierarchy_and_says_who_labelled_it():
    taxonomy, report = built(*BREEDS, vocabulary=STARTER, collection="dogs")
    plain, _ = built(*BREEDS)
    assert len(BREEDS) == 120
    assert report.unmatched == report.ambiguous == ()
    for breed in BREEDS:
        concept = of_folder(taxonomy, breed)
        assert (concept.iri, concept.name) == (plain.concept_of((breed,)), breed)
        assert concept.properties.keys() == {"hasSize", "hasShape", "hasHabitat", "note"}
        assert "model-labelled" in concept.properties["note"][0]
    assert named(taxonomy, "malamute").path == ("dog", "working dog", "sled dog", "malamute")
    assert named(taxonomy, "dingo").path == ("dog", "wild dog", "dingo")


def test_the_starter_takes_more_breeds():
    folders = ["Alaskan malamute", "n02110341-dalmatian", "Labradoodle", "terrier/Jagdterrier"]
    taxonomy, _ = built(*folders, vocabulary=STARTER, collection="dogs")
    assert [of_folder(taxonomy, folder).path[1:] for folder in folders] == [
        ("dog", "working dog", "sled dog", "malamute"),
        ("dog", "dalmatian"),
        ("Labradoodle",),
        ("dog", "hunting dog", "terrier", "Jagdterrier"),
    ]
