// The scrubber, drawn over a chart of hp, with marks for deaths, spells and waves.

import { byId, h, replace, svg } from "./dom.js";
import { clock } from "./format.js";

const COLUMNS = 1000;
const MARK_PX = 13;
const GLYPHS = { death: "✕", spell: "✦", wave: "⚑" };

/** A stepped line, as a share of its own peak, with at most one point in each column. */
function curve(points, xOf) {
  const peak = points.reduce((most, [, hp]) => Math.max(most, hp), 1);
  const columns = new Map(points.map(([t, hp]) => [Math.round(xOf(t) * COLUMNS), (98 - (hp / peak) * 92).toFixed(1)]));
  return [...columns].map(([x, y], place) => (place ? `H${x}V${y}` : `M${x} ${y}`)).join("") + `H${COLUMNS}`;
}

export class Timeline {
  #drawn = "";

  constructor(viewer) {
    this.viewer = viewer;
    this.scrubber = byId("scrubber");
    this.scrubber.addEventListener("input", () => viewer.seek(Number(this.scrubber.value)));
    this.scrubber.addEventListener("pointerdown", () => viewer.setPlaying(false));
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      viewer.redraw();
    }).observe(byId("timeline"));
  }

  draw({ t }) {
    const { replay, selected } = this.viewer;
    const signature = JSON.stringify([selected, this.width]);
    if (signature !== this.#drawn) {
      this.#drawn = signature;
      Object.assign(this.scrubber, { min: replay.start_ms, max: replay.duration_ms });
      this.#drawChart();
      this.#drawMarks();
    }
    this.scrubber.value = t;
    this.scrubber.ariaValueText = clock(t);
    byId("playhead").style.left = `${this.#share(t) * 100}%`;
  }

  #share(t) {
    const { start_ms, duration_ms } = this.viewer.replay;
    return (t - start_ms) / (duration_ms - start_ms || 1);
  }

  #drawChart() {
    const { fightIndex, labels, selected } = this.viewer;
    const series = [0, 1, selected].filter((key) => fightIndex.history.get(key)?.length);
    const style = (key) => ({ class: "curve", "data-side": typeof key === "number" ? key : "" });
    replace(
      byId("chart"),
      series.map((key) => {
        const d = curve(fightIndex.history.get(key), (t) => this.#share(t));
        return [
          typeof key === "number" && svg("path", { ...style(key), class: "area", d: `${d}V100H0z` }),
          svg("path", style(key), { d }),
        ];
      }),
    );
    replace(
      byId("legend"),
      "hp",
      series.map((key) =>
        h(
          "span",
          svg("svg", { viewBox: "0 0 22 4" }, svg("path", style(key), { d: "M0 2h22" })),
          h("bdi", typeof key === "number" ? labels.sideName(key) : labels.label(key)),
        ),
      ),
    );
  }

  /** Marks that would cover one another share a button, which goes to the first. */
  #drawMarks() {
    const { fightIndex, labels } = this.viewer;
    const groups = [];
    const latest = new Map();
    for (const event of fightIndex.marks) {
      const track = event.kind === "death" ? "deaths" : "spells";
      const group = latest.get(track);
      if (group && (this.#share(event.t) - this.#share(group[0].t)) * (this.width ?? 0) < MARK_PX) group.push(event);
      else groups.push(latest.set(track, [event]).get(track));
    }
    const words = (event) => {
      if (event.kind === "death") return `${labels.label(event.unit)} is defeated`;
      return event.kind === "wave" ? `Wave ${event.wave}` : labels.look("spell", event.spell).name;
    };
    replace(
      byId("marks"),
      groups.map((group) => {
        const [first] = group;
        const lines = group.slice(0, 8).map((event) => `${clock(event.t)} ${words(event)}`);
        const title = [...lines, ...(group.length > 8 ? [`and ${group.length - 8} more`] : [])].join("\n");
        return h(
          `button.mark.${first.kind}`,
          { title, "aria-label": title, tabindex: -1, "data-side": first.side ?? labels.side(first.unit) ?? "" },
          { "--at": `${this.#share(first.t) * 100}%`, onclick: () => this.viewer.jumpTo(first) },
          GLYPHS[first.kind],
        );
      }),
    );
  }
}
