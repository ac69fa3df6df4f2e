// The field: who stands where, and the result.

import { byId, h, refresh, replace } from "./dom.js";
import { Figure } from "./figure.js";
import { formation } from "./formation.js";
import { clock } from "./numerals.js";

const NARROW = matchMedia("(max-width: 640px)");
const GIANT_HP_RATIO = 3;

export function verdict({ winner, reason }, roster) {
  const loser = winner === null ? "" : roster.sideName(1 - winner);
  const reasons = new Map([
    ["wipe", `${loser} wiped out`],
    ["draw", "Both sides fell"],
    ["timeout", "Time ran out"],
    ["surrender", `${loser} surrendered`],
    ["limit", "Stopped at the limit on work"],
  ]);
  return [winner === null ? "No winner" : `Victory for ${roster.sideName(winner)}`, reasons.get(reason) ?? reason];
}

export class Arena {
  figures = new Map();
  places = new Map();
  #lineup = "";

  constructor(viewer) {
    this.viewer = viewer;
    const healths = viewer.replay.segments[0].keyframe.units.map((unit) => unit.max_hp).sort((a, b) => a - b);
    this.giantHp = healths[(healths.length - 1) >> 1] * GIANT_HP_RATIO;
    this.#measure();
    const resized = () => this.#measure() && viewer.resized();
    new ResizeObserver(resized).observe(byId("ground"));
    NARROW.addEventListener("change", resized);
  }

  draw(state) {
    const units = [...state.units.values()].filter((unit) => unit.life !== "gone" && unit.side in state.sides);
    const lineup = String([this.room, this.viewer.live === null, units.map((unit) => [unit.number, unit.row]).sort()]);
    if (lineup !== this.#lineup) this.#arrange(units);
    this.#lineup = lineup;
    const { selected, aimsAt, player } = this.viewer;
    const action = player.action;
    const acting = action && state.t - action.t < Math.max(action.pause_ms, 500) && !state.end ? action.actor : null;
    for (const unit of units) {
      const figure = this.figures.get(unit.id);
      figure.draw(unit, state);
      figure.node.classList.toggle("selected", unit.id === selected);
      figure.node.classList.toggle("acting", unit.id === acting);
      figure.node.classList.toggle("aimable", aimsAt?.(unit) === true);
    }
    byId("field").classList.toggle("aiming", Boolean(aimsAt));
    refresh(byId("result"), state.end, () => state.end && this.#result(state.end));
  }

  /** Whether the room for the field has changed. */
  #measure() {
    const { clientWidth, clientHeight } = byId("ground");
    // On a phone the page scrolls and the field sets the height, so that is no measure.
    const room = [clientWidth, NARROW.matches ? 0 : clientHeight];
    const changed = String(room) !== String(this.room);
    this.room = room;
    return changed;
  }

  /** What the screen has left, but enough for two rows a side. */
  #phoneHeight() {
    const taken = ["scoreboard", "sky", "dock"].reduce((total, id) => total + byId(id).offsetHeight, 0);
    return Math.max(document.documentElement.clientHeight - taken - 2, 450);
  }

  #arrange(units) {
    const { roster } = this.viewer;
    const [width, height] = this.room;
    const isGiant = (unit) => roster.units.get(unit.id).max_hp >= this.giantHp;
    const layout = formation(units, width, height || this.#phoneHeight(), NARROW.matches, isGiant);
    this.places = layout.places;
    this.width = width;
    byId("lanes").classList.toggle(
      "crowded",
      [...this.places.values()].some(({ shape }) => shape === "tile"),
    );
    byId("field").style.height = `${Math.floor(layout.height)}px`;
    for (const [id, figure] of this.figures) {
      if (this.places.has(id)) continue;
      figure.node.remove();
      this.figures.delete(id);
    }
    for (const [id, place] of this.places) {
      if (!this.figures.has(id)) this.figures.set(id, new Figure(id, roster, (chosen) => this.viewer.activate(chosen)));
      const figure = this.figures.get(id);
      figure.moveTo(place);
      if (!figure.node.isConnected) byId("units").append(figure.node);
    }
    replace(
      byId("lanes"),
      layout.lanes.map(({ row, from, to }) => {
        const lane = h("div.lane", h("span", ["Front", "Back"][row] ?? `Row ${row + 1}`));
        const [left, top] = [Math.min(from.x, to.x), Math.min(from.y, to.y)];
        const box = { left, top, width: Math.abs(to.x - from.x), height: Math.abs(to.y - from.y) };
        for (const [edge, pixels] of Object.entries(box)) lane.style[edge] = `${pixels}px`;
        return lane;
      }),
    );
  }

  #result(end) {
    const { roster, ownSide } = this.viewer;
    const [headline, reason] = verdict(end, roster);
    const personal = ownSide >= 0 && end.winner !== null && (end.winner === ownSide ? "Victory" : "Defeat");
    return h(
      "div.verdict",
      { "data-side": end.winner ?? "" },
      h("strong", personal || headline),
      h("span", h("bdi", reason), ` · ${clock(end.t)}`),
      end.message && h("span", end.message),
    );
  }
}
