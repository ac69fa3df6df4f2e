// Everything about the selected unit, in words.

import { gaugeShare, shieldOf } from "../../client/src/bars.js";
import { byId, h, refresh } from "./dom.js";
import { remainder, temperOf } from "./figure.js";
import { breakdown } from "./meters.js";
import { figure, seconds } from "./numerals.js";

const METERS = { damage: "Damage", friendly: "Friendly damage", healing: "Healing", taken: "Damage taken" };

export class Inspector {
  constructor(viewer) {
    this.viewer = viewer;
    this.sections = ["identity", "vitals", "held", "totals"].map((name) => h(`div.${name}`));
    byId("unit").append(...this.sections);
  }

  draw(state) {
    const { selected: id, player } = this.viewer;
    const unit = state.units.get(id);
    const present = unit && unit.life !== "gone";
    const [identity, vitals, held, totals] = this.sections;
    const moment = JSON.stringify([id, player.played, Math.floor(state.battle_ms / 100)]);
    refresh(identity, id, () =>
      id === null ? h("p.empty", "Choose a unit on the field or in the list above.") : this.#identity(id),
    );
    refresh(
      vitals,
      moment,
      () => id !== null && (present ? this.#vitals(unit, state) : h("p.empty", "Not on the field now.")),
    );
    refresh(held, moment, () => present && unit.statuses.length > 0 && this.#statuses(unit, state));
    refresh(totals, JSON.stringify([id, player.played]), () => id !== null && this.#totals(id));
  }

  #identity(id) {
    const { roster } = this.viewer;
    const { template, side, row, slot } = roster.units.get(id);
    const facts = [id, template, roster.sideName(side), ["front row", "back row"][row] ?? `row ${row}`, `slot ${slot}`];
    return [
      roster.portrait(id),
      h(
        "div",
        h("h2", h("bdi", roster.name(id))),
        h(
          "p.note",
          facts.map((fact, place) => [place > 0 && " · ", h("bdi", fact)]),
        ),
      ),
    ];
  }

  #vitals(unit, state) {
    const { roster, replay } = this.viewer;
    const turn = unit.rate > 0 && `, full in ${seconds((replay.header.bar - unit.gauge) / unit.rate)}`;
    const facts = [
      ["hp", `${figure(unit.hp)} / ${figure(unit.max_hp)}${unit.life === "alive" ? "" : ", defeated"}`],
      shieldOf(unit) && ["Shield", figure(shieldOf(unit))],
      ["Gauge", [`${Math.floor(gaugeShare(unit, replay.header) * 100)}%`, turn]],
      unit.rate && ["Speed", figure(unit.rate / 1000)],
      ...unit.pools.map(({ pool, value, max }) => [roster.term("pool", pool), `${figure(value)} / ${figure(max)}`]),
      unit.windup && [
        "Winding up",
        [roster.term("skill", unit.windup.skill), `, ${seconds(unit.windup.end_ms - state.battle_ms)}`],
      ],
    ];
    return h(
      "dl",
      facts.filter(Boolean).map(([name, value]) => [h("dt", name), h("dd", value)]),
    );
  }

  #statuses(unit, state) {
    const { roster } = this.viewer;
    const rows = unit.statuses.map((status) => {
      const temper = temperOf(roster.look("status", status.status));
      const source =
        status.source !== null && status.source !== unit.id && h("span.note", " from ", roster.mention(status.source));
      return [
        h("dt", roster.term("status", status.status), temper !== "neutral" && [" ", h("span.tag", temper)]),
        h("dd", remainder(status, state.battle_ms) || "no end", source),
      ];
    });
    return [h("h3", "Statuses"), h("dl", rows)];
  }

  #totals(id) {
    const { ledger, player, roster } = this.viewer;
    const meters = ledger.meters(player.played);
    return Object.entries(METERS).map(([meter, title]) => {
      const account = meters[meter].get(id);
      return account && [h("h3", title, h("b", figure(account.total))), h("p.parts", breakdown(account, roster))];
    });
  }
}
