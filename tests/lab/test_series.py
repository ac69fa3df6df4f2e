import json
import math

import numpy as np
import pytest

from battlesim.lab.series import after_burn_in, convergence, steady_mean


def relaxing(random, runs, length, memory):
    """Series that start at 0 and settle around 10, each value keeping the share `memory` of the last one's error."""
    series = np.zeros((runs, length))
    for step in range(1, length):
        series[:, step] = 10 + memory * (series[:, step - 1] - 10) + random.normal(0, 0.3, runs)
    return series


def test_the_burn_in_is_left_out():
    assert after_burn_in([9, 9, 1, 2], 2) == [1, 2]
    assert steady_mean([[9, 1, 3], [9, 4, 4]], burn_in=1).value == 3


def test_the_interval_covers_the_steady_level_with_a_burn_in_and_misses_it_without():
    studies = relaxing(np.random.default_rng(1), 3000, 100, 0.8).reshape(300, 10, 100).tolist()
    assert 0.91 < np.mean([steady_mean(runs, burn_in=40).covers(10) for runs in studies]) < 0.99
    assert np.mean([steady_mean(runs, burn_in=0).covers(10) for runs in studies]) < 0.05


@pytest.mark.parametrize("start", [[], [500], [500] * 3])
def test_the_check_compares_the_third_quarter_with_the_last(start):
    check = convergence([[*start, 0, 0, 0, 0, 99, 101, 103, 105]])
    assert (check.earlier, check.later, check.drift.value, check.converged) == (100, 104, 4, True)
    assert json.loads(json.dumps(check.to_data(), allow_nan=False))["drift"]["low"] is None
    assert convergence([[*start, 0, 0, 0, 0, 99, 101, 103, 105]], tolerance=0.03).verdict == "drifting"


@pytest.mark.parametrize(("memory", "verdict"), [(0.8, "converged"), (0.995, "drifting")])
def test_a_quick_relaxation_has_converged_and_a_slow_one_has_not(memory, verdict):
    assert convergence(relaxing(np.random.default_rng(1), 100, 200, memory)).verdict == verdict


def test_noise_that_cancels_out_does_not_pass_for_rest():
    assert convergence([[0, 0, 5, 15], [0, 0, 15, 5]]).verdict == "unclear"


def test_a_series_around_zero_needs_an_absolute_tolerance():
    assert not convergence([[5, 1, 0.001, -0.001]]).converged
    assert convergence([[5, 1, 0.001, -0.001]], absolute=0.01).converged
    assert convergence([[5, 1, 0, 0]]).converged


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: after_burn_in([1, 2], 2), "leave a sample"),
        (lambda: after_burn_in([1, 2], -1), "0 or more"),
        (lambda: steady_mean([[1, 2]]), "burn_in"),
        (lambda: convergence([]), "one run"),
        (lambda: convergence([1, 2, 3, 4]), "a list of runs"),
        (lambda: convergence([[1, 2, 3]]), "4 samples"),
        (lambda: convergence([[1, 2, 3, math.nan]]), "not finite"),
        (lambda: convergence([[1, 2, 3, 4]], tolerance=-1), "tolerance"),
    ],
)
def test_what_cannot_be_judged_is_refused(misuse, message):
    with pytest.raises((TypeError, ValueError), match=message):
        misuse()
