import pytest


def dealt(amounts):
    return f"expect: {{events: [{{event: damage, skill: jab, amounts: {amounts}}}]}}"


@pytest.mark.parametrize(
    ("rolls", "hero", "amounts"),
    [
        ("{}", "", [100, 100, 100]),
        ("{crit: true}", "", [200, 200, 200]),
        ("{hit: false}", "", []),
        ("{crit: a.turns == 2, hit: a.turns < 3}", "", [100, 200]),
        ("{crit: true}", "stats: {crit: 0}", [100, 100, 100]),
        ("{crit: false}", "stats: {crit: 1}", [200, 200, 200]),
        ("{chance: false}", "ai: [{skill: jab, chance: 0.99}]", []),
    ],
)
def test_a_roll_is_forced_on_every_seed_unless_it_is_certain(run, rolls, hero, amounts):
    assert run(f"rolls: {rolls}\n{dealt(amounts)}", hero=hero).outcome == "passed"


@pytest.mark.parametrize(("rolls", "stacks"), [("chance: true", 3), ("chance: true, resist: true", 0), ("", 0)])
def test_chances_and_resistance(run, rolls, stacks):
    assert run(f"rolls: {{{rolls}}}\nexpect: {{units: {{post: {{statuses: {{burn: {stacks}}}}}}}}}").outcome == "passed"


@pytest.mark.parametrize(("which", "hp"), [("low", 990), ("middle", 985), ("high", 979)])
def test_the_roll_function(run, which, hp):
    fields = f"rolls: {{roll: {which}}}\nexpect: {{after_turn: 1, units: {{post: {{hp: {hp}}}}}}}"
    assert run(fields, hero="skills: [dice]").outcome == "passed"


def test_a_built_in_status_is_forced_and_its_reaction_belongs_to_the_turn(run):
    fields = "rolls: {chance: a.is(post), roll: low}\nexpect: {after_turn: 1, units: {hero: {hp: 990}}}"
    assert run(fields, post="passives: [{status: counter, with: {chance: 0.01}}]").outcome == "passed"


def test_a_scenario_that_passes_by_luck_fails_on_another_seed(run):
    fields = "runs: 200\nset: {rules.crit_chance: 0.05}\n" + dealt([100, 100, 100])
    result = run(fields, rolls="{hit: true, variance: false}")
    assert result.outcome == "failed"
    assert "200" in result.mismatches[0].got
    assert "depends on a roll" in result.note
    assert run(dealt([1])).note == ""


def test_a_wrong_condition_is_reported_once(run):
    (error,) = run("rolls: {chance: b.is(pots)}\nexpect: {winner: 0}").errors
    assert "it.yaml:5: scenarios.it.rolls" in error
    assert 'Did you mean "post"' in error
