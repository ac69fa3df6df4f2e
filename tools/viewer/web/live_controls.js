// What a player can do in a live battle: cast, aim, surrender, and change the pace.

import { spellButtons } from "../../client/src/bars.js";
import { byId, setText } from "./dom.js";
import { seconds } from "./format.js";
import { shortcut } from "./playback_controls.js";

const MESSAGE_MS = 3500;
const AIMS = { enemy: "an enemy", ally: "an ally", anyone: "a unit" };
const REFUSALS = new Map([
  ["on_cooldown", "That spell is not ready yet."],
  ["no_charges", "That spell has no charges left."],
  ["bad_target", "That spell cannot be aimed there."],
  ["not_started", "The battle has not started."],
  ["battle_over", "Too late: the battle is decided."],
  ["surrendered", "A side has already surrendered."],
  ["closed", "The connection has closed."],
]);

export class LiveControls {
  #message = "";
  #messageEndsMs = 0;
  #sureUntilMs = 0;
  #sending = new Set();

  constructor(viewer, connection) {
    this.viewer = viewer;
    this.connection = connection;
    const { can_cast, controls, side } = connection.welcome;
    byId("commands").hidden = false;
    byId("surrender").hidden = side < 0;
    byId("finish").hidden = byId("pace").hidden = !controls;
    byId("auto").addEventListener("click", () => this.#cast(viewer.aimedSpell));
    byId("cancel").addEventListener("click", () => this.#aim(null));
    byId("surrender").addEventListener("click", () => this.#surrender());
    byId("finish").addEventListener("click", () => this.#report(connection.finish()));
    byId("pace").addEventListener("change", ({ target }) => this.#report(connection.setSpeed(Number(target.value))));
    addEventListener("keydown", (press) => {
      const key = viewer.live && can_cast && !press.repeat && shortcut(press);
      if (key === "Escape") this.#aim(null);
      else if (/^[1-9]$/.test(key)) this.press(Number(key) - 1);
    });
  }

  /** A spell's button was pressed. One that can be aimed waits for a target, or for a second press. */
  press(place) {
    const { replay, player, ownSide, aimedSpell, live } = this.viewer;
    const button = spellButtons(replay.header, player.state, ownSide)[place];
    if (!live || !button || this.#sending.has(button.spell)) return;
    if (!button.ready) this.#showMessage(REFUSALS.get(button.charges === 0 ? "no_charges" : "on_cooldown"));
    else if (button.aim in AIMS && aimedSpell !== button.spell) this.#aim(button);
    else this.#cast(button.spell);
  }

  draw() {
    const { status, clock, error, welcome } = this.connection;
    const { aimedSpell, labels } = this.viewer;
    const lost = status === "closed" && error !== null;
    const state = lost ? "disconnected" : status === "reconnecting" ? status : clock.running ? "live" : "waiting";
    byId("link").dataset.state = state;
    setText(byId("link"), state);
    if (document.activeElement !== byId("pace")) byId("pace").value = clock.speed;
    const sure = performance.now() < this.#sureUntilMs;
    byId("surrender").classList.toggle("confirming", sure);
    setText(byId("surrender"), sure ? "Really surrender?" : "Surrender");

    const message = performance.now() < this.#messageEndsMs && this.#message;
    const aiming = aimedSpell !== null && `${labels.look("spell", aimedSpell).name}: choose ${this.aimWords}.`;
    const commanded = welcome.side >= 0 && !welcome.can_cast;
    const standing = {
      disconnected: error?.message,
      reconnecting: "The connection was lost. Trying again…",
      waiting: "Waiting for the other player…",
      live: welcome.side < 0 ? "You are watching." : commanded ? "A commander casts for you." : "",
    };
    setText(byId("hint"), message || aiming || standing[state]);
    byId("hint").classList.toggle("urgent", Boolean(message || aiming));
  }

  close() {
    this.#aim(null);
    byId("commands").hidden = true;
  }

  #aim(button) {
    const { viewer } = this;
    const aimsAt = (unit) => button.aim === "anyone" || (unit.side === viewer.ownSide) === (button.aim === "ally");
    // A spell may be for the dead, but only one's own.
    const suits = (unit) => aimsAt(unit) && (unit.life === "alive" || unit.side === viewer.ownSide);
    viewer.aimedSpell = button?.spell ?? null;
    viewer.aimsAt = button && suits;
    viewer.chooseTarget = button && ((id) => suits(viewer.player.state.units.get(id)) && this.#cast(button.spell, id));
    this.aimWords = button && AIMS[button.aim];
    this.#messageEndsMs = 0;
    byId("commands").classList.toggle("targeting", Boolean(button));
    if (!button) return;
    // The keyboard goes straight to the first target: Enter casts, and Tab moves on.
    const first = [...viewer.player.state.units.values()].find((unit) => unit.life === "alive" && suits(unit));
    viewer.arena.unitViews.get(first?.id)?.node.focus({ preventScroll: true });
  }

  async #cast(spell, target) {
    this.#aim(null);
    this.#sending.add(spell);
    await this.#report(this.connection.cast(spell, target));
    this.#sending.delete(spell);
  }

  async #surrender() {
    if (performance.now() >= this.#sureUntilMs) {
      this.#sureUntilMs = performance.now() + MESSAGE_MS;
      return;
    }
    this.#sureUntilMs = 0;
    const { accepted, at_ms, lands_at_ms } = await this.#report(this.connection.surrender());
    if (!accepted) return;
    byId("surrender").hidden = true;
    this.#showMessage(`You surrendered. It takes effect in ${seconds(lands_at_ms - at_ms)}.`);
  }

  async #report(asked) {
    const receipt = await asked;
    if (!receipt.accepted)
      this.#showMessage(REFUSALS.get(receipt.refusal) ?? `Refused: ${receipt.refusal.replaceAll("_", " ")}.`);
    return receipt;
  }

  #showMessage(message) {
    this.#message = message;
    this.#messageEndsMs = performance.now() + MESSAGE_MS;
  }
}
