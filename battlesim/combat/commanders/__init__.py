"""Commanders: agents that cast a side's spells. They subclass interpreted classes, so they are not compiled."""
