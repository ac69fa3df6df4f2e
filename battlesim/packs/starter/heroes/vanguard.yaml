# The front row. A unit uses the first skill in its list that it can, so its basic attack goes last.
# A list under `params` gives a value for each skill level.
units:
  brannoch:
    name: Brannoch the Gate
    tags: [hero, tank]
    element: wood
    stats: {max_hp: 2100, speed: 88, atk: 91, def: 60, resist: 0.2}
    skills: [hold_the_line, shield_bash]
    passives: [{status: payback, with: {chance: 0.3}}]
    show: {icon: 🏰, color: "#6b8f5e"}
  korrag:
    name: Korrag Redmane
    tags: [hero, fighter]
    element: fire
    stats: {max_hp: 1875, speed: 96, atk: 108, def: 35, rage_cap: 100}
    skills: [red_harvest, hew]
    passives: [boiling_blood, {status: thirst, with: {share: 0.15}}]
    show: {icon: 🪓, color: "#c8452d"}
  quillon:
    name: Quillon Vane
    tags: [hero, fighter]
    element: water
    stats: {max_hp: 1725, speed: 112, atk: 104, def: 35, crit: 0.2, dodge: 0.25}
    skills: [flourish, lunge]
    passives: [riposte]
    show: {icon: 🤺, color: "#3f8fc4"}
  aurelle:
    name: Aurelle Dawnward
    tags: [hero, tank]
    element: light
    stats: {max_hp: 2075, speed: 92, atk: 103, def: 50}
    skills: [sunfall, oathblade]
    passives: [guardian_oath]
    show: {icon: 🌅, color: "#e8b84a"}

skills:
  shield_bash:
    name: Shield Bash
    target: melee
    pause_ms: 500
    params: {power: [1.1, 1.2, 1.3]}
    effects:
      - damage: (a.atk + a.def) * p.power
      - {apply: dazed, chance: 0.15}
    show: {icon: 💥, color: "#6b8f5e"}
  hold_the_line:
    name: Hold the Line
    target: all_enemies
    cooldown_turns: 3
    pause_ms: 800
    params: {ward: [4, 4.5, 5]}
    effects:
      - {apply: provoked, chance: 0.6}
      - {apply: barrier, to: self, with: {amount: a.def * p.ward}}
    show: {icon: 🏰, color: "#6b8f5e"}

  hew:
    name: Hew
    target: melee
    pause_ms: 500
    params: {power: [1.9, 2.05, 2.2]}
    effects:
      - damage: a.atk * p.power
      - {pool: rage, add: 20, to: self}
    show: {icon: 🪓, color: "#c8452d"}
  red_harvest:
    name: Red Harvest
    target: front_row
    cost: {rage: 70}
    pause_ms: 900
    params: {power: [2.2, 2.4, 2.6]}
    effects:
      - damage: a.atk * p.power
      - apply: sundered
    show: {icon: 🩸, color: "#c8452d"}

  lunge:
    name: Lunge
    target: melee
    pause_ms: 450
    params: {power: [1.8, 1.95, 2.1]}
    effects: [{damage: a.atk * p.power}]
    show: {icon: 🤺, color: "#3f8fc4"}
  flourish:
    name: Flourish
    target: melee
    cooldown_turns: 3
    pause_ms: 900
    params: {power: [1, 1.1, 1.2]}
    effects:
      - repeat: 3
        effects: [{damage: a.atk * p.power}, {gauge: -0.1}]
    show: {icon: 🌀, color: "#3f8fc4"}

  oathblade:
    name: Oathblade
    target: melee
    pause_ms: 500
    params: {power: [1.7, 1.85, 2]}
    effects:
      - {damage: a.atk * p.power, as: hit}
      - {heal: hit.dealt * 0.4, to: most_hurt_ally}
    show: {icon: 🔆, color: "#e8b84a"}
  sunfall:
    name: Sunfall
    target: melee
    cooldown_turns: 3
    pause_ms: 800
    params: {power: [2.4, 2.6, 2.8]}
    effects:
      - {remove: buff, take: 2}
      - damage: a.atk * p.power
      - {apply: dazed, chance: 0.6}
    show: {icon: 🌞, color: "#e8b84a"}

statuses:
  payback: {like: counter, name: Payback, show: {icon: 🔁, color: "#6b8f5e"}}
  thirst: {like: lifesteal, name: Thirst, show: {icon: 🩸, color: "#c8452d"}}
  boiling_blood:
    name: Boiling Blood
    modifiers: [{if: b.hp < b.max_hp / 2, scale: {atk: 1.3}}]
    triggers:
      - {on: after_damage, if: event.has(skill) and event.dealt > 0, effects: [{pool: rage, add: 10, to: self}]}
    show: {icon: 💢, color: "#e5484d"}
  riposte:
    name: Riposte
    triggers: [{on: after_miss, limit: {per_turn: 1}, effects: [{act: basic, tags: [counter]}]}]
    show: {icon: 🔁, color: "#3f8fc4"}
  guardian_oath:
    name: Guardian's Oath
    # Once in a fight, the first ally to fall below a third of its hp is shielded.
    triggers:
      - on: after_damage
        target: other_allies
        if: event.target.alive and event.new < event.target.max_hp / 3
        limit: {per_battle: 1}
        effects: [{apply: barrier, to: event.target, with: {amount: a.max_hp * 0.2}}]
    show: {icon: 😇, color: "#e8b84a"}
