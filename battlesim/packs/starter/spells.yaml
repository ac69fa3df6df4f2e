# What the player casts. A spell has no caster on the field, so its numbers come from its level and its target.
# Their times, charges and parameters are in tables/spells.csv.
spells:
  meteor:
    name: Meteor
    description: Deals {power} damage to every enemy.
    target: all_enemies
    pause_ms: 1200
    effects: [{damage: p.power}]
    show: {icon: ☄️, color: "#ff8a3d"}
  healing_rain:
    name: Healing Rain
    description: Heals every ally by {share:%} of its hp, and puts out burns.
    target: all_allies
    pause_ms: 1000
    effects:
      - heal: b.max_hp * p.share
      - remove: burn
    show: {icon: 🌧️, color: "#4fd18b"}
  thunderclap:
    name: Thunderclap
    description: Deals {power} damage and interrupts a wind-up.
    # Unless the player aims it, it goes at whoever is winding up.
    target: {from: enemies, order: -b.winding_up, take: 1}
    pause_ms: 800
    effects:
      - damage: p.power
      - interrupt: true
    show: {icon: ⚡, color: "#ffe14d"}
  aegis:
    name: Aegis
    description: Gives every ally a {statuses.barrier.name} of {ward}.
    target: all_allies
    pause_ms: 900
    effects: [{apply: barrier, with: {amount: p.ward}}]
    show: {icon: 🔰, color: "#9fb8d8"}
