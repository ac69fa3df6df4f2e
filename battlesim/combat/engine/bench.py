"""A side's reserves, and their coming in for other units.

On the bench a unit is out of the fight. Nothing reaches it, its triggers and auras are off, and its statuses wait.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from battlesim import limits
from battlesim.combat.engine import hooks, rulebook, stats, work
from battlesim.combat.engine.hp import drop_pending, update_auras
from battlesim.combat.engine.lineup import fill_gauge, on_enter, remove_unit
from battlesim.combat.engine.numbers import NEVER, capped
from battlesim.combat.engine.rulebook import NO_LABELS
from battlesim.combat.engine.scope import KIND_LABELS, Scope, TriggerEvent
from battlesim.combat.engine.triggers import fire, resume_listeners, suspend_listeners
from battlesim.combat.engine.unit import BENCH, FIELD, Unit

if TYPE_CHECKING:
    from battlesim.combat.engine.fight import Fight


def can_swap_out(unit: Unit) -> bool:
    return unit.alive and unit.hp > 0 and unit.summoner is None


def swap(fight: Fight, leaving: Unit, reserve: Unit, cause: Scope | None) -> None:
    """A living unit goes to the bench, and a living reserve takes its slot."""
    side = fight.sides[leaving.side]
    leaving.alive = False
    drop_pending(fight, cause, leaving)
    suspend_listeners(fight, leaving)
    leaving.location = BENCH
    _update_stats(fight, leaving)
    leaving.benched_ms = fight.sim.now
    for status in leaving.statuses:
        status.plan()
    side.reserves = [*side.reserves, leaving]
    if fight.recorder is not None:
        fight.recorder.bench(cause, leaving)
    _bring_in(fight, [leaving], [reserve], cause)


def replace_fallen(fight: Fight) -> bool:
    """Reserves take the slots of the dead, who leave for good. Returns whether any did."""
    fallen: list[Unit] = []
    reserves: list[Unit] = []
    for side in fight.sides:
        if len(side.living) < len(side.units):
            ready = side.living_reserves()
            dead = [unit for unit in side.units if not unit.alive and unit.summoner is None]
            fallen += dead[: len(ready)]
            reserves += ready[: len(dead)]
    for unit in fallen:
        remove_unit(fight, unit, None)
        if fight.recorder is not None:
            fight.recorder.leave(unit)
    if fallen:
        _bring_in(fight, fallen, reserves, None)
    return bool(fallen)


def _bring_in(fight: Fight, leaving: list[Unit], reserves: list[Unit], cause: Scope | None) -> None:
    for index, unit in enumerate(reserves):
        side = fight.sides[unit.side]
        side.reserves = [other for other in side.reserves if other is not unit]
        unit.slot = leaving[index].slot
        if not fight.book.random_ties:
            unit.tie = unit.side * limits.UNITS_IN_WAVE + unit.slot
        side.units[unit.slot] = unit
        unit.location = FIELD
        unit.alive = True
        resume_listeners(fight, unit)
        _resume_statuses(fight, unit)
        if fight.recorder is not None:
            fight.recorder.enter(cause, unit)
    fight.count_field()
    newcomers = [unit for unit in reserves if not unit.has_entered]
    full = [unit for unit in newcomers if unit.hp == unit.max_hp]
    ready_order = fight.next_ready_order()
    for unit in [*leaving, *reserves]:
        update_auras(fight, unit)
    for unit in reserves:
        fight.spend(work.SUMMON + len(unit.stats) // work.SEARCHED_A_STEP, unit.template)
        _update_stats(fight, unit)
    for unit in newcomers:
        unit.ready_order = ready_order  # it stays only if the starting gauge is full
        _start(fight, unit, unit in full, cause)
    on_enter(fight, newcomers, cause)
    context = NO_LABELS if cause is None else KIND_LABELS[cause.kind]
    for _, index in sorted([(unit.tie, index) for index, unit in enumerate(reserves)]):
        event = TriggerEvent(leaving[index], reserves[index], reserves[index].template.labels, context)
        fire(fight, hooks.AFTER_SWAP, event, cause)


def _update_stats(fight: Fight, unit: Unit) -> None:
    """Auras reach a unit only while it is on the field."""
    for stat in range(len(unit.stats)):
        stats.update_stat(fight, unit, stat)


def _resume_statuses(fight: Fight, unit: Unit) -> None:
    away_ms = fight.sim.now - unit.benched_ms
    for status in unit.statuses:
        for left in [status, *(status.spares or [])]:
            if left.expires_ms:
                left.expires_ms = capped(left.expires_ms + away_ms)
        if status.tick_ms != NEVER:
            status.tick_ms += away_ms
        status.plan()


def _start(fight: Fight, unit: Unit, was_full: bool, cause: Scope | None) -> None:
    """On its first entry a reserve starts as any unit does: full, with its starting gauge and cooldowns."""
    unit.has_entered = True
    gained = unit.max_hp - unit.hp if was_full else 0
    unit.hp += gained
    fill_gauge(fight, unit)
    stats.sync_stat(fight, unit, rulebook.SPEED)
    for slot in unit.all_slots():
        slot.ready_ms += fight.sim.now
    if fight.recorder is not None:
        if gained:
            fight.recorder.hp(cause, unit, gained)
        if unit.gauge:
            fight.recorder.gauge(cause, unit, 0)
