"""The live page in Chromium, against `battlesim serve` on loopback."""

import json
import re
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect
from serving import AUTHORIZED, KEY, environment

expect.set_options(timeout=20_000)

GAME = {
    "units": {"post": {"stats": {"max_hp": 1000, "speed": 0}}},
    "spells": {
        "bolt": {"cast_ms": 1500, "cooldown_ms": 60_000, "target": "first_enemy", "effects": [{"damage": 300}]},
        "quake": {"cast_ms": 1500, "charges": 1, "target": "all_enemies", "effects": [{"damage": 100}]},
    },
}
TEAMS = [{"units": [{"template": "post"}], "spells": ["bolt", "quake"]}, {"units": [{"template": "post"}] * 2}]


class Server:
    def __init__(self, folder):
        self.folder = folder
        (folder / "game.json").write_text(json.dumps(GAME))
        self.start(0)

    def start(self, port):
        command = [sys.executable, "-m", "battlesim", "serve", "--content", self.folder / "game.json", "--json"]
        command += ["--db", self.folder / "battles.db", "--port", str(port), "--workers", "1"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, env=environment(BATTLESIM_API_KEY=KEY))
        self.url = json.loads(self.process.stdout.readline())["url"].rstrip("/")

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=30)

    def call(self, path, body=None):
        method = "GET" if body is None else "POST"
        answer = httpx.request(method, self.url + path, json=body, headers=AUTHORIZED, trust_env=False, timeout=30)
        return answer.raise_for_status().json()

    def open(self, **terms):
        return self.call("/v1/battles", {"request": {"teams": TEAMS}, **terms})

    def page(self, battle, token):
        return f"{self.url}/live#battle={battle['id']}&token={token}"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.stop()


def hp_of(page, id):
    return page.locator(f'.unit[data-id="{id}"] .hp .amount')


def test_a_player_aims_casts_and_surrenders_while_a_spectator_watches(server, visit):
    battle = server.open()
    spectator = visit(server.page(battle, battle["spectator_token"]), size=(700, 600))
    expect(spectator.locator("#link")).to_have_text("waiting")
    player = visit(server.page(battle, battle["tokens"][0]), size=(700, 600))
    expect(player.locator("#link")).to_have_text("live")
    expect(spectator.locator("button.spell, #surrender:visible")).to_have_count(0)

    bolt = player.locator('[data-spell="bolt"]')
    bolt.click()
    expect(player.locator(".unit.aimable")).to_have_count(2)
    player.locator('.unit[data-id="a1"]').click()  # no enemy, so nothing is cast
    player.locator('.unit[data-id="b2"]').click()
    expect(player.locator(".cast")).to_contain_text("bolt → post b2")
    expect(bolt).to_have_attribute("aria-disabled", "true")
    expect(spectator.locator('[data-spell="bolt"] .state')).to_have_text(re.compile(r"\ds$"))
    for page in (player, spectator):
        expect(hp_of(page, "b2")).to_have_text("700")
        expect(hp_of(page, "b1")).to_have_text("1,000")
    spectator.close()
    player.keyboard.press("1")
    expect(player.locator("#hint")).to_have_text("That spell is not ready yet.")

    player.locator("#surrender").dblclick()
    expect(player.locator("#result")).to_contain_text("Defeat")
    player.click("#back")  # it is now a replay
    expect(player.locator("#result")).to_be_empty()
    result = server.call(f"/v1/battles/{battle['id']}/finish", {})["result"]
    assert (result["winner"], result["reason"]) == (1, "surrender")
    assert [(cast["spell"], cast["target"]) for cast in result["record"]["casts"]] == [("bolt", "b2")]


def test_a_cast_made_while_the_server_is_down_lands_once_it_is_back(server, visit):
    battle = server.open(controls=[0])
    player = visit(server.page(battle, battle["tokens"][0]), size=(375, 740))
    expect(player.locator("#link")).to_have_text("live")
    server.stop()
    expect(player.locator("#link")).to_have_text("reconnecting")
    player.keyboard.press("2")
    server.start(httpx.URL(server.url).port)
    expect(hp_of(player, "b1")).to_have_text("900")
    player.reload()
    expect(player.locator('[data-spell="quake"] .state')).to_have_text("Spent")
    expect(player.locator("#rows")).not_to_contain_text("Time ran out")
    player.click("#finish")
    expect(player.locator("#result")).to_contain_text("Time ran out")
    expect(hp_of(player, "b2")).to_have_text("900")


def test_a_wrong_address_is_explained(server, visit):
    expect(visit(server.page(server.open(), "wrong")).locator("#notice")).to_contain_text("Cannot join this battle")
    expect(visit(f"{server.url}/live").locator("#notice")).to_contain_text("names no battle")
