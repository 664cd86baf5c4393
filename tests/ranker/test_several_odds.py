"""A facet of several: its probabilities and thresholds, from lists that may be incomplete."""

from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit, logit

from sia_ranker.answering.calibration import first_left_out
from sia_ranker.several import completeness
from sia_ranker.several.calibration import Outcome, raised_thresholds
from sia_ranker.several.completeness import shown_completeness
from sia_ranker.several.fit import fit
from sia_ranker.several.scale import LISTED, MISSING, REJECTED, Cases, Prior, Scale
from sia_shared.wire.reports import Tuning
from tests.ranker.made_up import image, taxonomy
from tests.ranker.scenes import (
    BOTH,
    KNOWN,
    NAMED,
    PARENTS,
    SCENES,
    WORDS,
    archive,
    labels,
    names,
    pairs,
    shown,
)


def test_keywords_left_out_of_the_lists_are_found_all_the_same(monkeypatch):
    random, scenes = np.random.default_rng(0), [*SCENES[6:], *map("+".join, combinations(WORDS, 3))]
    every = (each for scene in scenes for shot in range(1, 5) for each in shown(scene, shot))
    kept, present = [each for each in every if random.random() < 0.6], pairs(scenes)
    model, report = fit(kept, KNOWN, Tuning())
    found = pairs(labels(model, scenes))
    assert found <= present
    assert len(found) > 0.8 * len(present)
    assert report.several.precision < 0.85 < 0.94 < report.several.likely_precision
    assert 0.6 < report.several.completeness < 0.85
    assert report.several.overlooked
    assert all(each.looks_like in each.example.file for each in report.several.overlooked)

    monkeypatch.setattr(completeness, "LOWEST", 1)
    assert len(pairs(labels(fit(kept, KNOWN, Tuning())[0], scenes))) < len(found) / 2


def test_a_rejection_is_stronger_evidence_than_a_missing_keyword():
    scores = np.linspace(-3, 3, 400)
    rows, one = np.column_stack([np.ones(400), scores]), np.zeros(400, int)
    prior = Prior(np.array([0.0, 4.0]), np.ones(2))

    def chance(kind):
        said = np.where(scores < 0, MISSING, np.tile([LISTED, kind], 200))
        return Scale.fitted(prior, Cases(rows, one, said), 0.5)(rows, one)[270]

    assert chance(MISSING) > 0.9 > 0.5 > chance(REJECTED)


def listing(count, ceiling, seed=0):
    """Chances, and lists in which a case is listed by its chance times the ceiling."""
    random = np.random.default_rng(seed)
    chances = expit(random.normal(-2, 6, count))
    return chances, (random.random(count) < ceiling * chances).astype(int)


def test_many_trials_show_incomplete_lists_and_few_do_not():
    assert 0.7 < shown_completeness(*listing(5000, 0.7), [3] * 500) < 0.8
    assert shown_completeness(*listing(10, 0.7), [3]) == 1


@pytest.mark.parametrize("seed", range(5))
def test_weak_evidence_is_not_taken_for_incomplete_lists(seed):
    chances, _ = listing(400, 1, seed)
    said = np.random.default_rng(seed).random(400) < expit(logit(chances) / 6 - 1)
    assert shown_completeness(chances, said.astype(int), [3] * 40) > 0.9


def test_lists_of_one_keyword_each_are_complete_however_the_surest_cases_fail():
    """A third of the photos look like another word, which is no sign that they show both."""
    examples = [
        each
        for at, look in enumerate(WORDS)
        for shot in range(12)
        for each in shown(look, shot, [WORDS[at - (shot % 3 == 0)]])
    ]
    found = fit(examples, taxonomy(WORDS), Tuning())[1].several
    assert found.completeness == 1
    assert found.likely_precision == found.precision


def test_the_scale_recovers_the_true_odds_from_incomplete_lists():
    chances, said = listing(20_000, 0.7)
    rows, one = np.column_stack([np.ones(20_000), logit(chances) / 3 + 1]), np.zeros(20_000, int)
    found = Scale.fitted(Prior(np.zeros(2), np.full(2, 5)), Cases(rows, one, said), 0.7)
    assert [found.weights[0] + found.offsets[0], found.weights[1]] == pytest.approx([-3, 3], 0.1)


def test_a_concept_clearly_under_the_aim_gets_a_threshold_of_its_own():
    """Of twenty labels each, one concept's five least sure are wrong, and the other's two."""
    chances, places = np.tile(np.linspace(0.61, 0.99, 20), 2), np.arange(40)
    trials = SimpleNamespace(labels=places // 20, said=(places % 20 >= 5 - places // 20 * 3) * 1)
    outcome = Outcome(trials, chances, np.zeros(40), completeness=1, least=0.6)
    assert raised_thresholds(outcome, 0.95) == {0: pytest.approx(0.69)}


def test_equal_chances_pass_or_fail_together():
    assert first_left_out(np.full(4, 0.7), np.array([1, 1, 0, 0]), 0.95, 0.9) == 0.9


def test_a_name_that_fits_too_many_photos_is_held_back_though_it_has_one_example():
    known = taxonomy([*WORDS, "pram"], PARENTS)
    examples = [*archive(2, **BOTH), *shown("car", 7, ["pram"], **BOTH)]
    model, _ = fit(examples, known, NAMED, names(known, {"pram": "car"}))
    assert set(model.rules.raised) == {"pram"}
    lax = replace(model, rules=replace(model.rules, raised={}))
    assert labels(lax, ["car"], known, **BOTH) == ["car+pram"]
    assert labels(model, ["car"], known, **BOTH) == ["car"]
    assert labels(model, ["car"], known, shot=7, **BOTH) == ["car+pram"]


def test_labels_are_as_precise_as_aimed_at_where_images_are_unclear():
    examples, scenes, given_at = archive(4, noise=3.2), SCENES * 8, {}
    for aim in (0.8, 0.97):
        model, _ = fit(examples, KNOWN, Tuning(precision=aim))
        answers = model.answer([image(s, n + 500, noise=3.2) for n, s in enumerate(scenes)], KNOWN)
        right = [
            any(vote.concept in KNOWN.ancestors(word) for word in scene.split("+"))
            for scene, answer in zip(scenes, answers, strict=True)
            for vote in answer.present
        ]
        assert np.mean(right) > aim - 0.03
        given_at[aim] = len(right)
    assert given_at[0.8] > given_at[0.97] > 40
