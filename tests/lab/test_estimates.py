import math
import random

import pytest
from scipy import stats

from battlesim.lab import Estimate, mean_of, mean_of_sums, ratio_of, share_of


def test_a_mean_has_students_interval():
    samples = [3, 9, 4, 4, 12, 7]
    expected = stats.ttest_1samp(samples, 0).confidence_interval()
    for estimate in mean_of(samples), mean_of_sums(6, 39, 315):
        assert (estimate.value, estimate.low, estimate.high) == pytest.approx((6.5, *expected))


def test_one_sample_bounds_nothing():
    assert mean_of([5]).to_data() == {"value": 5, "low": None, "high": None}
    assert ratio_of([10, 0], [2, 0]) == Estimate(5, -math.inf, math.inf)


def test_equal_samples_give_their_value_exactly():
    assert mean_of([0.1] * 3) == Estimate(0.1, 0.1, 0.1)


@pytest.mark.parametrize("successes", [0, 1, 17, 40])
def test_a_share_has_wilsons_interval(successes):
    estimate = share_of(successes, 40)
    assert (estimate.low, estimate.high) == pytest.approx(stats.binomtest(successes, 40).proportion_ci(method="wilson"))


def test_a_ratio_covers_its_value_95_times_in_100():
    # A run has 1 to 9 members and each has the run's size as its value, so the mean member has E[n²] / E[n].
    rng = random.Random(1)
    studies = [[rng.randint(1, 9) for _ in range(60)] for _ in range(1000)]
    covered = sum(ratio_of([n * n for n in sizes], sizes).covers(285 / 45) for sizes in studies)
    assert 925 <= covered <= 970


def test_an_estimate_formats_with_its_interval():
    assert f"{Estimate(0.5, 0.25, 0.75):.0%}" == "50% (25% to 75%)"
