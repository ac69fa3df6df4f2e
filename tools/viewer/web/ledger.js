// What the panels need of the whole fight, gathered in one pass over the events as they come.

import { meansOf } from "./roster.js";

function credit(meter, who, means, amount) {
  if (!meter.has(who)) meter.set(who, { total: 0, parts: new Map() });
  const account = meter.get(who);
  account.total += amount;
  account.parts.set(means, (account.parts.get(means) ?? 0) + amount);
}

export class Ledger {
  causes = new Map();
  /** The damage and heal events in order, each with the hp that really moved and the meter that counts it. */
  amounts = [];
  marks = [];
  actions = [];
  /** hp over time as [t, hp], by side (0 or 1) and by unit id. */
  history = new Map([
    [0, []],
    [1, []],
  ]);
  #hp = new Map();
  #totals = [0, 0];
  #read = 0;
  #counted = 0;
  #meters = null;

  constructor(replay, roster) {
    this.replay = replay;
    this.roster = roster;
    for (const unit of replay.segments[0].keyframe.units) this.#enter(unit, replay.start_ms);
  }

  /** Take in what is new among the first `count` events. */
  catchUp(count) {
    for (; this.#read < count; this.#read++) this.#note(this.replay.events[this.#read]);
  }

  /**
   * The meters after the first `played` events: for each of damage, friendly, healing and taken, a map from a unit's id,
   * or a side for its spells, to its total and its parts by "kind id".
   */
  meters(played) {
    if (!this.#meters || this.amounts[this.#counted - 1]?.event.index >= played) {
      this.#meters = { damage: new Map(), friendly: new Map(), healing: new Map(), taken: new Map() };
      this.#counted = 0;
    }
    for (; this.amounts[this.#counted]?.event.index < played; this.#counted++) {
      const { event, moved, meter, means } = this.amounts[this.#counted];
      if (!moved) continue;
      credit(this.#meters[meter], event.credit, means, moved);
      if (event.kind === "damage") credit(this.#meters.taken, event.target, means, moved);
    }
    return this.#meters;
  }

  #note(event) {
    switch (event.kind) {
      case "action":
      case "spell":
        this.actions.push(event);
        if (event.kind === "spell") this.marks.push(event);
        return this.causes.set(event.id, event);
      case "tick":
      case "reaction":
        return this.causes.set(event.id, event);
      case "damage":
      case "heal":
        return this.#amount(event);
      case "hp":
        return this.#setHp(event.target, event.hp, event.t);
      case "revive":
        return this.#setHp(event.unit, event.hp, event.t);
      case "leave":
        return this.#setHp(event.unit, 0, event.t);
      case "enter":
        return this.#enter(event.state, event.t);
      case "death":
        return this.marks.push(event);
      case "wave":
        return event.wave > 1 && this.marks.push(event);
    }
  }

  #amount(event) {
    const cause = this.causes.get(event.cause);
    const moved = Math.abs(event.hp - (this.#hp.get(event.target) ?? 0));
    const side = typeof event.credit === "number" ? event.credit : this.roster.side(event.credit);
    const meter = event.kind === "heal" ? "healing" : side === this.roster.side(event.target) ? "friendly" : "damage";
    this.amounts.push({ event, moved, meter, means: cause ? meansOf(cause).join(" ") : "status " });
    this.#setHp(event.target, event.hp, event.t);
  }

  #enter(unit, t) {
    this.roster.add(unit);
    if (!this.history.has(unit.id)) this.history.set(unit.id, []);
    this.#setHp(unit.id, unit.hp, t);
  }

  #setHp(id, hp, t) {
    const side = this.roster.side(id);
    if (side !== 0 && side !== 1) return;
    this.#totals[side] += hp - (this.#hp.get(id) ?? 0);
    this.#hp.set(id, hp);
    for (const [key, value] of [
      [id, hp],
      [side, this.#totals[side]],
    ]) {
      const points = this.history.get(key);
      if (points.at(-1)?.[0] === t) points.pop();
      points.push([t, value]);
    }
  }
}
