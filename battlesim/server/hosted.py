"""One open battle: its clock, its clients, and the rule that nothing goes out before it is on disk."""

import asyncio
import functools
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from battlesim.live.admission import BATTLE_OVER, Receipt, refused
from battlesim.live.playhead import Playhead, SystemClock
from battlesim.server import settings
from battlesim.server.client import SPECTATOR, Outgoing, Seat, clock_message
from battlesim.server.failures import Failure
from battlesim.server.lookahead import Feed
from battlesim.server.messages import CastCommand, Command, SpeedCommand
from battlesim.server.storage.sqlite import Archive, Progress, Store
from battlesim.server.workers.jobs import Plan


class Room:
    """Steps run one at a time, each with its write. No client can join or cast between a change and its commit.

    After any failure the room is dropped, and the battle is what the database says.
    """

    def __init__(self, id: str, store: Store, feed: Feed, plan: Plan, progress: Progress, abandon_s: float) -> None:
        self.seats: list[Seat] = []
        self._id = id
        self._store = store
        self._feed = feed
        self._plan = plan
        self._abandon_s = abandon_s
        self._battle = feed.broadcast
        self.playhead = Playhead(SystemClock(), progress.speed, progress.position_ms, self._battle.playable_ms)
        self._last_seen_s = self.playhead.clock.now_s()
        self._may_start = asyncio.Event()
        self._steps: asyncio.Queue[tuple[Callable[[], Awaitable[None]], asyncio.Event]] = asyncio.Queue()
        self._awaited: set[asyncio.Event] = set()
        self._closed = False

    async def run(self) -> None:
        """Return when playback reaches the end, or raise why the battle cannot go on."""
        tasks = [asyncio.create_task(self._pace()), asyncio.create_task(self._take_steps())]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
        finally:
            self._closed = True
            for task in tasks:
                task.cancel()
            for done in self._awaited:
                done.set()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def join(self, seat: Seat, from_ms: int) -> bool:
        """False if the room closed first."""
        await self._step(functools.partial(self._join, seat, from_ms))
        return seat in self.seats or seat.close_code is not None

    def leave(self, seat: Seat) -> None:
        if seat in self.seats:
            self.seats.remove(seat)
            self._last_seen_s = self.playhead.clock.now_s()

    async def obey(self, seat: Seat, command: Command) -> None:
        await self._step(functools.partial(self._obey, seat, command))

    async def finish(self) -> None:
        await self._step(self._skip)

    async def _step(self, action: Callable[[], Awaitable[None]]) -> None:
        """Wait until the action has run or the room has closed. It is not cut short if its caller is."""
        if not self._closed:
            done = asyncio.Event()
            self._awaited.add(done)
            self._steps.put_nowait((action, done))
            await done.wait()

    async def _take_steps(self) -> None:
        while True:
            action, done = await self._steps.get()
            await action()
            self._awaited.remove(done)
            done.set()

    async def _pace(self) -> None:
        battle, playhead = self._battle, self.playhead
        await self._step(self._push_if_due)
        if self._plan.wait_for is None or self._plan.wait_for:
            await playhead.clock.wait(self._may_start, self._plan.wait_s)
        await self._step(self._start)
        while not battle.done:
            await self._feed.prepare()
            await playhead.reach(battle.next_push_ms)
            await self._step(self._push_if_due)
        # A skip may have published the end and not yet stored it. This step comes after that one.
        await self._step(self._push_if_due)
        await playhead.reach(battle.playable_ms)

    async def _start(self) -> None:
        if not self.playhead.running:
            self._last_seen_s = self.playhead.clock.now_s()
            self.playhead.start()
            self._may_start.set()
            self._tell_all([self._clock()])

    async def _push_if_due(self) -> None:
        self.seats = [seat for seat in self.seats if seat.close_code is None]  # one may have gone as it joined
        unwatched_s = 0 if self.seats or not self.playhead.running else self.playhead.clock.now_s() - self._last_seen_s
        if unwatched_s > self._abandon_s:
            await self._skip()
        elif not self._battle.done and self.playhead.position_ms >= self._battle.next_push_ms:
            await self._push(to_the_end=False)
            self._tell_all([self._clock()])

    async def _skip(self) -> None:
        if not self._battle.done:
            await self._push(to_the_end=True)
        self.playhead.jump_to_limit()
        self._may_start.set()
        self._tell_all([self._clock()])

    async def _push(self, *, to_the_end: bool) -> None:
        battle = self._battle
        segments = await self._feed.advance(to_the_end=to_the_end)
        progress = self._progress()
        if battle.done:
            progress.position_ms = battle.playable_ms
            frames, starts_ms = [each.data for each in battle.segments], [each.start_ms for each in battle.segments]
            archive = Archive(battle.segment_ms, battle.opening_frames(), frames, segments[-1].frames[-1], starts_ms)
            await self._store.save_end(self._id, progress, await self._feed.result(), archive)
        else:
            await self._store.save_progress(self._id, progress)
        self.playhead.set_limit(battle.playable_ms)
        self._tell_all([frame for segment in segments for frame in segment.frames])

    async def _join(self, seat: Seat, from_ms: int) -> None:
        if not self._battle.segments:
            await self._push(to_the_end=False)
        if seat.close_code is not None:
            return
        alike = [other for other in self.seats if other.side == seat.side]
        if seat.side == SPECTATOR and len(alike) >= settings.SPECTATORS:
            seat.close(Failure("busy", f"a battle has room for {settings.SPECTATORS} spectators"))
            return
        if seat.side != SPECTATOR and len(alike) >= settings.SOCKETS_A_SIDE:
            # The newest wins, because a player's older sockets are usually dead ones that nobody has noticed.
            alike[0].close(Failure("replaced", f"a side can have {settings.SOCKETS_A_SIDE} sockets"))
            self.leave(alike[0])
        can_cast = seat.side != SPECTATOR and not self._battle.rules.commanded[seat.side]
        seat.welcome(self._battle.segment_ms, can_cast=can_cast, controls=seat.side in self._plan.controls)
        seat.send(self._battle.catch_up(from_ms))
        present, wanted = {each.side for each in (*self.seats, seat)} - {SPECTATOR}, self._plan.wait_for
        if present if wanted is None else present.issuperset(wanted):
            await self._start()
        self.seats.append(seat)
        seat.send([self._clock()])

    async def _obey(self, seat: Seat, command: Command) -> None:
        if command.type == "sync":
            seat.send([self._clock()])
            return
        if seat.side == SPECTATOR:
            receipt = refused("spectator")
        elif isinstance(command, CastCommand):
            receipt = await self._commit(self._cast(seat.side, command))
        elif command.type == "surrender":
            receipt = await self._commit(self._battle.surrender(seat.side))
        elif seat.side not in self._plan.controls:
            receipt = refused("not_allowed")
        else:
            await (self._set_speed(command.speed) if isinstance(command, SpeedCommand) else self._skip())
            receipt = Receipt(True)
        names = ("accepted", "refusal", "number", "at_ms", "lands_at_ms")
        fields = {"to": command.type, "key": command.key} | {name: getattr(receipt, name) for name in names}
        seat.send([{"type": "receipt"} | {name: value for name, value in fields.items() if value is not None}])

    def _cast(self, side: int, command: CastCommand) -> Receipt:
        battle = self._battle
        if not self.playhead.running:
            earlier = battle.earlier_cast(side, command.spell, command.target, command.key)
            return earlier or refused(BATTLE_OVER if battle.done else "not_started")
        return battle.cast(side, command.spell, self.playhead.position_ms, target=command.target, key=command.key)

    async def _commit(self, receipt: Receipt) -> Receipt:
        """Store and announce the input, of whatever kind, that this receipt has just added to the log."""
        if receipt.accepted and not receipt.repeated:
            log = self._battle.log
            self._feed.discard_from(log[-1].lands_at_ms)
            await self._store.save_input(self._id, self._progress(), len(log), log[-1])
            if receipt.frame is not None:
                self._tell_all([receipt.frame])
        return receipt

    async def _set_speed(self, speed: int) -> None:
        self.playhead.set_speed(speed)
        if not self._battle.done:
            await self._store.save_progress(self._id, self._progress())
        self._tell_all([self._clock()])

    def _progress(self) -> Progress:
        battle, playhead = self._battle, self.playhead
        sent = len(battle.segments)
        return Progress(sent, self._feed.sent_crc, playhead.position_ms, int(playhead.speed))

    def _clock(self) -> dict[str, Any]:
        return clock_message(self.playhead.position_ms, self.playhead.speed, self.playhead.running)

    def _tell_all(self, items: Sequence[Outgoing]) -> None:
        for seat in self.seats:
            seat.send(items)
