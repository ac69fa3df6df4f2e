// The values needed to draw the bars and buttons that most games have.

const share = (part, whole) => (whole > 0 ? Math.max(0, Math.min(part / whole, 1)) : 1);
const clockOf = (cast, state) => (cast.battle_clock ? state.battle_ms : state.t);

export function gaugeShare(unit, header) {
  return share(unit.gauge, header.bar);
}

export function shieldOf(unit) {
  return unit.statuses.reduce((sum, status) => sum + status.shield, 0);
}

export function windupShare(windup, state) {
  return share(state.battle_ms - windup.start_ms, windup.end_ms - windup.start_ms);
}

export function castBars(state) {
  if (state.end) return [];
  return state.casts
    .map((cast) => {
      const now = clockOf(cast, state);
      return { cast, share: share(now - cast.at_ms, cast.lands_at_ms - cast.at_ms), left_ms: cast.lands_at_ms - now };
    })
    .filter((bar) => bar.left_ms > 0);
}

export function spellButtons(header, state, side) {
  return header.sides[side].spells.map((button) => {
    const casts = state.casts.filter((cast) => cast.side === side && cast.spell === button.spell);
    const latest = casts.sort((a, b) => a.at_ms - b.at_ms || Math.abs(a.number) - Math.abs(b.number)).at(-1);
    const wait_ms = latest ? Math.max(latest.ready_at_ms - clockOf(latest, state), 0) : 0;
    const charges = latest ? latest.charges : button.charges;
    return { ...button, charges, wait_ms, ready: wait_ms === 0 && charges !== 0 && !state.end };
  });
}
