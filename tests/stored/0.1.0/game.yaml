# The game of the files that release 0.1.0 stored in this folder.
rules: {ties: slot, turn_ms: 500, resist_chance: 0.3}
stats: {atk: 10}

statuses:
  ambush: {hidden: true, triggers: [{on: after_damage, limit: {per_battle: 2}, effects: [{damage: 5}, {apply: bruise}]}]}
  bruise: {duration_ms: 3000}
  curse: {hidden: true, like: dot, params: {damage: 3}}
  doze: {hidden: true, like: stun}
  steady: {blocks: {statuses: [control]}}
  fury: {duration_ms: 1500, add: {atk: 2}}
  grace: {duration_ms: 3000, every_ms: 1000, tick: [{heal: 4}]}
  vigour: {group: vigours, add: {max_hp: 600}}
  greater_vigour: {group: vigours, add: {max_hp: 800}}
  charm: {triggers: [{on: before_death, limit: {per_battle: 1}, effects: [{heal: 300, to: self}]}]}
  feather: {like: charm}

skills:
  hit: {target: first_enemy, effects: [{damage: a.atk}]}
  swing: {target: random_enemy, effects: [{damage: a.atk, chance: 0.8}]}
  plot:
    target: first_enemy
    cooldown_ms: 9000
    effects: [{apply: ambush, to: self}, {apply: curse}, {apply: fury, to: self}, {apply: doze}]
  grow: {target: self, cooldown_ms: 999000, effects: [{apply: vigour}, {heal: 600}]}
  grow_more: {target: self, cooldown_ms: 999000, effects: [{apply: greater_vigour}]}
  crush: {target: first_enemy, effects: [{damage: a.hp / 10}]}

units:
  knight: {stats: {max_hp: 500, speed: 97}, skills: [swing]}
  squire: {stats: {max_hp: 500, speed: 89}, skills: [swing]}
  monk: {stats: {max_hp: 100, speed: 83}, skills: [swing], passives: [steady]}
  schemer: {stats: {max_hp: 500, speed: 101}, skills: [plot, hit]}
  giant: {stats: {max_hp: 1000, speed: 100}, skills: [grow, grow_more, crush]}
  headsman: {stats: {max_hp: 1000, speed: 20, atk: 5000}, skills: [hit]}
  post: {stats: {max_hp: 1600, speed: 0}}
  survivor: {stats: {max_hp: 1000, speed: 0}, passives: [charm, feather]}

spells:
  spark: {cast_ms: 1300, target: first_enemy, effects: [{damage: 1}]}
  rain: {cast_ms: 1300, target: all_enemies, effects: [{apply: grace}]}
