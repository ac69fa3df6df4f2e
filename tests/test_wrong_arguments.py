from pathlib import Path

import numpy as np
import pytest

import battlesim as bs
from battlesim import balance

GAME = {"units": {"u": {"stats": {"max_hp": 1, "speed": 1}}}}
DUEL = {"teams": [{"units": [{"template": "u"}]}] * 2}
CONTENT = bs.load_content(GAME)
RESULT = bs.resolve_battle(CONTENT, DUEL, seed=1)

CALLS = {
    "extensions": lambda value: bs.load_content(GAME, extensions=value),
    "next_team": RESULT.next_team,
    "state_at": bs.read_replay(RESULT.replay).state_at,
    "read_frames": bs.read_frames,
    "win_rate": lambda value: bs.win_rate(CONTENT, DUEL, runs=1, progress=value),
    "stress": lambda value: balance.stress(CONTENT, runs=1, progress=value),
    "rank_units": lambda value: balance.rank_units(CONTENT, value, runs=1),
    "estimate_wait": lambda value: bs.estimate_wait(progress=value),
    "players_needed": lambda value: bs.players_needed(p95_s=60, worst=value),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_wrong_type_is_a_battlesim_error(call):
    for value in (Path("x"), np.float64("nan"), np.array([1, 2]), b"x"):
        with pytest.raises(bs.BattlesimError):
            call(value)


def test_numpy_numbers_and_none_work_where_they_make_sense():
    assert bs.load_content(GAME, extensions=None).fingerprint == CONTENT.fingerprint
    assert RESULT.next_team(np.int64(1)) == RESULT.next_team(1)
    assert CALLS["state_at"](np.int64(5)) == CALLS["state_at"](5)


@pytest.mark.parametrize(
    ("unit", "message"),
    [("u", 'It needs the field "template"'), ({"template": "u", "level": 0}, "must be at least 1, not 0")],
)
def test_a_faulty_unit_says_what_to_write(unit, message):
    with pytest.raises(bs.RequestError, match=message):
        bs.resolve_battle(CONTENT, {"teams": [{"units": [unit]}] * 2})
