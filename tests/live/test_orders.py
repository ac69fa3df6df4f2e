"""Ultimates, substitutions and Auto, ordered in real time."""

import pytest

import battlesim as bs

NOVA = {"ultimate": True, "target": "first_enemy", "cost": {"energy": 40}, "cooldown_ms": 3000}
GAME = {
    "rules": {"ties": "slot", "time_limit_ms": 9000, "swap_cooldown_ms": 5000},
    "pools": {"energy": {"max": 100, "start": 100}},
    "skills": {
        "hit": {"target": "first_enemy", "effects": [{"damage": 10}]},
        "nova": NOVA | {"effects": [{"damage": "a.atk"}]},
        "other": NOVA | {"effects": [{"damage": 1}]},
        "daze": {"target": "first_enemy", "effects": [{"apply": "stun", "duration_ms": 9000}]},
    },
    "units": {
        "hero": {"stats": {"max_hp": 1000, "speed": 100, "atk": 77}, "skills": ["nova", "hit"]},
        "post": {"stats": {"max_hp": 1000, "speed": 0}},
    },
}
CONTENT = bs.load_content(GAME)
HERO, POST = {"template": "hero"}, {"template": "post"}


def battle(manual, foes=(POST, POST), content=CONTENT, **team):
    teams = [{"manual": manual, "units": [HERO], **team}, {"units": list(foes)}]
    live = bs.LiveBattle(content, {"seed": 1, "teams": teams}, 1500)
    live.advance()
    return live


def events(live, kind):
    live.finish()
    assert bs.resolve_battle(live._content, live.result.record).replay == live.result.replay
    return [event for event in bs.read_replay(live.result.replay).events if event.kind == kind]


def actions(live):
    return [(event.t, event.skill) for event in events(live, "action") if event.actor == "a1"]


def test_an_ultimate_lands_after_what_has_been_sent_with_the_heros_stats_and_takes_no_turn():
    live = battle("ultimates")
    assert live.order(0, "a1", "nova", "b2").lands_at_ms == 1500
    assert actions(live) == [(1500, "nova"), (2000, "hit"), (4000, "hit"), (6000, "hit"), (8000, "hit")]
    assert (live.result.units[2].hp, live.result.units[0].pools) == (1000 - 77, {"energy": 60})


def test_one_that_cannot_be_used_by_then_is_accepted_and_fizzles_at_no_cost():
    live = battle("ultimates", [{"template": "hero", "stats": {"speed": 140}, "skills": ["daze"]}])
    assert live.order(0, "a1", "nova").accepted
    assert [(event.t, event.unit, event.what, event.reason) for event in events(live, "fizzle")] == [
        (1500, "a1", "nova", "unable")
    ]
    assert (live.result.units[0].pools, live.result.units[0].cooldowns_ms) == ({"energy": 100}, {"nova": 0})


def test_a_second_order_within_the_cooldown_fizzles():
    live = battle("ultimates")
    assert live.order(0, "a1", "nova").accepted and live.order(0, "a1", "nova").accepted
    assert len(events(live, "fizzle")) == 1


def test_during_a_prompt_it_lands_at_once_and_the_prompt_comes_again():
    live = battle(True)
    live.advance()
    assert [option.skill for option in live.prompt.skills] == ["hit"]
    live.order(0, "a1", "nova")
    segment = live.advance()
    assert (segment.start_ms, segment.end_ms, live.prompt.number, live.prompt.unit) == (2001, 2002, 2, "a1")
    assert bs.read_frames(live.catch_up()).state_at(2001).units["b1"].hp == 1000 - 77


def test_an_ultimate_that_wins_during_a_prompt_ends_the_battle():
    live = battle(True, [POST | {"hp": 77}])
    live.advance()
    live.order(0, "a1", "nova")
    assert live.advance().final and live.result.winner == 0


def test_the_ai_fires_it_before_its_action_and_on_auto():
    automatic = [(2000, "nova"), (2000, "hit"), (4000, "hit"), (6000, "nova"), (6000, "hit"), (8000, "hit")]
    assert actions(battle(False)) == automatic
    for manual in True, "ultimates":
        live = battle(manual)
        live.set_auto(0, True)
        assert actions(live) == automatic


def test_auto_can_be_switched_on_during_a_prompt_and_off_again():
    live = battle(True)
    live.advance()
    live.set_auto(0, True)
    live.advance()
    assert live.prompt is None and bs.read_frames(live.catch_up()).state_at(3000).sides[0].auto
    live.set_auto(0, False)
    live.advance()
    assert live.prompt.at_ms == 4002


def test_ai_rules_say_when_an_ultimate_is_fired():
    hero = GAME["units"]["hero"] | {"ai": [{"skill": "nova", "if": "time > 5000"}]}
    content = bs.load_content(GAME | {"units": GAME["units"] | {"hero": hero}})
    assert [t for t, skill in actions(battle(False, content=content)) if skill == "nova"] == [6000]


def test_the_replay_has_a_button_with_its_cost_and_cooldown():
    live = battle("ultimates")
    live.order(0, "a1", "nova")
    live.finish()
    replay = bs.read_replay(live.result.replay)
    before, after = (replay.state_at(t).units["a1"].ultimates[0] for t in (0, 1500))
    assert (before.skill, before.aim, before.costs[0].amount, before.ready_ms, after.ready_ms) == (
        "nova",
        "enemy",
        40,
        0,
        4500,
    )


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ((0, "b1", "nova"), "unknown_unit"),
        ((0, "nobody", "nova"), "unknown_unit"),
        ((0, "a1", "hit"), "unknown_skill"),
        ((0, "a1", "other"), "unknown_skill"),
        ((0, "a1", "nova", "a1"), "bad_target"),
    ],
)
def test_an_order_that_could_never_be_obeyed_is_refused(arguments, code):
    assert battle(True).order(*arguments).refusal == code


def test_an_order_can_be_retried_by_key():
    live = battle("ultimates")
    assert live.order(0, "a1", "nova", key="k") == live.order(0, "a1", "nova", key="k")
    assert (live.set_auto(0, True, key="k").refusal, events(live, "fizzle")) == ("key_reused", [])


def test_a_player_orders_a_substitution_and_must_wait_for_the_next():
    live = battle(False, reserves=[POST])
    assert battle(False).swap(0, "a1", "a2").refusal == "no_reserves"
    assert live.swap(0, "a1", "a2").accepted and live.swap(0, "a2", "a1").accepted
    assert [(event.t, event.unit) for event in events(live, "enter")] == [(1500, "a2")]
    assert len(events(live, "fizzle")) == 1


def test_swapping_out_the_prompted_unit_ends_its_turn():
    live = battle(True, reserves=[POST])
    live.advance()
    live.swap(0, "a1", "a2")
    assert actions(live) == []


@pytest.mark.parametrize("change", [{"cost": {}, "cooldown_ms": 0}, {"windup_ms": 5}])
def test_an_ultimate_needs_a_price_and_has_no_wind_up(change):
    with pytest.raises(bs.ContentError, match="an ultimate"):
        bs.load_content(GAME | {"skills": GAME["skills"] | {"nova": NOVA | change}})
