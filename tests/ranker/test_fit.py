import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sia_ranker.fitting.duplicates import originals, scenes
from sia_ranker.fitting.fit import fit
from sia_ranker.index.examples import Example, wholes
from sia_ranker.space.distances import unit
from sia_shared.errors import BadInput
from sia_shared.wire.reports import Tuning
from tests.ranker.made_up import examples, image, taxonomy

SIZES = dict.fromkeys("abcde", 6)
TAXONOMY = taxonomy(SIZES)


@pytest.mark.parametrize("apt", ["vit", "csd"])
def test_the_weight_goes_to_the_one_descriptor_that_tells_concepts_apart(apt):
    model, report = fit(examples(SIZES, telling=[apt]), TAXONOMY, Tuning())
    assert report.weights[apt] > 0.5
    assert report.accuracy == max(report.descriptor_accuracy.values()) == 1
    assert model.answer([image("c", telling=[apt])], TAXONOMY)[0].votes[0].concept == "c"


def test_a_box_goes_with_its_whole_picture_only_if_that_is_an_example():
    cut = [("a", True), ("a", False), ("b", True), ("b", True), ("", False), ("", False)]
    given = [Example("", "", {}, picture=picture, boxed=boxed) for picture, boxed in cut]
    assert wholes(given).tolist() == [1, 1, 2, 3, 4, 5]


def test_held_out_accuracy_is_near_chance_on_noise_however_many_views():
    _, report = fit(examples(SIZES, telling=[], views=4), TAXONOMY, Tuning())
    assert report.held_out == 30
    assert report.descriptor_accuracy["vit"] < 0.45


def test_factors_silence_and_strengthen_descriptors():
    shown = examples(SIZES, telling=["vit", "csd"])
    _, silenced = fit(shown, TAXONOMY, Tuning(factors={"vit": 0}))
    _, strengthened = fit(shown, TAXONOMY, Tuning(factors={"ehd": 8}))
    assert (silenced.weights["vit"], silenced.accuracy) == (0, 1)
    assert strengthened.weights["ehd"] == strengthened.weights["vit"] == 0.5


@pytest.mark.parametrize(
    "bad", [{"precision": 1}, {"factors": {"dino": 1}}, {"factors": {"vit": float("nan")}}]
)
def test_bad_tuning_is_refused(bad):
    with pytest.raises(BadInput):
        Tuning(**bad)


def test_fitting_needs_an_example():
    with pytest.raises(BadInput, match="no examples"):
        fit([Example("n", "a", image("a"), negative=True)], TAXONOMY, Tuning())


def test_the_report_names_mislabelled_and_duplicated_examples():
    shown = examples(SIZES)
    shown += [
        Example("stray", "a", image("b"), file="a/stray.jpg"),
        replace(shown[12], id="twin"),
        replace(shown[18], id="torn", concept="e"),
    ]
    _, report = fit(shown, TAXONOMY, Tuning())
    suspects = {(s.example.id, s.looks_like) for s in report.mislabelled}
    assert suspects == {("stray", "b"), ("torn", "d")}
    assert [(d.first.id, d.second.id) for d in report.duplicates] == [("c/0", "twin")]
    assert [(d.first.id, d.second.id) for d in report.conflicts] == [("d/0", "torn")]
    assert {(c.concept, c.taken_for) for c in report.confused} == {("a", "b"), ("e", "d")}


def test_duplicates_are_found_among_more_examples_than_are_compared_at_once():
    points = unit(np.random.default_rng(0).standard_normal((3000, 64), np.float32))
    points[2990:] = points[:10]
    assert originals(points).tolist() == [*range(2990), *range(10)]


def test_examples_of_a_concept_that_share_their_colours_are_one_scene_up_to_half_of_it():
    angles = np.array([0, 0.1, 0.4, 1, 1.1, 1.5])
    colors = np.column_stack([np.cos(angles), np.sin(angles)])
    assert scenes(colors, np.array([0, 0, 0, 0, 1, 1])).tolist() == [0, 0, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "sizes", [{"a": 1}, {"a": 6}, {"a": 1, "b": 1}, {"a": 2, "b": 1}, {"a": 1, "b": 2, "c": 200}]
)
def test_each_concept_can_win_however_uneven_the_collection(sizes):
    model, _ = fit(examples(sizes), TAXONOMY, Tuning())
    *own, stranger = model.answer([*map(image, sizes), image("stranger")], TAXONOMY)
    assert [(answer.verdict, answer.concept) for answer in own] == [("match", c) for c in sizes]
    assert stranger.verdict == "unknown"


def test_a_concept_of_one_example_holds_its_own_against_a_close_one_of_many():
    sizes = {"kin+few": 1, "kin+many": 200, "b": 6}
    model, _ = fit(examples(sizes, noise=1.5), known := taxonomy(sizes), Tuning())
    answers = model.answer([image("kin+few", n, noise=1.5) for n in range(20)], known)
    assert sum(answer.votes[0].concept == "kin+few" for answer in answers) >= 19


@settings(max_examples=12)
@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 2), st.integers(1, 3)), min_size=1),
    st.sampled_from(["fast", "classic"]),
)
def test_any_mix_of_repeats_and_views_gives_plain_numbers(rows, profile):
    shown = [Example(str(n), c, image("a", shot, views=v)) for n, (c, shot, v) in enumerate(rows)]
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        model, report = fit(shown, TAXONOMY, Tuning(profile=profile))
        (answer,) = model.answer([image("a")], TAXONOMY)
    assert json.loads(json.dumps(asdict(report), allow_nan=False))["examples"] == len(rows)
    assert 0 <= sum(vote.probability for vote in answer.votes) <= 1.001
