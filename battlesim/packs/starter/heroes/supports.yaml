# Healing, revival, tempo and summons.
units:
  maelis:
    name: Maelis Tidecaller
    tags: [hero, healer]
    element: water
    row: back
    stats: {max_hp: 1675, speed: 100, atk: 106, def: 30, resist: 0.25, mana_cap: 100}
    skills: [high_tide, mend, spray]
    passives: [attuned]
    ai:
      - {skill: high_tide, if: "count(allies, b.hp < b.max_hp * 0.8) >= 3"}
      - {skill: mend, if: b.hp < b.max_hp * 0.6}
    show: {icon: 🌊, color: "#2fa7b8"}
  sefa:
    name: Sefa the Lamplighter
    tags: [hero, healer]
    element: light
    row: back
    stats: {max_hp: 1725, speed: 100, atk: 133, def: 30, resist: 0.2}
    skills: [rekindle, lamplight, glimmer]
    show: {icon: 🏮, color: "#ffcf6b"}
  pell:
    name: Pell Quickstring
    tags: [hero, support]
    element: wood
    row: back
    stats: {max_hp: 1600, speed: 110, atk: 112, def: 30, dodge: 0.1}
    skills: [quickstep, sour_note]
    passives: [marching_song]
    show: {icon: 🪕, color: "#d98cc0"}
  oduin:
    name: Oduin Gravewise
    tags: [hero, summoner]
    element: dark
    row: back
    stats: {max_hp: 1875, speed: 100, atk: 165, def: 25}
    skills: [call_hound, wither]
    passives: [last_rites]
    show: {icon: 💀, color: "#8a7fa8"}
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
    target: random_enemy
    pause_ms: 450
    params: {power: [1.5, 1.65, 1.8]}
    effects: [{damage: a.atk * p.power}]
    show: {icon: 💦, color: "#2fa7b8"}
  mend:
    name: Mend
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
    target: random_enemy
    pause_ms: 450
    params: {power: [2, 2.15, 2.3]}
    effects: [{damage: a.atk * p.power}]
    show: {icon: ✨, color: "#ffcf6b"}
  lamplight:
    name: Lamplight
    target: most_hurt_ally
    if: b.hp < b.max_hp * 0.8
    cooldown_turns: 3
    pause_ms: 600
    effects: [{apply: warmth}]
    show: {icon: 🏮, color: "#ffcf6b"}
  rekindle:
    name: Rekindle
    target: {from: dead_allies, where: not b.summoned, take: 1}
    cooldown_turns: 8
    windup_ms: 1000
    pause_ms: 1200
    params: {share: [0.35, 0.4, 0.45]}
    effects: [{revive: b.max_hp * p.share}]
    show: {icon: 🌟, color: "#fff0b3"}

  sour_note:
    name: Sour Note
    target: {from: enemies, order: -b.gauge, take: 1}
    pause_ms: 450
    params: {power: [1.4, 1.55, 1.7]}
    effects:
      - damage: a.atk * p.power
      - gauge: -0.2
    show: {icon: 🎵, color: "#d98cc0"}
  quickstep:
    name: Quickstep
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
    target: random_enemy
    pause_ms: 500
    params: {power: [1.4, 1.6, 1.8]}
    effects:
      - damage: a.atk * p.power
      - {apply: blight, chance: 0.5}
    show: {icon: 🥀, color: "#8a7fa8"}
  call_hound:
    name: Call Hound
    target: self
    if: count(allies, b.is(bone_hound)) < 2
    cooldown_turns: 4
    pause_ms: 900
    effects: [{summon: bone_hound}]
    show: {icon: 🦴, color: "#cfc8b8"}
  gnaw:
    name: Gnaw
    target: melee
    pause_ms: 350
    effects: [{damage: a.atk * 1.5}]
    show: {icon: 🦷, color: "#cfc8b8"}

statuses:
  warmth:
    name: Warmth
    tags: [buff]
    duration_ms: 4000
    every_ms: 1000
    params: {power: [1, 1.1, 1.2]}
    tick: [{heal: a.atk * p.power}]
    show: {icon: 🏮, color: "#ffcf6b"}
  marching_song:
    name: Marching Song
    modifiers: [{to: other_allies, add: {speed: 5}}]
    show: {icon: 🥁, color: "#d98cc0"}
  blight:
    name: Blight
    tags: [debuff]
    turns: 2
    triggers: [{on: before_heal, effects: [{alter: {amount: event.amount / 2}}]}]
    show: {icon: 🥀, color: "#8a7fa8"}
  last_rites:
    name: Last Rites
    triggers: [{on: after_death, target: anyone, effects: [{heal: a.max_hp * 0.06, to: self}]}]
    show: {icon: 🪦, color: "#8a7fa8"}
