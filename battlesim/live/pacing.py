"""Plays a live battle in real time, inside any asyncio program."""

from collections.abc import Callable

from battlesim.combat.result import BattleResult
from battlesim.inputs import checks
from battlesim.inputs.arguments import argument
from battlesim.live.admission import Receipt
from battlesim.live.battle import LiveBattle
from battlesim.live.playhead import Clock, Playhead, SystemClock
from battlesim.live.state import Segment

__all__ = ["Clock", "Pacer"]

_SPEED = checks.Number(0.1, 1_000)


class Pacer:
    """Sends each segment when playback reaches its due position, and times casts by the same clock.

    `send` takes each new frame. It must not wait for a client: put the frame in a queue for each of them. A client's
    first frames are those of `battle.catch_up()`, which begin with the header.
    """

    def __init__(
        self, battle: LiveBattle, send: Callable[[bytes], object], *, speed: float = 1, clock: Clock | None = None
    ) -> None:
        self.battle = battle
        self._send = send
        speed = argument("speed", _SPEED, speed)
        self._playhead = Playhead(clock or SystemClock(), speed, battle.resume_ms, battle.playable_ms)

    @property
    def position_ms(self) -> int:
        return self._playhead.position_ms

    @property
    def speed(self) -> float:
        return self._playhead.speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._playhead.set_speed(argument("speed", _SPEED, speed))

    async def run(self) -> BattleResult:
        """Start the clock, and return when playback reaches the end."""
        battle, playhead = self.battle, self._playhead
        playhead.start()
        while not battle.done:
            if playhead.position_ms >= battle.next_push_ms:
                self._push(battle.advance())
            else:
                await playhead.reach(battle.next_push_ms)
        await playhead.reach(battle.playable_ms)
        assert battle.result is not None
        return battle.result

    def cast(self, side: int, spell: str, *, target: str | None = None, key: str | None = None) -> Receipt:
        """Cast now, and announce it."""
        receipt = self.battle.cast(side, spell, self.position_ms, target=target, key=key)
        if receipt.frame is not None and not receipt.repeated:
            self._send(receipt.frame)
        return receipt

    def surrender(self, side: int) -> Receipt:
        return self.battle.surrender(side)

    def finish(self) -> None:
        """Send every remaining segment and move playback to the end."""
        for segment in self.battle.finish():
            self._push(segment)
        self._playhead.jump_to_limit()

    def _push(self, segment: Segment) -> None:
        self._playhead.set_limit(self.battle.playable_ms)
        for frame in segment.frames:
            self._send(frame)
