"""An agent's events."""

from collections.abc import Callable
from typing import Final

from battlesim.kernel import Event, Simulation

# Added to the agent's priority, so that within an instant it acts on all that it has learnt in that instant.
_RANKS: Final = {"finish": 0, "wake": 0, "perceive": 0, "consider": 1, "commit": 2, "act": 3}


class Stage(Event):
    def __init__(self, simulation: Simulation, agent: str, priority: int, kind: str, run: Callable[[], None]) -> None:
        Event.__init__(self)
        self._simulation = simulation
        self._label = (agent, kind)
        self._rank = priority + _RANKS[kind]
        self._run = run

    def start(self, delay: int) -> None:
        self._simulation.schedule(self, self._simulation.now + delay, self._rank)

    def cancel(self) -> None:
        self._simulation.cancel(self)

    def fire(self) -> None:
        self._run()

    def trace_label(self) -> tuple[str, str]:
        return self._label


MakeStage = Callable[[str, Callable[[], None]], Stage]
