"""A record resolves against its own version of the game. A knight of attack A fells 1,000 hp in 1000 / A blows."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import battlesim as bs
from battlesim import balance
from battlesim.cli import main

REQUEST = {"seed": 1, "teams": [{"units": [{"template": "knight"}]}] * 2}
KEPT = Path("game/.battlesim-versions")


def game(atk):
    return {
        "rules": {"turn_ms": 100},
        "skills": {"hit": {"target": "first_enemy", "effects": [{"damage": "a.atk"}]}},
        "units": {"knight": {"stats": {"max_hp": 1000, "speed": 100, "atk": atk}, "skills": ["hit"]}},
    }


def edited(atk, source="game", **options):
    Path("game/units.json").write_text(json.dumps(game(atk)))
    return bs.load_content(source, **options)


def attack(content, request):
    return 1000 * 100 // bs.resolve_battle(content, request).duration_ms


def recorded(content):
    return bs.resolve_battle(content, REQUEST).record


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "game").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BATTLESIM_VERSIONS", raising=False)
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user")


@pytest.fixture
def command(capsys):
    def run(line):
        with pytest.raises(SystemExit) as exit:
            main(line.split())
        return exit.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("source", ["game", "game/units.json"])
def test_a_record_resolves_verifies_and_is_explained_after_an_edit(source):
    old = bs.resolve_battle(edited(10, source), REQUEST)
    new = edited(50, source)
    assert (attack(new, old.record), attack(new, REQUEST)) == (10, 50)
    assert bs.resolve_battle(new, old.record) == old
    assert bs.verify(new, old.record, old.replay).matches
    assert bs.explain(new, old.record).amounts[0][0].inputs[0].value == 10
    assert attack(pickle.loads(pickle.dumps(new)), old.record) == 10


def test_a_saved_battle_ends_on_its_own_version_and_a_new_one_may_pin_it():
    old = edited(10)
    live = bs.LiveBattle(old, REQUEST, 1000)
    live.advance()
    new = edited(50)
    for battle in (
        bs.LiveBattle.restore(new, live.save()),
        bs.LiveBattle(new, REQUEST | {"fingerprint": old.fingerprint}),
    ):
        battle.finish()
        assert battle.result.duration_ms == 10_000


def test_versions_move_with_the_game_and_outlive_a_change_of_folder():
    content = edited(10)
    os.chdir("game")
    record = recorded(content)
    os.chdir("..")
    edited(50)
    assert attack(bs.load_content(Path("game").rename("moved")), record) == 10


def test_only_a_game_from_files_that_has_fought_is_kept():
    content = edited(10)
    balance.win_rate(content, REQUEST, runs=2, workers=1)
    record = recorded(bs.load_content(game(20)))
    assert [path.name for path in Path().rglob("*")] == ["game", "units.json"]
    with pytest.raises(bs.RequestError, match=f"{record['fingerprint']}.*{content.fingerprint}.*is not in"):
        bs.resolve_battle(content, record)


def test_a_study_never_runs_on_an_earlier_version():
    record = recorded(edited(10))
    with pytest.raises(bs.RequestError, match='remove "fingerprint"'):
        balance.win_rate(edited(50), record, runs=2, workers=1)


def test_a_folder_can_be_chosen(monkeypatch):
    record = recorded(bs.load_content(game(10), versions="kept"))
    assert attack(bs.load_content(game(50), versions="kept"), record) == 10
    monkeypatch.setenv("BATTLESIM_VERSIONS", "kept")
    assert attack(edited(50), record) == 10
    assert not KEPT.exists()


def test_a_game_folder_that_cannot_be_written_keeps_its_versions_in_the_users_folder(caplog):
    KEPT.write_text("A file in the way stops even the administrator.")
    record = recorded(edited(10))
    assert attack(edited(50), record) == 10
    assert not caplog.records


def test_with_nowhere_to_write_a_fight_goes_on_and_warns_once(caplog):
    KEPT.touch()
    Path("user").touch()
    content = edited(10)
    assert attack(content, REQUEST) == attack(content, REQUEST) == 10
    assert len(caplog.records) == 1 and "BATTLESIM_VERSIONS" in caplog.text


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (json.dumps(game(11)), "was changed"),
        ('{"units": {"kni', "damaged"),
        ("7", "damaged"),
        ('{"x": {}}', "does not load"),
    ],
)
def test_a_changed_version_is_refused_and_its_next_fight_repairs_it(text, fault):
    record = recorded(edited(10))
    (KEPT / f"{record['fingerprint']}.json").write_text(text)
    new = edited(50)
    with pytest.raises(bs.RequestError, match=f"{record['fingerprint']}.*{new.fingerprint}.*{fault}"):
        bs.resolve_battle(new, record)
    recorded(edited(10))
    assert attack(new, record) == 10


def test_a_fingerprint_names_no_other_file():
    content = edited(10)
    recorded(content)
    with pytest.raises(bs.RequestError, match="is not in"):
        bs.resolve_battle(content, REQUEST | {"fingerprint": "../units"})


def test_a_version_needs_its_own_extensions():
    first, second, other = bs.Extension("rules", 1), bs.Extension("rules", 2), bs.Extension("other", 1)
    record = recorded(edited(10, extensions=[first]))
    assert attack(edited(50, extensions=[other, first]), record) == 10
    with pytest.raises(bs.RequestError, match='needs version "1" of the extension "rules"'):
        bs.resolve_battle(edited(50, extensions=[second]), record)
    assert attack(bs.load_content(KEPT / f"{record['fingerprint']}.json", extensions=[first]), record) == 10
    assert len(list(KEPT.iterdir())) == 2


def test_a_game_that_is_larger_than_one_file_may_be_is_kept(monkeypatch):
    monkeypatch.setattr("battlesim.limits.VALUES", 1000)
    for name in "abc":
        Path(f"game/{name}.json").write_text(
            json.dumps({"statuses": {f"{name}{n}": {"name": "x"} for n in range(300)}})
        )
    record = recorded(edited(10))
    assert attack(pickle.loads(pickle.dumps(edited(50))), record) == 10


def test_many_processes_keep_one_whole_file():
    fingerprint = edited(10).fingerprint
    program = f"import battlesim as bs; bs.resolve_battle(bs.load_content('game'), {REQUEST})"
    processes = [subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) for _ in range(4)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [(b"", 0)] * 4
    (path,) = KEPT.iterdir()
    assert bs.load_content(path).fingerprint == fingerprint


def test_the_commands_open_a_record_even_while_the_game_is_broken(command):
    edited(10)
    Path("duel.json").write_text(json.dumps(REQUEST))
    assert command("fight duel.json --content game -o a.replay --record a.json")[0] == 0
    for text in json.dumps(game(50)), "{ not finished":
        Path("game/units.json").write_text(text)
        for line in "fight a.json", "verify a.json a.replay", "show a.replay --explain --record a.json":
            code, _, notes = command(f"{line} --content game")
            assert code == 0 and "The game has changed" in notes


def test_only_the_command_removes_versions_and_never_the_current_one(command):
    old, recent, current = (recorded(edited(atk))["fingerprint"] for atk in (10, 20, 50))
    for fingerprint in old, current:
        os.utime(KEPT / f"{fingerprint}.json", (0, 0))
    assert command(f"versions game --remove {recent} --remove {current}")[0] == 2
    assert len(command("versions game")[1].splitlines()) == 3
    assert json.loads(command("versions game --remove-unused-days 30 --json")[1])["removed"] == [old]
    assert command(f"versions game --remove {recent.upper()}")[0] == 0
    assert [path.stem for path in KEPT.iterdir()] == [current]
