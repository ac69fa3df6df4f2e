"""A live battle as its players know it: the frames that have gone out, and the casts that have come in."""

from collections.abc import Iterable
from typing import NamedTuple

import attrs

from battlesim.combat.engine.casts import Cast
from battlesim.combat.engine.rulebook import Rulebook
from battlesim.content.request import Surrender
from battlesim.inputs import checks
from battlesim.inputs.arguments import argument
from battlesim.live import admission
from battlesim.live.admission import Desk, Receipt, refused
from battlesim.live.inputs import Entry, Terms
from battlesim.live.schedule import Beat
from battlesim.replay.writer import end_frame

_SIDE = checks.Whole(0, 1)
_TIME = checks.Whole()
_NAME = checks.Identifier()


class Ending(NamedTuple):
    winner: int  # -1 for none
    reason: str
    duration_ms: int


@attrs.frozen
class Segment:
    start_ms: int
    end_ms: int
    data: bytes  # the segment frame
    final: bool
    frames: tuple[bytes, ...]  # all there is to send: scripted casts that begin here, `data`, and last the end frame


class Broadcast:
    """Everything of a live battle but the fight, which may run in another process."""

    def __init__(self, book: Rulebook, terms: Terms, beat: Beat, header: bytes, surrender: Surrender | None) -> None:
        self.header = header
        self.beat = beat
        self.desk = Desk(book, terms, surrender)
        self.segments: list[bytes] = []
        self.ending: Ending | None = None  # once the final segment is out

    @property
    def segment_ms(self) -> int:
        return self.beat.segment_ms

    @property
    def simulated_ms(self) -> int:
        """Where the segments that are out end."""
        return len(self.segments) * self.beat.segment_ms

    @property
    def playable_ms(self) -> int:
        """How far playback can go with the segments that are out."""
        return self.simulated_ms if self.ending is None else self.ending.duration_ms

    @property
    def next_push_ms(self) -> int:
        """The playback position at which the next segment is due."""
        return self.beat.due_ms(len(self.segments))

    @property
    def done(self) -> bool:
        return self.ending is not None

    def cast(self, side: int, spell: str, at_ms: int, *, target: str | None = None, key: str | None = None) -> Receipt:
        """Cast at playback time `at_ms`. A retry with the same `key` gets the first receipt and changes nothing."""
        side, spell = argument("side", _SIDE, side), argument("spell", _NAME, spell)
        at_ms = argument("at_ms", _TIME, at_ms)
        aim = "" if target is None else argument("target", _NAME, target)
        mark = "" if key is None else argument("key", _NAME, key)
        earlier = self.desk.earlier_answer(side, spell, aim, mark)
        if earlier is not None:
            return earlier
        refusal = self._untimely(side, at_ms) or self.desk.refusal(side, spell, at_ms, aim)
        if refusal:
            return refused(refusal)
        receipt = self.desk.accept(side, spell, at_ms, self.simulated_ms, aim, mark)
        assert self.desk.newest is not None
        self._accepted(self.desk.newest)
        return receipt

    def surrender(self, side: int) -> Receipt:
        """Give up, with effect from the end of what has been simulated. A retry gets the first receipt."""
        side, at_ms = argument("side", _SIDE, side), self.simulated_ms
        standing = self._standing_surrender()
        if standing is not None and standing.side == side:
            return Receipt(True, None, 0, standing.at_ms, standing.at_ms, repeated=True)
        if self.done or standing is not None:
            return refused(admission.BATTLE_OVER if self.done else admission.SURRENDERED)
        self.desk.surrender = Surrender(side=side, at_ms=at_ms)
        self._accepted(Cast(0, side, None, at_ms, at_ms))
        return Receipt(True, None, 0, at_ms, at_ms)

    def catch_up(self, from_ms: int = 0) -> list[bytes]:
        """The header, every cast frame, and the segments from the one that holds `from_ms`, or else the latest."""
        first = first_segment(argument("from_ms", _TIME, from_ms), self.segment_ms, len(self.segments))
        return [self.header, *self.desk.cast_frames(), *self.segments[first:], *self._end_frames()]

    def publish(self, data: bytes, ending: Ending | None) -> Segment:
        """Put out the next segment frame. The final one comes with its `ending`."""
        start_ms = self.simulated_ms
        self.segments.append(data)
        self.ending = ending
        frames = (*self._announce(), data, *self._end_frames())
        return Segment(start_ms, self.simulated_ms, data, self.done, frames)

    def resume(self, segments: list[bytes], ending: Ending | None, live: Iterable[Entry]) -> None:
        """Take up a battle in which these segments had gone out and these casts had been accepted."""
        for entry in live:
            self.desk.accept_again(entry)
        self.segments = segments
        self.ending = ending
        self._announce()

    def _accepted(self, cast: Cast) -> None:
        """Called with each new cast or surrender."""

    def _announce(self) -> tuple[bytes, ...]:
        return self.desk.announce_before(self.simulated_ms if self.ending is None else self.ending.duration_ms + 1)

    def _end_frames(self) -> list[bytes]:
        return [] if self.ending is None else [end_frame(*self.ending)]

    def _standing_surrender(self) -> Surrender | None:
        """One that the request scripts for later does not count yet, and a live one takes its place."""
        surrender = self.desk.surrender
        if surrender is None or surrender.at_ms > self.simulated_ms:
            return None
        return surrender if self.ending is None or surrender.at_ms <= self.ending.duration_ms else None

    def _untimely(self, side: int, at_ms: int) -> str:
        if self.done:
            return admission.BATTLE_OVER
        standing = self._standing_surrender()
        if standing is not None and standing.side == side:
            return admission.SURRENDERED
        if at_ms < max(self.simulated_ms - 2 * self.segment_ms, 0):
            return admission.TOO_OLD
        return admission.TOO_FAR_AHEAD if at_ms > self.simulated_ms else ""


def first_segment(from_ms: int, segment_ms: int, count: int) -> int:
    return max(min(from_ms // segment_ms, count - 1), 0)
