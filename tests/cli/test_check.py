import json
from pathlib import Path

import pytest

GAME = """\
statuses:
  fury: {max_stacks: 5}
units:
  hero: {stats: {max_hp: 10, speed: 100}}
"""


def test_a_likely_mistake_exits_1_until_the_printed_lines_are_added(command):
    Path("game").mkdir()
    Path("game/game.yaml").write_text(GAME)
    code, report, _ = command("check game")
    assert code == 1 and "game.yaml:2: statuses.fury.max_stacks: has no effect" in report and "No faults" not in report
    assert command("check game --stress --runs 2")[0] == 1
    before = json.loads(command("check game --json")[1])
    assert not before["ok"] and [mistake["key"] for mistake in before["mistakes"]] == ["statuses.fury.max_stacks"]

    Path("game/intended.yaml").write_text(report[report.index("intended:") :].partition("\n\n")[0])
    code, after, _ = command("check game --json")
    assert (code, json.loads(after)) == (0, before | {"ok": True, "mistakes": []})


@pytest.mark.parametrize("name", ["check", "text"])
def test_two_different_games_are_refused_and_neither_is_ignored(command, name):
    for folder in ("one", "other"):
        Path(folder).mkdir()
        Path(folder, "game.yaml").write_text(GAME)
    code, _, error = command(f"{name} one --content other")
    assert code == 2 and "name different games" in error
