"""One fight: gauges, turns, effects, statuses and the replay that they leave."""
