# What the player casts. A spell has no caster on the field, so its numbers come from its level and its target.
spells:
  meteor:
    name: Meteor
    cast_ms: 3000
    cooldown_ms: 20000
    charges: 3
    target: all_enemies
    pause_ms: 1200
    params: {power: [450, 520, 600]}
    effects: [{damage: p.power}]
    show: {icon: ☄️, color: "#ff8a3d"}
  healing_rain:
    name: Healing Rain
    cast_ms: 3000
    cooldown_ms: 20000
    charges: 3
    target: all_allies
    pause_ms: 1000
    params: {share: [0.2, 0.23, 0.26]}
    effects:
      - heal: b.max_hp * p.share
      - remove: burn
    show: {icon: 🌧️, color: "#4fd18b"}
  thunderclap:
    name: Thunderclap
    cast_ms: 2500
    cooldown_ms: 15000
    charges: 3
    # Unless the player aims it, it goes at whoever is winding up.
    target: {from: enemies, order: -b.winding_up, take: 1}
    pause_ms: 800
    params: {power: [250, 300, 350]}
    effects:
      - damage: p.power
      - interrupt: true
    show: {icon: ⚡, color: "#ffe14d"}
  aegis:
    name: Aegis
    cast_ms: 3000
    cooldown_ms: 25000
    charges: 2
    target: all_allies
    pause_ms: 900
    params: {ward: [300, 350, 400]}
    effects: [{apply: barrier, with: {amount: p.ward}}]
    show: {icon: 🔰, color: "#9fb8d8"}
