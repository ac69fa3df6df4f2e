import math
from decimal import Decimal, localcontext

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats

from battlesim.kernel import Seed, distributions


def last_places_off(value, exact):
    with localcontext(prec=50):
        return abs(Decimal(value) - exact()) / Decimal(math.ulp(value))


@given(st.floats(min_value=5e-324, allow_infinity=False) | st.floats(0.5, 2))
@example(1.0)
@example(0.7071067811865475)
def test_log_is_within_two_units_in_the_last_place(x):
    assert last_places_off(distributions.log(x), Decimal(x).ln) <= 2


@given(st.floats(-745, 709.78) | st.floats(-1, 1))
@example(0.34657)
def test_exp_is_within_two_units_in_the_last_place(x):
    assert last_places_off(distributions.exp(x), Decimal(x).exp) <= 2


def test_exp_saturates():
    assert (distributions.exp(-1e9), distributions.exp(1e9)) == (0, math.inf)


@pytest.mark.parametrize("x", [0.0, -1.0, math.inf, math.nan])
def test_log_refuses_what_has_no_finite_logarithm(x):
    with pytest.raises(ValueError, match="above 0"):
        distributions.log(x)


@pytest.mark.parametrize(
    ("name", "arguments", "law"),
    [
        ("uniform", (3.0, 8.0), stats.uniform(3, 5)),
        ("exponential", (120.0,), stats.expon(scale=120)),
        ("normal", (1500.0, 300.0), stats.norm(1500, 300)),
        ("lognormal", (40.0, 30.0), stats.lognorm(math.sqrt(math.log(1.5625)), scale=40 / 1.25)),
        ("triangular", (1.0, 2.0, 5.0), stats.triang(0.25, 1, 4)),
        ("weibull", (60.0, 1.5), stats.weibull_min(1.5, scale=60)),
    ],
)
def test_draws_follow_their_law(name, arguments, law):
    stream = Seed(1).stream(name)
    draws = [getattr(distributions, name)(stream, *arguments) for _ in range(20_000)]
    assert stats.kstest(draws, law.cdf).pvalue > 0.001


def test_whole_includes_both_ends():
    stream = Seed(1).stream("dice")
    assert {distributions.whole(stream, -1, 4) for _ in range(200)} == {-1, 0, 1, 2, 3, 4}
