"""One open battle: its clock, its clients, and the rule that nothing is sent before it is stored."""

import asyncio
import functools
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from battlesim.live.admission import BATTLE_OVER, Receipt, refused
from battlesim.live.pacing import pace, segment_is_due
from battlesim.live.playhead import Playhead, SystemClock
from battlesim.server import settings
from battlesim.server.client import SPECTATOR, Client, Outgoing, clock_message
from battlesim.server.failures import Failure
from battlesim.server.lookahead import Lookahead
from battlesim.server.messages import CastCommand, Command, SpeedCommand
from battlesim.server.storage.queries import Storage
from battlesim.server.storage.records import Archive, BattleSetup, Progress


class HostedBattle:
    """Operations run one at a time, each with its write. No client can join or act between a change and its commit.

    After any failure this object is dropped, and the battle is what the database says.
    """

    def __init__(
        self, id: str, storage: Storage, lookahead: Lookahead, setup: BattleSetup, progress: Progress, abandon_s: float
    ) -> None:
        self.clients: list[Client] = []
        self._id = id
        self._storage = storage
        self._lookahead = lookahead
        self._setup = setup
        self._abandon_s = abandon_s
        self._state = lookahead.state
        self.playhead = Playhead(SystemClock(), progress.speed, progress.position_ms, self._state.playable_ms)
        self._last_seen_s = self.playhead.clock.now_s()
        self._may_start = asyncio.Event()
        self._queue: asyncio.Queue[tuple[Callable[[], Awaitable[None]], asyncio.Event]] = asyncio.Queue()
        self._awaited: set[asyncio.Event] = set()
        self._closed = False

    async def run(self) -> None:
        """Return when playback reaches the end, or raise why the battle cannot go on."""
        tasks = [asyncio.create_task(self._pace()), asyncio.create_task(self._run_queue())]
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

    async def join(self, client: Client, from_ms: int) -> bool:
        """False if the battle stopped first."""
        await self._run_in_queue(functools.partial(self._join, client, from_ms))
        return client in self.clients or client.close_code is not None

    def leave(self, client: Client) -> None:
        if client in self.clients:
            self.clients.remove(client)
            self._last_seen_s = self.playhead.clock.now_s()

    async def handle(self, client: Client, command: Command) -> None:
        await self._run_in_queue(functools.partial(self._handle, client, command))

    async def finish(self) -> None:
        await self._run_in_queue(self._skip)

    async def _run_in_queue(self, operation: Callable[[], Awaitable[None]]) -> None:
        """Wait until the operation has run or the battle has stopped. It is not cut short if its caller is."""
        if not self._closed:
            done = asyncio.Event()
            self._awaited.add(done)
            self._queue.put_nowait((operation, done))
            await done.wait()

    async def _run_queue(self) -> None:
        while True:
            operation, done = await self._queue.get()
            await operation()
            self._awaited.remove(done)
            done.set()

    async def _pace(self) -> None:
        push_if_due = functools.partial(self._run_in_queue, self._push_if_due)
        await push_if_due()
        if self._setup.wait_for is None or self._setup.wait_for:
            await self.playhead.clock.wait(self._may_start, self._setup.wait_s)
        await self._run_in_queue(self._start)
        await pace(self._state, self.playhead, push_if_due, self._lookahead.prepare)

    async def _start(self) -> None:
        if not self.playhead.running:
            self._last_seen_s = self.playhead.clock.now_s()
            self.playhead.start()
            self._may_start.set()
            self._broadcast([self._clock()])

    async def _push_if_due(self) -> None:
        self.clients = [each for each in self.clients if each.close_code is None]  # one may have gone as it joined
        unwatched = self.playhead.running and not self.clients
        if unwatched and self.playhead.clock.now_s() - self._last_seen_s > self._abandon_s:
            await self._skip()
        elif segment_is_due(self._state, self.playhead):
            await self._push(to_the_end=False)
            self._broadcast([self._clock()])

    async def _skip(self) -> None:
        if not self._state.done:
            await self._push(to_the_end=True)
        self.playhead.jump_to_limit()
        self._may_start.set()
        self._broadcast([self._clock()])

    async def _push(self, *, to_the_end: bool) -> None:
        state = self._state
        segments = await self._lookahead.advance(to_the_end=to_the_end)
        progress = self._progress()
        if state.done:
            progress.position_ms = state.playable_ms
            frames, starts_ms = [each.data for each in state.segments], [each.start_ms for each in state.segments]
            archive = Archive(state.segment_ms, state.opening_frames(), frames, segments[-1].frames[-1], starts_ms)
            await self._storage.save_end(self._id, progress, await self._lookahead.result(), archive)
        else:
            await self._storage.save_progress(self._id, progress)
        self.playhead.set_limit(state.playable_ms)
        self._broadcast([frame for segment in segments for frame in segment.frames])

    async def _join(self, client: Client, from_ms: int) -> None:
        if not self._state.segments:
            await self._push(to_the_end=False)
        if client.close_code is not None:
            return
        alike = [other for other in self.clients if other.side == client.side]
        if client.side == SPECTATOR and len(alike) >= settings.SPECTATORS:
            client.close(Failure("busy", f"a battle has room for {settings.SPECTATORS} spectators"))
            return
        if client.side != SPECTATOR and len(alike) >= settings.SOCKETS_A_SIDE:
            # The newest wins, because a player's older sockets are usually dead ones that nobody has noticed.
            alike[0].close(Failure("replaced", f"a side can have {settings.SOCKETS_A_SIDE} sockets"))
            self.leave(alike[0])
        can_cast = client.side != SPECTATOR and not self._state.rules.commanded[client.side]
        client.welcome(self._state.segment_ms, can_cast=can_cast, controls=client.side in self._setup.controls)
        client.send(self._state.catch_up(from_ms))
        present, wanted = {each.side for each in (*self.clients, client)} - {SPECTATOR}, self._setup.wait_for
        if present if wanted is None else present.issuperset(wanted):
            await self._start()
        self.clients.append(client)
        client.send([self._clock()])

    async def _handle(self, client: Client, command: Command) -> None:
        if command.type == "sync":
            client.send([self._clock()])
            return
        if client.side == SPECTATOR:
            receipt = refused("spectator")
        elif isinstance(command, CastCommand):
            receipt = await self._commit(self._cast(client.side, command))
        elif command.type == "surrender":
            receipt = await self._commit(self._state.surrender(client.side))
        elif client.side not in self._setup.controls:
            receipt = refused("not_allowed")
        else:
            await (self._set_speed(command.speed) if isinstance(command, SpeedCommand) else self._skip())
            receipt = Receipt(True)
        names = ("accepted", "refusal", "number", "at_ms", "lands_at_ms")
        fields = {"to": command.type, "key": command.key} | {name: getattr(receipt, name) for name in names}
        client.send([{"type": "receipt"} | {name: value for name, value in fields.items() if value is not None}])

    def _cast(self, side: int, command: CastCommand) -> Receipt:
        state = self._state
        if not self.playhead.running:
            earlier = state.earlier_cast(side, command.spell, command.target, command.key)
            return earlier or refused(BATTLE_OVER if state.done else "not_started")
        return state.cast(side, command.spell, self.playhead.position_ms, target=command.target, key=command.key)

    async def _commit(self, receipt: Receipt) -> Receipt:
        """Store and announce the input, of whatever kind, that this receipt has just added to the log."""
        if receipt.accepted and not receipt.repeated:
            log = self._state.log
            self._lookahead.discard_from(log[-1].lands_at_ms)
            await self._storage.save_input(self._id, self._progress(), len(log), log[-1])
            if receipt.frame is not None:
                self._broadcast([receipt.frame])
        return receipt

    async def _set_speed(self, speed: int) -> None:
        self.playhead.set_speed(speed)
        if not self._state.done:
            await self._storage.save_progress(self._id, self._progress())
        self._broadcast([self._clock()])

    def _progress(self) -> Progress:
        state, playhead = self._state, self.playhead
        sent = len(state.segments)
        return Progress(sent, self._lookahead.sent_crc, playhead.position_ms, int(playhead.speed))

    def _clock(self) -> dict[str, Any]:
        return clock_message(self.playhead.position_ms, self.playhead.speed, self.playhead.running)

    def _broadcast(self, items: Sequence[Outgoing]) -> None:
        for client in self.clients:
            client.send(items)
