"""The nodes through which a formula reads the fight."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from mypy_extensions import i64

from battlesim.combat.engine import rulebook
from battlesim.combat.engine.formulas.arithmetic import Node, defined
from battlesim.combat.engine.numbers import at_cap
from battlesim.combat.engine.rulebook import PoolRule, SkillRule
from battlesim.combat.engine.scope import Scope
from battlesim.combat.engine.selectors import Group, unit_named
from battlesim.combat.engine.stats import max_hp_of, stat_of
from battlesim.combat.engine.unit import Unit

# Places in `content.keywords.AGGREGATES`. The one left is `lowest`.
COUNT: Final = 0
SUM: Final = 1
HIGHEST: Final = 2


class ActorStat(Node):
    def __init__(self, stat: i64) -> None:
        Node.__init__(self)
        self.stat = stat

    def value(self, scope: Scope) -> float:
        return stat_of(scope, scope.actor, self.stat)


class TargetStat(ActorStat):
    def value(self, scope: Scope) -> float:
        return stat_of(scope, scope.b, self.stat)


class OfUnit(Node):
    """Reads one of `content.keywords.UNITS`, or 0 if there is none. On its own it is the unit's identity."""

    def __init__(self, who: int) -> None:
        Node.__init__(self)
        self.who = who

    def value(self, scope: Scope) -> float:
        unit = unit_named(self.who, scope)
        return 0.0 if unit is None else self.read(scope, unit)

    def read(self, scope: Scope, unit: Unit) -> float:
        return float(unit.number)


class Stat(OfUnit):
    def __init__(self, who: int, stat: int, base: bool) -> None:
        OfUnit.__init__(self, who)
        self.stat = stat
        self.base = base

    def read(self, scope: Scope, unit: Unit) -> float:
        if self.base:
            return unit.base[self.stat]
        return max_hp_of(scope, unit) if self.stat == rulebook.MAX_HP else stat_of(scope, unit, self.stat)


class PoolLevel(OfUnit):
    def __init__(self, who: int, pool: PoolRule, most: bool) -> None:
        OfUnit.__init__(self, who)
        self.pool = pool
        self.most = most

    def read(self, scope: Scope, unit: Unit) -> float:
        holder = scope.fight.holder_of(self.pool, unit)
        values = holder.pool_maxes if self.most else holder.pools
        return float(values[self.pool.index]) if self.pool.index < len(values) else 0.0


class UnitField(OfUnit):
    """One of `content.keywords.UNIT_FIELDS`, by its place there."""

    def __init__(self, who: int, field: int) -> None:
        OfUnit.__init__(self, who)
        self.field = field

    def read(self, scope: Scope, unit: Unit) -> float:
        field = self.field
        if field == 0:
            return float(max(unit.hp, 0))
        if field == 1:
            return float(unit.gauge_at(scope.fight.sim.now)) / float(scope.fight.book.bar)
        if field < 4:
            return float(unit.shield()) + unit.shield_excess() if field == 2 else 1.0 if unit.alive else 0.0
        if field < 8:
            return float(
                unit.side if field == 4 else unit.slot if field == 5 else unit.row if field == 6 else unit.turns
            )
        if field < 10:
            return 1.0 if (unit.windup is not None if field == 8 else unit.summoner is not None) else 0.0
        if field == 12:
            return float(unit.kills)
        meter = unit.damage_dealt if field == 10 else unit.damage_taken if field == 11 else unit.friendly_damage
        if at_cap(meter):
            scope.fight.stop_at_cap(f"A damage meter of {unit.id or 'a team'}", float(meter))
        return float(meter)


class Stacks(OfUnit):
    """The stacks of every status with a label, or only whether there is one."""

    def __init__(self, who: int, label: str, counts: bool) -> None:
        OfUnit.__init__(self, who)
        self.label = label
        self.counts = counts

    def read(self, scope: Scope, unit: Unit) -> float:
        scope.fight.spend(len(unit.statuses) >> 3, scope.entry)
        total = 0
        for status in unit.statuses:
            # A passive made from a buff is not a buff that the unit has been given.
            if status.rule.id == self.label if status.passive else self.label in status.rule.labels:
                if not self.counts:
                    return 1.0
                total += status.stacks
        return float(total)


class DurationLeft(OfUnit):
    """The longest among the statuses with a label."""

    def __init__(self, who: int, label: str, in_turns: bool) -> None:
        OfUnit.__init__(self, who)
        self.label = label
        self.in_turns = in_turns

    def read(self, scope: Scope, unit: Unit) -> float:
        scope.fight.spend(len(unit.statuses) >> 3, scope.entry)
        longest = 0
        for status in unit.statuses:
            if self.label in status.rule.labels:
                for left in [status, *(status.spares or [])]:
                    longest = max(longest, left.turns if self.in_turns else left.expires_ms - scope.fight.sim.now)
        return float(longest)


class Is(OfUnit):
    def __init__(self, who: int, label: str) -> None:
        OfUnit.__init__(self, who)
        self.label = label

    def read(self, scope: Scope, unit: Unit) -> float:
        if self.label in (unit.element, unit.template.element):
            return 1.0 if self.label == unit.element else 0.0
        return 1.0 if self.label in unit.template.labels else 0.0


class CooldownLeft(OfUnit):
    def __init__(self, who: int, skill: SkillRule, in_turns: bool) -> None:
        OfUnit.__init__(self, who)
        self.skill = skill
        self.in_turns = in_turns

    def read(self, scope: Scope, unit: Unit) -> float:
        for slot in unit.all_slots():
            if slot.rule is self.skill:
                return float(unit.turns_to_wait(slot) if self.in_turns else max(slot.ready_ms - scope.fight.sim.now, 0))
        return 0.0


class Variable(Node):
    """One of `content.keywords.VARIABLES`, by its place there."""

    def __init__(self, index: int) -> None:
        Node.__init__(self)
        self.index = index

    def value(self, scope: Scope) -> float:
        fight = scope.fight
        index = self.index
        if index < 2:
            return float(fight.sim.now if index == 0 else fight.turns)
        if index < 4:
            return float(max(fight.sides[0].wave, fight.sides[1].wave) if index == 2 else scope.level)
        if index == 4:
            return 0.0 if scope.status is None else float(scope.status.stacks)
        return float(scope.index)


class Param(Node):
    def __init__(self, name: str) -> None:
        Node.__init__(self)
        self.name = name

    def value(self, scope: Scope) -> float:
        return scope.params[self.name]


class Bound(Param):
    def value(self, scope: Scope) -> float:
        return 0.0 if scope.bound is None else scope.bound.get(self.name, 0.0)


class ResultField(Node):
    def __init__(self, name: str, field: int) -> None:
        Node.__init__(self)
        self.name = name
        self.field = field

    def value(self, scope: Scope) -> float:
        result = None if scope.results is None else scope.results.get(self.name)
        return 0.0 if result is None else defined(result.field(self.field))


class EventField(Node):
    def __init__(self, field: int) -> None:
        Node.__init__(self)
        self.field = field

    def value(self, scope: Scope) -> float:
        return 0.0 if scope.event is None else defined(scope.event.field(self.field))


class EventHas(Node):
    def __init__(self, label: str) -> None:
        Node.__init__(self)
        self.label = label

    def value(self, scope: Scope) -> float:
        return 1.0 if scope.event is not None and scope.event.has(self.label) else 0.0


class InExtraTurn(Node):
    def value(self, scope: Scope) -> float:
        return 1.0 if scope.fight.in_extra_turn else 0.0


class Aggregate(Node):
    def __init__(self, kind: int, group: Group, inner: Node) -> None:
        Node.__init__(self)
        self.kind = kind
        self.group = group
        self.inner = inner

    def value(self, scope: Scope) -> float:
        units = self.group.members(scope, None)
        scope.fight.spend(1 + (len(units) >> 1), scope.entry)
        outer = scope.b
        total = 0.0
        for index, unit in enumerate(units):
            scope.b = unit
            value = self.inner.value(scope)
            if self.kind == COUNT:
                total += 1.0 if value != 0.0 else 0.0
            elif self.kind == SUM:
                total += value
            elif index == 0 or (value > total if self.kind == HIGHEST else value < total):
                total = value
        scope.b = outer
        return total if total == total else 0.0


class Extended(Node):
    """A call to a game's own Python function."""

    def __init__(self, call: Callable[[Scope, list[float]], float], arguments: list[Node]) -> None:
        Node.__init__(self)
        self.call = call
        self.arguments = arguments

    def value(self, scope: Scope) -> float:
        scope.fight.spend(5, scope.entry)
        call = self.call
        return call(scope, [argument.value(scope) for argument in self.arguments])
