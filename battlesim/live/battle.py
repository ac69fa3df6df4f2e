"""A fight that is simulated a segment at a time, and takes casts in between. It has no clock and does no I/O."""

from collections.abc import Mapping
from typing import Any, Self

import attrs

from battlesim.combat.engine.casts import Cast
from battlesim.combat.pins import has_earlier_rules, pinned
from battlesim.combat.resolve import prepare_live, read_request, resolve_battle
from battlesim.combat.result import BattleResult
from battlesim.content.load import Content
from battlesim.content.request import Request
from battlesim.errors import RequestError
from battlesim.inputs.arguments import argument
from battlesim.inputs.structure import check_for
from battlesim.live.broadcast import Broadcast, Segment
from battlesim.live.inputs import Entry, beat_of, terms_of, with_inputs
from battlesim.live.reel import Reel
from battlesim.live.saved import FORMAT, Saved, read_saved, write_saved
from battlesim.live.schedule import DEFAULT_PUSH_AT, PushAt, SegmentLength

_SEGMENT_LENGTH = check_for(SegmentLength | None)
_PUSH_AT = check_for(PushAt)


class LiveBattle(Broadcast):
    """Send `header`, then the frames of each `advance()` when playback reaches `next_push_ms`.

    With no `segment_ms`, segments are as long as the spells' cast times allow. `seed` overrides the request's.
    """

    rules_changed = False  # whether it was restored from a save of earlier rules, so that sent frames may differ
    _result: BattleResult | None = None

    def __init__(
        self,
        content: Content,
        request: Request | Mapping[str, Any],
        segment_ms: int | None = None,
        *,
        push_at: float = DEFAULT_PUSH_AT,
        seed: int | str | None = None,
    ) -> None:
        segment_ms = argument("segment_ms", _SEGMENT_LENGTH, segment_ms)
        self._open(content, read_request(request), seed, segment_ms, argument("push_at", _PUSH_AT, push_at), 0)

    @classmethod
    def restore(cls, content: Content, saved: bytes | str) -> Self:
        """The battle as it was at `save()`, by fighting it again. Any process with the same content can do this.

        A save of earlier rules goes on under today's, with all its casts. The fight may then be over already.
        """
        inputs = read_saved(saved)
        battle = cls.__new__(cls)
        battle._open(content, inputs.record, None, inputs.segment_ms, inputs.push_at, len(inputs.keys))
        reel = battle._reel
        reel.run(inputs.segments)
        battle.rules_changed = has_earlier_rules(inputs.record)
        sent = min(inputs.segments, len(reel.frames))
        if sent < inputs.segments and not battle.rules_changed:
            raise RequestError(f"segments: the fight has {len(reel.frames):,}, so {inputs.segments:,} cannot be out")
        first = len(inputs.record.casts) - len(inputs.keys)
        live = [
            Entry(number, cast.side, cast.spell, cast.at_ms, cast.lands_at_ms or 0, cast.target or "", key)
            for number, (cast, key) in enumerate(zip(inputs.record.casts[first:], inputs.keys, strict=True), first + 1)
        ]
        battle.resume(reel.frames[:sent], reel.ending(sent), live)
        return battle

    def __repr__(self) -> str:
        return f"<LiveBattle {'done' if self.done else 'running'}, simulated to {self.simulated_ms} ms>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).restore, (self._content, self.save())

    @property
    def result(self) -> BattleResult | None:
        """What the record resolves to; None until the final segment is out."""
        if self._result is None and self.done:
            self._result = resolve_battle(self._content, self._record())
        return self._result

    def advance(self) -> Segment:
        """Simulate the next segment. From now on no cast can change it."""
        if self.done:
            raise RequestError("the battle is over: its final segment is out")
        index = len(self.segments)
        self._reel.run(index + 1)
        return self.publish(self._reel.frames[index], self._reel.ending(index + 1))

    def finish(self) -> list[Segment]:
        """Skip to the end: every remaining segment. Casts in flight still land."""
        segments = []
        while not self.done:
            segments.append(self.advance())
        return segments

    def save(self) -> bytes:
        """The battle's inputs as JSON. They hold the seed, so they stay on the server."""
        record = self._record()
        if self.result is not None:  # with its digest, so that no later release can give the battle another end
            record = read_request(self.result.record)
        saved = Saved(
            saved_battle=FORMAT,
            segment_ms=self.segment_ms,
            push_at=self.beat.push_at,
            segments=len(self.segments),
            record=record,
            keys=tuple(entry.key for entry in self.desk.live),
        )
        return write_saved(saved)

    def _open(
        self,
        content: Content,
        request: Request,
        seed: int | str | None,
        segment_ms: int | None,
        push_at: float,
        live: int,
    ) -> None:
        """The last `live` casts of the request are not scripted ones."""
        builder = prepare_live(content, request, seed)
        scripted = len(request.casts) - live
        beat = beat_of(request, builder, segment_ms, push_at)
        terms = terms_of(request, builder, scripted)
        self._content = content
        self._opening = pinned(
            attrs.evolve(request, casts=request.casts[:scripted]), content.fingerprint, builder.fight.seed
        )
        self._reel = Reel(builder, beat.segment_ms)
        super().__init__(builder.book, terms, beat, self._reel.header, request.surrender)

    def _accepted(self, cast: Cast) -> None:
        self._reel.add(cast)

    def _record(self) -> Request:
        return with_inputs(self._opening, self.desk.live, self.desk.surrender)
