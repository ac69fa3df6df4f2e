# Lanternfall, the starter game. This file holds the numbers that every fight shares.
rules:
  turn_ms: 2000
  time_limit_ms: 120000
  variance: 0.08
  crit_chance: a.crit
  crit_scale: 1.5
  hit_chance: clamp(1 + a.aim - b.dodge, 0.4, 1)
  resist_chance: "event.has(debuff) ? b.resist : 0"
  defence_scale: 100 / (100 + max(b.def, 0))
  # Nobody starts full, and the first turns do not all come at once.
  start_gauge: roll(20, 50) / 100
  slots: 7
  wave_pause_ms: 1500
  swap_cooldown_ms: 6000
  passives: [veteran]
  growth: [stars, quickness]

# What a unit has unless it says otherwise.
stats: {atk: 100, def: 30, crit: 0.1, aim: 0, dodge: 0.03, resist: 0.1, mana_cap: 0, rage_cap: 0}

pools:
  mana: {name: Mana, max: a.mana_cap, start: a.mana_cap / 2, show: {icon: 🔷, color: "#4d8dff"}}
  rage: {name: Rage, max: a.rage_cap, show: {icon: 💢, color: "#e5484d"}}

# Fire burns wood, wood drinks water, water quenches fire. Light and dark wound each other.
elements:
  fire: {wood: 1.25, water: 0.8}
  wood: {water: 1.25, fire: 0.8}
  water: {fire: 1.25, wood: 0.8}
  light: {dark: 1.25}
  dark: {light: 1.25}

# Melee reaches the back row only once the front row has fallen.
targets:
  melee: {from: front_row, order: random, take: 1}
  weakest_behind: {from: back_row, order: b.hp, take: 1}
  most_hurt_ally: {from: allies, order: b.hp / b.max_hp, take: 1}
