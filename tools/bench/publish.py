"""A server's memory over many patches, on loopback: python tools/bench/publish.py

Each round publishes the starter game with another number, fights on it over HTTP, plays a live battle of it to its end,
and verifies a record of the version before. Memory is the resident size of the server and all its workers.
"""

import argparse
import statistics
import time

import httpx
import psutil
from live import BOSS, CONTENT, KEY, running_server

import battlesim as bs

GAME = CONTENT.to_data()


def patch(http: httpx.Client, server: psutil.Process, rounds: int) -> None:
    def post(path: str, body: object = None) -> dict:
        return http.post(path, json=body).raise_for_status().json()

    earlier, times_s = post("/v1/fights", BOSS), []
    for number in range(1, rounds + 1):
        started_s = time.monotonic()
        fingerprint = post("/v1/content", GAME | {"stats": GAME["stats"] | {"patch": number}})["fingerprint"]
        times_s.append(time.monotonic() - started_s)
        assert post("/v1/verify", {"record": earlier["record"], "replay": earlier["replay"]})["matches"]
        earlier = post("/v1/fights", BOSS)
        battle = post("/v1/battles", {"request": BOSS, "wait_for": []})
        result = post(f"/v1/battles/{battle['id']}/finish")["result"]
        assert result["record"]["fingerprint"] == earlier["record"]["fingerprint"] == fingerprint
        if number == 1 or number % (rounds // 8) == 0:
            sizes = [each.memory_info().rss / 1e6 for each in (server, *server.children(recursive=True))]
            print(f"after {number:3}: {sum(sizes):.0f} MB ({', '.join(f'{size:.0f}' for size in sizes)})", flush=True)
    print(f"a publish takes {statistics.median(times_s) * 1000:.0f} ms (median)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="a smoke run")
    rounds = 8 if parser.parse_args().quick else 200
    print(f"battlesim is {'compiled' if bs.COMPILED else 'interpreted'}")
    with running_server() as (port, server):
        url, headers = f"http://127.0.0.1:{port}", {"authorization": f"Bearer {KEY}"}
        with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
            patch(http, server, rounds)


if __name__ == "__main__":
    main()
