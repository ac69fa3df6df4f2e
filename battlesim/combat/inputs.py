"""What a live battle's casts are judged by, as plain data that can pass between processes."""

from collections.abc import Iterable
from typing import NamedTuple

import attrs

from battlesim.combat.builder import FightBuilder
from battlesim.content.request import CastRequest, Request, Surrender
from battlesim.live.schedule import Beat


class Entry(NamedTuple):
    """A cast of the record. `number` is its place there, from 1."""

    number: int
    side: int
    spell: str
    at_ms: int
    lands_at_ms: int
    target: str
    key: str


class Terms(NamedTuple):
    spells: list[list[str]]  # by side
    commanded: list[bool]
    sides_by_id: dict[str, int]
    scripted: list[Entry]  # by time, then by number


def terms_of(request: Request, builder: FightBuilder, scripted: int) -> Terms:
    """Call before the fight starts. The first `scripted` casts of the request came with it; the rest were live."""
    fight = builder.fight
    return Terms(
        [[spell.id for spell in side.spells] for side in fight.sides],
        [_commanded(request, side) for side in (0, 1)],
        {unit.id: unit.side for unit in fight.units},
        [
            Entry(cast.number, cast.side, cast.spell.id, cast.at_ms, cast.lands_at_ms, cast.target, "")
            for cast in builder.casts
            if cast.number <= scripted and cast.spell is not None
        ],
    )


def beat_of(request: Request, builder: FightBuilder, segment_ms: int | None, push_at: float) -> Beat:
    if segment_ms is not None:
        return Beat(segment_ms, push_at)
    # A commander casts inside the fight, so no segment can delay its spells.
    players = [side for side in builder.fight.sides if not _commanded(request, side.index)]
    return Beat.fitting([spell.cast_ms for side in players for spell in side.spells], push_at)


def with_inputs(request: Request, live: Iterable[Entry], surrender: Surrender | None) -> Request:
    """The record so far: the request that opened the battle, and what the players have done since."""
    casts = tuple(
        CastRequest(side=e.side, spell=e.spell, at_ms=e.at_ms, lands_at_ms=e.lands_at_ms, target=e.target or None)
        for e in live
    )
    return attrs.evolve(request, casts=request.casts + casts, surrender=surrender)


def _commanded(request: Request, side: int) -> bool:
    return request.teams[side].commander is not None
