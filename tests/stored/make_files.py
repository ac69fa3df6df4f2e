"""Made the files in 0.1.0/. Run it only with that release's `battlesim` and `tests/serving.py` on the path."""

import contextlib
import json
import shutil
import sqlite3
import tempfile
from pathlib import Path

from serving import SEGMENT, Server

import battlesim as bs

FOLDER = Path(__file__).parent / "0.1.0"
CONTENT = bs.load_content(FOLDER / "game.yaml")
# Each fight's two units, and how many segments of a second had been sent when its live battle was stored.
FIGHTS = {
    "plain": ("knight", "squire", 5),
    "hidden": ("schemer", "squire", 5),
    "sooner": ("giant", "post", 8),
    "later": ("headsman", "survivor", 4),
}


def request(name):
    teams = [{"units": [{"template": unit}], "spells": ["spark", "rain"]} for unit in FIGHTS[name][:2]]
    return {"seed": name, "teams": teams}


def write_json(name, value):
    (FOLDER / name).write_text(json.dumps(value) + "\n", encoding="utf-8")


def write_fight(name, request):
    result = bs.resolve_battle(CONTENT, request)
    (FOLDER / f"{name}.replay").write_bytes(result.replay)
    write_json(f"{name}.record.json", result.record)


def write_save(name):
    live = bs.LiveBattle(CONTENT, request(name), 1000)
    live.advance()
    assert live.cast(0, "spark", 100, key="early").accepted
    while len(live.segments) < FIGHTS[name][2]:
        live.advance()
    assert live.cast(0, "spark", live.simulated_ms - 500, key="late").accepted
    (FOLDER / f"{name}.saved").write_bytes(live.save())
    if name == "plain":
        (FOLDER / "plain.sent").write_bytes(b"".join(live.catch_up()))


def play(server, name):
    battle = server.open(request(name), segment_ms=1000)
    with server.join(battle, 0) as client:
        receipts = [client.ask("cast", spell="spark", key="early")]
        while len(client.frames(SEGMENT)) < FIGHTS[name][2]:
            client.next(SEGMENT)
        receipts.append(client.ask("cast", spell="spark", key="late"))
        server.kill()
    return battle | {"receipts": receipts, "received": client.received}


def write_database(name, folder):
    """One battle that finished, and one that was open when the server was killed."""
    with Server(folder, game=CONTENT.to_data()) as server:
        finished = server.open(request(name), segment_ms=1000)
        finished["result"] = server.http.post(f"/v1/battles/{finished['id']}/finish").json()["result"]
        write_json(f"{name}.battles.json", {"finished": finished, "open": play(server, name)})
    with contextlib.closing(sqlite3.connect(folder / "battles.db")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.copy(folder / "battles.db", FOLDER / f"{name}.database")


def write_starter():
    starter = bs.load_content()
    request = bs.load_request(bs.STARTER / "battles" / "boss.yaml")
    result = bs.resolve_battle(starter, request, seed="starter")
    (FOLDER / "starter.replay").write_bytes(result.replay)
    write_json("starter.record.json", result.record)
    live = bs.LiveBattle(starter, request, seed="starter")
    for _ in range(3):
        live.advance()
    (FOLDER / "starter.saved").write_bytes(live.save())


if __name__ == "__main__":
    assert bs.RULES_VERSION == 1
    write_starter()
    write_fight("rain", request("plain") | {"casts": [{"side": 0, "spell": "rain", "at_ms": 3000}]})
    write_fight("immune", {"seed": 1, "teams": [{"units": [{"template": unit}]} for unit in ("schemer", "monk")]})
    for name in FIGHTS:
        write_fight(name, request(name))
        write_save(name)
        with tempfile.TemporaryDirectory() as folder:
            write_database(name, Path(folder))
