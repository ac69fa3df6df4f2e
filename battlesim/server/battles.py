"""Every battle of one server: opening them, finding them again after a restart, and clearing them away."""

import asyncio
import contextlib
import hmac
import json
import logging
import secrets
import time
from typing import Any, Final, NamedTuple

from battlesim.combat.runner import compile_game
from battlesim.content.extensions import gather
from battlesim.content.load import Content, load_stored_content
from battlesim.errors import BattlesimError
from battlesim.live.state import first_segment
from battlesim.server.auth import digest, new_token
from battlesim.server.client import SPECTATOR, Seat, cannot_go_on, clock_message
from battlesim.server.failures import Failure
from battlesim.server.hosted import Room
from battlesim.server.lookahead import Feed
from battlesim.server.settings import Settings
from battlesim.server.storage.sqlite import FAILED, FINISHED, OPEN, Progress, Row, Store
from battlesim.server.workers import jobs, main
from battlesim.server.workers.json_encoder import Translator
from battlesim.server.workers.pool import Edition, Pool
from battlesim.server.workers.routing import Lane

_SWEEP_S: Final = 30.0

log = logging.getLogger("battlesim.server")


class Hosted(NamedTuple):
    room: asyncio.Future[Room | None]  # None if the battle could not be taken up
    task: asyncio.Task[None]  # it ends once the room has closed and the reason is stored

    async def ready(self) -> Room | None:
        return await asyncio.shield(self.room)

    async def closed(self) -> None:
        await asyncio.wait([self.task])


class Hall:
    """Live battles have workers of their own, so that no run of HTTP fights can make a segment late."""

    def __init__(self, edition: Edition, store: Store, settings: Settings) -> None:
        self.edition = edition
        self.fight_pool = Pool(settings.workers, settings.fight_s)
        self.translator = Translator(self.fight_pool, edition)
        self._live_pool = Pool(settings.workers, settings.fight_s)
        self._heavy_pool = Pool(settings.workers, settings.fight_s)  # its workers start when they are first needed
        self._store = store
        self._settings = settings
        self._editions = {edition.content.fingerprint: edition}
        self._rooms: dict[str, Hosted] = {}
        self._sweeper: asyncio.Task[None] | None = None
        self._opening = 0

    @property
    def open_battles(self) -> int:
        return len(self._rooms)

    async def start(self) -> None:
        current = self.edition.content
        compile_game(current)
        for fingerprint, game, extension_names in await self._store.take_over(current):
            try:
                earlier = _earlier_content(json.loads(game), extension_names, current)
            except BattlesimError as error:
                log.error("The stored content %s does not load: %s", fingerprint, error)
            else:
                compile_game(earlier)
                self._editions.setdefault(earlier.fingerprint, Edition(earlier))
        pools = self.fight_pool, self._live_pool
        starts = (pool.run(self.edition, main.ready) for pool in pools for _ in range(self._settings.workers))
        for fault in filter(None, await asyncio.gather(*starts, return_exceptions=True)):
            raise fault
        await self._sweep()
        self._sweeper = asyncio.create_task(self._sweep_for_ever())

    async def close(self) -> None:
        """Open battles stay in the database, for the next start."""
        tasks: list[asyncio.Task[Any]] = [*self.translator.tasks(), *(hosted.task for hosted in self._rooms.values())]
        tasks += [self._sweeper] if self._sweeper else []
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        pools = self.fight_pool, self._live_pool, self._heavy_pool
        await asyncio.gather(*(pool.close() for pool in pools), self._store.close())

    async def open(self, body: bytes, encoding: str) -> dict[str, Any]:
        if len(self._rooms) + self._opening >= self._settings.max_battles:
            raise Failure("busy", f"the limit of {self._settings.max_battles:,} open battles is reached")
        self._opening += 1
        try:
            plan, speed = await self.fight_pool.run(self.edition, jobs.plan, body, encoding)
            id, tokens = secrets.token_hex(12), [new_token() for _ in range(3)]
            progress = Progress(0, 0, 0, speed)
            row = Row(self.edition.content.fingerprint, [digest(token) for token in tokens], OPEN, "", progress)
            await self._store.add(id, row, plan)
        finally:
            self._opening -= 1
        self._host(id)
        return {"id": id, "tokens": tokens[:2], "spectator_token": tokens[2], "segment_ms": plan.schedule.segment_ms}

    async def status(self, id: str) -> dict[str, Any]:
        row = await self._row(id)
        hosted = self._rooms.get(id)
        room = hosted.room.result() if hosted is not None and hosted.room.done() else None
        position_ms = row.progress.position_ms if room is None else room.playhead.position_ms
        status = {"id": id, "state": row.state, "position_ms": position_ms}
        if row.state == FINISHED:
            return status | {"result": await self._store.result(id)}
        if row.state == FAILED:
            return status | {"message": row.message}
        return status | {"state": "running" if room is not None and room.playhead.running else "waiting"}

    async def finish(self, id: str) -> None:
        if hosted := self._hosted(id, await self._row(id)):
            if room := await hosted.ready():
                await room.finish()
            await hosted.closed()
            if (await self._row(id)).state == OPEN:
                raise Failure("storage_failed", "the battle's end could not be stored")

    async def played_out(self, id: str) -> None:
        """Wait until the battle's room has closed."""
        if id in self._rooms:
            await self._rooms[id].closed()

    async def seat(self, id: str, token: str, seat: Seat, from_ms: int) -> Room | None:
        """Let a client in and catch it up. With no room to give, the seat is closed."""
        row = await self._store.row(id)
        matches = [hmac.compare_digest(digest(token), known) for known in (row.token_hashes if row else [])]
        if row is None or not any(matches):
            raise Failure("unauthorized", "no such battle, or not one of its tokens")
        seat.side = (0, 1, SPECTATOR)[matches.index(True)]
        if hosted := self._hosted(id, row):
            room = await hosted.ready()
            if room is not None and await room.join(seat, from_ms):
                return room
            await hosted.closed()
        row, archive = await self._row(id), await self._store.archive(id)
        if archive is None:
            raise cannot_go_on() if row.state == FAILED else Failure("storage_failed", "")
        first = first_segment(archive.starts_ms, from_ms)
        seat.welcome(archive.segment_ms, can_cast=False, controls=False)
        seat.send([*archive.opening, *archive.segments[first:], archive.end])
        seat.send([clock_message(row.progress.position_ms, row.progress.speed, False)])
        seat.close()
        return None

    async def _row(self, id: str) -> Row:
        row = await self._store.row(id)
        if row is None:
            raise Failure("not_found", "no such battle. A finished one is removed after a time.")
        return row

    def _hosted(self, id: str, row: Row) -> Hosted | None:
        if row.state == OPEN:
            self._host(id)
        return self._rooms.get(id)

    def _host(self, id: str) -> None:
        if id not in self._rooms:
            self._rooms[id] = Hosted(asyncio.Future(), asyncio.create_task(self._run_room(id)))

    async def _run_room(self, id: str) -> None:
        room = None
        farewell: Failure | None = Failure("interrupted", "the battle was interrupted. Connect again.")
        try:
            room = await self._take_up(id)
            self._rooms[id].room.set_result(room)
            if room is not None:
                await room.run()
            farewell = None
        except Exception as error:
            log.error("Battle %s stopped: %s", id, error, exc_info=not isinstance(error, Failure))
            if not isinstance(error, Failure) or error.code != "storage_failed":
                farewell = cannot_go_on()
                with contextlib.suppress(Failure):
                    await self._store.save_failure(id, str(error))
        finally:
            hosted = self._rooms.pop(id)
            if not hosted.room.done():
                hosted.room.set_result(None)
            for seat in room.seats if room else ():
                seat.close(farewell)

    async def _take_up(self, id: str) -> Room | None:
        row = await self._store.row(id)
        if row is None or row.state != OPEN:
            return None
        edition = self._editions.get(row.fingerprint)
        if edition is None:
            message = f"content {row.fingerprint} needs other versions of its extensions. Restart the server with them."
            raise Failure("fight_failed", message)
        plan = await self._store.plan(id)
        lane = Lane(self._live_pool, self._heavy_pool)
        feed = await Feed.start(lane, edition, plan, row.progress, await self._store.log(id))
        progress = row.progress
        if feed.request != plan.request:
            progress.segments, progress.segments_crc = len(feed.broadcast.segments), feed.sent_crc
            progress.position_ms = min(progress.position_ms, feed.broadcast.playable_ms)
            await self._store.save_new_rules(id, progress, feed.request)
        return Room(id, self._store, feed, plan, progress, self._settings.abandon_s)

    async def _sweep(self) -> None:
        for id in await self._store.open_ids():
            self._host(id)
        kept_from_s = time.time() - self._settings.keep_hours * 3_600
        await self._store.remove_ended_before(kept_from_s, self.edition.content.fingerprint)

    async def _sweep_for_ever(self) -> None:
        while True:
            await asyncio.sleep(min(max(self._settings.keep_hours * 3_600, 0.5), _SWEEP_S))
            try:
                await self._sweep()
            except Failure as failure:
                log.error("%s", failure)


def _earlier_content(game: dict[str, Any], extension_names: list[str], current: Content) -> Content:
    """Code is not stored, so earlier content takes those of today's extensions that it had."""
    kept = [given for given in current.extensions.given if gather(given).versions.keys() <= set(extension_names)]
    return load_stored_content(game, extensions=kept)
