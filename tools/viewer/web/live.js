// The page for a live battle, at /live#battle=ID&token=TOKEN on the server.

import { Connection } from "../../client/src/connection.js";
import { LiveControls } from "./live_controls.js";
import { errorText } from "./live_status.js";
import { Viewer, notify } from "./viewer.js";

const JUMP_MS = 1500; // further behind than this, as after a reload or in a hidden tab, it skips the animations
const REWIND_MS = 1000; // further ahead than this, as when the battle slowed during an outage, it goes back

let viewer = null;
let commands = null;

function followServerClock(connection) {
  const { player, replay } = viewer;
  const target = replay.clamp(connection.position_ms);
  player.speed = connection.clock.speed;
  const behind_ms = (target - player.t) / player.speed;
  if (behind_ms > JUMP_MS || behind_ms < -REWIND_MS) viewer.seek(target);
  else player.advanceTo(target);
  if (behind_ms < -REWIND_MS) commands.status.say("The connection was interrupted. The battle goes on from here.");
  commands.draw();
  if (!player.ended) return;
  connection.close();
  commands.close();
  viewer.endLive();
}

function changed(connection) {
  const { status, error, welcome, replay } = connection;
  if (viewer && replay.revision > 0) return location.reload(); // the server's rules were corrected
  if (viewer) return viewer.live && viewer.catchUp();
  if (status === "closed") return notify(`Cannot join this battle. ${errorText(error)}`);
  if (status !== "open" || !replay.segments.length)
    return notify(status === "reconnecting" ? "Cannot reach the server. Trying again…" : "Connecting…");
  notify("");
  viewer = new Viewer(replay, {
    live: () => followServerClock(connection),
    ownSide: welcome.side,
    castSpell: welcome.can_cast ? (place) => commands.pressSpell(place) : null,
  });
  commands = new LiveControls(viewer, connection);
}

const fragment = new URLSearchParams(location.hash.slice(1));
if (fragment.get("battle") && fragment.get("token")) {
  // Relative to this page, so that it works wherever the server is mounted.
  const url = new URL(`v1/battles/${encodeURIComponent(fragment.get("battle"))}/socket`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  notify("Connecting…");
  new Connection(url.href, fragment.get("token"), { onchange: changed });
} else {
  notify("This address names no battle. It should end in #battle=ID&token=TOKEN.");
}
addEventListener("hashchange", () => location.reload());
