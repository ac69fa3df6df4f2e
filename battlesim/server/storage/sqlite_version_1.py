"""Brings a SQLite file of version 1, which battlesim 0.1.0 wrote, up to the first script of `migrations`."""

import json
import sqlite3
from typing import Final

from battlesim.server.storage.migrations import MIGRATIONS

# SQLite has DROP COLUMN only from 3.35, so `battles` is made again. The large tables stay where they are.
_MAKE_ROOM: Final = """
CREATE TABLE old_battles AS SELECT * FROM battles;
ALTER TABLE plans RENAME TO setups;
ALTER TABLE contents ADD COLUMN used_at REAL NOT NULL DEFAULT 0;
DROP TABLE battles
"""
_KEPT_COLUMNS: Final = (
    "id, fingerprint, token_hashes, state, message, ended_at, segments, segments_crc, position_ms, speed"
)
_MOVE_BATTLES: Final = f"""
INSERT INTO battles ({_KEPT_COLUMNS}) SELECT {_KEPT_COLUMNS} FROM old_battles;
INSERT INTO ends SELECT id, row_number() OVER (ORDER BY ended_at, id) FROM battles WHERE state != 'open';
UPDATE last_end SET number = (SELECT count(*) FROM ends)
"""


def upgrade(connection: sqlite3.Connection) -> None:
    missing_tables = MIGRATIONS[0].replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS")
    for script in _MAKE_ROOM, missing_tables, _MOVE_BATTLES:
        for statement in script.split(";"):  # `executescript` would commit
            connection.execute(statement)
    _write_inputs(connection)
    connection.execute("DROP TABLE casts")
    connection.execute("DROP TABLE old_battles")


def _write_inputs(connection: sqlite3.Connection) -> None:
    run = connection.execute
    for id, surrender_side, surrender_ms, request in run(
        "SELECT id, surrender_side, surrender_ms, request FROM old_battles JOIN setups ON battle = id"
    ):
        log = []
        query = "SELECT side, spell, at_ms, lands_at_ms, target, key FROM casts WHERE battle = ? ORDER BY number"
        for side, spell, at_ms, lands_at_ms, target, key in run(query, (id,)):
            cast = {"side": side, "spell": spell, "at_ms": at_ms, "lands_at_ms": lands_at_ms}
            log.append({"cast": cast | ({"target": target} if target else {})} | ({"key": key} if key else {}))
        # The columns also held a surrender that the request scripts, which is no input. They did not hold its place
        # among the casts, on which no fight depends.
        surrender = {"side": surrender_side, "at_ms": surrender_ms}
        if surrender_side is not None and surrender != json.loads(request).get("surrender"):
            log.append({"surrender": surrender})
        for number, input in enumerate(log, 1):
            run("INSERT INTO inputs VALUES (?, ?, ?)", (id, number, json.dumps(input)))
