"""Plays a live battle in real time, inside any asyncio program."""

from collections.abc import Awaitable, Callable

from battlesim.combat.result import BattleResult
from battlesim.inputs import checks
from battlesim.inputs.arguments import argument
from battlesim.live.admission import Receipt
from battlesim.live.battle import LiveBattle
from battlesim.live.playhead import Clock, Playhead, SystemClock
from battlesim.live.state import LiveState, Segment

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
        self._playhead.start()
        await pace(self.battle, self._playhead, self._push_if_due)
        assert self.battle.result is not None
        return self.battle.result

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

    async def _push_if_due(self) -> None:
        if segment_is_due(self.battle, self._playhead):
            self._push(self.battle.advance())

    def _push(self, segment: Segment) -> None:
        self._playhead.set_limit(self.battle.playable_ms)
        for frame in segment.frames:
            self._send(frame)


def segment_is_due(state: LiveState, playhead: Playhead) -> bool:
    return not state.done and playhead.position_ms >= state.next_push_ms


async def pace(
    state: LiveState,
    playhead: Playhead,
    push_if_due: Callable[[], Awaitable[None]],
    prepare: Callable[[], Awaitable[None]] | None = None,
) -> None:
    """The loop of `Pacer` and of the server. It returns when playback reaches the end.

    `prepare` is called before each wait, to make the next segment ahead of time.
    """
    while not state.done:
        if prepare is not None:
            await prepare()
        await playhead.reach(state.next_push_ms)
        await push_if_due()
    # A skip may have published the end and not yet sent it. The server queues this call behind the skip.
    await push_if_due()
    await playhead.reach(state.playable_ms)
