import battlesim as bs

from scenario import duel, dummy, unit


def test_a_number_is_explained_by_its_formula_modifiers_rolls_triggers_and_shields():
    statuses = {
        "rage": {"add": {"atk": 20}, "scale": {"atk": 1.5}},
        "tough": {"triggers": [{"on": "before_damage", "effects": [{"alter": {"amount": "event.amount - 0.25"}}]}]},
    }
    hitter = unit("a", atk=80, passives=["rage"], opens_with={"damage": "a.atk * 2 - b.armour"})
    wall = dummy(armour=50, passives=["tough", {"status": "shield", "with": {"amount": 75}}])
    fight = duel(hitter, wall, statuses=statuses, rules={"crit_chance": 1})
    (steps,) = bs.explain(fight.content, fight.result.record).amounts
    assert [(step.kind, step.amount) for step in steps] == [
        ("formula", 250),
        ("roll", 250),
        ("scale", 375),
        ("trigger", 374.75),
        ("round", 375),
        ("shield", 300),
    ]
    assert steps[0].formula == "a.atk * 2 - b.armour"
    assert [(read.name, read.value, read.parts) for read in steps[0].inputs] == [
        ("a.atk", 150, ("80 (base)", "+ 20 (rage)", "× 1.5 (rage)")),
        ("b.armour", 50, ()),
    ]
    assert "tough" in steps[3].text
