export { castBars, gaugeShare, shieldOf, spellButtons, windupShare } from "./bars.js";
export { decodeFrame, readReplay } from "./bytes.js";
export { Connection } from "./connection.js";
export { Flags, ReplayError } from "./decoder.js";
export { Player } from "./player.js";
export { Replay } from "./replay.js";
