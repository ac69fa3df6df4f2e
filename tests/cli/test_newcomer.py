import json
import sys
from pathlib import Path

import pytest

import battlesim as bs

SQUIRE = "units:\n  squire: {stats: {max_hp: 100, speed: 100, %s}}\n"
BATTLE = "teams: [{units: [{template: squire}]}, {units: [{template: korrag}]}]\n"


@pytest.fixture
def run(command):
    command("init game")
    Path("game/heroes/squire.yaml").write_text(SQUIRE % "atk: 5")
    Path("game/battles/squire.yaml").write_text(BATTLE)
    return command


@pytest.mark.parametrize(
    "line",
    [
        "fight game/battles/squire.yaml",
        "check --request game/battles/squire.yaml",
        "balance game/battles/squire.yaml --runs 1",
        "sweep game/battles/squire.yaml --runs 2 --vary teams.a1.level=1",
    ],
)
def test_a_battle_in_a_game_is_fought_with_that_game(run, line):
    code, _, notes = run(line)
    assert code == 0 and notes.startswith("Using the game in game.\n")


def test_commands_use_the_game_of_the_current_folder(run, monkeypatch):
    monkeypatch.chdir("game/battles")
    assert json.loads(run("check --json")[1])["fingerprint"] == bs.load_content("..").fingerprint
    assert run("fight squire.yaml -o a.replay --record a.json")[0] == 0
    for line in (
        "verify a.json a.replay",
        "show a.replay --explain --record a.json",
        "view a.replay --record a.json -o a.html",
    ):
        assert run(line)[0] == 0


def test_a_game_that_was_found_is_never_overwritten(run):
    assert run("fight game/battles/squire.yaml --record game/heroes/squire.yaml")[0] == 2
    assert Path("game/heroes/squire.yaml").read_text() == SQUIRE % "atk: 5"


def test_outside_a_game_the_starter_pack_is_named(run):
    Path("battle.yaml").write_text(BATTLE)
    code, _, error = run("fight battle.yaml")
    assert code == 2 and "starter game" in error and "--content" in error


def test_check_reports_a_stat_that_looks_misspelt(run):
    Path("game/heroes/squire.yaml").write_text(SQUIRE % "akt: 5, gold: 3")
    code, report, _ = run("check game")
    assert code == 1 and 'units.squire.stats.akt: no formula reads this stat. Did you mean "atk"?' in report
    assert "gold" not in report


def test_hp_as_a_stat_is_one_fault(run):
    Path("game/heroes/squire.yaml").write_text(SQUIRE % "hp: 5")
    (fault,) = run("check game")[2].splitlines()
    assert 'The stat is "max_hp"' in fault


def test_a_file_of_another_kind_is_named(run):
    Path("a.json").write_text("{}")
    assert "looks like a request" in run("check game/battles/squire.yaml")[2]
    assert "such as a record" in run("show a.json")[2]
    assert "the record comes first" in run("verify a.replay a.json")[2]


def test_demo_offers_a_command_that_exists(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert sys.executable in run("demo --seed 1")[2]


def test_wait_takes_a_percentage(run):
    Path("queue.yaml").write_text("match: {team_size: 1}\nplayers: {arrivals_per_s: 1}\n")
    outputs = [run(f"wait queue.yaml --json --workers 1 --precision {share}")[:2] for share in ("50%", "0.5")]
    assert outputs[0] == outputs[1] and outputs[0][0] == 0
