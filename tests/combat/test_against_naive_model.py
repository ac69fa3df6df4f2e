"""The event-driven engine agrees with a model that steps every millisecond."""

import pytest
from naive_model import Model
from naive_model.games import modelled_game

import battlesim as bs

GAMES_IN_A_BATCH = 100
FIELDS = {
    "turn": ("unit", "extra"),
    "skip": ("unit",),
    "action": ("actor", "skill", "targets"),
    "spell": ("side", "spell"),
    "damage": ("target", "amount", "absorbed", "credit"),
    "heal": ("target", "amount", "hp"),
    "death": ("unit",),
    "revive": ("unit",),
}
METERS = ("damage_dealt", "friendly_damage", "damage_taken", "absorbed", "kills", "turns")


@pytest.mark.parametrize("batch", range(6))
def test_the_engine_agrees_with_the_model(batch):
    seeds = range(batch * GAMES_IN_A_BATCH, (batch + 1) * GAMES_IN_A_BATCH)
    assert sum(compare(seed) for seed in seeds) > 0.8 * GAMES_IN_A_BATCH


def compare(seed):
    """False if the fight is too long for the model."""
    content, request = modelled_game(seed)
    result = bs.resolve_battle(bs.load_content(content), request)
    if result.reason == "limit" or len(result.replay) > 20_000:
        return False
    model = Model(content, request)
    ending = model.run()
    events = [e for e in bs.read_replay(result.replay).events if e.kind in FIELDS]
    assert [(e.t, e.kind, *(getattr(e, name) for name in FIELDS[e.kind])) for e in events] == model.log, seed
    assert (result.winner, result.reason, result.duration_ms) == ending, seed
    for unit, expected in zip((*result.units, *result.summons), (*model.lineups, *model.summons), strict=True):
        assert (unit.id, unit.hp) == (expected.id, expected.hp), seed
        assert not unit.alive or unit.max_hp == expected.max_hp, seed
        assert {name: getattr(unit, name) for name in METERS} == {name: expected.meters[name] for name in METERS}, seed
    return True
