"""Reserves."""

import battlesim as bs

from scenario import battle, dummy, unit


def with_bench(allies, reserves, enemies, **more):
    units = {each["id"]: each["template"] for each in reserves}
    skills = {id: skill for each in reserves for id, skill in each["skills"].items()}
    team = {"reserves": [each["entry"] for each in reserves]}
    return battle(allies, enemies, units=units, skills=skills, teams=(team, {}), **more)


SWAP = {"swap": "next", "to": "self"}


def test_a_reserve_takes_the_slot_of_a_unit_that_falls_and_the_side_loses_with_its_last():
    fight = with_bench([dummy("first", max_hp=1)], [dummy("second", max_hp=1)], [unit("foe", uses={"damage": 9})])
    assert [(event.t, event.unit, event.state.slot) for event in fight.events("enter")] == [(2000, "second", 0)]
    assert [fight.at(t, "second").life for t in (1999, 2000, 4000)] == ["bench", "alive", "dead"]
    assert (fight.result.winner, fight.result.duration_ms) == (1, 4000)


def test_reserves_come_before_the_next_wave():
    team = {"reserves": [{"template": "weak", "id": "reserve"}], "waves": [[{"template": "weak", "id": "wave"}]]}
    fight = battle([dummy("weak", max_hp=1)], [unit("foe", uses={"damage": 9})], teams=(team, {}))
    assert [event.unit for event in fight.events("enter")] == ["reserve", "wave"]


def test_a_unit_keeps_its_hp_and_pools_on_the_bench_and_nothing_reaches_it():
    first = unit("first", opens_with=[{"damage": 300, "to": "self"}, {"pool": "mana", "add": 7, "to": "self"}, SWAP])
    foe = unit("foe", speed=80, target="all_enemies", opens_with={"damage": 50})
    fight = with_bench([first], [unit("second", opens_with=SWAP)], [foe], pools={"mana": {"max": 9}})
    assert fight.times("enter") == [2000, 4000]
    assert (fight.unit("first").hp, fight.unit("first").pools, fight.unit("second").hp) == (700, {"mana": 7}, 950)
    assert fight.turn_times("first")[:2] == [2000, 6000]


def test_statuses_wait_on_the_bench():
    poison = {"apply": "dot", "with": {"damage": 5}, "to": "self"}
    fight = with_bench([unit("first", opens_with=[poison, SWAP])], [unit("second", opens_with=SWAP)], [dummy()])
    assert (fight.times("damage"), fight.times("status_end")) == ([5000, 6000, 7000], [7000])


def test_auras_and_triggers_are_off_on_the_bench():
    watch = {"on": "after_damage", "source": "allies", "effects": [{"cue": "seen"}]}
    banner = {"modifiers": [{"to": "allies", "add": {"atk": 5}}], "triggers": [watch]}
    herald = unit("herald", speed=80, passives=["banner"], opens_with=SWAP)
    hitter = unit("hitter", atk=10, uses={"damage": "a.atk"})
    fight = with_bench(
        [herald, hitter], [unit("second", opens_with=SWAP)], [dummy()], statuses={"banner": banner}, until=6001
    )
    assert (fight.damage_to("dummy"), fight.times("cue")) == ([15, 10, 15], [2000, 6000])


def test_a_reserve_enters_full_under_an_aura_and_starts_only_once():
    statuses = {
        "banner": {"modifiers": [{"to": "allies", "add": {"max_hp": 500}}]},
        "arrival": {
            "triggers": [
                {"on": "battle_start", "effects": [{"cue": "start"}]},
                {"on": "after_swap", "effects": [{"cue": "swap"}]},
            ]
        },
    }
    allies = [unit("first", uses=SWAP), dummy("herald", passives=["banner"])]
    fight = with_bench(
        allies, [unit("second", uses=SWAP, passives=["arrival"])], [dummy()], statuses=statuses, until=6001
    )
    assert (fight.unit("second").hp, fight.unit("second").max_hp) == (1500, 1500)
    assert [(event.t, event.cue) for event in fight.events("cue")] == [(2000, "start"), (2000, "swap"), (6000, "swap")]


def test_a_swap_can_name_a_tag_and_force_an_enemy_out_and_fizzles_with_no_reserve():
    reserves = [dummy("plain"), dummy("tank", template={"tags": ["sturdy"]})]
    fight = with_bench([dummy("first")], reserves, [unit("foe", uses={"swap": "sturdy"})], until=4001)
    assert ([event.unit for event in fight.events("enter")], fight.times("fizzle")) == (["tank"], [4000])


def test_a_formula_counts_the_living_reserves_and_the_next_team_keeps_them():
    reserves = [dummy("fresh"), dummy("hurt", entry={"hp": 5}), dummy("dead", entry={"hp": 0})]
    fight = with_bench([unit("first", opens_with={"damage": "a.reserves"})], reserves, [dummy()])
    team = fight.result.next_team(0)
    assert (fight.damage_to("dummy"), [each["hp"] for each in team["reserves"]]) == ([2], [1_000_000, 5, 0])
    assert bs.resolve_battle(fight.content, {"teams": [team, {"units": [{"template": "dummy"}]}]}).reason == "timeout"


def with_reserve(reserve, allies, enemies, orders, **more):
    """`orders` are (time, unit, reserve)."""
    orders = [{"side": 0, "at_ms": at_ms, "unit": out, "reserve": back} for at_ms, out, back in orders]
    return with_bench(allies, [reserve], enemies, request={"orders": orders}, **more)


def test_a_unit_that_has_returned_keeps_its_place_in_the_ties_order():
    fight = with_reserve(unit("sub"), [unit("hero")], [unit("foe")], [(1, "hero", "sub"), (2000, "sub", "hero")])
    assert [event.unit for event in fight.events("turn") if event.t == 4000] == ["hero", "foe"]


def test_a_reserves_triggers_run_in_the_order_of_the_slot_that_it_takes():
    watch = {"triggers": [{"on": "turn_end", "source": "enemies", "effects": [{"cue": "seen"}]}]}
    sub, second = (dummy(id, passives=["watch"]) for id in ("sub", "second"))
    fight = with_reserve(sub, [dummy(), second], [unit("foe")], [(1, "dummy", "sub")], statuses={"watch": watch})
    assert [event.by for event in fight.events("cue", t=2000)] == ["sub", "second"]


def test_a_reserve_does_not_react_to_the_event_that_brought_it_in():
    shy = {"triggers": [{"on": "turn_end", "source": "enemies", "effects": [{"swap": "next", "to": "self"}]}]}
    hero, sub = (dummy(id, passives=["shy"]) for id in ("hero", "sub"))
    fight = with_reserve(sub, [hero], [unit("foe")], [], statuses={"shy": shy}, until=4001)
    assert [(event.t, event.unit) for event in fight.events("bench")] == [(2000, "hero"), (4000, "sub")]


def test_a_unit_that_is_revived_and_benched_at_its_death_keeps_its_new_statuses():
    effects = [{"revive": 10, "to": "self"}, {"apply": "rested", "to": "self"}, {"swap": "next", "to": "self"}]
    statuses = {"retreat": {"triggers": [{"on": "after_death", "effects": effects}]}, "rested": {}}
    hero, foe = dummy("hero", max_hp=10, passives=["retreat"]), unit("foe", opens_with={"damage": 10})
    assert with_reserve(dummy("sub"), [hero], [foe], [], statuses=statuses).statuses(3000, "hero") == ["rested"]


def test_the_poison_of_a_unit_on_the_bench_does_not_gain_from_an_aura():
    statuses = {
        "banner": {"modifiers": [{"to": "allies", "add": {"atk": 50}}]},
        "poison": {"every_ms": 1000, "tick": [{"damage": "a.atk"}]},
    }
    allies = [unit("hero", atk=100, opens_with={"apply": "poison"}), dummy("bard", passives=["banner"])]
    orders = [(3500, "hero", "sub"), (4500, "sub", "hero")]
    fight = with_reserve(dummy("sub"), allies, [dummy()], orders, statuses=statuses, until=5001)
    assert fight.damage_to("dummy") == [150, 100, 150]
