# The Cinder Regent, for battles/boss.yaml. Each phase is a status that replaces its skills.
#   Above 65% hp it fights alone. Then it calls wisps and winds up Ashfall. Below 30% it is faster and hits harder.
# Ashfall's wind-up stands still during every pause and a cast does not, so a player who is watching can answer it.
units:
  cinder_regent:
    name: The Cinder Regent
    tags: [enemy, boss]
    element: fire
    stats: {max_hp: 17000, speed: 135, atk: 254, def: 40, resist: 0.3}
    skills: [brand, sceptre]
    passives: [unbowed, three_crowns]
    show: {icon: 👑, color: "#e2572b"}
  ash_wisp:
    name: Ash Wisp
    tags: [summon]
    element: fire
    stats: {max_hp: 550, speed: 100, atk: 70, def: 10, dodge: 0.15}
    skills: [cinder]
    show: {icon: 👻, color: "#f0a070"}

skills:
  sceptre:
    name: Molten Sceptre
    target: melee
    pause_ms: 600
    effects: [{damage: a.atk * 2}]
    show: {icon: 🔨, color: "#e2572b"}
  brand:
    name: Brand
    target: {from: enemies, order: random, take: 2}
    cooldown_turns: 2
    pause_ms: 800
    effects:
      - damage: a.atk * 1.2
      - apply: burn
    show: {icon: 🔥, color: "#ff7a33"}
  ashfall:
    name: Ashfall
    target: all_enemies
    cooldown_turns: 3
    windup_ms: 3000
    pause_ms: 1400
    effects: [{damage: a.atk * 3, hit: true}]
    show: {icon: 🌋, color: "#ff3d1f"}

statuses:
  unbowed:
    name: Unbowed
    dispellable: false
    blocks: {statuses: [control]}
    show: {icon: 🗿, color: "#8d8d85"}
  three_crowns:
    name: Three Crowns
    dispellable: false
    triggers:
      - on: after_damage
        if: a.hp <= a.max_hp * 0.65
        limit: {per_battle: 1}
        effects:
          - cue: phase_2
          - {apply: crown_of_ash, to: self}
          - {repeat: 2, to: self, effects: [{summon: ash_wisp}]}
      - on: after_damage
        if: a.hp <= a.max_hp * 0.3
        limit: {per_battle: 1}
        effects:
          - cue: phase_3
          - {remove: debuff, to: self}
          - {apply: crown_of_flame, to: self}
    show: {icon: 👑, color: "#e2572b"}
  crown_of_ash:
    name: Crown of Ash
    group: crown
    dispellable: false
    skills: [ashfall, brand, sceptre]
    show: {icon: 🌫️, color: "#a39a94"}
  crown_of_flame:
    like: crown_of_ash
    name: Crown of Flame
    scale: {atk: 1.25, speed: 1.25}
    show: {icon: 🔥, color: "#ff3d1f"}
