import json
import re
import shlex
import webbrowser
from pathlib import Path
from xml.etree import ElementTree

import pytest

import battlesim as bs
from battlesim.cli import main

FAILING = "rolls: {crit: true}\nexpect: {after_turn: 1, units: {post: {hp: 900}}}"


@pytest.fixture
def command(capsys):
    def run(*words):
        with pytest.raises(SystemExit) as exit:
            main([*words, *["--workers", "1"] * (words[0] == "test")])
        return exit.value.code, *capsys.readouterr()

    return run


def test_the_printed_command_opens_the_fight_that_failed(write, command, monkeypatch):
    write(FAILING, name='"it\'s <a> b/c"')
    code, out, _ = command("test", "game", "--replays", "failed")
    assert code == 1
    assert "it.yaml:6: hp of post after turn 1: expected 900, got 800" in out
    (replay,) = Path("failed").glob("*.replay")
    assert bs.read_replay(replay).state_at(2000).units["b1"].hp == 800

    monkeypatch.setattr(webbrowser, "open", lambda _: True)
    monkeypatch.setattr("tempfile.tempdir", str(Path.cwd()))
    _, _, err = command(*shlex.split(re.search(r": battlesim (.*)", out)[1].replace("\\", "/")))
    assert Path(re.search("Opened (.*)", err)[1]).read_bytes() == replay.with_suffix(".html").read_bytes()


def test_junit_and_json_can_be_saved_in_the_game(game, write, command):
    write(FAILING, name='"a <b> & \\x01"')
    (game / "more.yaml").write_text("scenarios: {lost: {battle: nowhere.yaml, expect: {winner: 0}}}")
    code, out, _ = command("test", "game", "--junit", "game/out.xml", "--json")
    assert code == 2
    assert [result["outcome"] for result in json.loads(out)["results"]] == ["error", "failed"]
    root = ElementTree.parse("game/out.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["2", "1", "1"]
    assert "expected 900, got 800" in root.find("testsuite/testcase/failure").get("message")
    assert "nowhere.yaml" in root.find("testsuite/testcase/error").text
    (game / "out.json").write_text(out)
    assert command("test", "game", "--only", "<B>")[0] == 1


def test_junit_does_not_replace_a_file_of_scenarios(write, command):
    write(FAILING)
    code, _, err = command("test", "game", "--junit", "game/tests/it.yaml")
    assert (code, "would overwrite" in err) == (2, True)


def test_running_nothing_is_an_error(write, command):
    assert command("test")[0] == command("test", "game")[0] == 2
    write(FAILING)
    assert command("test", "game", "--only", "other")[0] == 2


def test_scenarios_are_not_content_but_a_folder_named_tests_can_be(game, write, command):
    before = bs.load_content(game).fingerprint
    write("content: {units: {extra: {like: post}}}\n" + FAILING)
    assert bs.load_content(game).fingerprint == before
    write("expect: {half written")
    assert bs.load_content(game).fingerprint == before
    assert command("test", "game")[0] == 2
    (game / "tests" / "units.yaml").write_text("units: {trainee: {like: post}}")
    assert "trainee" in bs.load_content(game).game.units


def test_the_examples_from_init_pass(game, command):
    command("init", "new")
    code, out, _ = command("test", "new")
    assert (code, out.splitlines()[-1]) == (0, "4 passed, 0 failed.")
