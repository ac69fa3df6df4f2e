"""A SQLite file for an event loop. Writes that arrive together share one commit, and return once it is on disk."""

import asyncio
import os
import sqlite3
from collections.abc import Sequence
from typing import Any, Final

from battlesim.errors import BattlesimError
from battlesim.inputs.files import FilePath
from battlesim.inputs.problems import printable
from battlesim.server.failures import Failure
from battlesim.server.storage.sqlite_migrations import Migration

Statement = tuple[str, Sequence[object]]

_APPLICATION_ID: Final = int.from_bytes(b"BtlS")
_SMALL_BYTES: Final = 2**19


class SqliteFile:
    """One process holds the file, since two that both paced a battle would send different segments."""

    def __init__(self, path: FilePath, migrations: Sequence[Migration]) -> None:
        path = os.path.abspath(path)
        try:
            if not os.path.exists(path):
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # it holds seeds
            self._connection = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
            try:
                self._prepare(migrations)
            except BaseException:
                self._connection.close()
                raise
        except (OSError, ValueError, sqlite3.Error) as error:
            locked = getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY"
            cause = "another process is using it" if locked else getattr(error, "strerror", None) or error
            raise BattlesimError(printable(f"{path}: cannot open the battle database: {cause}")) from None
        self._lock = asyncio.Lock()
        self._pending: list[Statement] = []
        self._commit: asyncio.Task[str] | None = None  # the one that will take `_pending`
        self._large_lock = asyncio.Lock()
        self._large_commit: asyncio.Task[str] | None = None

    async def read(self, query: str, *values: object) -> list[Any]:
        async with self._lock:
            try:
                return self._connection.execute(query, values).fetchall()
            except sqlite3.Error as error:
                raise Failure("storage_failed", f"cannot read the battle database: {error}") from None

    async def write(self, *statements: Statement) -> None:
        """All of the statements or, with a `Failure`, none."""
        if any(_is_large(values) for _, values in statements):
            # One at a time and with a commit of its own, so that no segment waits for several heavy battles' results.
            async with self._large_lock:
                self._large_commit = asyncio.create_task(self._commit_all(statements))
                error = await asyncio.shield(self._large_commit)
        else:
            self._pending += statements
            if self._commit is None:
                self._commit = asyncio.create_task(self._commit_all(None))
            error = await asyncio.shield(self._commit)
        if error:
            raise Failure("storage_failed", f"cannot write the battle database: {error}")

    async def close(self) -> None:
        await asyncio.gather(*filter(None, (self._commit, self._large_commit)))
        async with self._lock:
            self._connection.close()

    def _prepare(self, migrations: Sequence[Migration]) -> None:
        run, version = self._connection.execute, len(migrations)
        run("PRAGMA locking_mode = EXCLUSIVE")
        is_new = not run("SELECT 1 FROM sqlite_master").fetchone()
        if not is_new and run("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise ValueError("it belongs to another program")
        if (found := run("PRAGMA user_version").fetchone()[0]) > version:
            raise ValueError(f"it has format {found} and this battlesim reads {version}. Upgrade battlesim.")
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = OFF"):
            run(f"PRAGMA {pragma}")
        run("BEGIN EXCLUSIVE")  # a migration that fails or is interrupted leaves the file as it was
        for migrate in migrations[0 if is_new else found :]:
            migrate(self._connection)
        run(f"PRAGMA application_id = {_APPLICATION_ID}")
        run(f"PRAGMA user_version = {version}")
        run("COMMIT")
        run("PRAGMA foreign_keys = ON")  # only now, so that a migration can replace a table that others refer to

    async def _commit_all(self, statements: Sequence[Statement] | None) -> str:
        """With None, those that are pending when it gets the lock."""
        async with self._lock:
            if statements is None:
                statements, self._pending, self._commit = self._pending, [], None
            connection = self._connection
            try:
                connection.execute("BEGIN")
                for query, values in statements:
                    # Small statements stay in memory until the commit, and a thread would queue for the GIL after each.
                    if _is_large(values):
                        await asyncio.to_thread(connection.execute, query, values)
                    else:
                        connection.execute(query, values)
                await asyncio.to_thread(connection.commit)
            except sqlite3.Error as error:
                connection.rollback()
                return str(error)
            return ""


def _is_large(values: Sequence[object]) -> bool:
    return any(isinstance(value, bytes) and len(value) > _SMALL_BYTES for value in values)
