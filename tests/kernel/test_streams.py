import os
import pickle
import struct
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from battlesim.kernel import Seed, Stream


def words(stream, count):
    return [stream.word() for _ in range(count)]


def test_the_generator_gives_the_reference_vector():
    # What xoshiro128plusplus.c gives from the state 1, 2, 3, 4, as published with the tests of Rust's rand_xoshiro.
    assert words(Stream(struct.pack("<4I", 1, 2, 3, 4)), 10) == [
        *(641, 1573767, 3222811527, 3517856514, 836907274),
        *(4247214768, 3867114732, 1355841295, 495546011, 621204420),
    ]


def test_a_stream_depends_on_its_seed_and_name_alone():
    seed = Seed(7)
    first = words(seed.stream("a"), 5)
    assert words(seed.stream("b"), 5) != first
    assert words(seed.stream("a"), 5) == words(Seed("7").stream("a"), 5) == first


def test_a_seed_and_a_name_cannot_run_together():
    assert Seed("a/b").stream("c").word() != Seed("a").stream("b/c").word()


@pytest.mark.parametrize(
    "stream_of", [lambda n: Seed(n).stream("damage"), lambda n: Seed(1).stream(f"unit {n}")], ids=["seeds", "names"]
)
def test_neighbours_give_unrelated_streams(stream_of):
    count = 4000
    drawn = np.array([words(stream_of(n), 4) for n in range(count)], dtype=np.int64)
    # Each bit of each early word differs from the neighbour's half the time: 4.5 standard errors for 128 checks.
    flips = ((drawn[1:] ^ drawn[:-1])[:, :, None] >> np.arange(32)) & 1
    assert np.abs(flips.mean(axis=0) - 0.5).max() < 4.5 * 0.5 / count**0.5
    assert stats.kstest(drawn[:, 0] / 2**32, "uniform").pvalue > 0.001
    # Nor is one stream another shifted along.
    assert len(np.unique(drawn)) >= drawn.size - 2


def test_below_is_even_where_a_plain_remainder_is_not():
    stream, count = Seed(1).stream("below"), 3 * 2**29
    drawn = [stream.below(count) for _ in range(9000)]
    assert stats.chisquare(np.bincount([value % 3 for value in drawn])).pvalue > 0.001
    assert stats.chisquare(np.bincount([value >> 29 for value in drawn])).pvalue > 0.001


@pytest.mark.parametrize("count", [0, -1, 2**31, 2**62])
def test_below_refuses_a_count_out_of_range(count):
    with pytest.raises(ValueError):
        Seed(1).stream("a").below(count)


def test_every_order_of_a_shuffle_is_as_likely():
    stream, seen = Seed(1).stream("shuffle"), Counter()
    for _ in range(6000):
        items = [0, 1, 2]
        stream.shuffle(items)
        seen[tuple(items)] += 1
    assert len(seen) == 6
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_weighted_follows_the_weights_above_zero():
    stream = Seed(1).stream("weighted")
    seen = Counter(stream.weighted([1, 0.0, 3.0, -2.0]) for _ in range(4000))
    assert set(seen) == {0, 2}
    assert stats.binomtest(seen[0], 4000, 0.25).pvalue > 0.001
    assert stream.weighted([0.0]) == -1


def test_chance_keeps_its_probability_and_a_certainty_draws_nothing():
    stream = Seed(1).stream("chance")
    assert (stream.chance(0), stream.chance(1)) == (False, True)
    assert stream.word() == Seed(1).stream("chance").word()
    assert stats.binomtest(sum(stream.chance(0.3) for _ in range(4000)), 4000, 0.3).pvalue > 0.001


def test_seeds_and_streams_can_be_sent_to_a_worker():
    seed = Seed("a:b/")
    stream = pickle.loads(pickle.dumps(seed)).stream("x")
    assert stream.word() == seed.stream("x").word()
    assert words(pickle.loads(pickle.dumps(stream)), 5) == words(stream, 5)


def test_a_stream_that_lies_deep_in_other_objects_is_freed_without_corrupting_memory():
    # The same goes for every class that is compiled as `acyclic`: see setup.py.
    code = """
from battlesim.kernel import Seed

for depth in range(120):
    held = Seed(1).stream("a")
    for _ in range(depth):
        held = [held]
"""
    subprocess.run([sys.executable, "-P", "-c", code], env=os.environ | {"PYTHONMALLOC": "debug"}, check=True)
