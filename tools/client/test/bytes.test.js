import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { encode } from "@msgpack/msgpack";
import { Replay, ReplayError, readReplay } from "../src/index.js";
import { FIRST, HEADER } from "./frames.js";

const FOLDER = new URL("../../../replays/v1/", import.meta.url);
const [golden] = readdirSync(FOLDER)
  .filter((name) => name.endsWith(".replay"))
  .map((name) => Uint8Array.from(readFileSync(new URL(name, FOLDER))))
  .sort((a, b) => a.length - b.length);

test("an ArrayBuffer and a view into a larger one both read", () => {
  const padded = Uint8Array.from([0, ...golden, 0]);
  assert.deepEqual(readReplay(golden.buffer).events, readReplay(padded.subarray(1, -1)).events);
});

test("a changed or missing byte is a ReplayError", () => {
  for (let at = 0; at < golden.length; at += Math.ceil(golden.length / 500)) {
    assert.throws(() => readReplay(golden.map((byte, place) => (place === at ? byte ^ 0x10 : byte))), ReplayError);
    assert.throws(() => readReplay(golden.subarray(0, at)), ReplayError);
  }
});

test("a newer major version is refused by name", () => {
  assert.throws(() => readReplay(encode([[0, [2, 0]]])), /format 2 and this client reads 1/);
});

test("frames of the wrong shape are a ReplayError", () => {
  for (const frames of [[FIRST], [null], [HEADER, [1, [0, 0]]], [HEADER, [1, [0, 9, [], [[7, ["x"]]]]]]]) {
    assert.throws(() => new Replay(frames), ReplayError);
  }
});
