"""`Storage` in a SQLite file. Its tables are defined in `sqlite_migrations`."""

import json
import time
from typing import Final

import msgpack

from battlesim.combat.inputs import Input
from battlesim.content.load import Content
from battlesim.errors import RequestError
from battlesim.inputs.files import FilePath
from battlesim.inputs.structure import structure, unstructure
from battlesim.server.storage.protocol import (
    FAILED,
    FINISHED,
    OPEN,
    Archive,
    BattleSetup,
    Progress,
    StoredBattle,
    StoredContent,
)
from battlesim.server.storage.sqlite_file import SqliteFile, Statement
from battlesim.server.storage.sqlite_migrations import MIGRATIONS

_REMOVED_AT_ONCE: Final = 100


class SqliteStorage:
    def __init__(self, path: FilePath) -> None:
        self._file = SqliteFile(path, MIGRATIONS)

    async def close(self) -> None:
        await self._file.close()

    async def start(self, content: Content) -> list[StoredContent]:
        game, extensions = json.dumps(content.to_data()), json.dumps(list(content.extensions.versions))
        await self._file.write(
            ("INSERT OR IGNORE INTO contents VALUES (?, ?, ?)", (content.fingerprint, game, extensions)),
            ("UPDATE battles SET state = ?, message = '' WHERE state = ?", (OPEN, FAILED)),
            _unused_contents(content.fingerprint),
        )
        rows = await self._file.read("SELECT * FROM contents WHERE fingerprint != ?", content.fingerprint)
        return [StoredContent(fingerprint, game, json.loads(names)) for fingerprint, game, names in rows]

    async def remove_ended_before(self, unix_s: float, current_fingerprint: str) -> None:
        query = f"SELECT id FROM battles WHERE ended_at <= ? AND state != ? LIMIT {_REMOVED_AT_ONCE}"
        while ids := await self._file.read(query, unix_s, OPEN):
            await self._file.write(*(("DELETE FROM battles WHERE id = ?", id) for id in ids))
        await self._file.write(_unused_contents(current_fingerprint))

    async def open_ids(self) -> list[str]:
        return [id for (id,) in await self._file.read("SELECT id FROM battles WHERE state = ?", OPEN)]

    async def battle(self, id: str) -> StoredBattle | None:
        columns = "segments, segments_crc, position_ms, speed"
        query = f"SELECT fingerprint, token_hashes, state, message, {columns} FROM battles WHERE id = ?"
        rows = await self._file.read(query, id)
        if not rows:
            return None
        fingerprint, hashes, state, message, *progress = rows[0]
        return StoredBattle(fingerprint, hashes.split(), state, message, Progress(*progress))

    async def setup(self, id: str) -> BattleSetup:
        ((text, request),) = await self._file.read("SELECT options, request FROM setups WHERE battle = ?", id)
        return BattleSetup.read(request, text)

    async def log(self, id: str) -> list[Input]:
        rows = await self._file.read("SELECT input FROM inputs WHERE battle = ? ORDER BY number", id)
        return [structure(json.loads(text), Input, RequestError) for (text,) in rows]

    async def result(self, id: str) -> object:
        rows = await self._file.read("SELECT result FROM results WHERE battle = ?", id)
        return msgpack.unpackb(rows[0][0]) if rows else None

    async def archive(self, id: str) -> Archive | None:
        rows = await self._file.read("SELECT frames FROM results WHERE battle = ?", id)
        return Archive.read(rows[0][0]) if rows else None

    async def add(self, id: str, stored: StoredBattle, setup: BattleSetup) -> None:
        await self._file.write(
            (
                "INSERT INTO battles (id, fingerprint, token_hashes, state, speed) VALUES (?, ?, ?, ?, ?)",
                (id, stored.fingerprint, " ".join(stored.token_hashes), stored.state, stored.progress.speed),
            ),
            _progress(id, stored.progress),
            ("INSERT INTO setups VALUES (?, ?, ?)", (id, setup.options_json(), setup.request)),
        )

    async def save_progress(self, id: str, progress: Progress) -> None:
        await self._file.write(_progress(id, progress))

    async def save_new_rules(self, id: str, progress: Progress, request: bytes) -> None:
        update = "UPDATE setups SET request = ? WHERE battle = ?", (request, id)
        await self._file.write(_progress(id, progress), update)

    async def save_input(self, id: str, progress: Progress, number: int, input: Input) -> None:
        insert = "INSERT INTO inputs VALUES (?, ?, ?)", (id, number, json.dumps(unstructure(input)))
        await self._file.write(_progress(id, progress), insert)

    async def save_end(self, id: str, progress: Progress, result: bytes, archive: Archive) -> None:
        await self._file.write(
            _progress(id, progress),
            ("UPDATE battles SET state = ?, ended_at = ? WHERE id = ?", (FINISHED, time.time(), id)),
            ("INSERT INTO results VALUES (?, ?, ?)", (id, result, msgpack.packb(archive))),
        )

    async def save_failure(self, id: str, message: str) -> None:
        query = "UPDATE battles SET state = ?, message = ?, ended_at = coalesce(ended_at, ?) WHERE id = ? AND state = ?"
        await self._file.write((query, (FAILED, message, time.time(), id, OPEN)))


def _progress(id: str, progress: Progress) -> Statement:
    query = "UPDATE battles SET segments = ?, segments_crc = ?, position_ms = ?, speed = ? WHERE id = ?"
    return query, (progress.segments, progress.segments_crc, progress.position_ms, progress.speed, id)


def _unused_contents(current_fingerprint: str) -> Statement:
    needed = "SELECT fingerprint FROM battles WHERE state IN (?, ?)"
    query = f"DELETE FROM contents WHERE fingerprint != ? AND fingerprint NOT IN ({needed})"
    return query, (current_fingerprint, OPEN, FAILED)
