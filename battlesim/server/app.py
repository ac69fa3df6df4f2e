"""The server as an ASGI application."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import attrs
import loky
from starlette.types import Receive, Scope, Send

from battlesim.content.load import Content
from battlesim.errors import BattlesimError, ContentError, RequestError
from battlesim.inputs.files import FilePath
from battlesim.inputs.problems import shown
from battlesim.inputs.structure import structure
from battlesim.server.auth import KEY_FILE, key_in, new_token
from battlesim.server.battles import Battles, log
from battlesim.server.failures import Failure
from battlesim.server.routes import Routes
from battlesim.server.settings import Settings
from battlesim.server.storage import is_postgres_url, open_storage
from battlesim.server.workers.pool import PickledContent


class BattleServer:
    """Run it with any ASGI server, in one process, or mount it in another application.

    A mounted application is told of no start or stop, so wrap the outer one's lifespan in `async with server`.
    """

    def __init__(
        self,
        content: Content,
        db: FilePath = "battles.db",
        *,
        api_key: str | None = None,
        allow_origins: Sequence[str] = (),
        workers: int | None = None,
        max_battles: int = 2_000,
        keep_hours: float = 24,
        abandon_s: float = 300,
        fight_s: float = 30,
    ) -> None:
        if not isinstance(content, Content):
            raise ContentError(f"expected what load_content returns, not {shown(content)}")
        chosen = {
            "api_key": new_token() if api_key is None else api_key,
            "allow_origins": allow_origins,
            "workers": min(max(loky.cpu_count(), 2), 4) if workers is None else workers,
            "max_battles": max_battles,
            "keep_hours": keep_hours,
            "abandon_s": abandon_s,
            "fight_s": fight_s,
        }
        self.settings = structure(chosen, Settings, RequestError)
        self.api_key_file: Path | None = None  # where the key is, if none was given
        if api_key is None:
            self.api_key_file = (Path() if is_postgres_url(db) else Path(db).parent).absolute() / KEY_FILE
            self.settings = attrs.evolve(self.settings, api_key=key_in(self.api_key_file))
            log.warning("No API key was given, so game servers must send the one in %s", self.api_key_file)
        self._pickled = PickledContent(content)
        self._db = db
        self._running: tuple[Battles, Routes] | None = None
        self._lock = asyncio.Lock()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._lifespan(receive, send)
        else:
            _, routes = self._running or await self._started()
            await routes.app(scope, receive, send)

    async def start(self) -> Battles:
        """Open the database, start the workers and resume the open battles, unless that is done."""
        return (await self._started())[0]

    async def close(self) -> None:
        async with self._lock:
            running, self._running = self._running, None
            if running is not None:
                await running[0].close()

    async def _started(self) -> tuple[Battles, Routes]:
        async with self._lock:
            if self._running is None:
                battles = Battles(self._pickled, open_storage(self._db), self.settings)
                try:
                    await battles.start()
                except BaseException as error:
                    await battles.close()
                    if isinstance(error, Failure):
                        raise BattlesimError(f"the server cannot start: {error}") from None
                    raise
                self._running = battles, Routes(battles, self.settings)
            return self._running

    async def _lifespan(self, receive: Receive, send: Send) -> None:
        await receive()
        try:
            await self.start()
        except BattlesimError as error:
            await send({"type": "lifespan.startup.failed", "message": str(error)})
            return
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await self.close()
        await send({"type": "lifespan.shutdown.complete"})
