"""Compares a replay that was stored under rules version 1 with one of today.

Such a replay can show the same fight in other bytes. It names hidden statuses, counts them in its codes and serials,
and has no `credit`. Its length then differs, and so do the times at which it is cut into segments.
"""

from collections.abc import Container
from typing import Any

import attrs

from battlesim.replay import events
from battlesim.replay.difference import Difference, first_difference
from battlesim.replay.reader import Replay
from battlesim.replay.records import UnitState
from battlesim.replay.state import Playback


def difference_from_rules_1(current: Replay, old: Replay, hidden: Container[str]) -> Difference | None:
    """`hidden` holds the ids of the game's hidden statuses."""
    defined = {(entry.kind, entry.id) for entry in current.header.definitions}
    first, second = (_Normalizer(replay, hidden).replay(defined) for replay in (current, old))
    if difference := first_difference(_without_segments(first), _without_segments(second)):
        return difference
    playback = Playback(first.segments[0].keyframe, 0)
    for part in second.segments:  # its events are the same, so playing them gives what each keyframe should hold
        if playback.state(part.start_ms) != Playback(part.keyframe, part.start_ms).state(part.start_ms):
            return Difference(None, ["The events are the same, but the keyframes differ."])
        playback.play(part.events)
    return None


def _without_segments(replay: Replay) -> Replay:
    whole = attrs.evolve(replay.segments[0], end_ms=replay.segments[-1].end_ms, events=replay.events)
    return attrs.evolve(replay, segments=[whole])


class _Normalizer:
    """Takes out of a replay what the two versions write differently."""

    def __init__(self, replay: Replay, hidden: Container[str]) -> None:
        self._replay = replay
        self._hidden = hidden
        self._serials: dict[int, int] = {}

    def replay(self, defined: Container[tuple[str, str]]) -> Replay:
        replay = self._replay
        definitions = [
            attrs.evolve(entry, code=0) for entry in replay.header.definitions if (entry.kind, entry.id) in defined
        ]
        header = attrs.evolve(replay.header, definitions=tuple(sorted(definitions, key=lambda d: (d.kind, d.id))))
        segments = [
            attrs.evolve(
                part,
                keyframe=attrs.evolve(part.keyframe, units=tuple(map(self._unit, part.keyframe.units))),
                events=list(map(self._event, part.events)),
            )
            for part in replay.segments
        ]
        outcome = replay.outcome and attrs.evolve(replay.outcome, checksum="")
        return Replay(header, segments, [event for part in segments for event in part.events], [], outcome)

    def _event(self, event: events.Event) -> events.Event:
        match event:
            case events.Damage() | events.Heal():
                return attrs.evolve(event, credit=None)
            case events.StatusCause() | events.Skip() if event.status in self._hidden:
                return attrs.evolve(event, status=None)
            case events.Status() | events.StatusEnd():
                return self._renumbered(event)  # type: ignore[no-any-return]
            case events.Enter():
                return attrs.evolve(event, state=self._unit(event.state))
        return event

    def _unit(self, unit: UnitState) -> UnitState:
        return attrs.evolve(unit, statuses=tuple(map(self._renumbered, unit.statuses)))

    def _renumbered(self, status: Any) -> Any:
        return attrs.evolve(status, serial=self._serials.setdefault(status.serial, len(self._serials) + 1))
