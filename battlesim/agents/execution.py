"""Carrying out a plan, one step at a time."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from battlesim.agents.desires import Step
from battlesim.agents.environment import Action, Environment
from battlesim.agents.faults import InjectedFaults
from battlesim.agents.stages import MakeStage

if TYPE_CHECKING:
    from battlesim.agents.agent import Agent


class Execution:
    def __init__(
        self,
        agent: "Agent",
        environment: Environment,
        stage: MakeStage,
        delay: Callable[[], int],
        faults: InjectedFaults,
        on_end: Callable[[], None],
        on_failure: Callable[[int | None], None],
    ) -> None:
        self._agent = agent
        self._environment = environment
        self._delay = delay
        self._faults = faults
        self._on_end = on_end
        self._on_failure = on_failure
        self._acting = stage("act", self._act)
        self._finishing = stage("finish", self._finish)
        self._steps: tuple[Step, ...] = ()
        self._index = 0
        self.action: Action | None = None  # handed to the environment and not yet over
        # Whether the agent has had news since it last acted. Without any, a second plan would repeat the first.
        self.informed = False
        self.ended_at = 0  # when the last plan ran out

    @property
    def step(self) -> Step | None:
        return self._steps[self._index] if self._index < len(self._steps) else None

    @property
    def remaining(self) -> tuple[Step, ...]:
        return self._steps[self._index :]

    def begin(self, steps: tuple[Step, ...]) -> None:
        self._steps = steps
        self._index = 0
        self.informed = False
        if steps:
            self.queue_step(0)

    def halt(self) -> None:
        action = self.action
        self.action = None
        self._steps = ()
        self._acting.cancel()
        self._finishing.cancel()
        if action is not None:
            action.abandoned = True
            self._environment.abandon(action)

    def queue_step(self, wait: int) -> None:
        self.action = None
        self._acting.start(wait + self._delay())

    def finish(self, after: int) -> None:
        if after > 0:
            self._finishing.start(after)
            return
        self.action = None
        self._index += 1
        if self.step is None:
            self.ended_at = self._agent.simulation.now
            self._on_end()
        else:
            self.queue_step(0)

    def fail(self, rest: int | None) -> None:
        self.action = None
        self._on_failure(rest)

    def _act(self) -> None:
        step = self._name_step()
        action = self.action = Action(self._agent, step, self)
        self.informed = False
        fault = self._faults.failure(self._agent.simulation.now, step.name)
        if fault is None:
            self._environment.act(action)
        else:
            action.fail(fault.rest)

    def _finish(self) -> None:
        self._name_step()
        self.finish(0)

    def _name_step(self) -> Step:
        step = self._steps[self._index]
        self._agent.simulation.note(f"{self._agent.intention}: {step.name}")
        return step
