"""Faults that a test injects between an agent and its world."""

from collections.abc import Callable, Mapping
from typing import Any

import attrs

from battlesim.agents.desires import Beliefs
from battlesim.kernel import Seed, Stream
from battlesim.kernel.jobs import check_whole


@attrs.frozen(kw_only=True)
class Fault:
    """Applies with probability `chance` while `start` <= time < `end`. `only` names one fact or one step."""

    only: str | None = None
    start: int = 0
    end: int | None = None
    chance: float = attrs.field(default=1.0, validator=[attrs.validators.ge(0), attrs.validators.le(1)])


@attrs.frozen
class DropPercepts(Fault):
    """The percept never arrives."""


@attrs.frozen
class DelayPercepts(Fault):
    """The percept arrives later by `by`."""

    by: int

    def __attrs_post_init__(self) -> None:
        check_whole("by", self.by, 0)


@attrs.frozen
class AlterPercepts(Fault):
    """The facts that `change(percept)` returns replace the true ones."""

    change: Callable[[Beliefs], Mapping[str, Any]]


@attrs.frozen
class FailSteps(Fault):
    """The action never reaches the environment, and fails with this `rest`."""

    rest: int | None = None


class InjectedFaults:
    """One agent's faults. Each has its own stream, so adding a fault moves no other draw."""

    def __init__(self, agent: str, seed: Seed | None) -> None:
        self._agent = agent
        self._seed = seed
        self._faults: list[tuple[Fault, Stream | None]] = []

    def add(self, fault: Fault) -> None:
        if not isinstance(fault, DropPercepts | DelayPercepts | AlterPercepts | FailSteps):
            raise TypeError(f"a fault is a DropPercepts, DelayPercepts, AlterPercepts or FailSteps, not {fault!r}")
        stream = None
        if fault.chance < 1:
            if self._seed is None:
                raise ValueError(f"{self._agent}: a fault with a chance needs the agent to have a seed")
            stream = self._seed.stream(f"agent/{self._agent}/fault/{len(self._faults)}")
        self._faults.append((fault, stream))

    def distort(self, now: int, facts: dict[str, Any]) -> tuple[dict[str, Any], int] | None:
        """The percept as it arrives and its extra delay, or None if it is lost."""
        late = 0
        for fault, stream in self._faults:
            applies = not isinstance(fault, FailSteps) and (fault.only is None or fault.only in facts)
            if applies and _applies(fault, stream, now):
                if isinstance(fault, DelayPercepts):
                    late += fault.by
                elif isinstance(fault, AlterPercepts):
                    facts = {**facts, **fault.change(facts)}
                else:
                    return None
        return facts, late

    def failure(self, now: int, step: str) -> FailSteps | None:
        for fault, stream in self._faults:
            if isinstance(fault, FailSteps) and fault.only in (None, step) and _applies(fault, stream, now):
                return fault
        return None


def _applies(fault: Fault, stream: Stream | None, now: int) -> bool:
    within = fault.start <= now and (fault.end is None or now < fault.end)
    return within and (stream is None or stream.chance(fault.chance))
