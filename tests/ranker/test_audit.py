"""What an audit reports, and how it tightens thresholds, on made-up answers."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest

from sia_ranker.answering.thresholds import Thresholds, matches
from sia_ranker.evaluation.audit import audit_facet
from sia_ranker.evaluation.auditing import Checked, Sample, audited
from sia_ranker.evaluation.truth import Truth
from sia_ranker.facets.fit import fit_facets
from sia_ranker.index.examples import Example
from sia_shared.domain.answer import Answer, Vote
from sia_shared.domain.audit import Draw
from sia_shared.domain.records import UNANSWERED
from sia_shared.domain.taxonomy import Facet
from sia_shared.wire.reports import Tuning
from tests.ranker.made_up import examples, image, taxonomy

CONCEPTS = "abcdefgh"
KNOWN = taxonomy(CONCEPTS)
SEVERAL = msgspec.structs.replace(KNOWN, declared=(Facet("concept", "root", several=True),))


def match(concept, familiarity=0.7):
    return Answer("match", concept, 0.99, (Vote(concept, 0.99, 1),), (), {}, 0, familiarity)


def labels(**chances):
    votes = tuple(Vote(iri, chance, None) for iri, chance in chances.items())
    return Answer(
        "match", votes[0].concept, votes[0].probability, votes, (), {}, 0, 0, present=votes
    )


def audit(photos, known=KNOWN, **options):
    """Each photo is an answer, and the letters of its true concepts."""
    truths = [Truth.of(shown, known) for _, shown in photos]
    return audit_facet([a for a, _ in photos], truths, known.facets[0], known, 0.95, **options)


def uploads(count, strangers, gap, seed=0):
    """Strangers are matched to two of the concepts, and are less familiar by `gap` deviations."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        is_stranger = random.random() < strangers
        concept = CONCEPTS[random.integers(2 if is_stranger else len(CONCEPTS))]
        familiarity = 0.1 * random.normal(7 - gap * is_stranger)
        yield match(concept, familiarity), "" if is_stranger else concept


def precision(photos, thresholds):
    kept = [a.concept in shown for a, shown in photos if thresholds.applied(a).concept]
    return np.mean(kept)


@pytest.mark.parametrize(("strangers", "gap"), [(0.06, 0), (0.2, 0), (0.2, 1.5)])
def test_the_interval_holds_although_the_same_sample_chose_the_thresholds(strangers, gap):
    every, held, reached = list(uploads(1200, strangers, gap)), [], []
    for draw in range(60):
        drawn = np.random.default_rng(draw).choice(len(every), 100)
        thresholds, found = audit([every[at] for at in drawn])
        reached.append(true := precision(every, thresholds))
        held.append(found.precision.low <= round(true, 4) <= found.precision.high)
    assert np.mean(held) >= 0.95
    assert np.mean(reached) >= 0.95


def test_a_large_audit_certifies_thresholds_that_keep_most_right_matches():
    thresholds, found = audit(list(uploads(1500, 0.2, 2)))
    assert (found.result, found.precision.low >= 0.95) == ("certified", True)
    assert found.untightened.precision.high < 0.85
    assert found.recall.estimate > 0.75
    assert precision(list(uploads(3000, 0.2, 2, seed=1)), thresholds) >= 0.95
    assert thresholds.own["a"] > thresholds.own.get("c", thresholds.usual)


@pytest.mark.parametrize(
    ("right", "wrong", "result"),
    [
        (200, 0, "certified"),
        (70, 1, "likely"),
        (9, 0, "too few"),
        (3, 3, "too few"),
        (0, 0, "too few"),
    ],
)
def test_thresholds_stay_unless_the_aim_is_missed(right, wrong, result):
    photos = [(match("a", 0.8), "a")] * right + [(match("a", 0.4), "")] * wrong
    thresholds, found = audit([*photos, (UNANSWERED, "")])
    assert (thresholds, found.untightened, found.result) == (Thresholds(), None, result)


def test_thresholds_stay_and_the_aim_is_missed_if_nothing_tells_mistakes_apart():
    photos = [(match("a", n / 100), "a" if n % 3 else "b") for n in range(90)]
    thresholds, found = audit(photos)
    assert (thresholds, found.result, found.precision.estimate) == (Thresholds(), "missed", 0.6667)


def test_the_report_has_each_concept_with_enough_photos_and_the_wrong_matches():
    photos = [(match("a"), "a")] * 5 + [(match("a"), "b"), (match("c"), ""), (UNANSWERED, "a")]
    _, found = audit(photos)
    assert (found.right, found.matches, found.found, found.shown) == (5, 7, 5, 7)
    [listed] = found.concepts
    assert (listed.label, listed.precision.estimate, listed.recall.estimate) == (
        "a",
        0.8333,
        0.8333,
    )
    assert [(e.label, e.taken_for) for e in found.confused] == [("b", "a"), ("none of these", "c")]


def test_a_concept_that_the_checker_could_not_name_is_left_out():
    photos = [(match("a"), "a")] * 20 + [(match("h", 0.3), "")] * 20
    thresholds, found = audit(photos, unaudited={"h"})
    assert (thresholds, found.precision.estimate, found.unaudited) == (Thresholds(), 1, ("h",))


def test_several_labels_are_tightened_one_by_one_and_count_as_one_photo():
    photos = [
        (labels(a=0.99 - n / 1e4, b=0.98 - n / 1e4, c=0.6 + n / 1e3), "abd") for n in range(60)
    ]
    thresholds, found = audit(photos, SEVERAL)
    assert (found.untightened.precision.estimate, found.precision.estimate) == (0.6667, 1)
    assert [vote.concept for vote in matches(thresholds.applied(photos[0][0]))] == ["a", "b"]
    assert found.result == "likely"
    assert (found.confused[0].label, found.confused[0].stopped) == ("d", 60)


def test_a_match_that_is_too_weak_becomes_unknown_and_keeps_its_candidates():
    weak = Thresholds(0.5, {"a": 1}).applied(match("a"))
    assert (weak.verdict, weak.concept, weak.votes) == ("unknown", None, match("a").votes)
    assert Thresholds(0.5, {"a": 1}).applied(match("b")) == match("b")


def test_teaching_with_the_mistakes_that_an_audit_found_does_not_improve_its_figures():
    def fit(shown):
        return fit_facets(shown, KNOWN, Tuning(), {})

    def scored(shown):
        sample = Sample(Draw(0, 100), len(photos), photos)
        return audited(fit(shown), shown, fit, sample, KNOWN, 0.95)[1]

    shown = examples(dict.fromkeys("ab", 6))
    photos = [Checked(image("a", n), {"concept": frozenset("aaaaabb"[n])}) for n in range(7)]
    taught = [Example(f"again/{n}", "b", photos[n].vectors) for n in (5, 6)]
    [[echo]] = fit(shown + taught).answers([photos[5].vectors], KNOWN)
    before, after = scored(shown), scored(shown + taught)
    assert (echo.concept, before.right, before.matches, before.held_out) == ("b", 5, 7, 0)
    assert (after.matches - after.right, after.held_out) == (2, 2)
    assert "a precision of 71.4% (5 of 7; 95% CI" in before.sentence

    photos[0] = replace(photos[0], gave={shown[0].id, "forgotten"})
    assert scored(shown).held_out == 1
