"""Queues that have no honest number."""

import json
import math
import re

import pytest
from queue_scenario import CYCLE, DUEL, FIVES, LADDER, ROLE_QUEUE, queue

import battlesim as bs

FEW_TANKS = {"tank": 10, "healer": 20, "damage": 70}


def estimate(settings, **options):
    return bs.estimate_wait(settings, workers=1, precision=0.2, **options)


@pytest.mark.parametrize(
    ("settings", "cause", "matched"),
    [
        (queue(FIVES, online=9, **CYCLE), "9 online can never fill the 10 seats", 0),
        (queue(FIVES, arrivals_per_s=1, parties={2: 1}), "Parties of 2 never add up to teams of 5", 0),
        (queue(ROLE_QUEUE, online=50, roles={"tank": 1, "damage": 3}, **CYCLE), "for healer, and only 0%", 0),
        (queue(ROLE_QUEUE, arrivals_per_s=1, roles=FEW_TANKS), "20% of seats are for tank, and only 10%", 0.5),
        (queue(ROLE_QUEUE, arrivals_per_s=1, roles={"tank": 1, "healer": 1, "damage": 3}), "none to spare", 1),
        # Each solo completes a team with one four, so 10% of solos seat 50%.
        (queue(FIVES, arrivals_per_s=1, parties={1: 10, 4: 90}), "at most 50% of arrivals", 0.5),
        (queue(FIVES, online=50, regions={"eu": 9, "oce": 1}, **CYCLE), "10% of the players.*online in oce", 1),
        (queue(DUEL, {"window": 0}, arrivals_per_s=1, rating=LADDER), "window stops at 0", 0),
    ],
)
def test_an_unstable_queue_gives_its_cause_and_no_wait(settings, cause, matched):
    wait = estimate(settings)
    assert not wait.stable
    assert re.search(cause, wait.cause)
    assert wait.mean_s.low == wait.p95_s.low == math.inf
    assert wait.matched.value == pytest.approx(matched, abs=0.04)
    assert json.loads(json.dumps(wait.to_data(), allow_nan=False))["mean_s"]["value"] is None


def test_growth_that_no_formula_foresees_is_found_by_running_longer():
    def slow(tickets, now_s):
        return [[tickets[:1], tickets[1:2]]] if len(tickets) > 1 else []

    wait = estimate(queue(DUEL, {"tick_s": 200}, arrivals_per_s=0.2), matcher=slow)
    assert not wait.stable
    assert "grows without bound" in wait.cause
    assert wait.matched.value == pytest.approx(0.05, abs=0.01)


def test_those_who_time_out_make_a_shortage_stable_and_are_counted():
    wait = estimate(queue(ROLE_QUEUE, {"timeout_s": 300}, arrivals_per_s=1, roles=FEW_TANKS))
    assert wait.stable
    assert wait.timed_out.value == pytest.approx(0.5, abs=0.02)
    assert wait.groups["role"]["tank"].matched.value == 1
    assert wait.worst()[:2] == ("role", "damage")


def test_a_closed_population_turns_a_shortage_into_long_waits():
    # Tanks play back to back and set the pace, so the 140 damage players share the 60 seats that 20 tanks open.
    wait = estimate(queue(ROLE_QUEUE, online=200, roles=FEW_TANKS, **CYCLE))
    roles = wait.groups["role"]
    assert roles["damage"].mean_s.value + 1020 == pytest.approx(
        (roles["tank"].mean_s.value + 1020) * 140 / 60, rel=0.02
    )


def test_a_run_is_lengthened_when_waits_dwarf_the_matches():
    # Two tanks make one match in 2 s, so each of 600 damage players gets one of six seats every 200 s.
    wait = estimate(queue(ROLE_QUEUE, online=604, match_s=2, roles={"tank": 2, "healer": 2, "damage": 600}))
    assert wait.groups["role"]["damage"].p50_s.value == pytest.approx(198, rel=0.01)
    assert not wait.groups["role"]["damage"].thin


def test_a_first_run_in_which_nobody_joins_again_is_lengthened():
    # Ten ratings that are all different meet only when the window has crept across them.
    rules = {"window": {"start": 0, "per_s": 0.01}}
    wait = estimate(queue(FIVES, rules, online=10, match_s=1, rating={"uniform": [0, 110]}))
    assert wait.mean_s.value == pytest.approx(90 / 0.01, rel=0.1)  # the expected range of ten is 9/11 of the span


def test_nine_players_who_time_out_are_never_matched():
    wait = estimate(queue(FIVES, {"timeout_s": 900}, online=9, **CYCLE))
    assert (wait.matched.value, wait.mean_s.value, wait.p50_s.value) == (0, 900, math.inf)
    assert "never fill" in wait.cause


def test_a_few_left_waiting_are_not_dropped():
    settings = queue(DUEL, {"window": 10}, online=200, rating={"samples": [0] * 499 + [999]}, **CYCLE)
    wait = estimate(settings)
    assert wait.stable
    assert wait.stranded.value > 0
    assert wait.mean_s.high == math.inf
    assert "lower bound" in wait.notes[0]
