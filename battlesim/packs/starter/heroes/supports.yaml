# Healing, revival, tempo and summons. The heroes are rows of tables/roster.csv.
units:
  maelis:
    ai:
      - {skill: high_tide, if: "count(allies, b.hp < b.max_hp * 0.8) >= 3"}
      - {skill: mend, if: b.hp < b.max_hp * 0.6}
  bone_hound:
    name: Bone Hound
    tags: [summon]
    element: dark
    stats: {max_hp: 500, speed: 105, atk: 85, def: 20}
    skills: [gnaw]
    show: {icon: 🦴, color: "#cfc8b8"}

skills:
  spray:
    name: Spray
    description: Deals {power:%} of attack.
    target: random_enemy
    pause_ms: 450
    params: {power: [1.5, 1.65, 1.8]}
    effects: [{damage: a.atk * p.power}]
    show: {icon: 💦, color: "#2fa7b8"}
  mend:
    name: Mend
    description: Heals the most hurt ally by {power:%} of attack and removes a debuff.
    target: most_hurt_ally
    cost: {mana: 35}
    pause_ms: 600
    params: {power: [3.2, 3.5, 3.8]}
    effects:
      - heal: a.atk * p.power
      - {remove: debuff, take: 1}
    show: {icon: 💚, color: "#4fd18b"}
  high_tide:
    name: High Tide
    description: Heals every ally by {power:%} of attack. What is left over becomes a {statuses.barrier.name}.
    target: all_allies
    cost: {mana: 60}
    pause_ms: 1000
    params: {power: [2, 2.2, 2.4]}
    effects:
      # What would be wasted becomes a barrier.
      - each: target
        effects:
          - {heal: a.atk * p.power, as: wave_in}
          - {apply: barrier, if: wave_in.overflow > 0, with: {amount: wave_in.overflow}}
    show: {icon: 🌊, color: "#2fa7b8"}

  glimmer:
    name: Glimmer
    description: Deals {power:%} of attack.
    target: random_enemy
    pause_ms: 450
    params: {power: [2, 2.15, 2.3]}
    effects: [{damage: a.atk * p.power}]
    show: {icon: ✨, color: "#ffcf6b"}
  lamplight:
    name: Lamplight
    description: >-
      Heals the most hurt ally by {statuses.warmth.power:%} of attack every {statuses.warmth.every_ms:s} s, for
      {statuses.warmth.duration_ms:s} s.
    target: most_hurt_ally
    if: b.hp < b.max_hp * 0.8
    cooldown_turns: 3
    pause_ms: 600
    effects: [{apply: warmth}]
    show: {icon: 🏮, color: "#ffcf6b"}
  rekindle:
    name: Rekindle
    description: Revives an ally with {share:%} of its hp.
    target: {from: dead_allies, where: not b.summoned, take: 1}
    cooldown_turns: 8
    windup_ms: 1000
    pause_ms: 1200
    params: {share: [0.35, 0.4, 0.45]}
    effects: [{revive: b.max_hp * p.share}]
    show: {icon: 🌟, color: "#fff0b3"}

  sour_note:
    name: Sour Note
    description: Deals {power:%} of attack and sets the target's gauge back by {-effects.1.gauge:%}.
    target: {from: enemies, order: -b.gauge, take: 1}
    pause_ms: 450
    params: {power: [1.4, 1.55, 1.7]}
    effects:
      - damage: a.atk * p.power
      - gauge: -0.2
    show: {icon: 🎵, color: "#d98cc0"}
  quickstep:
    name: Quickstep
    description: Fills the other allies' gauges by {push:%} and inspires them.
    target: other_allies
    cooldown_turns: 3
    pause_ms: 800
    params: {push: [0.2, 0.21, 0.22]}
    effects:
      - gauge: p.push
      - apply: inspired
    show: {icon: 🎶, color: "#f2a6d8"}

  wither:
    name: Wither
    description: Deals {power:%} of attack, with a {effects.1.chance:%} chance of {statuses.blight.name}.
    target: random_enemy
    pause_ms: 500
    params: {power: [1.4, 1.6, 1.8]}
    effects:
      - damage: a.atk * p.power
      - {apply: blight, chance: 0.5}
    show: {icon: 🥀, color: "#8a7fa8"}
  call_hound:
    name: Call Hound
    description: Summons a {units.bone_hound.name}.
    target: self
    if: count(allies, b.is(bone_hound)) < 2
    cooldown_turns: 4
    pause_ms: 900
    effects: [{summon: bone_hound}]
    show: {icon: 🦴, color: "#cfc8b8"}
  gnaw:
    name: Gnaw
    description: Deals {power:%} of attack.
    target: melee
    pause_ms: 350
    params: {power: 1.5}
    effects: [{damage: a.atk * p.power}]
    show: {icon: 🦷, color: "#cfc8b8"}

statuses:
  warmth:
    name: Warmth
    description: Healed by {power:%} of the healer's attack every {every_ms:s} s.
    tags: [buff]
    duration_ms: 4000
    every_ms: 1000
    params: {power: [1, 1.1, 1.2]}
    tick: [{heal: a.atk * p.power}]
    show: {icon: 🏮, color: "#ffcf6b"}
  marching_song:
    name: Marching Song
    description: The other allies have {pace:+} speed.
    # It grows with her stars, whatever her level.
    rank: stars
    params: {pace: [5, 6, 7, 8, 10]}
    modifiers: [{to: other_allies, add: {speed: p.pace}}]
    show: {icon: 🥁, color: "#d98cc0"}
  blight:
    name: Blight
    description: Receives less healing.
    tags: [debuff]
    turns: 2
    triggers: [{on: before_heal, effects: [{alter: {amount: event.amount / 2}}]}]
    show: {icon: 🥀, color: "#8a7fa8"}
  last_rites:
    name: Last Rites
    description: Regains {share:%} of its hp when anyone dies.
    rank: stars
    params: {share: [0.06, 0.065, 0.07, 0.075, 0.08]}
    triggers: [{on: after_death, target: anyone, effects: [{heal: a.max_hp * p.share, to: self}]}]
    show: {icon: 🪦, color: "#8a7fa8"}
