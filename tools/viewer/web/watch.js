// The page for a stored replay.

import { Replay } from "../../client/src/replay.js";
import { byId } from "./dom.js";
import { applyText } from "./text.js";
import { Viewer } from "./viewer.js";

const { frames, why, text } = JSON.parse(byId("data").textContent);
const replay = new Replay(frames);
applyText(replay, text);
const viewer = new Viewer(replay, { why });
if (!viewer.playbackControls.trackUrl()) viewer.setPlaying(true);
