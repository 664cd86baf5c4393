"""The `balanced` profile at work: names, the second look, rivals and search in words."""

import json
from importlib.resources import files
from string import ascii_lowercase

import numpy as np
import pytest

from scripts import build_starter
from sia_shared import starter
from sia_shared.errors import BadInput, Conflict
from tests import harness, patterns

SAMPLES = files("sia") / "samples"
THINGS = "beagle\npoodle\npug\nhorse\n"


@pytest.fixture(scope="module")
def things(system, tmp_path_factory):
    """A collection of names alone."""
    (listed := tmp_path_factory.mktemp("names") / "things.txt").write_text(THINGS)
    result = system.sia("learn", "things", "--ontology", listed)
    assert "4 known by name alone" in result.stdout, result.stderr
    return "things"


def numbered(folder, count):
    """Examples of red and green stripes, whose names say nothing."""
    patterns.folder(folder, range(count), ["red", "green"])
    for number, colour in enumerate(["red", "green"]):
        (folder / colour).rename(folder / f"class {number}")
    return folder


def test_a_list_of_names_is_a_working_collection(system, things):
    annotation = system.client.annotate(SAMPLES / "horses.jpg", things)
    assert system.client.collection(things).profile == "balanced"
    assert (annotation.candidates[0].label, annotation.basis) == ("horse", "name")
    assert system.client.annotate(patterns.photo("red", 1), things).verdict == "unknown"


def test_a_correction_gives_a_name_its_first_example(system, things):
    first = system.client.annotate(SAMPLES / "horses.jpg", things)
    system.client.feedback(first.id, "horse")
    again = system.client.annotate(patterns.resaved((SAMPLES / "horses.jpg").read_bytes()), things)
    assert (again.concept.label, again.basis) == ("horse", "examples")


def test_correcting_to_the_rival_adds_it(system, things):
    first = system.client.annotate(SAMPLES / "shepherd.jpg", things)
    rival = first.explanation.rival
    assert (first.verdict != "match", rival.label, rival.lacking) == (True, "German shepherd", True)
    assert system.client.feedback(first.id, "german shepherd").concept.label == rival.label
    again = system.client.annotate(
        patterns.resaved((SAMPLES / "shepherd.jpg").read_bytes()), things
    )
    assert (again.verdict, again.concept.label) == ("match", rival.label)


def test_the_starter_comes_with_every_text_that_it_needs():
    assert set(starter.texts()) == build_starter.sentences(), "run scripts/build_starter.py"


def test_only_a_doubtful_image_gets_the_second_look(system, name, tmp_path):
    client = system.client
    client.learn(name, numbered(tmp_path, 15))
    reds = [client.annotate(patterns.photo("red", n), name, file=f"{n}.jpg") for n in range(20, 26)]
    doubtful = client.annotate(patterns.photo("gold", 20), name, file="doubtful.jpg")
    found = client.search_text("stripes", name)
    looked = {each.id for each, _ in found}
    sure, taught, *_ = (each for each in reds if each.id not in looked)
    assert (doubtful.verdict, doubtful.id in looked) == ("unknown", True)
    assert (sure.verdict, found.pending) == ("match", 7 - len(looked))

    # Feedback on a first look counts at once, although an example needs both.
    client.feedback(taught.id, "class 1")
    assert client.search_text("stripes", name, wait=True).pending == 0
    photo = patterns.photo("red", int(taught.file.removesuffix(".jpg")))
    assert client.annotate(patterns.resaved(photo), name).candidates[0].name == "class 1"

    # A renewed answer is the one that sending the photo again would get.
    renewed = {each.file: each for each in client.search("", name)}
    for file, shown in {
        sure.file: ("red", int(sure.file[:2])),
        doubtful.file: ("gold", 20),
    }.items():
        assert client.annotate(patterns.photo(*shown), name, file=file) == renewed[file]


def test_a_large_vocabulary_answers_from_its_examples_meanwhile(system, name, tmp_path):
    client, store = system.client, system.backend.store
    words = [f"thing {a}{b}{c}" for a in "abcd" for b in ascii_lowercase for c in ascii_lowercase]
    (listed := tmp_path / "many.txt").write_text("\n".join(["red", "green", *words]))
    folder = patterns.folder(tmp_path / "examples", range(3), ["red", "green"])
    learned = client.learn(name, folder, ontology=listed, wait=False)
    assert (learned.fit.examples, learned.fit.named) == (6, 0)
    assert client.annotate(patterns.photo("red", 9), name).candidates[0].name == "red"
    [progress] = harness.eventually(client.progress)
    assert (progress.collection, progress.total) == (name, len(words) + 2)

    # Encoding them all would take minutes, so made-up vectors stand in for the rest.
    vectors = np.random.default_rng(0).normal(0, 768**-0.5, (len(words), 768))
    with store.writing() as transaction:
        store.texts.save(transaction, dict(zip(words, vectors, strict=True)))
    harness.eventually(lambda: client.job(learned.encoding).ended)
    assert (client.learned(name).fit.named, client.learned(name).encoding) == (len(words), None)
    assert client.progress() == []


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


def test_search_in_words_reaches_photos_stored_under_another_profile(system, name, tmp_path):
    client = system.client
    client.learn(name, numbered(tmp_path, 2), profile="fast")
    sent = [client.annotate(SAMPLES / f"{n}.jpg", name) for n in ("shepherd", "dog", "horses")]
    client.fit(name, "balanced")

    for words, best in (("a German shepherd", 0), ("a red bicycle", 1), ("wild ponies", 2)):
        found = client.search_text(words, name, wait=True)
        assert (found.pending, next(iter(found))[0].id) == (0, sent[best].id)

    narrowed = "not file:shepherd", "-c", name, "--format", "jsonl"
    lines = system.sia("search", "--text", "a German shepherd", *narrowed).stdout.splitlines()
    assert [json.loads(line)["id"] for line in lines] == [sent[1].id, sent[2].id]
