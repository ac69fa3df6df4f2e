"""A live battle as its players know it: the frames that have been sent, and the log of their inputs."""

import bisect
from collections.abc import Iterable, Sequence

import attrs

from battlesim.combat.inputs import Input, InputRules
from battlesim.combat.runner import Ending, RecordedSegment
from battlesim.content.load import Content
from battlesim.content.request import CastRequest, Surrender
from battlesim.inputs import checks
from battlesim.inputs.arguments import argument
from battlesim.live import admission
from battlesim.live.admission import CastGate, Receipt, refused
from battlesim.live.schedule import Schedule
from battlesim.replay.writer import end_frame

_SIDE = checks.Whole(0, 1)
_TIME = checks.Whole()
_NAME = checks.Identifier()


@attrs.frozen
class Segment:
    start_ms: int
    end_ms: int
    data: bytes  # the segment frame
    final: bool
    frames: tuple[bytes, ...]  # all there is to send: scripted casts that begin here, `data`, and last the end frame


class LiveState:
    """Everything of a live battle but the fight, which may run in another process."""

    def __init__(self, content: Content, rules: InputRules, schedule: Schedule, header: bytes) -> None:
        self.header = header
        self.rules = rules
        self.schedule = schedule
        self.segments: list[RecordedSegment] = []  # those that have been sent
        self.log: list[Input] = []
        self._casts = CastGate(content, rules)
        self._surrender = rules.surrender
        self._by_key: dict[tuple[int, str], tuple[Input, Receipt]] = {}

    @property
    def segment_ms(self) -> int:
        return self.schedule.segment_ms

    @property
    def ending(self) -> Ending | None:
        """None until the final segment has been sent."""
        return self.segments[-1].ending if self.segments else None

    @property
    def done(self) -> bool:
        return self.ending is not None

    @property
    def simulated_ms(self) -> int:
        """Where the segments that have been sent end."""
        return self.segments[-1].end_ms if self.segments else 0

    @property
    def playable_ms(self) -> int:
        """How far playback can go with the segments that have been sent."""
        return self.simulated_ms if self.ending is None else self.ending.duration_ms

    @property
    def next_push_ms(self) -> int:
        """The playback position at which the next segment is due."""
        return self.schedule.due_ms(self.simulated_ms)

    @property
    def resume_ms(self) -> int:
        """Where playback goes on after a restore: at the latest push or cast, so that no new cast is too old."""
        pushed_ms = self.schedule.due_ms(self.segments[-1].start_ms) if self.segments else 0
        return max([pushed_ms, *(input.cast.at_ms for input in self.log if input.cast)])

    def cast(self, side: int, spell: str, at_ms: int, *, target: str | None = None, key: str | None = None) -> Receipt:
        """Cast at playback time `at_ms`. A retry with the same `key` gets the first receipt and changes nothing."""
        side, spell = argument("side", _SIDE, side), argument("spell", _NAME, spell)
        at_ms = argument("at_ms", _TIME, at_ms)
        target = None if target is None else argument("target", _NAME, target)
        key = "" if key is None else argument("key", _NAME, key)
        if earlier := self.earlier_cast(side, spell, target, key):
            return earlier
        cast = CastRequest(side=side, spell=spell, at_ms=at_ms, target=target)
        if refusal := self._untimely(side, at_ms) or self._casts.refusal(cast):
            return refused(refusal)
        lands_at_ms = max(self._casts.lands_at_ms(cast), self.simulated_ms)
        return self._submit(Input(cast=attrs.evolve(cast, lands_at_ms=lands_at_ms), key=key))

    def earlier_cast(self, side: int, spell: str, target: str | None, key: str | None) -> Receipt | None:
        """The answer to a cast whose key has been used."""
        if (side, key) not in self._by_key:
            return None
        input, receipt = self._by_key[side, key or ""]
        if input.cast is None or (input.cast.spell, input.cast.target) != (spell, target):
            return refused(admission.KEY_REUSED)
        return attrs.evolve(receipt, repeated=True)

    def surrender(self, side: int) -> Receipt:
        """Give up, with effect from the end of what has been simulated. A retry gets the first receipt."""
        side = argument("side", _SIDE, side)
        standing = self._standing_surrender()
        if standing is not None and standing.side == side:
            return Receipt(True, None, 0, standing.at_ms, standing.at_ms, repeated=True)
        if self.done or standing is not None:
            return refused(admission.BATTLE_OVER if self.done else admission.SURRENDERED)
        return self._submit(Input(surrender=Surrender(side=side, at_ms=self.simulated_ms)))

    def catch_up(self, from_ms: int = 0) -> list[bytes]:
        """The header, every cast frame, and the segments from the one that holds `from_ms`, or else the latest."""
        first = first_segment([segment.start_ms for segment in self.segments], argument("from_ms", _TIME, from_ms))
        return [*self.opening_frames(), *(segment.data for segment in self.segments[first:]), *self._end_frames()]

    def opening_frames(self) -> list[bytes]:
        return [self.header, *self._casts.frames()]

    def publish(self, segment: RecordedSegment) -> Segment:
        """Note that the next segment is being sent."""
        self.segments.append(segment)
        frames = (*self._announce(), segment.data, *self._end_frames())
        return Segment(segment.start_ms, segment.end_ms, segment.data, self.done, frames)

    def resume(self, segments: Iterable[RecordedSegment], log: Iterable[Input]) -> None:
        """Go on with a battle in which these segments had been sent and these inputs had been accepted."""
        for input in log:
            self._enter(input)
        self.segments = list(segments)
        self._announce()

    def _submit(self, input: Input) -> Receipt:
        """Called with each new input that has no refusal."""
        return self._enter(input)

    def _enter(self, input: Input) -> Receipt:
        self.log.append(input)
        if input.cast is None:
            self._surrender = input.surrender
            return Receipt(True, None, 0, input.lands_at_ms, input.lands_at_ms)
        receipt = self._casts.accept(input.cast)
        if input.key:
            self._by_key[input.cast.side, input.key] = input, receipt
        return receipt

    def _announce(self) -> list[bytes]:
        return self._casts.announce_before(self.simulated_ms if self.ending is None else self.ending.duration_ms + 1)

    def _end_frames(self) -> list[bytes]:
        return [] if self.ending is None else [end_frame(*self.ending)]

    def _standing_surrender(self) -> Surrender | None:
        """One that the request scripts for later does not count yet, and a live one takes its place."""
        surrender = self._surrender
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


def first_segment(starts_ms: Sequence[int], from_ms: int) -> int:
    """The index of the segment that holds a time, or of the nearest one."""
    return max(bisect.bisect_right(starts_ms, from_ms) - 1, 0)
