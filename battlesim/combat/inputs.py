"""What players do during a live battle. It is all plain data, and is judged without a fight."""

from collections.abc import Iterable
from typing import NamedTuple

import attrs

from battlesim.combat.compiler.definitions import rulebook_of
from battlesim.combat.engine.casts import HAS_COMMANDER, TOO_MANY_CASTS, CastHistory
from battlesim.combat.engine.keyframes import cast_frame
from battlesim.content.load import Content
from battlesim.content.request import CastRequest, Request, Surrender
from battlesim.inputs.problems import Invalid

__all__ = ["HAS_COMMANDER", "TOO_MANY_CASTS", "CastHistory", "Input", "InputRules", "ScriptedCast", "cast_frame"]


@attrs.frozen(kw_only=True)
class Input:
    """One entry in a live battle's log. Exactly one field says what it is."""

    cast: CastRequest | None = None
    surrender: Surrender | None = None
    key: str = ""  # the client's, for retries

    def __attrs_post_init__(self) -> None:
        if [self.cast, self.surrender].count(None) != 1:
            raise Invalid('needs exactly one of "cast" and "surrender"')

    @property
    def lands_at_ms(self) -> int:
        """The fight is as it would have been until this playback time."""
        if self.cast is not None:
            return self.cast.lands_at_ms or 0
        assert self.surrender is not None
        return self.surrender.at_ms


class ScriptedCast(NamedTuple):
    number: int  # its place in the record, from 1
    cast: CastRequest


class InputRules(NamedTuple):
    """What a battle's inputs are judged by."""

    spells: list[list[str]]  # by side
    commanded: list[bool]
    sides_by_id: dict[str, int]
    scripted: list[ScriptedCast]  # by time, then by number
    surrender: Surrender | None

    def cast_history(self, content: Content, side: int) -> CastHistory:
        spells = [rulebook_of(content).spells[id] for id in self.spells[side]]
        return CastHistory(side, spells, self.sides_by_id, self.commanded[side])


def with_inputs(request: Request, log: Iterable[Input]) -> Request:
    """The record so far: the request that opened the battle, and what the players have done since."""
    casts, surrender = list(request.casts), request.surrender
    for input in log:
        casts += [input.cast] if input.cast else []
        surrender = input.surrender or surrender  # a record holds one, so this replaces any that was scripted for later
    return attrs.evolve(request, casts=tuple(casts), surrender=surrender)
