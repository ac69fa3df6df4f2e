import assert from "node:assert/strict";
import { test } from "node:test";
import { Connection, Player } from "../src/index.js";
import { CAST, FIRST, HEADER, SECOND } from "./frames.js";

/** A connection to sockets that the test plays the server of, with a clock that it moves. */
function connect(context) {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const sockets = [];
  let now = 0;
  class WebSocket {
    sent = [];
    constructor() {
      sockets.push(this);
    }
    send(text) {
      this.sent.push(JSON.parse(text));
    }
    close() {}
    say(...messages) {
      for (const message of messages) this.onmessage({ data: JSON.stringify(message) });
    }
    greet(...frames) {
      this.onopen();
      this.say({ type: "welcome", side: 0 }, HEADER, ...frames, {
        type: "clock",
        position_ms: 100,
        speed: 2,
        running: true,
      });
      return this;
    }
  }
  const connection = new Connection("ws://127.0.0.1/", "secret", { WebSocket, now: () => now });
  const wait = (ms) => {
    now += ms;
    context.mock.timers.tick(ms);
  };
  return { connection, sockets, wait };
}

test("the position follows the server's clock", (context) => {
  const { connection, sockets, wait } = connect(context);
  sockets[0].greet(FIRST);
  wait(50);
  assert.equal(connection.position_ms, 200);
  sockets[0].say({ type: "news" }, { type: "clock", position_ms: 300, speed: 2, running: false });
  wait(50);
  assert.equal(connection.position_ms, 300);
});

test("after a loss it asks for what it lacks, and repeats an unanswered cast under the same key", async (context) => {
  const { connection, sockets, wait } = connect(context);
  sockets[0].greet(FIRST);
  const receipt = connection.cast("bolt", "b1");
  sockets[0].onclose({ code: 1006 });
  assert.equal(connection.status, "reconnecting");
  wait(400);
  const [hello, again] = sockets[1].greet(CAST, FIRST, SECOND).sent;
  assert.deepEqual(hello, { type: "hello", token: "secret", from_ms: 2000 });
  assert.deepEqual(again, sockets[0].sent[1]);
  sockets[1].say({ type: "receipt", key: again.key, accepted: true });
  assert.ok((await receipt).accepted);
  assert.deepEqual([connection.status, connection.replay.segments.length], ["open", 2]);
});

test("a silent connection is asked for the time, and then replaced", (context) => {
  const { sockets, wait } = connect(context);
  sockets[0].greet(FIRST);
  wait(4000);
  assert.deepEqual(sockets[0].sent.at(-1), { type: "sync" });
  wait(4000);
  wait(400);
  assert.equal(sockets.length, 2);
});

test("a wrong token is not tried again, and what was asked is refused", async (context) => {
  const { connection, sockets, wait } = connect(context);
  const receipt = connection.surrender();
  sockets[0].say({ type: "error", code: "unauthorized", message: "no" });
  sockets[0].onclose({ code: 4401 });
  wait(60000);
  assert.deepEqual([sockets.length, connection.status, connection.error.code], [1, "closed", "unauthorized"]);
  assert.deepEqual([(await receipt).refusal, (await connection.finish()).refusal], ["closed", "closed"]);
});

test("after the server's rules change, it takes the battle again from the start", (context) => {
  const { connection, sockets, wait } = connect(context);
  const player = new Player(connection.replay);
  sockets[0].greet(FIRST, SECOND);
  player.advanceTo(2100);
  sockets[0].onclose({ code: 1012 });
  wait(1000);
  const welcome = { type: "welcome", side: 0, rules_version: 2 };
  sockets[1].onopen();
  sockets[1].say(welcome);
  assert.deepEqual([player.state, player.t, connection.replay.events], [null, 0, []]);

  sockets[2].onopen();
  assert.equal(sockets[2].sent[0].from_ms, 0);
  sockets[2].say(welcome, HEADER, [1, [0, 2000, FIRST[1][2], [[7, [2, 1, 99]]]]]);
  player.advanceTo(1500);
  assert.deepEqual([...player.state.units.values()].map((unit) => unit.hp), [100, 99]);
  assert.equal(sockets.length, 3);
});
