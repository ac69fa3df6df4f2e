"""What the server keeps of each battle: its inputs, how much of it has been sent, and at last its result."""

import json
import time
from typing import Final, NamedTuple

import attrs
import msgpack

from battlesim.combat.inputs import Input
from battlesim.content.load import Content
from battlesim.errors import RequestError
from battlesim.inputs.files import FilePath
from battlesim.inputs.structure import structure, unstructure
from battlesim.live.schedule import Schedule
from battlesim.server.storage.sqlite_file import SqliteFile, Statement
from battlesim.server.storage.sqlite_migrations import MIGRATIONS
from battlesim.server.workers.jobs import BattleSetup

OPEN: Final = "open"
FINISHED: Final = "finished"
FAILED: Final = "failed"

_REMOVED_AT_ONCE: Final = 100


@attrs.define
class Progress:
    segments: int  # how many have been sent
    segments_crc: int
    position_ms: int
    speed: int


class StoredBattle(NamedTuple):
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
    starts_ms: list[int]  # of the segments


class SqliteStorage:
    def __init__(self, path: FilePath) -> None:
        self._file = SqliteFile(path, MIGRATIONS)

    async def close(self) -> None:
        await self._file.close()

    async def start(self, content: Content) -> list[tuple[str, str, list[str]]]:
        """Keep this content, and give failed battles another try.

        Gives the fingerprint, the game as JSON and the extensions' names for each other content that a battle needs.
        """
        game, extensions = json.dumps(content.to_data()), json.dumps(list(content.extensions.versions))
        await self._file.write(
            ("INSERT OR IGNORE INTO contents VALUES (?, ?, ?)", (content.fingerprint, game, extensions)),
            ("UPDATE battles SET state = ?, message = '' WHERE state = ?", (OPEN, FAILED)),
            _unused_contents(content.fingerprint),
        )
        rows = await self._file.read("SELECT * FROM contents WHERE fingerprint != ?", content.fingerprint)
        return [(fingerprint, game, json.loads(names)) for fingerprint, game, names in rows]

    async def remove_ended_before(self, unix_s: float, current_fingerprint: str) -> None:
        """Inputs and results go with their battle, and content with the last battle that needs it."""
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
        ((text, request),) = await self._file.read("SELECT options, request FROM plans WHERE battle = ?", id)
        options = json.loads(text)
        schedule = Schedule(options["segment_ms"], options["push_at"])
        return BattleSetup(request, schedule, options["wait_for"], options["wait_s"], options["controls"])

    async def log(self, id: str) -> list[Input]:
        rows = await self._file.read("SELECT input FROM inputs WHERE battle = ? ORDER BY number", id)
        return [structure(json.loads(text), Input, RequestError) for (text,) in rows]

    async def result(self, id: str) -> object:
        rows = await self._file.read("SELECT result FROM results WHERE battle = ?", id)
        return msgpack.unpackb(rows[0][0]) if rows else None

    async def archive(self, id: str) -> Archive | None:
        rows = await self._file.read("SELECT frames FROM results WHERE battle = ?", id)
        if not rows:
            return None
        fields = msgpack.unpackb(rows[0][0])
        if len(fields) == 4:  # stored by version 1, in which all segments had one length
            fields.append([index * fields[0] for index in range(len(fields[2]))])
        return Archive(*fields)

    async def add(self, id: str, stored: StoredBattle, setup: BattleSetup) -> None:
        options = attrs.asdict(setup.schedule) | {
            name: getattr(setup, name) for name in ("wait_for", "wait_s", "controls")
        }
        await self._file.write(
            (
                "INSERT INTO battles (id, fingerprint, token_hashes, state, speed) VALUES (?, ?, ?, ?, ?)",
                (id, stored.fingerprint, " ".join(stored.token_hashes), stored.state, stored.progress.speed),
            ),
            _progress(id, stored.progress),
            ("INSERT INTO plans VALUES (?, ?, ?)", (id, json.dumps(options), setup.request)),
        )

    async def save_progress(self, id: str, progress: Progress) -> None:
        await self._file.write(_progress(id, progress))

    async def save_new_rules(self, id: str, progress: Progress, request: bytes) -> None:
        """An open battle goes on under corrected rules, whose segments take the place of those that were sent."""
        update = "UPDATE plans SET request = ? WHERE battle = ?", (request, id)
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
        # The first failure starts the time for which it is kept, or restarts would keep it for ever.
        query = "UPDATE battles SET state = ?, message = ?, ended_at = coalesce(ended_at, ?) WHERE id = ? AND state = ?"
        await self._file.write((query, (FAILED, message, time.time(), id, OPEN)))


def _progress(id: str, progress: Progress) -> Statement:
    query = "UPDATE battles SET segments = ?, segments_crc = ?, position_ms = ?, speed = ? WHERE id = ?"
    return query, (progress.segments, progress.segments_crc, progress.position_ms, progress.speed, id)


def _unused_contents(current_fingerprint: str) -> Statement:
    needed = "SELECT fingerprint FROM battles WHERE state IN (?, ?)"
    query = f"DELETE FROM contents WHERE fingerprint != ? AND fingerprint NOT IN ({needed})"
    return query, (current_fingerprint, OPEN, FAILED)
