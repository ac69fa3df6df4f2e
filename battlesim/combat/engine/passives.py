"""The statuses that a unit bears for the whole fight: giving them as it enters, and restoring them as it is revived."""

from __future__ import annotations

from typing import TYPE_CHECKING

from battlesim.combat.engine import stats, status_apply, work
from battlesim.combat.engine.rulebook import Durations, PassiveRule
from battlesim.combat.engine.scope import Scope
from battlesim.combat.engine.status import Status
from battlesim.combat.engine.unit import Unit
from battlesim.replay import tags

if TYPE_CHECKING:
    from battlesim.combat.engine.fight import Fight


def give_passive(fight: Fight, unit: Unit, passive: PassiveRule) -> None:
    rule = passive.status
    fight.spend(work.PASSIVE, rule)
    status = Status(fight, rule, unit, unit)
    status.passive = True
    status.visible = rule.absorb is not None and not rule.hidden
    status.from_gear = passive.gear_level > 0
    status.level = unit.level_or(rule, passive.gear_level if status.from_gear else unit.level)
    status.params = (
        {**rule.params_at(status.level), **passive.params} if passive.params else rule.params_at(status.level)
    )
    if rule.tick or rule.on_apply or rule.on_end:
        status.meter = unit.meter_for(rule.id)
    if _charge(status):
        unit.given_passives = [*unit.given_passives, status]
        status.begin(None)


def restore_passives(scope: Scope, unit: Unit, shields: bool) -> None:
    """Make the unit's passive shields, or its other passives, whole again.

    A passive that can revive stays as it is. Otherwise one with a single charge would give lives without end.
    """
    for status in unit.given_passives:
        if (status.rule.absorb is not None) == shields and not status.rule.revives:
            scope.fight.spend(work.PASSIVE, status.rule)
            _restore(scope, status)


def _restore(scope: Scope, status: Status) -> None:
    stacks, charges, shield = status.stacks, status.charges, status.shield
    status.stacks = 1
    if not _charge(status):
        status.end(tags.SPENT, scope)
        return
    status_apply.set_strength(status)
    if not status.active:
        status.begin(scope)
    elif status.stacks != stacks or status.charges != charges or status.shield != shield:
        status.changed(scope)
        stats.update_modifiers(scope.fight, status)


def _charge(status: Status) -> bool:
    """A passive has no duration but its charges. False if it would have none of those."""
    charges = status.rule.durations.charges
    return charges is None or status_apply.set_durations(status, Durations(None, None, charges), None)
