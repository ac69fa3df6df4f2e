// Plays a live battle with the client in the given folder, and prints what it saw. Arguments: folder, URL, token.

import { pathToFileURL } from "node:url";

const [folder, url, token] = process.argv.slice(2);
const load = (name) => import(pathToFileURL(`${folder}/${name}.js`));
const [{ Connection }, { Player }] = await Promise.all([load("connection"), load("player")]);

let player, receipt;
const heard = [];
const connection = new Connection(url, token, {
  async onchange() {
    if (!connection.replay.segments.length) return;
    if (!player) {
      player = new Player(connection.replay);
      player.on("*", (event) => event.index === undefined || heard.push(event));
      receipt = connection.cast("spark");
    }
    player.advanceTo(connection.replay.duration_ms);
    if (connection.status !== "closed") return;
    const { error, replay } = connection;
    const hp = Object.fromEntries([...player.state.units].map(([id, unit]) => [id, unit.hp]));
    console.log(JSON.stringify({ error, outcome: replay.outcome, receipt: await receipt, heard, hp }));
  },
});
