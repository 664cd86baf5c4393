"""Feedback, regions, templates, search and discovery."""

import io
import subprocess
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sia
from sia import Template
from sia_shared.errors import BadInput
from tests import harness, needs, patterns

DOG = files("sia") / "samples" / "dog.jpg"


def answer(system, name, concept, number, **options):
    file = f"{concept}/{number}.jpg"
    return system.client.annotate(patterns.photo(concept, number), name, file=file, **options)


def test_a_correction_is_seen_by_the_next_job_on_every_replica(system, stripes):
    command = [*harness.SIA, "serve", "ranker"]
    with subprocess.Popen(command, env=harness.environment(home=system.home)) as replica:
        try:
            harness.eventually(lambda: system.client.status().queues[2].workers == 2)
            photo = patterns.photo("gold", 1)
            for number in range(6):
                first = system.client.annotate(photo, stripes, file=f"before {number}")
            system.client.feedback(first.id, "blue")
            alike = patterns.resaved(photo)
            later = [system.client.annotate(alike, stripes, file=f"{n}") for n in range(6)]
        finally:
            replica.terminate()
    assert {(each.concept.name, each.source) for each in later} == {("blue", "machine")}


def test_feedback_counts_once_and_can_be_undone(system, stripes):
    first = answer(system, stripes, "red", 30)
    for _ in range(2):
        corrected = system.client.feedback(first.id, "green")
    assert (corrected.concept.name, corrected.source, corrected.confidence) == (
        "green",
        "person",
        1,
    )
    assert b"green" in system.client.mpeg7(first.id)
    assert system.client.collection(stripes).examples == 19

    undone = system.client.undo(first.id)
    assert (undone.concept, undone.source) == (first.concept, "machine")
    assert system.client.collection(stripes).examples == 18
    assert answer(system, stripes, "red", 30).concept.name == "red"


def test_a_rejection_keeps_the_image_from_that_concept(system, stripes):
    first = answer(system, stripes, "red", 31)
    rejected = system.client.feedback(first.id, relevant=False)
    assert rejected.rejected == (first.concept.iri,)
    alike = system.client.annotate(patterns.resaved(patterns.photo("red", 31)), stripes)
    assert first.concept not in (rejected.concept, alike.concept)


def test_the_machine_never_overwrites_a_person(system, stripes):
    first = answer(system, stripes, "red", 32)
    system.client.feedback(first.id, "blue")
    system.client.fill(first.id, Template(place=("here",)))
    system.client.fit(stripes)
    assert system.client.catch_up(stripes) == system.client.annotation(first.id).revision
    for each in (system.client.annotation(first.id), answer(system, stripes, "red", 32)):
        assert (each.concept.name, each.source, each.template.place) == (
            "blue",
            "person",
            ("here",),
        )


def test_a_refit_follows_feedback(system, stripes):
    system.client.feedback(answer(system, stripes, "red", 33).id, "red")
    harness.eventually(lambda: system.client.learned(stripes).fit.examples == 19)


def test_an_ambiguous_name_is_refused(system, name, tmp_path):
    patterns.folder(tmp_path / "all" / "a", range(3), ["red", "green"])
    patterns.folder(tmp_path / "all" / "b", range(3, 6), ["red"])
    system.client.learn(name, tmp_path / "all", profile="classic")
    with pytest.raises(BadInput, match="several concepts"):
        system.client.feedback(answer(system, name, "red", 9).id, "red")


def test_two_dogs_are_two_regions(system, dogs30, tmp_path):
    def clearest(breed):
        outcomes = system.client.annotate_many(needs.data("dogs30/queries") / breed, dogs30)
        return max(outcomes, key=lambda each: each.annotation.candidates[0].probability).path

    breeds = ("n02110958-pug", "n02107683-Bernese_mountain_dog")
    halves = [Image.open(clearest(breed)).resize((400, 360)) for breed in breeds]
    (tmp_path / "in" / "a").mkdir(parents=True)
    Image.fromarray(np.hstack(halves)).save(tmp_path / "in" / "a" / "1.jpg")

    result = system.sia("annotate", tmp_path / "in", "-c", dogs30, "--regions", "--masks", tmp_path)
    assert result.returncode == 0, result.stderr
    assert Image.open(tmp_path / "a" / "1.jpg.png").size == (800, 360)
    [annotation] = system.client.search("file:a/1.jpg pug", dogs30)
    [relation] = annotation.relations
    left, right = (
        annotation.regions[at].concept.label for at in (relation.subject, relation.object)
    )
    assert (left, relation.relation, right) == ("pug", "left of", "Bernese mountain dog")
    assert system.client.mpeg7(annotation.id).count(b"<StillRegion") == 2


def test_a_drawn_region_is_refined_and_can_become_an_example(system, stripes):
    annotation = system.client.annotate(DOG, stripes)
    drawn = system.client.draw(
        annotation.id, (110, 200, 230, 360), background=[((115, 205), (125, 205))]
    )
    [region] = drawn.regions
    mask = np.array(Image.open(io.BytesIO(system.client.mask(annotation.id, 0))))
    assert region.drawn and mask.shape == (576, 768)
    assert mask[400, 200] and not mask[205, 120] and not mask[100, 600]

    system.client.feedback(annotation.id, "red", region=0)
    assert [each.box for each in system.client.examples(stripes) if each.box] == [region.box]
    assert system.client.annotate(DOG, stripes).regions[0].concept.name == "red"
    assert system.client.erase(annotation.id, 0).regions == ()
    assert system.client.collection(stripes).examples == 18


def test_what_is_written_is_suggested_for_similar_images(system, stripes):
    first, second, other = (
        answer(system, stripes, c, n) for c, n in [("red", 1), ("red", 2), ("blue", 3)]
    )
    system.sia("template", first.file, "place=beach", "activity=swim", "-c", stripes)
    assert b"beach" in system.client.mpeg7(first.id)

    suggestions = system.client.template(second.id)
    assert suggestions.written == Template()
    assert ("place", "beach") in [(each.field, each.text) for each in suggestions.suggested]
    assert system.client.concept(stripes, "red").template.place == ("beach",)
    assert [each.id for each in system.client.search("place:beach", stripes)] == [first.id]

    system.client.fill(other.id, Template(place=("beach",), activity=("swim",)))
    unrelated = answer(system, stripes, "blue", 4)
    alike = system.client.similar(collection=stripes, like=[first.id], by="description")
    best, *middle, last = (each.id for each, _ in alike)
    assert (best, set(middle), last) == (first.id, {other.id, second.id}, unrelated.id)

    system.client.delete(first.id)
    assert system.client.concept(stripes, "red").template == Template()


def test_words_complete_from_wordnet(system):
    assert "sleep" in system.client.complete("activity", "snore")[0].entails


@pytest.mark.parametrize("order", ["oldest", "newest", "review"])
def test_pages_cover_every_match_once(system, stripes, tmp_path, order):
    outcomes = list(
        system.client.annotate_many(patterns.folder(tmp_path / "up", range(20, 45)), stripes)
    )
    answer(system, stripes, "gold", 1)
    system.client.feedback(outcomes[0].annotation.id, "blue")
    stored = list(system.client.answers("", stripes))
    every = [each.id for each in system.client.search("", stripes, order=order, page_size=7)]
    assert len(every) == len(set(every)) == (75 if order == "review" else 76)
    reds = {each.id for each in system.client.search("red", stripes, order=order, page_size=7)}
    assert reds == {each.id for each in stored if each.concept and each.concept.name == "red"}


def test_a_rare_concept_is_found_through_its_index(system, stripes, tmp_path):
    list(system.client.annotate_many(patterns.folder(tmp_path / "up", range(40), ["red"]), stripes))
    blues = [answer(system, stripes, "blue", number).id for number in range(5)]
    assert [each.id for each in system.client.search("blue", stripes, page_size=2)] == blues


def test_search_by_example_pages_and_follows_the_store(system, stripes, tmp_path):
    list(system.client.annotate_many(patterns.folder(tmp_path / "up", range(20, 25)), stripes))

    def found(**options):
        hits = system.client.similar(patterns.photo("green", 99), stripes, page_size=4, **options)
        return [each for each, _ in hits]

    assert [each.file[:5] for each in found()[:5]] == ["green"] * 5
    assert len(found()) == 15
    assert {each.file[:3] for each in found(query="file:red")} == {"red"}
    system.client.delete(found()[0].id)
    twin = answer(system, stripes, "green", 99)
    assert (found()[0].id, len(found())) == (twin.id, 15)
    assert twin.id not in [each.id for each in found(unlike=[twin.id])]


def test_a_discovered_group_becomes_a_concept(system, stripes, tmp_path):
    uploads = patterns.folder(tmp_path / "up", range(20, 40))
    patterns.folder(uploads, range(12), ["gold"])
    list(system.client.annotate_many(uploads, stripes))
    groups = system.client.discover(stripes)
    [gold] = groups
    assert (gold.size, {file.partition("/")[0] for file in gold.typical}) == (12, {"gold"})

    result = system.sia("discover", "--group", gold.id, "--name", "gold")
    assert result.returncode == 0, result.stderr
    assert answer(system, stripes, "gold", 50).concept.label == "gold"
    system.client.fit(stripes)
    assert answer(system, stripes, "gold", 51).concept.label == "gold"


def test_confirming_a_photo_again_brings_back_its_forgotten_example(system, stripes):
    client, photo = system.client, answer(system, stripes, "red", 61)
    client.feedback(photo.id, "blue")
    [taught] = [each.id for each in client.examples(stripes) if each.file == photo.file]
    client.forget_example(stripes, taught)
    client.fill(photo.id, Template(place=("Kyoto",)))
    assert taught not in [each.id for each in client.examples(stripes)]
    client.feedback(photo.id)
    assert taught in [each.id for each in client.examples(stripes, "blue")]


def test_an_image_is_never_ranked_against_the_example_that_it_gave(system, stripes):
    first = answer(system, stripes, "red", 60)
    system.client.feedback(first.id, "blue")
    again = answer(system, stripes, "red", 60)
    assert (again.concept.name, again.candidates[0].name) == ("blue", "red")
    assert min(each.distance for each in again.explanation.examples) > 0
    undone = system.client.undo(first.id)
    assert (undone.source, undone.concept.name) == ("machine", "red")


def test_uploading_again_keeps_the_regions_and_answers_them_afresh(system, stripes, tmp_path):
    client, photo = system.client, Path(sia.__file__).with_name("samples") / "horses.jpg"
    first = client.annotate(photo, stripes, regions=True)
    drawn, mask = client.draw(first.id, (20, 20, 200, 200)), client.mask(first.id)
    assert len(drawn.regions) == len(first.regions) + 1 > 1
    client.learn(stripes, patterns.folder(tmp_path / "more", concepts=["gold"]))

    again = client.annotate(photo, stripes)
    assert [each.box for each in again.regions] == [each.box for each in drawn.regions]
    assert (client.mask(first.id), again.revision) == (mask, client.collection(stripes).revision)
    assert all("gold" in [c.name for c in region.candidates] for region in again.regions)
