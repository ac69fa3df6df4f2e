"""Brings a SQLite file of version 1, which battlesim 0.1.0 wrote, up to the first script of `migrations`."""

import json
import sqlite3
from typing import Final

# SQLite has DROP COLUMN only from 3.35, so `battles` is replaced by a copy.
_SECOND_TABLES: Final = """
DROP TABLE casts;
ALTER TABLE plans RENAME TO setups;
CREATE TABLE new_battles (
    id TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, token_hashes TEXT NOT NULL, state TEXT NOT NULL,
    message TEXT NOT NULL DEFAULT '', ended_at REAL, segments INTEGER NOT NULL DEFAULT 0,
    segments_crc INTEGER NOT NULL DEFAULT 0, position_ms INTEGER NOT NULL DEFAULT 0, speed INTEGER NOT NULL
);
INSERT INTO new_battles
    SELECT id, fingerprint, token_hashes, state, message, ended_at, segments, segments_crc, position_ms, speed
    FROM battles;
DROP TABLE battles;
ALTER TABLE new_battles RENAME TO battles;
CREATE INDEX battles_by_state ON battles (state, fingerprint);
CREATE INDEX battles_by_end ON battles (ended_at)
"""


def upgrade(connection: sqlite3.Connection) -> None:
    run = connection.execute
    run(
        "CREATE TABLE inputs (battle TEXT NOT NULL REFERENCES battles ON DELETE CASCADE, number INTEGER NOT NULL, "
        "input TEXT NOT NULL, PRIMARY KEY (battle, number)) WITHOUT ROWID"
    )
    for id, surrender_side, surrender_ms, request in run(
        "SELECT id, surrender_side, surrender_ms, request FROM battles JOIN plans ON battle = id"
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
    for statement in _SECOND_TABLES.split(";"):  # `executescript` would commit
        run(statement)
