"""Each equation of the two papers, on a case worked out on paper."""

from math import log, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from sia_ranker.answering.calibration import Softmax, least_probability
from sia_ranker.answering.vote import average_retrieval_rank, best_match, max_occurrence
from sia_ranker.evaluation.experiments import curve
from sia_ranker.fitting.weights import Pairs, tree_weights
from sia_ranker.index.metric import weighted_sum
from sia_ranker.index.prototypes import Prototypes, feature_weights
from sia_ranker.space.distances import distances, scannable, unit
from sia_ranker.space.normalize import Gaussian, by_maximum, linear
from sia_ranker.space.whiten import Whitening
from sia_shared.domain.descriptors import DESCRIPTORS
from sia_shared.wire.reports import TreeNode


def distance(name, *beginnings):
    length = DESCRIPTORS[name].length
    a, b = scannable(name, np.array([np.pad(v, (0, length - len(v))) for v in beginnings]))
    return distances(name, a, b[None])[0]


def votes(ranked_labels):
    return np.arange(len(ranked_labels), dtype=np.float32)[None], np.array(ranked_labels)


@pytest.mark.parametrize(
    ("name", "a", "b", "expected"),
    [
        ("scd", [-255, 3, -2], [255, -4, -2], 517),
        ("csd", [0, 200], [255, 100], 355),
        ("ehd", [7, 0, 3], [1, 2, 3], 8),
        ("cld", [3, 0, 0, 4, 0, 0, 1, 0, 0, 2, 0, 1], [0], sqrt(18 + 16) + sqrt(2) + sqrt(16 + 2)),
        ("tamura", [18, 64, 1, 0], [2, 32, 0.5, 0.5], 16 / 32 + 32 / 128 + 1),
        ("cedd", [1, 1], [4, 0], 1 - 0.5 / (0.5 + 1 - 0.5)),
        ("fcth", [2, 4], [1, 2], 0),
        ("fcth", [0], [0], 0),
        ("fcth", [0], [3], 1),
    ],
)
def test_each_classic_descriptor_has_its_own_distance(name, a, b, expected):
    assert distance(name, a, b) == approx(expected, abs=1e-5)


@given(st.integers(0, 1000), st.floats(0, 3))
def test_the_cosine_of_bytes_is_close_to_that_of_floats(seed, noise):
    a, grain = np.random.default_rng(seed).standard_normal((2, DESCRIPTORS["vit"].length))
    b = a + noise * grain
    assert distance("vit", a, b) == approx(1 - unit(a) @ unit(b), abs=0.01)


def test_equations_3_1_to_3_3_normalise():
    found = np.array([2.0, 4, 4, 4, 5, 5, 7, 9])  # mean 5, deviation 2
    assert by_maximum(found)[[0, -1]] == approx([2 / 9, 1])
    assert linear(found, 2, 9)[[0, -1]] == approx([0, 7 / 8])
    assert Gaussian.of(found)(np.array([-1.0, 5, 8, 11])) == approx([0, 0.5, 0.75, 1])


def test_equation_3_4_weighs_only_the_descriptors_named():
    normalized = {"a": np.array([0.2]), "b": np.array([0.6]), "c": np.array([9.0])}
    assert weighted_sum({"a": 0.75, "b": 0.25}, normalized) == approx([0.3])


def test_equation_3_5_favours_high_and_frequent_tests():
    tests = [("a", 0), ("b", 1), ("c", 1), ("a", 2), (None, 3)]  # they count 3, 2, 2 and 1
    tree = [TreeNode(descriptor=name, depth=depth, pairs=1, similar=0) for name, depth in tests]
    assert tree_weights(tree) == approx({"a": 4 / 8, "b": 2 / 8, "c": 2 / 8})


def test_the_tree_tests_the_descriptor_that_separates_the_pairs():
    similar = np.arange(20) < 10
    pairs = Pairs.of({"idle": np.arange(20) % 2, "apt": np.where(similar, 0.2, 0.6)}, similar)
    root, near, far = pairs.tree(0.01)
    assert (root.descriptor, root.threshold, root.near, root.far) == ("apt", 0.4, 1, 2)
    assert (near.similar, far.similar, pairs.score(0.01)) == (1, 0, 1)


def test_equation_3_6_averages_each_concepts_best_three_ranks():
    tally = average_retrieval_rank(*votes([0, 1, 1, 1, 0, 0, 1, 0]))
    assert tally.labels.tolist() == [[1, 0]]
    assert tally.avr[0] == approx([(2 + 3 + 4) / 3, (1 + 5 + 6) / 3])


def test_a_tie_in_avr_goes_to_the_best_match():
    tally = average_retrieval_rank(*votes([1, 0, 0, 2, 1, 1, 0, 2, 2]))
    assert (tally.labels[0].tolist(), tally.avr[0, :2].tolist()) == ([1, 0, 2], [4, 4])


def test_a_lone_example_counts_as_three_in_a_row():
    assert average_retrieval_rank(*votes([0, 1, 0, 0])).avr[0] == approx([8 / 3, 3])


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(0, 5)), min_size=1, max_size=30))
def test_avr_equals_the_plain_calculation(rows):
    ranks = {}
    for rank, (_, label) in enumerate(sorted(rows, key=lambda row: row[0]), 1):
        ranks.setdefault(label, []).append(rank)
    padded = {label: [*r, r[-1] + 1, r[-1] + 2][:3] for label, r in ranks.items()}
    expected = sorted(padded, key=lambda label: (sum(padded[label]), padded[label][0]))
    found, labels = np.array(rows).T
    assert average_retrieval_rank(found[None] / 4, labels).labels[0].tolist() == expected


def test_best_match_and_max_occurrence():
    ranked = votes([2, 0, 1, 1, 0, *[3] * 10, *[1] * 20])
    assert best_match(*ranked)[0, :3].tolist() == [2, 0, 1]
    assert max_occurrence(*ranked)[0].tolist() == [3, 0, 1, 2]


def test_equation_4_1_averages_precision_and_recall():
    found = curve("", np.array([[1, 0], [0, 1]]), relevant=np.array([[2], [4]]))
    assert (found.precision, found.recall) == ((0.5, 0.5), (0.25, 0.375))


def test_equation_1_weighs_features_common_here_and_rare_elsewhere():
    weights = feature_weights(np.array([[3, 3, 0], [0, 4, 1]]), sizes=np.array([3, 4]))
    assert weights[0] == approx([4 / 5 * log(8 / 1), 4 / 5 * log(8 / 5), 1 / 5 * log(8 / 2)])


def test_a_prototype_is_the_mean_of_its_examples_and_feedback_moves_it():
    rows, labels = np.array([[1, 0], [0, 1], [1, 0]], np.float32), np.zeros(3, int)
    empty = Prototypes.empty(Whitening(np.zeros(2), np.eye(2)), rows, labels)
    three = empty.moved(rows, labels, 1)
    two = three.moved(rows[:1], labels[:1], 1, sign=-1)
    assert unit(three.raw)[0] == approx(np.array([2, 1]) / sqrt(5))
    assert unit(two.raw)[0] == approx(np.array([1, 1]) / sqrt(2))
    assert (three.occurrences.tolist(), two.occurrences.tolist()) == (
        [[2, 1, 0, 0]],
        [[1, 1, 0, 0]],
    )


def test_whitening_discounts_what_varies_within_a_concept():
    rows = np.array([[1, 1], [-1, 1], [1, -1], [-1, -1]], np.float32)  # variances 2 and 0
    matrix = Whitening.of("vit", rows, np.array([0, 0, 1, 1])).matrix
    assert matrix == approx(np.diag([(0.4 * 2 + 0.6) ** -0.5, 0.6**-0.5]))


def test_the_softmax_leaves_a_share_for_none_of_the_concepts():
    softmax = Softmax(temperature=1 / log(2), farthest=9)  # odds halve with each step of the root
    assert softmax(np.array([1.0, 4])) == approx([4 / 7, 2 / 7])


def test_the_threshold_for_a_match_stops_where_too_many_were_wrong():
    chances = np.linspace(1, 0.8, 101)
    assert least_probability(chances, np.arange(101) < 50, 0.95) == approx(chances[52])
    assert least_probability(chances / 2, np.ones(101, bool), 0.95) == approx(0.7)
