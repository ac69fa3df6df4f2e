# Damage from the back row.
units:
  issa:
    name: Issa Emberwake
    tags: [hero, mage]
    element: fire
    row: back
    stats: {max_hp: 1500, speed: 98, atk: 170, def: 20, mana_cap: 100}
    skills: [firestorm, cinder]
    passives: [attuned]
    show: {icon: 🔥, color: "#ff7a33"}
  vesk:
    name: Vesk
    tags: [hero, rogue]
    element: dark
    row: back
    stats: {max_hp: 1450, speed: 120, atk: 115, def: 25, crit: 0.25, dodge: 0.15}
    skills: [nightfall, nettle_knife]
    passives: [no_witnesses]
    show: {icon: 🥷, color: "#6d4fa3"}
  tamsin:
    name: Tamsin Farshot
    tags: [hero, archer]
    element: wood
    row: back
    stats: {max_hp: 1675, speed: 106, atk: 158, def: 25, crit: 0.2, aim: 0.2}
    skills: [hunters_mark, loose]
    passives: [covering_fire]
    show: {icon: 🏹, color: "#4f9d5d"}
  nerith:
    name: Nerith of the Floes
    tags: [hero, mage]
    element: water
    row: back
    stats: {max_hp: 1575, speed: 100, atk: 118, def: 30}
    skills: [deep_freeze, whiteout, icicle]
    # The first rule that applies decides the turn. If none does, she uses the skill that no rule names.
    ai:
      - {skill: deep_freeze, target: {from: enemies, where: b.winding_up, take: 1}}
      - {skill: whiteout, if: count(enemies) > 1}
      - deep_freeze
    show: {icon: 🧊, color: "#7cc7ee"}

skills:
  cinder:
    name: Cinder
    target: random_enemy
    pause_ms: 500
    params: {power: [1.5, 1.65, 1.8]}
    effects:
      - damage: a.atk * p.power
      - {apply: burn, chance: 0.4}
    show: {icon: 🔥, color: "#ff7a33"}
  firestorm:
    name: Firestorm
    target: all_enemies
    cost: {mana: 65}
    windup_ms: 1200
    pause_ms: 1100
    params: {power: [1.6, 1.75, 1.9]}
    effects:
      - damage: a.atk * p.power
      - {apply: burn, chance: 0.6}
    show: {icon: 🌋, color: "#ff5a1f"}

  nettle_knife:
    name: Nettle Knife
    target: weakest_behind
    pause_ms: 450
    params: {power: [1.1, 1.2, 1.3]}
    effects:
      - damage: a.atk * p.power
      - apply: venom
    show: {icon: 🔪, color: "#7ac74f"}
  nightfall:
    name: Nightfall
    target: weakest_enemy
    cooldown_turns: 3
    start_cooldown_turns: 2
    pause_ms: 800
    params: {power: [1.8, 2, 2.2]}
    # Up to twice as hard against the nearly dead.
    effects: [{damage: a.atk * p.power * (2 - b.hp / b.max_hp), hit: true}]
    show: {icon: 🌑, color: "#6d4fa3"}

  loose:
    name: Loose
    target: {from: enemies, weight: 1 + 4 * b.has(quarry), take: 1}
    pause_ms: 450
    params: {power: [1.6, 1.75, 1.9]}
    effects: [{damage: a.atk * p.power}]
    show: {icon: 🏹, color: "#4f9d5d"}
  hunters_mark:
    name: Hunter's Mark
    target: melee
    cooldown_turns: 3
    pause_ms: 700
    params: {power: [1.6, 1.75, 1.9]}
    effects:
      - apply: quarry
      - damage: a.atk * p.power
    show: {icon: 🎯, color: "#e5484d"}

  icicle:
    name: Icicle
    target: random_enemy
    pause_ms: 500
    params: {power: [1.6, 1.75, 1.9]}
    effects:
      - damage: a.atk * p.power
      - apply: chill
    show: {icon: 🧊, color: "#8fd8ff"}
  whiteout:
    name: Whiteout
    target: all_enemies
    cooldown_turns: 4
    pause_ms: 1000
    params: {power: [0.9, 1, 1.1]}
    effects:
      - damage: a.atk * p.power
      - {apply: chill, chance: 0.7}
    show: {icon: 🌨️, color: "#d6f1ff"}
  deep_freeze:
    name: Deep Freeze
    target: {from: enemies, order: -b.stacks(chill), take: 1}
    cooldown_turns: 3
    pause_ms: 800
    params: {power: [1.5, 1.65, 1.8]}
    effects:
      - damage: a.atk * (p.power + 0.5 * b.stacks(chill))
      - remove: chill
      - apply: frozen
    show: {icon: 🥶, color: "#5bc0ff"}

statuses:
  no_witnesses:
    name: No Witnesses
    triggers:
      - on: after_action
        if: event.killed > 0 and not event.has(extra_turn)
        effects: [{extra_turn: true, to: self}]
    show: {icon: 👣, color: "#6d4fa3"}
  quarry:
    name: Quarry
    tags: [debuff]
    turns: 3
    triggers: [{on: before_damage, if: event.has(skill), effects: [{alter: {amount: event.amount * 1.15}}]}]
    show: {icon: 🎯, color: "#e5484d"}
  covering_fire:
    name: Covering Fire
    triggers:
      - on: after_action
        source: other_allies
        if: event.has(attack) and event.has(single) and b.has(quarry)
        limit: {cooldown_ms: 3000}
        effects: [{act: loose, tags: [follow_up]}]
    show: {icon: 🏹, color: "#4f9d5d"}
