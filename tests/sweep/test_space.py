import numpy
import pytest

import battlesim as bs
from battlesim.cli import typed
from battlesim.sweep import Span
from battlesim.sweep.space import points_of


def values(axis, samples=None, seed="1"):
    return [point["x"] for point in points_of({"x": axis}, samples, seed)]


def test_a_grid_holds_every_combination_once():
    assert points_of({"a": [1, 2, 1], "b": ["x", {"k": 1}]}, None, "1") == [
        {"a": a, "b": b} for a in (1, 2) for b in ("x", {"k": 1})
    ]


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        (Span(0.1, 0.5, 0.1), [0.1, 0.2, 0.3, 0.4, 0.5]),
        (Span(1, 4), [1, 2, 3, 4]),
        (Span(100, 195), [*range(100, 200, 10), 195]),
        (Span(0, 1), [tenth / 10 for tenth in range(11)]),
        (numpy.arange(3), [0, 1, 2]),
    ],
)
def test_a_range_gives_round_numbers(axis, expected):
    assert repr(values(axis)) == repr(expected)


def test_a_latin_hypercube_has_one_point_in_each_slice_of_each_axis():
    points = points_of({"share": Span(0, 1), "count": Span(100, 199), "kind": ["a", "b"]}, 50, "1")
    assert sorted(int(point["share"] * 50) for point in points) == list(range(50))
    assert sorted((point["count"] - 100) // 2 for point in points) == list(range(50))
    assert sum(point["kind"] == "a" for point in points) == 25
    assert values(Span(0, 1), 5) == values(Span(0, 1), 5) != values(Span(0, 1), 5, "2")


@pytest.mark.parametrize("axis", [[], "abc", 3, [float("nan")], [object()], Span(2, 1), Span(0, 1, 0), range(10**12)])
def test_a_bad_axis_is_refused(axis):
    with pytest.raises(bs.RequestError, match="x"):
        values(axis)


def test_a_huge_grid_is_refused_at_once():
    with pytest.raises(bs.RequestError, match="limit is 10,000"):
        points_of({name: range(1000) for name in "abcdef"}, None, "1")


def test_typed_lists_and_ranges():
    assert typed.listed("x", "100,200, 7%,slow,null,{exponential: 60},a.atk * 2") == [
        *(100, 200, 0.07, "slow", None, {"exponential": 60}, "a.atk * 2")
    ]
    assert typed.listed("x", "0,0.5,1") == [0, 0.5, 1]
    assert typed.ranged("x", "-5 .. 5:2.5") == (-5, 5, 2.5)
    assert typed.ranged("x", "10%..30%:5%") == (0.1, 0.3, 0.05)
    assert typed.ranged("x", "1,-2") is None


@pytest.mark.parametrize("text", ["1,000,2,000", "0,5;1,5", "0,5 1,5", "0,5..1,5", "10-20", "1;2;3", "1...5", "[1"])
def test_text_that_could_be_misread_is_refused(text):
    with pytest.raises(bs.RequestError):
        typed.ranged("x", text) or typed.listed("x", text)
