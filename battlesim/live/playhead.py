"""Where playback is, by a clock that tests can replace."""

import asyncio
import time
from typing import Protocol


class Clock(Protocol):
    def now_s(self) -> float:
        """A time that never runs backwards."""

    async def wait(self, event: asyncio.Event, timeout_s: float) -> None:
        """Return when the event is set or the time has passed, whichever is first."""


class SystemClock:
    def now_s(self) -> float:
        return time.monotonic()

    async def wait(self, event: asyncio.Event, timeout_s: float) -> None:
        timer = asyncio.get_running_loop().call_later(timeout_s, event.set)
        try:
            await event.wait()
        finally:
            timer.cancel()


class Playhead:
    """The playback position. It stops where the sent segments end, as a client must, and goes on from there."""

    def __init__(self, clock: Clock, speed: float, position_ms: int, limit_ms: int) -> None:
        self.clock = clock
        self.speed = speed
        self.running = False
        self._limit_ms = limit_ms
        self._anchor_ms = float(position_ms)
        self._anchor_s = clock.now_s()
        self._moved = asyncio.Event()

    @property
    def position_ms(self) -> int:
        # The added microsecond covers floating-point error, so a wait of exactly the time to a position reaches it.
        return int(self._exact_ms(self.clock.now_s()) + 0.001)

    def start(self) -> None:
        self._anchor()
        self.running = True

    def set_speed(self, speed: float) -> None:
        self._anchor()
        self.speed = speed

    def set_limit(self, limit_ms: int) -> None:
        self._anchor()
        self._limit_ms = limit_ms

    def jump_to_limit(self) -> None:
        self.jump_by(self._limit_ms)

    def jump_by(self, ms: float) -> None:
        self._anchor()
        self._anchor_ms = min(self._anchor_ms + ms, self._limit_ms)

    async def reach(self, position_ms: int) -> None:
        """Wait until playback is at a position or can go no further, through any change of speed."""
        while self.position_ms < min(position_ms, self._limit_ms):
            await self.sleep(self.seconds_to(position_ms))

    def seconds_to(self, position_ms: int) -> float:
        """How long playback takes from here to a position, once it runs."""
        left_ms = min(position_ms, self._limit_ms) - self._exact_ms(self.clock.now_s())
        return max(left_ms, 0.0) / self.speed / 1_000

    async def sleep(self, seconds: float) -> None:
        """Wait this long, or until `wake` is called or the playhead is changed."""
        self._moved.clear()
        await (self.clock.wait(self._moved, seconds) if self.running else self._moved.wait())

    def wake(self) -> None:
        self._moved.set()

    def _exact_ms(self, now_s: float) -> float:
        played_ms = (now_s - self._anchor_s) * 1_000 * self.speed if self.running else 0.0
        return min(self._anchor_ms + played_ms, self._limit_ms)

    def _anchor(self) -> None:
        now_s = self.clock.now_s()
        self._anchor_ms, self._anchor_s = self._exact_ms(now_s), now_s
        self.wake()
