// The page for a stored replay.

import { Replay } from "../../client/src/replay.js";
import { byId } from "./dom.js";
import { Viewer } from "./viewer.js";

const { frames, why } = JSON.parse(byId("data").textContent);
const viewer = new Viewer(new Replay(frames), { why });
if (!viewer.playbackControls.trackUrl()) viewer.setPlaying(true);
