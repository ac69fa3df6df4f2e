// Prints the JavaScript client's bars and buttons. The input is a list of [stored replay, times].

import { readFileSync } from "node:fs";
import * as client from "../../tools/client/src/index.js";

function bars(header, state) {
  const bySide = (buttons) => [0, 1].map((side) => buttons(state, side));
  return {
    units: [...state.units.values()]
      .sort((a, b) => a.number - b.number)
      .map((unit) => [
        client.gaugeShare(unit, header),
        client.shieldOf(unit),
        unit.windup ? client.windupShare(unit.windup, state) : 0,
      ]),
    casts: client.castBars(state),
    spells: bySide((state, side) => client.spellButtons(header, state, side)),
    ultimates: bySide(client.ultimateButtons),
    reserves: bySide(client.reserveButtons),
    turns: client.turnOrder(header, state, 8),
  };
}

const report = JSON.parse(readFileSync(0, "utf8")).map(([file, times]) => {
  const replay = client.readReplay(readFileSync(file));
  return times.map((t) => bars(replay.header, replay.stateAt(t)));
});
console.log(JSON.stringify(report));
