import json
from dataclasses import asdict

import pytest

from sia_ranker.evaluation.evaluate import calibration_error, evaluate, reliability
from sia_ranker.fitting.fit import fit
from sia_shared.wire.reports import Confusion, Tuning
from tests.ranker.made_up import examples, image, taxonomy

TAXONOMY = taxonomy("abcd")


def evaluated(sizes, queries):
    shown = examples(sizes)
    return evaluate(fit(shown, TAXONOMY, Tuning())[0], shown, queries, TAXONOMY, experiments=True)


@pytest.fixture(scope="module")
def found():
    labelled = [("a", "a"), ("b", "b"), ("a", "b"), ("d", "d"), ("x", None), ("a", None)]
    return evaluated(dict.fromkeys("abc", 6), [(image(look), truth) for look, truth in labelled])


def test_queries_are_counted_by_verdict_and_by_concept(found):
    assert (found.queries, found.top1, found.precision) == (4, 0.5, 0.6667)
    assert [each.count for each in found.verdicts.values()] == [3, 0, 1]
    figures = [(each.concept, each.top1, each.precision) for each in found.concepts]
    assert figures == [("a", 1, 0.5), ("b", 0.5, 1), ("d", 0, None)]
    assert Confusion(concept="b", taken_for="a", count=1) in found.confused


def test_strangers_are_counted_apart(found):
    assert found.stranger_verdicts == {"match": 0.5, "broader": 0, "unknown": 0.5}


def test_the_experiments_cover_each_descriptor_normalisation_and_vote(found):
    experiments = found.experiments
    *singles, combined = experiments.descriptors
    assert (len(singles), len(combined.precision), combined.precision[5]) == (8, 15, 0.6667)
    assert (experiments.tree[0].descriptor, experiments.weights["vit"]) == ("vit", 1)
    kinds = [each.name for each in experiments.normalizations]
    assert kinds == ["equal weights", "maximum", "linear", "gaussian"]
    assert [places[0] for places in experiments.votes.values()] == [0.6667] * 3


@pytest.mark.parametrize("queries", [[], [(image("a"), "a")]])
def test_the_smallest_evaluation_is_plain_json(queries):
    found = json.loads(json.dumps(asdict(evaluated({"a": 1}, queries)), allow_nan=False))
    assert found["top1"] == (1 if queries else None)


def test_calibration_error_is_the_mean_gap_over_bins():
    bins = reliability([(1.0, True), (0.9, False), (0.25, False), (0.25, True)])
    assert [(each.low, each.count) for each in bins] == [(0.2, 2), (0.9, 2)]
    assert calibration_error(bins) == (0.25 + 0.45) / 2
