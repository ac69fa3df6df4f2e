"""Live battles inside your own asyncio server, with no extra installed: python examples/game_server.py

Each TCP connection fights the starter boss. The server writes msgpack values back to back, and the client sends maps
such as {"spell": "meteor"}. A bot plays one battle here, so that the example runs by itself.
"""

import argparse
import asyncio
import contextlib

import msgpack

import battlesim as bs
from battlesim.live.pacing import Pacer

CONTENT = bs.load_content()
BOSS = bs.load_request(bs.STARTER / "battles" / "boss.yaml")  # it has no seed, so each battle draws one


async def host(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, speed: float) -> bs.BattleResult:
    battle = bs.LiveBattle(CONTENT, BOSS)
    writer.write(battle.header)
    pacer = Pacer(battle, writer.write, speed=speed)
    listening = asyncio.create_task(take_casts(reader, writer, pacer))
    try:
        return await pacer.run()
    finally:
        listening.cancel()
        writer.close()


async def take_casts(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, pacer: Pacer) -> None:
    messages = msgpack.Unpacker(max_buffer_size=4096)
    with contextlib.suppress(
        ConnectionError, ValueError, TypeError, KeyError, msgpack.UnpackException, bs.RequestError
    ):
        while data := await reader.read(1024):
            messages.feed(data)
            for message in messages:
                # The side comes from the connection and the time from the pacer, never from the client.
                receipt = pacer.cast(0, message["spell"], target=message.get("target"), key=message.get("key"))
                if not receipt.accepted:
                    writer.write(msgpack.packb({"refusal": receipt.refusal}))
            await writer.drain()
    pacer.surrender(0)  # the player has left, or sent nonsense


async def bot(port: int) -> None:
    """Tries a meteor with every segment, and is mostly told to wait."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    values = msgpack.Unpacker()
    with contextlib.suppress(ConnectionError):
        while data := await reader.read(65_536):
            values.feed(data)
            for value in values:
                match value:
                    case [1, _]:
                        writer.write(msgpack.packb({"spell": "meteor"}))
                    case [3, [_, _, _, at_ms, lands_at_ms, *_]]:
                        print(f"Meteor cast at {at_ms} ms lands at {lands_at_ms} ms")
    writer.close()


async def main(speed: float) -> None:
    results: asyncio.Queue[bs.BattleResult] = asyncio.Queue()

    async def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        results.put_nowait(await host(reader, writer, speed))

    async with await asyncio.start_server(connected, "127.0.0.1", 0) as server:
        await bot(server.sockets[0].getsockname()[1])
        result = await results.get()
    print(f"Winner: {result.winner} ({result.reason}) after {result.duration_ms} ms")
    print(f"The record gives the same replay: {bs.resolve_battle(CONTENT, result.record).replay == result.replay}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play one live battle over TCP on loopback.")
    parser.add_argument("--speed", type=float, default=20, help="playback speed; 1 is real time")
    asyncio.run(main(parser.parse_args().speed))
