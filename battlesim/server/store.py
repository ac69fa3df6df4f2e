"""What the server keeps of each battle: its inputs, how much of it has gone out, and at last its result."""

import json
import time
from typing import Final, NamedTuple

import attrs
import msgpack

from battlesim.content.load import Content
from battlesim.content.request import Surrender
from battlesim.inputs.files import FilePath
from battlesim.live.inputs import Entry
from battlesim.live.schedule import Schedule
from battlesim.server.database import Database, Statement
from battlesim.server.jobs import Plan

FORMAT: Final = 1
OPEN: Final = "open"
FINISHED: Final = "finished"
FAILED: Final = "failed"

# A row of `battles` is written with every segment, so what is large or never changes is in other tables.
_SCHEMA: Final = """
CREATE TABLE contents (fingerprint TEXT PRIMARY KEY, game TEXT NOT NULL, extensions TEXT NOT NULL);
CREATE TABLE battles (
    id TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, token_hashes TEXT NOT NULL, state TEXT NOT NULL,
    message TEXT NOT NULL DEFAULT '', ended_at REAL, segments INTEGER NOT NULL DEFAULT 0,
    segments_crc INTEGER NOT NULL DEFAULT 0, position_ms INTEGER NOT NULL DEFAULT 0, speed INTEGER NOT NULL,
    surrender_side INTEGER, surrender_ms INTEGER
);
CREATE INDEX battles_by_state ON battles (state, fingerprint);
CREATE INDEX battles_by_end ON battles (ended_at);
CREATE TABLE plans (battle TEXT PRIMARY KEY REFERENCES battles ON DELETE CASCADE, options TEXT NOT NULL, request BLOB);
CREATE TABLE casts (
    battle TEXT NOT NULL REFERENCES battles ON DELETE CASCADE, number INTEGER NOT NULL, side INTEGER NOT NULL,
    spell TEXT NOT NULL, at_ms INTEGER NOT NULL, lands_at_ms INTEGER NOT NULL, target TEXT NOT NULL, key TEXT NOT NULL,
    PRIMARY KEY (battle, number)
) WITHOUT ROWID;
CREATE TABLE results (battle TEXT PRIMARY KEY REFERENCES battles ON DELETE CASCADE, result BLOB, frames BLOB);
"""
_REMOVED_AT_ONCE: Final = 100


@attrs.define
class Progress:
    segments: int  # how many have gone out
    segments_crc: int
    position_ms: int
    speed: int
    surrender: Surrender | None


class Row(NamedTuple):
    fingerprint: str
    token_hashes: list[str]  # side 0's, side 1's, the spectators'
    state: str
    message: str
    progress: Progress


class Archive(NamedTuple):
    """The frames of a finished battle, for clients that come late. They need no content."""

    segment_ms: int
    opening: list[bytes]  # the header and the casts
    segments: list[bytes]
    end: bytes


class Store:
    def __init__(self, path: FilePath) -> None:
        self._database = Database(path, _SCHEMA, FORMAT)

    async def close(self) -> None:
        await self._database.close()

    async def take_over(self, content: Content) -> list[tuple[str, str, list[str]]]:
        """Keep this content, and give failed battles another try.

        Gives the fingerprint, the game as JSON and the extensions' names for each other content that a battle needs.
        """
        game, extensions = json.dumps(content.to_data()), json.dumps(list(content.extensions.versions))
        await self._database.write(
            ("INSERT OR IGNORE INTO contents VALUES (?, ?, ?)", (content.fingerprint, game, extensions)),
            ("UPDATE battles SET state = ?, message = '' WHERE state = ?", (OPEN, FAILED)),
            _unused_contents(content.fingerprint),
        )
        rows = await self._database.read("SELECT * FROM contents WHERE fingerprint != ?", content.fingerprint)
        return [(fingerprint, game, json.loads(names)) for fingerprint, game, names in rows]

    async def remove_ended_before(self, unix_s: float, current_fingerprint: str) -> None:
        """Casts and results go with their battle, and content with the last battle that needs it."""
        query = f"SELECT id FROM battles WHERE ended_at <= ? AND state != ? LIMIT {_REMOVED_AT_ONCE}"
        while ids := await self._database.read(query, unix_s, OPEN):
            await self._database.write(*(("DELETE FROM battles WHERE id = ?", id) for id in ids))
        await self._database.write(_unused_contents(current_fingerprint))

    async def open_ids(self) -> list[str]:
        return [id for (id,) in await self._database.read("SELECT id FROM battles WHERE state = ?", OPEN)]

    async def row(self, id: str) -> Row | None:
        columns = "segments, segments_crc, position_ms, speed, surrender_side, surrender_ms"
        query = f"SELECT fingerprint, token_hashes, state, message, {columns} FROM battles WHERE id = ?"
        rows = await self._database.read(query, id)
        if not rows:
            return None
        fingerprint, hashes, state, message, segments, crc, position_ms, speed, side, at_ms = rows[0]
        surrender = None if side is None else Surrender(side=side, at_ms=at_ms)
        return Row(fingerprint, hashes.split(), state, message, Progress(segments, crc, position_ms, speed, surrender))

    async def plan(self, id: str) -> Plan:
        ((text, request),) = await self._database.read("SELECT options, request FROM plans WHERE battle = ?", id)
        options = json.loads(text)
        schedule = Schedule(options["segment_ms"], options["push_at"])
        return Plan(request, schedule, options["wait_for"], options["wait_s"], options["controls"])

    async def casts(self, id: str) -> list[Entry]:
        query = f"SELECT {', '.join(Entry._fields)} FROM casts WHERE battle = ? ORDER BY number"
        return [Entry(*values) for values in await self._database.read(query, id)]

    async def result(self, id: str) -> object:
        rows = await self._database.read("SELECT result FROM results WHERE battle = ?", id)
        return msgpack.unpackb(rows[0][0]) if rows else None

    async def archive(self, id: str) -> Archive | None:
        rows = await self._database.read("SELECT frames FROM results WHERE battle = ?", id)
        return Archive(*msgpack.unpackb(rows[0][0])) if rows else None

    async def add(self, id: str, row: Row, plan: Plan) -> None:
        options = attrs.asdict(plan.schedule) | {
            name: getattr(plan, name) for name in ("wait_for", "wait_s", "controls")
        }
        await self._database.write(
            (
                "INSERT INTO battles (id, fingerprint, token_hashes, state, speed) VALUES (?, ?, ?, ?, ?)",
                (id, row.fingerprint, " ".join(row.token_hashes), row.state, row.progress.speed),
            ),
            _progress(id, row.progress),
            ("INSERT INTO plans VALUES (?, ?, ?)", (id, json.dumps(options), plan.request)),
        )

    async def save_progress(self, id: str, progress: Progress) -> None:
        await self._database.write(_progress(id, progress))

    async def save_new_rules(self, id: str, progress: Progress, request: bytes) -> None:
        """An open battle goes on under corrected rules, whose segments take the place of those that were sent."""
        update = "UPDATE plans SET request = ? WHERE battle = ?", (request, id)
        await self._database.write(_progress(id, progress), update)

    async def save_cast(self, id: str, progress: Progress, cast: Entry) -> None:
        insert = "INSERT INTO casts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (id, *cast)
        await self._database.write(_progress(id, progress), insert)

    async def save_end(self, id: str, progress: Progress, result: bytes, archive: Archive) -> None:
        await self._database.write(
            _progress(id, progress),
            ("UPDATE battles SET state = ?, ended_at = ? WHERE id = ?", (FINISHED, time.time(), id)),
            ("INSERT INTO results VALUES (?, ?, ?)", (id, result, msgpack.packb(archive))),
        )

    async def save_failure(self, id: str, message: str) -> None:
        # The first failure starts the time for which it is kept, or restarts would keep it for ever.
        query = "UPDATE battles SET state = ?, message = ?, ended_at = coalesce(ended_at, ?) WHERE id = ? AND state = ?"
        await self._database.write((query, (FAILED, message, time.time(), id, OPEN)))


def _progress(id: str, progress: Progress) -> Statement:
    surrender = progress.surrender
    return (
        "UPDATE battles SET segments = ?, segments_crc = ?, position_ms = ?, speed = ?, surrender_side = ?, "
        "surrender_ms = ? WHERE id = ?",
        (
            *(progress.segments, progress.segments_crc, progress.position_ms, progress.speed),
            *((None, None) if surrender is None else (surrender.side, surrender.at_ms)),
            id,
        ),
    )


def _unused_contents(current_fingerprint: str) -> Statement:
    needed = "SELECT fingerprint FROM battles WHERE state IN (?, ?)"
    query = f"DELETE FROM contents WHERE fingerprint != ? AND fingerprint NOT IN ({needed})"
    return query, (current_fingerprint, OPEN, FAILED)
