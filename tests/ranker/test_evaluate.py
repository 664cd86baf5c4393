import json
from dataclasses import asdict, replace

import msgspec
import pytest

from sia_ranker.evaluation.evaluate import evaluate
from sia_ranker.evaluation.figures import calibration_error, figures, reliability, with_rankings
from sia_ranker.evaluation.truth import Truth, truths
from sia_ranker.facets.fit import fit_facets
from sia_shared.domain.answer import Vote
from sia_shared.domain.records import UNANSWERED
from sia_shared.domain.taxonomy import Facet
from sia_shared.wire.evaluation import Evaluation
from sia_shared.wire.reports import Confusion, Tuning
from tests.ranker.made_up import examples, image, taxonomy

TAXONOMY = taxonomy("abcd")


def with_facets(known, *facets):
    return msgspec.structs.replace(known, declared=facets)


def evaluated(shown, trials, known=TAXONOMY):
    """Each trial is an image, and the paths of its folders between spaces."""
    filed = [(each, [tuple(path.split("/")) for path in said.split()]) for each, said in trials]
    return evaluate(fit_facets(shown, known, Tuning(), {}), shown, filed, known, experiments=True)


@pytest.fixture(scope="module")
def found():
    shown = examples(dict.fromkeys("abc", 6))
    labelled = [("a", "a"), ("b", "b"), ("a", "b"), ("d", "d"), ("x", "x"), ("a", "gadwall")]
    left_out = [(shown[0].vectors, "a"), (shown[7].vectors, "b"), (image("c"), "")]
    return evaluated(shown, [*((image(look), truth) for look, truth in labelled), *left_out])


def test_queries_are_counted_by_verdict_and_by_concept(found):
    assert (found.queries, found.top1, found.recall) == (4, 0.5, 0.5)
    assert [each.count for each in found.verdicts.values()] == [3, 0, 1]
    rates = [(each.concept, each.top1, each.recall) for each in found.concepts]
    assert rates == [("a", 1, 1), ("b", 0.5, 0.5), ("d", 0, 0)]
    assert Confusion(concept="b", taken_for="a", count=1) in found.confused


def test_a_match_for_a_stranger_is_wrong_in_every_precision(found):
    assert found.stranger_verdicts == {"match": 0.5, "broader": 0, "unknown": 0.5}
    assert (found.precision, found.verdicts["match"].precision) == (0.5, 0.5)
    assert ([each.precision for each in found.concepts], found.stranger_matches) == (
        [0.3333, 1, None],
        {"a": 1},
    )


def test_examples_and_photos_without_a_concept_are_left_out_and_counted(found):
    assert (found.examples, found.unlabelled, found.queries + found.strangers) == (2, 1, 6)
    shown = examples({"a": 2, "b": 2})
    nothing = evaluated(shown, [(each.vectors, each.concept) for each in shown])
    assert (nothing.examples, nothing.queries, nothing.top1, nothing.precision) == (
        4,
        0,
        None,
        None,
    )


def test_the_experiments_cover_each_descriptor_normalisation_and_vote(found):
    experiments = found.experiments
    *singles, combined = experiments.descriptors
    assert (len(singles), len(combined.precision), combined.precision[5]) == (8, 15, 0.6667)
    assert (experiments.tree[0].descriptor, experiments.weights["vit"]) == ("vit", 1)
    kinds = [each.name for each in experiments.normalizations]
    assert kinds == ["equal weights", "maximum", "linear", "gaussian"]
    assert [places[0] for places in experiments.votes.values()] == [0.6667] * 3


def test_the_smallest_evaluation_is_plain_json():
    found = evaluated(examples({"a": 1}), [(image("a"), "a")])
    plain = json.loads(json.dumps(asdict(found), allow_nan=False))
    assert (plain["top1"], msgspec.convert(plain, Evaluation)) == (1, found)


def test_each_facet_is_scored_on_the_photos_that_have_a_label_in_it():
    parents = {"a": ("shape",), "b": ("shape",), "r": ("hue",), "g": ("hue",)}
    known = with_facets(taxonomy("", parents), Facet("shape", "shape"), Facet("hue", "hue"))
    shown = [
        replace(each, id=f"{each.id} {concept}", concept=concept)
        for each in examples(dict.fromkeys(["a+r", "a+g", "b+r", "b+g"], 4))
        for concept in each.concept.split("+")
    ]
    trials = {"a+r": "shape/a hue/r", "b+g": "shape/b hue/r", "a+g": "a", "b+r": "b hue/teal"}
    found = evaluated(shown, [(image(look), said) for look, said in trials.items()], known)
    rows = [(e.facet, e.queries, e.strangers, e.unlabelled, e.top1) for e in found.facets.values()]
    assert rows == [("shape", 4, 0, 0, 1), ("hue", 2, 1, 1, 0.5)]
    assert (found.facet, found.top1) == ("shape", 1)


def test_a_stranger_is_of_the_kinds_that_its_folders_name():
    known = taxonomy("", {"gala": ("apple",), "apple": ("fruit",)})
    [truth] = truths([("fruit", "apple", "jazz")], known).values()
    assert truth == Truth((), frozenset({"apple", "fruit", "root"}))


def test_several_labels_get_precision_recall_and_mean_average_precision():
    known = with_facets(TAXONOMY, Facet("concept", "root", several=True))
    chances = [{"a": 0.9, "b": 0.8}, {"a": 0.7, "b": 0.2}, {"a": 0.6, "b": 0.3}, {"b": 0.1}]
    answers = []
    for each in chances:
        votes = tuple(Vote(iri, chance, None) for iri, chance in each.items())
        present = tuple(vote for vote in votes if vote.probability > 0.5)
        given = {"verdict": "match", "concept": "a", "present": present} if present else {}
        answers.append(msgspec.structs.replace(UNANSWERED, votes=votes, **given))
    shown = [Truth.of(each, known) for each in ("ab", "b", "a", "")]
    found = with_rankings(figures(answers, shown, known, "fast"), chances, shown)
    assert (found.precision, found.recall, found.strangers) == (0.75, 0.75, 1)
    assert [each.average_precision for each in found.concepts] == [0.8333, 0.8333]
    assert found.mean_average_precision == 0.8333
    assert found.confused == (Confusion(concept="b", taken_for="a", count=1),)


def test_calibration_error_is_the_mean_gap_over_bins():
    bins = reliability([(1.0, True), (0.9, False), (0.25, False), (0.25, True)])
    assert [(each.low, each.count) for each in bins] == [(0.2, 2), (0.9, 2)]
    assert calibration_error(bins) == (0.25 + 0.45) / 2
