"""The `balanced` profile at work: names, the second look, rivals and search in words."""

import json
from importlib.resources import files

import pytest

from sia_shared.errors import BadInput, Conflict
from tests import patterns

SAMPLES = files("sia") / "samples"
THINGS = "German shepherd\nhorse\nbicycle\nteapot\n"


@pytest.fixture(scope="module")
def things(system, tmp_path_factory):
    """A collection of names alone."""
    (listed := tmp_path_factory.mktemp("names") / "things.txt").write_text(THINGS)
    result = system.sia("learn", "things", "--ontology", listed)
    assert "4 known by name alone" in result.stdout, result.stderr
    return "things"


def test_a_list_of_names_is_a_working_collection(system, things):
    annotation = system.client.annotate(SAMPLES / "horses.jpg", things)
    assert system.client.collection(things).profile == "balanced"
    assert (annotation.candidates[0].label, annotation.basis) == ("horse", "name")
    assert system.client.annotate(patterns.photo("red", 1), things).verdict == "unknown"


def test_a_correction_gives_a_name_its_first_example(system, things):
    first = system.client.annotate(SAMPLES / "shepherd.jpg", things)
    system.client.feedback(first.id, "German shepherd")
    again = system.client.annotate(SAMPLES / "shepherd.jpg", things, file="again.jpg")
    assert (again.concept.label, again.basis) == ("German shepherd", "examples")


def test_a_profile_without_names_says_which_has_them(system, stripes, name, tmp_path):
    with pytest.raises(Conflict, match="--profile balanced"):
        system.client.search_text("red stripes", stripes)
    (tmp_path / "things.txt").write_text(THINGS)
    arguments = "--ontology", tmp_path / "things.txt", "--profile", "fast"
    assert "--profile balanced" in system.sia("learn", f"{name}-fast", *arguments).stdout


@pytest.mark.parametrize("text", ["", "  ", "dog " * 100])
def test_no_words_and_too_many_are_refused(system, text):
    with pytest.raises(BadInput):
        system.client.search_text(text, "dogs")


def test_search_in_words_gives_the_images_that_lack_it_a_second_look(system, name):
    client = system.client
    sent = [
        client.annotate(SAMPLES / file, "dogs", file=f"{name}/{file}")
        for file in ("shepherd.jpg", "dog.jpg", "horses.jpg")
    ]
    within = f"file:{name}/*"
    first = client.search_text("a German shepherd lying on grass", "dogs", query=within)
    assert first.pending == 1  # the shepherd left no doubt
    assert len(list(first)) == 2

    for words, best in (("a German shepherd", 0), ("a red bicycle", 1), ("wild ponies", 2)):
        found = client.search_text(words, "dogs", query=within, wait=True)
        assert (found.pending, next(iter(found))[0].id) == (0, sent[best].id)
    assert [client.annotation(each.id) for each in sent] == sent

    narrowed = f"{within} not verdict:unknown", "-c", "dogs", "--format", "jsonl"
    lines = system.sia("search", "--text", "a red bicycle", *narrowed).stdout.splitlines()
    assert [json.loads(line)["id"] for line in lines] == [sent[1].id, sent[0].id]
