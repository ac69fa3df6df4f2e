"""Reserves, and the three ways in which they come in."""

from naive_model.state import Event
from naive_model.triggers import fire


def living_reserves(fight, side):
    return [unit for unit in fight.bench if unit.side == side and unit.alive]


def can_leave(fight, unit):
    return unit.present and unit.hp > 0 and not unit.summoned


def swap(fight, unit, reserve, chain=()):
    fight.drop_pending(unit)
    fight.bench.append(unit)
    unit.benched_at, unit.gauge = fight.now, 0
    unit.departures += 1
    fight.note("bench", unit.id)
    _exchange(fight, [(unit, reserve)], chain)


def replace_the_dead(fight):
    """True if a reserve came in."""
    pairs = []
    for side in (0, 1):
        dead = [unit for unit in fight.units if unit.side == side and not unit.alive and not unit.summoned]
        pairs += zip(sorted(dead, key=lambda unit: unit.slot), living_reserves(fight, side), strict=False)
    for old, _ in pairs:
        old.statuses = []
        old.last_stats = {name: old.stat(name) for name in vars(old.base)}
    _exchange(fight, pairs, ())
    return bool(pairs)


def _exchange(fight, pairs, chain):
    for old, new in pairs:
        fight.units[fight.units.index(old)] = new
        fight.bench.remove(new)
        new.slot, away = old.slot, fight.now - new.benched_at
        for status in new.statuses:
            status.ticks_at += away
            for duration in status.lasts:
                duration.left += away * (duration.kind == "duration_ms")
    newcomers = [new for _, new in pairs if not new.departures]
    fight.restat()
    fight.note_ready()
    for unit in newcomers:
        unit.hp = unit.max_hp
    for old, new in pairs:
        fire(fight, Event("after_swap", old, new), chain)
