"""Prompts and choices."""

import pytest

import battlesim as bs

SKILLS = {
    "hit": {"target": "random_enemy", "effects": [{"damage": 10}]},
    "smash": {"target": "first_enemy", "cooldown_turns": 1, "chance": 0, "effects": [{"damage": 50}]},
    "bolt": {"target": "first_enemy", "cost": {"mana": 30}, "effects": [{"damage": 70}]},
    "quake": {"target": "all_enemies", "effects": [{"damage": 5}]},
    "wild": {"target": "random_enemy", "aim": False, "effects": [{"damage": 1}]},
    "finish": {"target": "weakest_enemy", "if": "b.hp < 500", "effects": [{"damage": 999}]},
    "raise": {"target": "dead_ally", "effects": [{"revive": 1}]},
    "melee": {"target": {"from": "front_row", "take": 1}, "effects": [{"damage": 2}]},
    "jeer": {"target": "first_enemy", "effects": [{"apply": "taunt"}]},
    "hush": {"target": "first_enemy", "effects": [{"apply": "silence"}]},
}
GAME = bs.load_content(
    {
        "rules": {"ties": "slot", "time_limit_ms": 9000},
        "pools": {"mana": {"max": 100, "start": 20}},
        "statuses": {"unseen": {"blocks": {"targeting": True}}},
        "skills": SKILLS,
        "spells": {"zap": {"cast_ms": 2500, "target": "first_enemy", "effects": [{"damage": 3}]}},
        "units": {"hero": {"stats": {"max_hp": 1000, "speed": 100}}, "post": {"stats": {"max_hp": 1000, "speed": 0}}},
    }
)
POST = {"template": "post"}


def request(skills=("smash", "hit"), foes=(POST, POST), **more):
    ours = {"manual": True, "spells": ["zap"], "units": [{"template": "hero", "skills": list(skills)}]}
    return {"seed": 1, "teams": [ours, {"units": list(foes)}], **more}


def at_prompt(*args, **more):
    return to_prompt(bs.LiveBattle(GAME, request(*args, **more), 10_000))


def to_prompt(live):
    while live.prompt is None:
        live.advance()
    return live


def hits(result):
    return [(event.target, event.amount) for event in bs.read_replay(result.replay).events if event.kind == "damage"]


def test_time_stops_at_a_manual_units_turn():
    live = bs.LiveBattle(GAME, request(), 10_000)
    segment = live.advance()
    assert (segment.start_ms, segment.end_ms, live.prompt.number, live.prompt.side, live.prompt.unit) == (
        0,
        2001,
        1,
        0,
        "a1",
    )
    assert bs.read_frames([live.header, *segment.frames]).events[-1].kind == "prompt"
    with pytest.raises(bs.RequestError, match="a1 is waiting for a choice"):
        live.advance()


def test_a_choice_is_played_and_recorded_and_chance_does_not_bind_it():
    live = at_prompt()
    assert live.choose(0, "smash", "b2").accepted
    assert to_prompt(live).choose(0, "hit", "b1").accepted
    assert to_prompt(live).choose(0, None).accepted
    live.finish()
    assert hits(live.result)[:2] == [("b2", 50), ("b1", 10)]
    assert live.result.record["choices"] == [
        {"unit": "a1", "skill": "smash", "target": "b2"},
        {"unit": "a1", "skill": "hit", "target": "b1"},
        {"unit": "a1"},
    ]
    assert bs.verify(GAME, live.result.record, live.result.replay).matches
    assert bs.explain(GAME, live.result.record).amounts[0][-1].amount == 50


def test_a_prompt_lists_the_options_and_says_why_the_others_are_unavailable():
    foes = [POST | {"passives": ["unseen"]}, POST, POST | {"row": "back", "hp": 400}]
    live = at_prompt(["smash", "bolt", "quake", "wild", "finish", "raise", "melee"], foes)
    options = {option.skill: option.targets for option in live.prompt.options}
    assert options == {"smash": ("b2", "b3"), "quake": (), "wild": (), "finish": ("b3",), "melee": ("b2",)}
    assert {each.skill: each.reason for each in live.prompt.unavailable} == {"bolt": "cost", "raise": "no_target"}
    assert [(cost.pool, cost.amount) for cost in live.prompt.unavailable[0].costs] == [("mana", 30)]
    live.choose(0, "smash")
    smash = to_prompt(live).prompt.unavailable[0]
    assert (smash.skill, smash.reason, smash.cooldown_turns) == ("smash", "cooldown", 1)


def test_a_silenced_skill_is_blocked():
    live = at_prompt(foes=[{"template": "hero", "stats": {"speed": 150}, "skills": ["hush"]}])
    assert [(each.skill, each.reason) for each in live.prompt.unavailable] == [("smash", "blocked")]


def test_a_prompt_shows_whom_a_taunt_would_send_the_skill_to():
    live = at_prompt(["hit", "quake"], [POST, {"template": "hero", "stats": {"speed": 150}, "skills": ["jeer"]}])
    assert [(each.targets, each.redirects) for each in live.prompt.options] == [(("b1", "b2"), ("b2", "b2")), ((), ())]
    live.choose(0, "hit", "b1")
    live.finish()
    assert hits(live.result)[0] == ("b2", 10)


def test_a_unit_with_no_option_is_not_prompted():
    live = bs.LiveBattle(GAME, request(["bolt"]), 10_000)
    assert live.advance().final and live.prompt is None


def test_a_units_own_setting_replaces_its_teams():
    asked = request()
    asked["teams"][0]["units"] = [{"template": "hero", "skills": ["hit"], "manual": manual} for manual in (False, None)]
    assert to_prompt(bs.LiveBattle(GAME, asked)).prompt.unit == "a2"


def test_only_its_own_side_gets_a_prompt():
    live = at_prompt()
    assert [live.prompt.frame in live.catch_up(side=side) for side in (0, 1, None)] == [True, False, False]
    (sent,) = bs.read_frames(live.catch_up(side=0)).prompts
    assert (sent.number, sent.unit, sent.skills) == (1, "a1", live.prompt.skills)


@pytest.mark.parametrize(
    ("side", "skill", "more", "code"),
    [
        (1, "hit", {}, "not_your_turn"),
        (0, "hit", {"prompt": 2}, "stale_prompt"),
        (0, "quake", {}, "unknown_skill"),
        (0, "bolt", {}, "skill_unavailable"),
        (0, "hit", {"target": "a1"}, "bad_target"),
        (0, "wild", {"target": "b1"}, "bad_target"),
        (0, None, {"target": "b1"}, "bad_target"),
    ],
)
def test_a_refused_choice_has_a_code_and_changes_nothing(side, skill, more, code):
    live = at_prompt(["bolt", "wild", "hit"])
    saved = live.save()
    assert (live.choose(side, skill, **more).refusal, live.save(), live.prompt.number) == (code, saved, 1)


def test_a_choice_can_be_retried_by_key_even_after_a_restore():
    live = at_prompt()
    first = live.choose(0, "hit", key="k")
    assert live.choose(0, "hit").refusal == "no_prompt"
    live = to_prompt(bs.LiveBattle.restore(GAME, live.save()))
    again = live.choose(0, "hit", key="k")
    assert (again, again.repeated, live.prompt.number) == (first, True, 2)
    assert live.choose(0, "smash", key="k").refusal == "key_reused"


def test_a_save_holds_the_open_prompt():
    live = at_prompt()
    assert bs.LiveBattle.restore(GAME, live.save()).prompt == live.prompt


@pytest.mark.parametrize("side", [0, 1])
def test_a_surrender_during_a_prompt_ends_the_battle_at_once(side):
    live = at_prompt()
    live.surrender(side)
    assert live.advance().final
    assert (live.result.winner, live.result.reason, hits(live.result)) == (1 - side, "surrender", [])


def test_prompts_do_not_move_a_cast_in_battle_time():
    result = bs.resolve_battle(GAME, request(casts=[{"side": 0, "spell": "zap", "at_ms": 2000}]))
    replay = bs.read_replay(result.replay)
    (spell,) = [event for event in replay.events if event.kind == "spell"]
    assert replay.state_at(spell.t).battle_ms == 4500


def test_the_ai_takes_over_when_the_choices_run_out():
    result = bs.resolve_battle(GAME, request(foes=[POST], choices=[{"skill": "smash"}]))
    assert [amount for _, amount in hits(result)] == [50, 10, 10, 10]


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ([{"skill": "smash"}] * 2, r"choices\[1\].*cooldown"),
        ([{"unit": "b1", "skill": "hit"}], r"choices\[0\].*turn of"),
        ([{}, {"skill": "quake"}], r"choices\[1\].*no skill"),
        ([{"skill": "hit", "target": "a1"}], r"choices\[0\].*cannot be aimed"),
        ([{}] * 5, r"choices\[4\].*left over"),
    ],
)
def test_an_illegal_or_left_over_choice_is_an_error_with_its_index(choices, said):
    for replay in True, False:
        with pytest.raises(bs.RequestError, match=said):
            bs.resolve_battle(GAME, request(choices=choices), replay=replay)


def test_a_study_of_a_manual_record_lets_the_ai_play():
    record = bs.resolve_battle(GAME, request(choices=[{"skill": "smash"}])).record
    assert bs.win_rate(GAME, record, runs=5, workers=1).runs == 5
