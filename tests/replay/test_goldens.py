"""Stored replays and records keep opening, and a record keeps resolving to the same bytes."""

from pathlib import Path

import pytest

import battlesim as bs
from battlesim.replay.events import BY_TAG

REPLAYS = sorted((Path(__file__).parents[2] / "replays").glob("v*/*.replay"))


@pytest.mark.parametrize("path", REPLAYS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_golden_record_resolves_to_its_replay(path):
    content = bs.load_content(path.with_name("game.yaml"))
    assert bs.resolve_battle(content, bs.load_request(path.with_suffix(".record.json"))).replay == path.read_bytes()


def test_the_goldens_show_every_kind_of_event():
    shown = {event.kind for path in REPLAYS for event in bs.read_replay(path).events}
    assert shown == {kind for kind, _ in BY_TAG.values()}
