"""A fight in segments, with casts, pacing, and save and restore. docs/live.md is the guide."""

from battlesim.live.battle import LiveBattle
from battlesim.live.broadcast import Segment
from battlesim.live.desk import Receipt

__all__ = ["LiveBattle", "Receipt", "Segment"]
