"""Live battles and the server, on loopback: python tools/bench/live.py

1. Restoring a one-minute fight, beside resolving its record in one go.
2. Fights a second over HTTP, beside the same fights in this process.
3. Many live battles at the default pacing, each with a player who casts. A segment is late if it arrives after a client
   that started on the first running clock would have needed it. The clients share the machine with the server.
"""

import argparse
import asyncio
import contextlib
import gc
import json
import os
import random
import resource
import secrets
import subprocess
import sys
import tempfile
import time
import timeit
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

import msgpack
import psutil
from websockets.asyncio.client import connect

import battlesim as bs

CONTENT = bs.load_content()
BOSS = bs.load_request(bs.STARTER / "battles" / "boss.yaml").to_dict()
SKIRMISH = bs.load_request(bs.STARTER / "battles" / "skirmish.yaml").to_dict()
SPELLS = BOSS["teams"][0]["spells"]
CAST_EVERY_S = 10
CONNECTIONS = 8
JOINS_A_SECOND = 100
KEY = secrets.token_hex(16)

Post = Callable[[str, bytes], Awaitable[bytes]]


def restoring(rounds: int) -> None:
    for segment_ms in (None, 1_000, 10_000):
        live = bs.LiveBattle(CONTENT, BOSS, segment_ms, seed=1)
        while live.simulated_ms < 60_000:
            live.cast(0, SPELLS[len(live.segments) % len(SPELLS)], live.simulated_ms)
            live.advance()
        live.surrender(0)
        live.finish()
        saved, record = live.save(), live.result.record
        assert bs.LiveBattle.restore(CONTENT, saved).catch_up() == live.catch_up()
        calls = (
            lambda saved=saved: bs.LiveBattle.restore(CONTENT, saved),
            lambda r=record: bs.resolve_battle(CONTENT, r),
        )
        times = [[timeit.timeit(call, number=5) / 5 for call in calls] for _ in range(rounds)]
        restore_s, resolve_s = map(min, zip(*times, strict=True))
        print(
            f"restore {live.result.duration_ms / 1000:.0f} s, {len(record['casts'])} casts, segments of "
            f"{live.segment_ms} ms: {restore_s * 1e6:,.0f} µs, {restore_s / resolve_s:.2f}× a resolve (target: under 2)"
        )


@contextlib.asynccontextmanager
async def keep_alive(port: int) -> AsyncIterator[Post]:
    """A bare HTTP client, since a full one would use more of the shared cores than the server does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def post(path: str, body: bytes) -> bytes:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/msgpack\r\n"
        head += f"Authorization: Bearer {KEY}\r\n"
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        answer = await reader.readexactly(int(head.partition("content-length:")[2].split()[0]))
        assert head.startswith("HTTP/1.1 20"), answer
        return answer

    with contextlib.closing(writer):
        yield post


async def fighting(port: int, seconds: float) -> None:
    request = SKIRMISH | {"seed": 1}
    replay, body = bs.resolve_battle(CONTENT, request).replay, msgpack.packb(request)
    own_rate = 20 / min(timeit.repeat(lambda: bs.resolve_battle(CONTENT, request), number=20, repeat=5))

    async def caller() -> int:
        count = 0
        async with keep_alive(port) as post:
            while time.monotonic() < started_s + seconds:
                assert replay in await post("/v1/fights", body)
                count += 1
        return count

    started_s = time.monotonic()
    rate = sum(await asyncio.gather(*(caller() for _ in range(CONNECTIONS)))) / (time.monotonic() - started_s)
    print(f"HTTP: {rate:,.0f} fights a second, {rate / own_rate:.2f}× one process with no HTTP ({own_rate:,.0f})")


class Crowd:
    def __init__(self, port: int) -> None:
        self.port = port
        self.playing = 0
        self.margins_ms: list[float] = []
        self.answers_ms: list[float] = []
        self.receipts: Counter[str] = Counter()

    async def play(self, battle: dict[str, Any], dice: random.Random) -> None:
        address = f"ws://127.0.0.1:{self.port}/v1/battles/{battle['id']}/socket"
        async with connect(address, proxy=None, compression=None, open_timeout=60) as socket:
            await socket.send(msgpack.packb({"type": "hello", "token": battle["tokens"][0]}))
            began_s = cast_s = next_cast_s = 0.0
            async for data in socket:
                now_s = time.monotonic()
                match msgpack.unpackb(data):
                    case {"type": "clock", "running": True, "position_ms": position_ms} if not began_s:
                        began_s, next_cast_s = now_s - position_ms / 1000, now_s + dice.uniform(0, CAST_EVERY_S)
                        self.playing += 1
                    case [1, [start_ms, *_]] if began_s:
                        self.margins_ms.append(start_ms - (now_s - began_s) * 1000)
                        if now_s >= next_cast_s:
                            cast_s, next_cast_s = now_s, next_cast_s + CAST_EVERY_S
                            await socket.send(msgpack.packb({"type": "cast", "spell": dice.choice(SPELLS)}))
                    case {"type": "receipt", **receipt}:
                        self.answers_ms.append((now_s - cast_s) * 1000)
                        self.receipts[receipt.get("refusal", "accepted")] += 1
                    case {"type": "error", **error}:
                        raise RuntimeError(error)
            self.playing -= 1


async def holding(port: int, server: psutil.Process, battles: int, seconds: float) -> None:
    gc.disable()  # a pause in the clients would be charged to the server
    crowd, players = Crowd(port), []
    started_s = time.monotonic()
    async with keep_alive(port) as post:
        for index in range(battles):
            battle = msgpack.unpackb(await post("/v1/battles", msgpack.packb({"request": BOSS})))
            players.append(asyncio.create_task(crowd.play(battle, random.Random(index))))
            await asyncio.sleep(started_s + index / JOINS_A_SECOND - time.monotonic())
    while crowd.playing < battles and time.monotonic() < started_s + 120 and not any(p.done() for p in players):
        await asyncio.sleep(0.1)
    processes = [server, *server.children(recursive=True)]
    fewest, most_bytes, cpu_s = battles, 0, -sum(sum(each.cpu_times()[:2]) for each in processes)
    for _ in range(int(seconds)):
        await asyncio.sleep(1)
        fewest = min(fewest, crowd.playing)
        most_bytes = max(most_bytes, sum(each.memory_info().rss for each in processes))
    cpu_s += sum(sum(each.cpu_times()[:2]) for each in processes)
    for player in players:
        player.cancel()
    for outcome in await asyncio.gather(*players, return_exceptions=True):
        if isinstance(outcome, Exception):
            raise outcome
    margins, answers = crowd.margins_ms, sorted(crowd.answers_ms) or [0.0]
    print(f"live: at least {fewest:,} battles at once for {seconds:.0f} s, in segments of {battle['segment_ms']} ms")
    print(f"  {sum(margin < 0 for margin in margins)} of {len(margins):,} segments late (target: 0)", end="")
    print(f"; the closest came {min(margins):.0f} ms before its time")
    print(f"  casts {dict(crowd.receipts)}; 99% answered within {answers[len(answers) * 99 // 100]:.0f} ms")
    print(f"  {most_bytes / 1e6:.0f} MB in the server and {len(processes) - 1} workers (target: under 500)", end="")
    print(f", using {cpu_s / seconds:.2f} cores")


@contextlib.contextmanager
def running_server() -> Iterator[tuple[int, psutil.Process]]:
    """Gives its port and its process."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (4_096 if hard < 0 else min(4_096, hard), hard))
    with tempfile.TemporaryDirectory() as folder:
        options = ["--port", "0", "--json", "--db", str(Path(folder) / "battles.db")]
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "battlesim", "serve", *options],
            stdout=subprocess.PIPE,
            env=os.environ | {"BATTLESIM_API_KEY": KEY},
        ) as run:
            try:
                port = int(json.loads(run.stdout.readline())["url"].rpartition(":")[2])
                yield port, psutil.Process(run.pid)
            finally:
                run.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="a smoke run")
    quick = parser.parse_args().quick
    print(f"battlesim is {'compiled' if bs.COMPILED else 'interpreted'}")
    restoring(2 if quick else 30)
    with running_server() as (port, server):
        asyncio.run(fighting(port, 0.5 if quick else 5))
        asyncio.run(holding(port, server, *((20, 2) if quick else (1_000, 25))))


if __name__ == "__main__":
    main()
