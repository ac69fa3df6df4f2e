import json
import math

import numpy as np
import pytest
from scipy import stats

from battlesim.lab import Estimate
from battlesim.lab.paired import compare_paired


@pytest.mark.parametrize("samples", [[0.1, 0.7, 1e17, -3.3], [2.5], np.array([True, False])])
def test_identical_samples_differ_by_exactly_zero(samples):
    comparison = compare_paired(samples, samples)
    assert (comparison.difference, comparison.verdict) == (Estimate(0, 0, 0), "identical")
    assert json.loads(json.dumps(comparison.to_data(), allow_nan=False))["difference"]["high"] == 0


def test_the_interval_is_that_of_the_paired_t_test():
    new, old = np.random.default_rng(1).normal(size=(2, 12))
    difference = compare_paired(new, old).difference
    assert (difference.low, difference.high) == pytest.approx(tuple(stats.ttest_rel(new, old).confidence_interval()))


def test_pairing_finds_a_small_change_under_shared_noise():
    random = np.random.default_rng(1)
    shared = random.normal(0, 10, 2000)
    new, old = shared + 0.2 + random.normal(0, 1, 2000), shared + random.normal(0, 1, 2000)
    comparison = compare_paired(new, old)
    assert comparison.difference.covers(0.2)
    assert (comparison.verdict, compare_paired(old, new).verdict) == ("higher", "lower")
    assert comparison.narrowing == pytest.approx(math.sqrt(2 * 101 / 2), rel=0.07)


@pytest.mark.parametrize(("new", "old"), [([1, 0], [0, 1]), ([5], [1])])
def test_differences_that_cancel_or_a_single_pair_prove_nothing(new, old):
    assert compare_paired(new, old).verdict == "unclear"


@pytest.mark.parametrize(
    ("new", "old", "message"), [([1], [1, 2], "as many"), ([], [], "one sample"), ([math.nan], [1], "not finite")]
)
def test_samples_that_cannot_be_paired_are_refused(new, old, message):
    with pytest.raises(ValueError, match=message):
        compare_paired(new, old)
