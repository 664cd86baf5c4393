"""Collections: folders, vocabularies, profiles, the starter, and evaluation."""

import json
import shutil
import unicodedata

import pytest

from sia_shared.errors import BadInput, Conflict
from tests import needs, patterns

WAIT = {"Prefer": "wait=60"}
VOCABULARY = b"concept,parent,temperature\ncolour,,\nwarm,colour,high\nred,warm,\ngreen,colour,\n"


def answer(system, name, concept, number=50):
    return system.client.annotate(patterns.photo(concept, number), name)


def test_breeds_are_learned_from_six_photos_each(system, dogs30):
    result = system.sia("annotate", needs.data("dogs30/queries"), "-c", dogs30, "--format", "jsonl")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    right = [line["candidates"][0]["name"] == line["file"].split("/")[0] for line in lines]
    assert len(right) == 420
    assert sum(right) >= 0.9 * 420


def test_a_fit_waits_for_the_examples_sent_before_it(system, name):
    system.client.configure(name, profile="classic")
    for concept in patterns.KNOWN:
        files = [
            ("files", (f"Colour/{concept}/{n}.jpg", patterns.photo(concept, n))) for n in range(20)
        ]
        system.http.post(f"/v1/collections/{name}/examples", files=files)
    job = system.http.post(f"/v1/collections/{name}/fit", headers=WAIT).json()
    assert job["result"]["fit"]["examples"] == 60
    assert answer(system, name, "red").candidates[0].name == "red"


def test_a_collection_that_has_learned_nothing_says_so(system, name):
    system.client.configure(name)
    with pytest.raises(Conflict, match="learned nothing"):
        answer(system, name, "red")


def test_a_messy_folder_is_learned_and_its_faults_reported(system, name, tmp_path):
    folder = patterns.folder(tmp_path / "examples")
    decomposed = unicodedata.normalize("NFD", "rosé 赤")
    (folder / "red").rename(folder / decomposed)
    (folder / ".DS_Store").write_bytes(b"x")
    (folder / "empty").mkdir()
    (folder / "green" / "broken.JPG").write_bytes(b"")
    shutil.copy(folder / "blue" / "0.jpg", folder / "green" / "copy.jpg")
    (folder / "loose.jpg").write_bytes(patterns.photo("red", 9))

    result = system.sia("learn", name, folder, "--profile", "classic")
    assert result.returncode == 1
    assert "green/broken.JPG: " in result.stderr
    assert "loose.jpg: " in result.stderr
    assert "Passed over 2" in result.stderr
    assert "The same photo under two concepts" in result.stdout
    label = answer(system, name, "red").candidates[0].label
    assert unicodedata.normalize("NFC", label) == "rosé 赤"


def test_a_document_among_the_photos_is_named_and_never_uploaded(system, stripes, tmp_path):
    folder = patterns.folder(tmp_path / "examples")
    (folder / "red" / "invoice.pdf").write_bytes(b"%PDF-1.7")
    sent = []
    system.client.learn(stripes, folder, each=sent.append)
    [refused] = [each for each in sent if each.error]
    assert (refused.photo.file, refused.job) == ("red/invoice.pdf", None)
    assert refused.error.startswith("PDF files are not supported")


def test_learning_again_adds_only_what_is_new(system, stripes, tmp_path):
    sent, folder = [], patterns.folder(tmp_path / "examples", range(6), patterns.COLOURS)
    learned = system.client.learn(stripes, folder, each=sent.append)
    assert sum(each.job.result["new"] for each in sent) == 6
    assert (learned.fit.examples, learned.fit.profile) == (24, "classic")
    assert answer(system, stripes, "gold").concept.name == "gold"


def test_examples_and_concepts_can_be_removed(system, stripes):
    before = answer(system, stripes, "red")
    assert "17 examples" in system.sia("forget", stripes, "--example", "blue/0.jpg").stdout
    assert system.client.forget_concept(stripes, "red").fit.concepts == 2
    assert "red" not in [each.name for each in answer(system, stripes, "red", 51).candidates]
    [renewed] = (each for each in system.client.search("", stripes) if each.id == before.id)
    assert "red" not in [each.name for each in renewed.candidates]


def test_a_catalogue_can_take_the_place_of_folders(system, name, tmp_path):
    rows = ["File;Concept"]
    for concept in patterns.KNOWN:
        for number in range(4):
            (tmp_path / f"{concept}{number}.jpg").write_bytes(patterns.photo(concept, number))
            rows.append(f"{concept}{number}.jpg;Colour > {concept}")
    (tmp_path / "labels.csv").write_text("\r\n".join(rows))
    system.sia("learn", name, "--labels", tmp_path / "labels.csv", "--profile", "classic")
    assert answer(system, name, "green").concept.path[-2:] == ("Colour", "green")


def test_another_profile_describes_the_kept_images_again(system, stripes):
    old = answer(system, stripes, "red")
    system.client.feedback(old.id)
    assert system.client.fit(stripes, "fast").fit.examples == 19
    assert system.client.collection(stripes).profile == "fast"
    system.client.refresh(stripes)
    assert [each.id for each, _ in system.client.similar(b"", stripes, like=[old.id])] == [old.id]


def test_a_collection_can_start_from_a_vocabulary_alone(system, name):
    system.client.configure(name, profile="classic")
    assert system.client.load_ontology(name, VOCABULARY).fit is None
    first = answer(system, name, "red")
    assert first.verdict == "unknown"

    corrected = system.client.feedback(first.id, "red")
    assert corrected.concept.properties == {"temperature": ("high",)}
    assert answer(system, name, "red", 51).candidates[0].name == "red"


def test_a_newer_vocabulary_keeps_examples_and_corrections(system, stripes):
    corrected = system.client.feedback(answer(system, stripes, "gold").id, "red")
    learned = system.client.load_ontology(stripes, VOCABULARY + b"mauve,colour,\n")
    assert learned.fit.examples == 19
    assert [each.folder for each in learned.vocabulary.unmatched] == ["blue"]
    assert system.client.annotation(corrected.id).concept.path == (stripes, "colour", "warm", "red")

    removed = system.client.load_ontology(stripes, VOCABULARY).vocabulary.removed
    assert [each.label for each in removed] == ["mauve"]


def test_a_bad_vocabulary_or_override_changes_nothing(system, stripes):
    before = system.client.collection(stripes)
    with pytest.raises(BadInput):
        system.client.load_ontology(stripes, b"<html><body>Not found</body></html>")
    with pytest.raises(BadInput):
        system.client.learn(stripes, settings={"overrides": {"red": "zzzz"}, "wordnet": True})
    assert system.client.collection(stripes) == before


def test_the_ontology_downloads_as_owl_that_loads_again(system, stripes):
    system.client.load_ontology(stripes, VOCABULARY)
    owl = system.http.get(f"/v1/collections/{stripes}/ontology").content
    assert owl.count(b"hasCEDD rdf:resource") == 18
    system.client.configure(f"{stripes}-again", profile="classic")
    system.client.load_ontology(f"{stripes}-again", owl)
    again, first = (system.client.concept(each, "red") for each in (f"{stripes}-again", stripes))
    assert again.concept == first.concept


def test_the_starter_refuses_accurate_and_says_why(system):
    result = system.sia("learn", "dogs", "--profile", "accurate")
    assert result.returncode == 1
    assert "without the photos" in result.stderr


def test_evaluating_stores_nothing_and_teaches_nothing(system, stripes, tmp_path):
    before = system.client.collection(stripes)
    queries = patterns.folder(tmp_path / "queries", range(10, 14), patterns.COLOURS)
    result = system.sia("evaluate", stripes, queries, "--json", "--report", tmp_path / "report")
    evaluation = json.loads(result.stdout)
    assert (evaluation["queries"], evaluation["strangers"], evaluation["top1"]) == (12, 4, 1)
    assert "<svg" in (tmp_path / "report" / "index.html").read_text()
    patterns.folder(queries, [0])
    (queries / "loose.jpg").write_bytes(patterns.photo("red", 20))
    printed = system.sia("evaluate", stripes, queries).stdout
    for line in ("12 photos of known", "Top-1 100.0%", "examples already: 3", "no concept: 1"):
        assert line in printed
    assert system.client.collection(stripes) == before


def test_a_first_attempt_that_fails_leaves_no_collection(system, name, tmp_path):
    (tmp_path / "notes.csv").write_text("colour,shade\nred,dark\n")
    assert "'concept'" in system.sia("learn", name, "--ontology", tmp_path / "notes.csv").stderr
    assert name not in [each.name for each in system.client.collections()]
