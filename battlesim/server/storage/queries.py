"""The server's queries. Each is written once, in SQL that both SQLite and PostgreSQL run, with a ? for each value.

Name the columns of an INSERT, use ON CONFLICT where a row may exist, and store a bool as an int.
"""

import json
import time
from typing import Final

import attrs
import msgpack

from battlesim.combat.inputs import Input
from battlesim.errors import RequestError
from battlesim.inputs.structure import structure, unstructure
from battlesim.server.storage.contents import ContentStorage
from battlesim.server.storage.database import Database, Statement
from battlesim.server.storage.records import (
    FAILED,
    FINISHED,
    OPEN,
    Archive,
    BattleSetup,
    Progress,
    StoredBattle,
)

_REMOVED_AT_ONCE: Final = 100


class Storage:
    """A write is atomic, and durable when it returns. Any method may raise `Failure` with the code `storage_failed`."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.contents = ContentStorage(database)

    async def close(self) -> None:
        await self.database.close()

    async def remove_ended_before(self, unix_s: float) -> None:
        """Inputs and results go with their battle."""
        query = f"SELECT id FROM battles WHERE ended_at <= ? AND state != ? LIMIT {_REMOVED_AT_ONCE}"
        while ids := await self.database.read(query, unix_s, OPEN):
            await self.database.write(*(("DELETE FROM battles WHERE id = ?", id) for id in ids))

    async def open_ids(self) -> list[str]:
        return [id for (id,) in await self.database.read("SELECT id FROM battles WHERE state = ?", OPEN)]

    async def battle(self, id: str) -> StoredBattle | None:
        columns = "segments, segments_crc, position_ms, speed, position_at, present"
        query = f"SELECT fingerprint, token_hashes, state, message, {columns} FROM battles WHERE id = ?"
        rows = await self.database.read(query, id)
        if not rows:
            return None
        fingerprint, hashes, state, message, *progress = rows[0]
        return StoredBattle(fingerprint, hashes.split(), state, message, Progress(*progress))

    async def setup(self, id: str) -> BattleSetup:
        ((text, request),) = await self.database.read("SELECT options, request FROM setups WHERE battle = ?", id)
        return BattleSetup.read(request, text)

    async def log(self, id: str) -> list[Input]:
        """The accepted inputs, in order."""
        rows = await self.database.read("SELECT input FROM inputs WHERE battle = ? ORDER BY number", id)
        return [structure(json.loads(text), Input, RequestError) for (text,) in rows]

    async def result(self, id: str) -> object:
        """What `save_end` was given, unpacked. None if the battle has not finished."""
        rows = await self.database.read("SELECT result FROM results WHERE battle = ?", id)
        return msgpack.unpackb(rows[0][0]) if rows else None

    async def archive(self, id: str) -> Archive | None:
        rows = await self.database.read("SELECT frames FROM results WHERE battle = ?", id)
        return Archive.read(rows[0][0]) if rows else None

    async def add(self, id: str, stored: StoredBattle, setup: BattleSetup) -> None:
        await self.database.write(
            (
                "INSERT INTO battles (id, fingerprint, token_hashes, state, speed) VALUES (?, ?, ?, ?, ?)",
                (id, stored.fingerprint, " ".join(stored.token_hashes), stored.state, stored.progress.speed),
            ),
            _progress(id, stored.progress),
            ("INSERT INTO setups VALUES (?, ?, ?)", (id, setup.options_json(), setup.request)),
        )

    async def save_progress(self, id: str, progress: Progress) -> None:
        await self._write_battle(id, _progress(id, progress))

    async def save_new_rules(self, id: str, progress: Progress, request: bytes) -> None:
        """An open battle goes on under corrected rules, whose segments take the place of those that were sent."""
        update = "UPDATE setups SET request = ? WHERE battle = ?", (request, id)
        await self._write_battle(id, _progress(id, progress), update)

    async def save_input(self, id: str, progress: Progress, number: int, input: Input) -> None:
        """`number` is the input's place in the log, from 1."""
        insert = "INSERT INTO inputs VALUES (?, ?, ?)", (id, number, json.dumps(unstructure(input)))
        await self._write_battle(id, _progress(id, progress), insert)

    async def save_end(self, id: str, progress: Progress, result: bytes, archive: Archive) -> None:
        """`result` is msgpack."""
        await self._write_battle(
            id,
            _progress(id, progress),
            ("UPDATE battles SET state = ?, ended_at = ? WHERE id = ?", (FINISHED, time.time(), id)),
            ("INSERT INTO results VALUES (?, ?, ?)", (id, result, msgpack.packb(archive))),
        )

    async def save_failure(self, id: str, message: str) -> None:
        """Mark an open battle as failed, for good."""
        query = "UPDATE battles SET state = ?, message = ?, ended_at = ? WHERE id = ? AND state = ?"
        await self._write_battle(id, (query, (FAILED, message, time.time(), id, OPEN)))

    async def save_interruption(self, id: str, message: str, limit_s: float) -> None:
        """Say why an open battle cannot go on for now. After `limit_s` with no progress, it fails.

        Meanwhile `ended_at` is the time of its first interruption.
        """
        now = time.time()
        query = "UPDATE battles SET message = ?, ended_at = coalesce(ended_at, ?) WHERE id = ? AND state = ?"
        fail = "UPDATE battles SET state = ?, ended_at = ? WHERE id = ? AND state = ? AND ended_at < ?"
        await self._write_battle(id, (query, (message, now, id, OPEN)), (fail, (FAILED, now, id, OPEN, now - limit_s)))

    async def check_writable(self) -> None:
        query = "INSERT INTO health (id, written_at) VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET written_at = ?"
        await self.database.write((query, (time.time(),) * 2))

    async def _write_battle(self, id: str, *statements: Statement) -> None:
        """Every write of a battle that this server runs goes through here."""
        await self.database.write(*statements)


def _progress(id: str, progress: Progress) -> Statement:
    columns = "segments = ?, segments_crc = ?, position_ms = ?, speed = ?, position_at = ?, present = ?"
    return f"UPDATE battles SET {columns}, message = '', ended_at = NULL WHERE id = ?", (*attrs.astuple(progress), id)
