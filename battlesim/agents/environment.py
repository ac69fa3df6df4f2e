"""What passes from an agent to its world."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from battlesim.agents.desires import Step
from battlesim.kernel.jobs import check_whole

if TYPE_CHECKING:
    from battlesim.agents.agent import Agent
    from battlesim.agents.execution import Execution


class Action:
    """A step that an agent is taking. The environment answers once, now or later: `done`, `retry` or `fail`."""

    def __init__(self, agent: "Agent", step: Step, execution: "Execution") -> None:
        self.agent = agent
        self.step = step
        self.abandoned = False  # the agent has moved on, and ignores any answer
        self._execution = execution
        self._answered = False

    def done(self, after: int = 0) -> None:
        """The step succeeds, at once or when `after` has passed."""
        check_whole("after", after, 0)
        if self._first_answer():
            self._execution.finish(after)

    def retry(self, after: int) -> None:
        """Not yet: the agent keeps its plan, and tries this step again when `after` and its delay have passed."""
        check_whole("after", after, 1)
        if self._first_answer():
            self._execution.queue_step(after)

    def fail(self, rest: int | None = None) -> None:
        """The agent drops its intention, and leaves that desire alone for `rest`, or else until it has news."""
        if rest is not None:
            check_whole("rest", rest, 1)
        if self._first_answer():
            self._execution.fail(rest)

    def _first_answer(self) -> bool:
        if self._answered:
            raise RuntimeError(f"{self.agent.name}: the step {self.step.name!r} was answered twice")
        self._answered = True
        return not self.abandoned


class Environment(ABC):
    """The world. It receives actions here, and pushes percepts with `Agent.notify`."""

    @abstractmethod
    def act(self, action: Action) -> None:
        """Begin `action.step` for `action.agent`."""

    def abandon(self, action: Action) -> None:  # noqa: B027
        """The agent dropped its intention in the middle of this action."""
