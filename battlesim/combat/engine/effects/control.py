"""Effects that run other effects. Each checks its `if` and `chance` once, not for each target."""

from __future__ import annotations

from battlesim import limits
from battlesim.combat.engine.effects.base import Effect, run_block
from battlesim.combat.engine.formulas.arithmetic import Node, amount_of, holds
from battlesim.combat.engine.scope import Scope
from battlesim.combat.engine.selectors import Selector
from battlesim.combat.engine.unit import Unit


class Once(Effect):
    """An effect that happens once, with `b` the first of its targets."""

    def run(self, scope: Scope) -> None:
        targets = self.aim(scope)
        if self.passes(scope):
            scope.fight.events += 1
            self.run_once(scope, targets)
        else:
            self.fail(scope, targets)

    def aim(self, scope: Scope) -> list[Unit]:
        targets = scope.targets if self.to is None else self.to.select(scope)
        if targets:
            scope.b = targets[0]
        return targets

    def run_once(self, scope: Scope, targets: list[Unit]) -> None:
        raise NotImplementedError

    def fail(self, scope: Scope, targets: list[Unit]) -> None:
        pass


class Branch(Once):
    def __init__(self, then: list[Effect], otherwise: list[Effect]) -> None:
        Once.__init__(self)
        self.then = then
        self.otherwise = otherwise

    def run_once(self, scope: Scope, targets: list[Unit]) -> None:
        run_block(self.then, scope, targets)

    def fail(self, scope: Scope, targets: list[Unit]) -> None:
        run_block(self.otherwise, scope, targets)


class Repeat(Once):
    def __init__(self, times: Node, effects: list[Effect]) -> None:
        Once.__init__(self)
        self.times = times
        self.effects = effects

    def run(self, scope: Scope) -> None:
        if not self.passes(scope):
            return
        times = amount_of(self.times, scope)
        if times > limits.REPEATS:
            scope.fight.stop_at_limit(f"{limits.REPEATS:,} repeats", [scope.entry])
        outer = scope.index
        for index in range(times):
            scope.fight.spend(1, scope.entry)
            scope.index = index
            run_block(self.effects, scope, self.aim(scope))
        scope.index = outer


class Each(Effect):
    """Unlike the others here, it checks its `if` and `chance` for each unit."""

    def __init__(self, units: Selector, effects: list[Effect]) -> None:
        Effect.__init__(self)
        self.units = units
        self.effects = effects

    def run(self, scope: Scope) -> None:
        outer_unit = scope.each
        outer_index = scope.index
        for index, unit in enumerate(self.units.ranked(scope)):
            scope.fight.spend(1, scope.entry)
            scope.each = scope.b = unit
            scope.index = index
            if (unit.alive or self.units.reaches_dead) and self.passes(scope):
                run_block(self.effects, scope, [unit])
        scope.each = outer_unit
        scope.index = outer_index


class Option:
    def __init__(self, condition: Node | None, weight: Node, effects: list[Effect]) -> None:
        self.condition = condition
        self.weight = weight
        self.effects = effects


class Pick(Once):
    def __init__(self, options: list[Option]) -> None:
        Once.__init__(self)
        self.options = options

    def run_once(self, scope: Scope, targets: list[Unit]) -> None:
        scope.fight.spend(len(self.options), scope.entry)
        weights = [option.weight.value(scope) if holds(option.condition, scope) else 0.0 for option in self.options]
        chosen = scope.fight.stream(scope.actor).weighted(weights)
        if chosen >= 0:
            run_block(self.options[chosen].effects, scope, targets)


class Let(Once):
    def __init__(self, values: dict[str, Node]) -> None:
        Once.__init__(self)
        self.values = values

    def run_once(self, scope: Scope, targets: list[Unit]) -> None:
        scope.fight.spend(len(self.values), scope.entry)
        values = {name: node.value(scope) for name, node in self.values.items()}
        scope.bound = values if scope.bound is None else {**scope.bound, **values}
