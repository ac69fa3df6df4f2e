"""Ids that look like numbers, and missing values, in --set and --vary."""

import json
from pathlib import Path

import pytest

GAME = """
skills: {hit: {target: first_enemy, effects: [{damage: 10}]}}
units:
  10011: {stats: {max_hp: 10, speed: 50}, skills: [hit]}
  1001_1: {like: 10011, stats: {speed: 200}}
  foe: {like: 10011, stats: {speed: 100}}
"""
BATTLE = "duel.yaml --content game.yaml --runs 2 --workers 1"


@pytest.fixture(autouse=True)
def files(command):
    Path("game.yaml").write_text(GAME)
    Path("duel.yaml").write_text("teams: [{units: [{template: foe}]}, {units: [{template: foe}]}]")


@pytest.mark.parametrize(("template", "wins"), [("1001_1", 1), ("10011", 0)])
def test_set_names_the_unit_as_written(command, template, wins):
    _, printed, _ = command(f"balance {BATTLE} --json --set teams.a1.template={template}")
    assert json.loads(printed)["value"] == wins  # the faster unit kills first


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vary teams.a1.template=foe,1001_1", "write 10011 for the number, or '1001_1' in quotes"),
        ("--vary teams.a1.level=1,2 --set teams.a1.skills=[007]", "'007' in quotes"),
        ("--vary teams.a1.level=1,2 --set teams.a1.hp=#5", "a value is missing"),
    ],
)
def test_a_sweep_refuses_what_its_points_could_not_store(command, options, message):
    code, _, errors = command(f"sweep {BATTLE} {options}")
    assert code == 2
    assert message in errors
