# Statuses that several units use. `like` builds on the engine's templates: dot, stun, taunt and shield.
statuses:
  veteran:
    name: Veteran
    # Every unit bears this (see rules.yaml), so a `level` in a battle file makes the whole unit tougher.
    dispellable: false
    scale: {max_hp: 1 + (level - 1) * 0.05, atk: 1 + (level - 1) * 0.05}
    show: {icon: ⭐, color: "#f5c542"}

  burn:
    like: dot
    name: Burn
    stacking: refresh
    duration_ms: 4000
    tick: [{damage: a.atk * 0.25, element: fire, pierce: true}]
    show: {icon: 🔥, color: "#ff7a33"}
  venom:
    like: dot
    name: Venom
    stacking: add
    max_stacks: 3
    duration_ms: 5000
    tick: [{damage: a.atk * 0.1 * stacks, pierce: true}]
    show: {icon: 🧪, color: "#7ac74f"}
  chill:
    name: Chill
    tags: [debuff]
    turns: 3
    stacking: add
    max_stacks: 3
    scale: {speed: 0.88}
    show: {icon: 🧊, color: "#8fd8ff"}
  frozen: {like: stun, name: Frozen, show: {icon: 🥶, color: "#5bc0ff"}}
  dazed: {like: stun, name: Dazed, show: {icon: 💫, color: "#ffd84d"}}
  provoked: {like: taunt, name: Provoked, show: {icon: 😡, color: "#e5484d"}}
  sundered:
    name: Sundered
    tags: [debuff]
    turns: 2
    scale: {def: 0.5}
    show: {icon: 💔, color: "#c2703d"}

  barrier: {like: shield, name: Barrier, duration_ms: 6000, show: {icon: 🔰, color: "#9fb8d8"}}
  inspired:
    name: Inspired
    tags: [buff]
    turns: 2
    scale: {atk: 1.25}
    show: {icon: 🎶, color: "#f2a6d8"}

  attuned:
    name: Attuned
    # Mana runs dry in a very long fight, so that two healers cannot hold each other off for ever.
    triggers: [{on: turn_end, limit: {per_battle: 30}, effects: [{pool: mana, add: 15, to: self}]}]
    show: {icon: 🔷, color: "#4d8dff"}
