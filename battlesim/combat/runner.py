"""Runs a fight one stretch at a time, and hands over its segment frames."""

from battlesim.combat.builder import FightBuilder
from battlesim.combat.engine.casts import Cast
from battlesim.combat.engine.keyframes import header_frame
from battlesim.combat.engine.recorder import Recorder
from battlesim.live.broadcast import Ending


class Reel:
    """Players' casts are announced apart, so a segment's bytes never depend on when a cast came in."""

    def __init__(self, builder: FightBuilder, segment_ms: int) -> None:
        fight = self._fight = builder.fight
        self._recorder = fight.recorder = Recorder(fight, segment_ms)
        self.header = header_frame(fight, self._recorder.definitions)
        self._recorder.begin([])
        self._fault: BaseException | None = None
        if builder.at_limit:
            fight.close_at_limit()

    @property
    def frames(self) -> list[bytes]:
        """Every segment closed so far. An action with its reactions is atomic, and may close several ahead."""
        return self._recorder.segments

    def run(self, count: int) -> None:
        """Close the first `count` segments, or as many as the fight has."""
        if self._fault is not None:
            raise self._fault  # it left an action half done
        end_ms = count * self._recorder.segment_ms
        try:
            self._fight.run(end_ms)
            if not self._fight.over:
                self._recorder.advance(end_ms)
        except BaseException as fault:
            self._fault = fault
            raise

    def ending(self, count: int) -> Ending | None:
        """How the fight ends, if it does within the first `count` segments."""
        fight = self._fight
        if not fight.over or count < len(self.frames):
            return None
        return Ending(fight.winner, fight.reason, fight.playback_ms())

    def add(self, cast: Cast) -> None:
        """A cast or a surrender that lands no sooner than the end of the last stretch run."""
        if self._fight.over:
            return
        cast_queue = self._fight.cast_queue()
        if cast.spell is None:  # a record holds one surrender, so this one replaces any that was scripted for later
            cast_queue.waiting = [waiting for waiting in cast_queue.waiting if waiting.spell is not None]
        cast_queue.add(cast)
        cast_queue.plan()
