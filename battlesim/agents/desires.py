"""What an agent may want, and how it would go about it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import attrs
from attrs.validators import instance_of, is_callable

Beliefs = Mapping[str, Any]


@attrs.frozen
class Step:
    """One action of a plan. The trace shows its name; `detail` is for the environment alone."""

    name: str = attrs.field(validator=instance_of(str))
    detail: Any = None


Steps = Iterable[Step | str]
Plan = Steps | Callable[[Beliefs], Steps]


def _steps(steps: Steps) -> tuple[Step, ...]:
    if isinstance(steps, str | set | frozenset):
        raise TypeError(f"a plan is a list of steps, not {steps!r}")
    return tuple(step if isinstance(step, Step) else Step(step) for step in steps)


def _plan(plan: Plan) -> Plan:
    return plan if callable(plan) else _steps(plan)


@attrs.frozen
class Desire:
    """Something to want. It is an option while `utility(beliefs)` is above 0.

    `plan` is a list of steps or their names, or a function that makes one from the beliefs.
    """

    name: str = attrs.field(validator=instance_of(str))
    utility: Callable[[Beliefs], float] = attrs.field(validator=is_callable())
    plan: Plan = attrs.field(default=(), converter=_plan)

    def steps(self, beliefs: Beliefs) -> tuple[Step, ...]:
        return _steps(self.plan(beliefs) if callable(self.plan) else self.plan)
