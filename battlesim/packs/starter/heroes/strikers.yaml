# Damage from the back row. The heroes are rows of tables/roster.csv, and this file adds what a cell cannot hold well.
units:
  nerith:
    # The first rule that applies decides the turn. If none does, she uses the skill that no rule names.
    ai:
      - {skill: deep_freeze, target: {from: enemies, where: b.winding_up, take: 1}}
      - {skill: whiteout, if: count(enemies) > 1}
      - deep_freeze

skills:
  cinder:
    name: Cinder
    description: Deals {power:%} of attack, with a {effects.1.chance:%} chance of {statuses.burn.name}.
    target: random_enemy
    pause_ms: 500
    params: {power: [1.5, 1.65, 1.8]}
    effects:
      - damage: a.atk * p.power
      - {apply: burn, chance: 0.4}
    show: {icon: 🔥, color: "#ff7a33"}
  firestorm:
    name: Firestorm
    description: Deals {power:%} of attack to every enemy, with a {effects.1.chance:%} chance of {statuses.burn.name}.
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
    description: Deals {power:%} of attack to the weakest enemy at the back and applies {statuses.venom.name}.
    target: weakest_behind
    pause_ms: 450
    params: {power: [1.1, 1.2, 1.3]}
    effects:
      - damage: a.atk * p.power
      - apply: venom
    show: {icon: 🔪, color: "#7ac74f"}
  nightfall:
    name: Nightfall
    description: Deals {power:%} of attack to the weakest enemy, and more the more it is hurt. Never misses.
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
    description: Deals {power:%} of attack. Prefers a {statuses.quarry.name}.
    target: {from: enemies, weight: 1 + 4 * b.has(quarry), take: 1}
    pause_ms: 450
    params: {power: [1.6, 1.75, 1.9]}
    effects: [{damage: a.atk * p.power}]
    show: {icon: 🏹, color: "#4f9d5d"}
  hunters_mark:
    name: Hunter's Mark
    description: Marks an enemy as {statuses.quarry.name} and deals {power:%} of attack.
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
    description: Deals {power:%} of attack and applies {statuses.chill.name}.
    target: random_enemy
    pause_ms: 500
    params: {power: [1.6, 1.75, 1.9]}
    effects:
      - damage: a.atk * p.power
      - apply: chill
    show: {icon: 🧊, color: "#8fd8ff"}
  whiteout:
    name: Whiteout
    description: Deals {power:%} of attack to every enemy, with a {effects.1.chance:%} chance of {statuses.chill.name}.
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
    description: Deals {power:%} of attack, and more for each {statuses.chill.name}, and freezes the target.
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
    description: Acts again after a kill.
    triggers:
      - on: after_action
        if: event.killed > 0 and not event.has(extra_turn)
        effects: [{extra_turn: true, to: self}]
    show: {icon: 👣, color: "#6d4fa3"}
  quarry:
    name: Quarry
    description: Takes more damage from skills.
    tags: [debuff]
    turns: 3
    triggers: [{on: before_damage, if: event.has(skill), effects: [{alter: {amount: event.amount * 1.15}}]}]
    show: {icon: 🎯, color: "#e5484d"}
  covering_fire:
    name: Covering Fire
    description: Shoots when an ally attacks a {statuses.quarry.name}.
    triggers:
      - on: after_action
        source: other_allies
        if: event.has(attack) and event.has(single) and b.has(quarry)
        limit: {cooldown_ms: 3000}
        effects: [{act: loose, tags: [follow_up]}]
    show: {icon: 🏹, color: "#4f9d5d"}
