import textwrap

import pytest

import battlesim as bs
from battlesim.scenarios import run_scenarios

# The hero has a turn every 2000 ms. Nobody else acts.
GAME = """
rules: {time_limit_ms: 7000, variance: 0.2, hit_chance: 0.5, crit_chance: a.crit, crit_scale: 2, resist_chance: 0.5}
stats: {atk: 100, crit: 0.5}
pools:
  mana: {max: 50, start: 50}
statuses:
  burn: {stacking: add, max_stacks: 5, every_ms: 1500, tick: [{damage: 7}]}
  secret: {hidden: true}
skills:
  jab: {target: first_enemy, cost: {mana: 10}, effects: [{damage: a.atk}, {apply: burn, chance: 0.5}]}
  dice: {target: first_enemy, pause_ms: 300, effects: [{damage: "roll(10, 21)"}]}
spells:
  bolt: {target: first_enemy, effects: [{damage: 5, chance: 0.5}]}
units:
  hero: {stats: {max_hp: 1000, speed: 100}, skills: [jab]}
  post: {stats: {max_hp: 1000, speed: 0}, skills: [dice]}
"""
STEADY = "{hit: true, crit: false, resist: false, chance: false, variance: false}"


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "game"
    (folder / "tests").mkdir(parents=True)
    (folder / "game.yaml").write_text(GAME)
    return folder


@pytest.fixture
def write(game):
    """Saves one scenario, whose own fields start on line 5."""

    def save(fields, hero="", post="", more="", name="it", rolls=STEADY):
        teams = f"[{{units: [{{template: hero, {hero}}}]}}, {{units: [{{template: post, {post}}}]}}]"
        head = f"rolls: {rolls}\nscenarios:\n  {name}:\n    battle: {{teams: {teams}, {more}}}\n"
        (game / "tests" / "it.yaml").write_text(head + textwrap.indent(fields, "    "), encoding="utf-8")

    return save


@pytest.fixture
def run(write):
    def result(*fields, **more):
        write(*fields, **more)
        (only,) = run_scenarios(bs.load_content("game"), "game", workers=1)
        return only

    return result
