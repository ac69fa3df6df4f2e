# The creatures of the Sunken Road, for battles/stage.yaml.
units:
  mire_rat:
    name: Mire Rat
    tags: [enemy]
    element: wood
    stats: {max_hp: 700, speed: 115, atk: 95, def: 10}
    skills: [filthy_bite]
    show: {icon: 🐀, color: "#8c7b62"}
  bog_slime:
    name: Bog Slime
    tags: [enemy]
    element: water
    stats: {max_hp: 1100, speed: 75, atk: 110, def: 20}
    skills: [slam]
    passives: [split]
    show: {icon: 🦠, color: "#5fae8b"}
  slimelet:
    like: bog_slime
    name: Slimelet
    tags: [summon]
    stats: {max_hp: 300, speed: 100, atk: 50}
    passives: []
    show: {icon: 💧}
  toll_reaver:
    name: Toll Reaver
    tags: [enemy]
    element: fire
    stats: {max_hp: 1400, speed: 98, atk: 180, def: 35}
    skills: [wide_swing, slam]
    show: {icon: 👺, color: "#b5533c"}
  fen_hexer:
    name: Fen Hexer
    tags: [enemy]
    element: dark
    row: back
    stats: {max_hp: 1000, speed: 102, atk: 170, def: 15}
    skills: [leech_brew, wither]
    show: {icon: 🧙, color: "#7d5ba6"}
  moss_troll:
    name: Moss Troll
    tags: [enemy]
    element: wood
    stats: {max_hp: 4400, speed: 85, atk: 320, def: 45, resist: 0.3}
    skills: [boulder, slam]
    passives: [regrowth]
    show: {icon: 🧌, color: "#587a3f"}

skills:
  slam:
    name: Slam
    description: Deals {power:%} of attack.
    target: melee
    pause_ms: 450
    params: {power: 1.8}
    effects: [{damage: a.atk * p.power}]
    show: {icon: 👊, color: "#a8937a"}
  filthy_bite:
    name: Filthy Bite
    description: Deals {power:%} of attack, with a {effects.1.chance:%} chance of {statuses.venom.name}.
    target: melee
    pause_ms: 350
    params: {power: 1.4}
    effects:
      - damage: a.atk * p.power
      - {apply: venom, chance: 0.5}
    show: {icon: 🦷, color: "#7ac74f"}
  wide_swing:
    name: Wide Swing
    description: Deals {power:%} of attack, and less to the target's neighbours.
    target: melee
    cooldown_turns: 2
    pause_ms: 700
    params: {power: 2}
    effects:
      - damage: a.atk * p.power
      - {damage: a.atk, to: adjacent}
    show: {icon: 🌙, color: "#b5533c"}
  leech_brew:
    name: Leech Brew
    description: Deals {power:%} of attack and heals the most hurt ally by as much.
    target: random_enemy
    cooldown_turns: 2
    pause_ms: 700
    params: {power: 2}
    effects:
      - {damage: a.atk * p.power, as: sip}
      - {heal: sip.dealt, to: most_hurt_ally}
    show: {icon: 🍵, color: "#7d5ba6"}
  boulder:
    name: Boulder
    description: Deals {power:%} of attack to the back row, with a {effects.1.chance:%} chance of {statuses.dazed.name}.
    target: back_row
    cooldown_turns: 3
    windup_ms: 1500
    pause_ms: 1000
    params: {power: 1.8}
    effects:
      - damage: a.atk * p.power
      - {apply: dazed, chance: 0.3}
    show: {icon: 🪨, color: "#8d8d85"}

statuses:
  split:
    name: Split
    description: Splits when it dies.
    triggers: [{on: after_death, effects: [{repeat: 2, to: self, effects: [{summon: slimelet}]}]}]
    show: {icon: 💧, color: "#5fae8b"}
  regrowth:
    name: Regrowth
    description: Heals on each turn, unless it burns.
    triggers: [{on: turn_start, if: not a.has(burn), effects: [{heal: a.max_hp * 0.04, to: self}]}]
    show: {icon: 🌿, color: "#587a3f"}
