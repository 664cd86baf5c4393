import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from sia_shared.domain.intervals import Estimate, corrected_count, effective, share


@given(st.integers(0, 200), st.integers(0, 200))
def test_a_share_has_the_exact_binomial_interval(hits, misses):
    found = share(hits, hits + misses)
    if hits + misses == 0:
        assert found == Estimate()
    else:
        exact = binomtest(hits, hits + misses).proportion_ci()
        assert (found.low, found.high) == pytest.approx(exact, abs=1e-4)


def test_labels_of_one_photo_count_as_one_trial():
    assert effective(3, [1, 1, 0, 1, 1]) == (3, 4)
    assert effective(9, [3, 3, 3, 3]) == (3, 4)


def test_a_count_is_exact_if_all_was_audited_and_anything_if_nothing_was():
    assert corrected_count(10, 30, (7, 10), (2, 30)) == Estimate(estimate=9, low=9, high=9)
    assert corrected_count(10, 30, (0, 0), (0, 0)) == Estimate(estimate=10, low=0, high=40)
    assert corrected_count(0, 0, (0, 0), (0, 0)) == Estimate(estimate=0, low=0, high=0)


@pytest.mark.parametrize(("size", "common"), [(300, 0.05), (5000, 0.02), (5000, 0.5)])
def test_a_corrected_count_is_unbiased_and_its_interval_holds(size, common):
    random = np.random.default_rng(0)
    shows = random.random(size) < common
    counted = random.random(size) < np.where(shows, 0.6, 0.02)
    found = []
    for _ in range(300):
        audited = random.permutation(size) < 150
        groups = [(shows[audited & g].sum(), (audited & g).sum()) for g in (counted, ~counted)]
        found.append(corrected_count(counted.sum(), (~counted).sum(), *groups))
    assert np.mean([each.low <= shows.sum() <= each.high for each in found]) >= 0.95
    assert np.mean([each.estimate for each in found]) == pytest.approx(shows.sum(), rel=0.08)
