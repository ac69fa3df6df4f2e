"""A stat is (base + every add) × every scale.

Modifiers that cannot change by themselves are worked into `Unit.stats` when they come and go. One that varies, having
a condition or a formula that reads the fight, is worked out at each reading. It sees `Unit.stats` and no other varying
modifier, so no modifier depends on itself or on the order of readings.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64

from battlesim.combat import rulebook
from battlesim.combat.nodes import holds
from battlesim.combat.numbers import amount
from battlesim.combat.rulebook import ModifierRule
from battlesim.combat.scope import QUIET, Scope
from battlesim.combat.unit import Unit

if TYPE_CHECKING:
    from battlesim.combat.fight import Fight
    from battlesim.combat.status import Status


class Boost:
    """One modifier of one status."""

    def __init__(self, status: Status, rule: ModifierRule) -> None:
        self.status: Final = status
        self.rule: Final = rule
        self.fixed = 0.0

    def value_for(self, unit: Unit, varying: bool) -> float:
        """What it adds to a unit's stat, or scales it by."""
        rule = self.rule
        status = self.status
        bearer = status.bearer
        neutral = 1.0 if rule.scales else 0.0
        if status.muted or (rule.whom != rulebook.SELF and not (bearer.alive and bearer.relates(rule.whom, unit))):
            return neutral
        if not rule.varies:
            return self.fixed
        if not varying:
            return neutral
        scope = status.scope_as_source(QUIET, None)
        scope.b = unit
        scope.modifying = rule.stat
        return self.stacked(rule.value.value(scope)) if holds(rule.condition, scope) else neutral

    def stacked(self, value: float) -> float:
        stacks = self.status.stacks
        if stacks == 1 or not self.rule.per_stack:
            return value
        if not self.rule.scales:
            return value * stacks
        # By squaring, because `**` is the platform's pow.
        power = 1.0
        while stacks:
            if stacks & 1:
                power *= value
            value *= value
            stacks >>= 1
        return power


def stat_of(scope: Scope, unit: Unit, stat: i64) -> float:
    fight = scope.fight
    if fight.varying and scope.modifying < 0:
        return _current(fight, unit, stat)
    return unit.stats[stat]


def max_hp_of(scope: Scope, unit: Unit) -> float:
    if scope.modifying == rulebook.MAX_HP:
        return float(amount(unit.stats[rulebook.MAX_HP]))
    return float(unit.max_hp)


def add_boosts(fight: Fight, status: Status) -> None:
    bearer = status.bearer
    for rule in status.rule.modifiers:
        boost = Boost(status, rule)
        if rule.whom == rulebook.SELF:
            bearer.boosts.append(boost)
        else:
            fight.auras.append(boost)
        if rule.varies:
            _count_varying(fight, bearer, rule, 1)
            if rule.stat <= rulebook.SPEED:
                fight.restless.append(boost)
    rework_boosts(fight, status)


def remove_boosts(fight: Fight, status: Status) -> None:
    bearer = status.bearer
    bearer.boosts = _without(bearer.boosts, status)
    if fight.auras:
        fight.auras = _without(fight.auras, status)
    if fight.restless:
        fight.restless = _without(fight.restless, status)
    for rule in status.rule.modifiers:
        if rule.varies:
            _count_varying(fight, bearer, rule, -1)
    restat_for(fight, status)


def rework_boosts(fight: Fight, status: Status) -> None:
    """Call when a status's stacks or parameters have changed."""
    _fix(status.bearer.boosts, status)
    _fix(fight.auras, status)
    restat_for(fight, status)


def restat_for(fight: Fight, status: Status) -> None:
    """Bring up to date every stat that a status modifies."""
    for rule in status.rule.modifiers:
        if rule.whom == rulebook.SELF:
            restat(fight, status.bearer, rule.stat)
            fight.spend(0, status.rule)
        else:
            restat_reached(fight, status, rule)


def restat_reached(fight: Fight, status: Status, aura: ModifierRule) -> None:
    """Units that are still entering wait for `enter_auras`."""
    for unit in fight.field:
        if unit.on_field and status.bearer.relates(aura.whom, unit):
            restat(fight, unit, aura.stat)
    fight.spend(len(fight.field) >> 4, status.rule)


def enter_auras(fight: Fight, units: list[Unit]) -> None:
    """Work out each stat that auras modify once, however many of them do."""
    for stat, entry in {boost.rule.stat: boost.status.rule for boost in fight.auras}.items():
        for unit in units:
            restat(fight, unit, stat)
            fight.spend(0, entry)


def restat(fight: Fight, unit: Unit, stat: int) -> None:
    if unit.stats is unit.base:
        unit.stats = unit.base.copy()
    unit.stats[stat] = _worked_out(fight, unit, stat, False)
    if stat <= rulebook.SPEED and unit.on_field:
        follow(fight, unit, stat)


def follow_restless(fight: Fight) -> None:
    """Speed and maximum hp act without being read, so their varying modifiers are looked at after every change."""
    fight.work += len(fight.restless) >> 3
    for boost in fight.restless:
        fight.spend(0, boost.status.rule)
        if boost.rule.whom != rulebook.SELF:
            for unit in fight.field:
                follow(fight, unit, boost.rule.stat)
        elif boost.status.bearer.on_field:
            follow(fight, boost.status.bearer, boost.rule.stat)


def follow(fight: Fight, unit: Unit, stat: int) -> None:
    """Make a unit's maximum hp, or the rate of its gauge, follow the stat."""
    recorder = fight.recorder
    if stat == rulebook.MAX_HP:
        max_hp = max_hp_for(fight, unit)
        if max_hp != unit.max_hp:
            lost = max(unit.hp - max_hp, 0)
            unit.max_hp = max_hp
            unit.hp -= lost
            if recorder is not None:
                recorder.hp(fight.scope, unit, -lost)
    else:
        rate = rate_for(fight, unit)
        if rate != unit.rate:
            fight.set_gauge(unit, unit.gauge_at(fight.sim.now), rate)
            if recorder is not None:
                recorder.gauge(fight.scope, unit, 0)


def max_hp_for(fight: Fight, unit: Unit) -> int:
    return max(amount(_current(fight, unit, rulebook.MAX_HP)), 1)


def rate_for(fight: Fight, unit: Unit) -> int:
    if not unit.alive or unit.windup is not None:
        return 0
    return amount(_current(fight, unit, rulebook.SPEED) * 1000.0)


def _current(fight: Fight, unit: Unit, stat: int) -> float:
    if unit.varying:
        for boost in unit.boosts:
            if boost.rule.stat == stat and boost.rule.varies:
                return _worked_out(fight, unit, stat, True)
    if fight.varying_auras and unit.number > 0:
        for boost in fight.auras:
            if boost.rule.stat == stat and boost.rule.varies:
                return _worked_out(fight, unit, stat, True)
    return unit.stats[stat]


def _worked_out(fight: Fight, unit: Unit, stat: int, varying: bool) -> float:
    boosts = unit.boosts + fight.auras if fight.auras else unit.boosts
    fight.work += len(boosts) >> 3  # checked by a later `spend`, so that a stat is never left half done
    total = unit.base[stat]
    for boost in boosts:
        if boost.rule.stat == stat and not boost.rule.scales:
            total += boost.value_for(unit, varying)
    for boost in boosts:
        if boost.rule.stat == stat and boost.rule.scales:
            total *= boost.value_for(unit, varying)
    return total if total == total else 0.0


def _fix(boosts: list[Boost], status: Status) -> None:
    for boost in boosts:
        if boost.status is status and not boost.rule.varies:
            boost.fixed = boost.stacked(status.value_of(boost.rule.value))


def _without(boosts: list[Boost], status: Status) -> list[Boost]:
    return [boost for boost in boosts if boost.status is not status]


def _count_varying(fight: Fight, bearer: Unit, rule: ModifierRule, change: int) -> None:
    fight.varying += change
    if rule.whom == rulebook.SELF:
        bearer.varying += change
    else:
        fight.varying_auras += change
