# Two simulated players, for auto-play, for an enemy that casts, and for balancing. A team names one as its `commander`.
commanders:
  sharp:
    name: Sharp player
    # Ashfall winds up for 3000 ms and Thunderclap takes 2500, so only an answer within 500 ms stops it.
    reaction_ms: 250
    jitter_ms: 150
    cooldown_ms: 200
    desires:
      interrupt:
        utility: "count(enemies, b.winding_up) ? 100 : 0"
        plan: [{spell: thunderclap, target: {from: enemies, where: b.winding_up, take: 1}}]
      brace:
        utility: "count(enemies, b.winding_up) and not a.ready(thunderclap) ? 70 : 0"
        plan: [aegis]
      mend:
        # Nothing until the team has lost a quarter of its health.
        utility: 200 * (0.75 - sum(allies, b.hp) / sum(allies, b.max_hp))
        plan: [healing_rain]
      bombard:
        # A meteor is worth more against many, so it waits a while for a crowd.
        utility: "count(enemies) > 1 or time > 30000 ? 10 * count(enemies) : 0"
        plan: [meteor]
  slow:
    like: sharp
    name: Slow player
    reaction_ms: 1500
    jitter_ms: 1500
    threshold: 0.5
    cooldown_ms: 6000
    desires:
      # It thinks of shields and healing only once things look bad.
      brace: {utility: "count(dead_allies) ? 40 : 0", plan: [aegis]}
      mend: {utility: "lowest(allies, b.hp / b.max_hp) < 0.2 ? 50 : 0", plan: [healing_rain]}
