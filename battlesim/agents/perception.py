"""Percepts on their way to becoming beliefs."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from types import MappingProxyType
from typing import Any

from battlesim.agents.desires import Beliefs
from battlesim.agents.faults import InjectedFaults
from battlesim.agents.stages import MakeStage, Stage
from battlesim.kernel import Simulation


class Perception:
    def __init__(
        self,
        simulation: Simulation,
        stage: MakeStage,
        delay: Callable[[], int],
        faults: InjectedFaults,
        beliefs: Beliefs,
        on_news: Callable[[], None],
    ) -> None:
        self._simulation = simulation
        self._stage = stage
        self._delay = delay
        self._faults = faults
        self._on_news = on_news
        self._facts = _copied(beliefs)
        self._sent = 0
        self._sources: dict[str, int] = {}  # for each fact, the number of the percept that it came from
        self._newest = 0  # the highest number perceived
        self._on_the_way: dict[int, tuple[int, Stage]] = {}  # by number: when it was sent, and its event
        self.beliefs: Beliefs = MappingProxyType(self._facts)

    def send(self, percept: Beliefs) -> None:
        delay = self._delay()  # drawn even for a percept that is lost, so the others arrive as they would have
        arriving = self._faults.distort(self._simulation.now, _copied(percept))
        if arriving is not None:
            facts, late = arriving
            self._sent += 1
            stage = self._stage("perceive", partial(self._perceive, self._sent, facts))
            self._on_the_way[self._sent] = (self._simulation.now, stage)
            stage.start(delay + late)

    def has_caught_up(self, time: int) -> bool:
        """Whether the agent has perceived the last thing that was sent by `time`, or something newer."""
        return not any(number > self._newest and sent <= time for number, (sent, _) in self._on_the_way.items())

    def cancel(self) -> None:
        for _, stage in self._on_the_way.values():
            stage.cancel()
        self._on_the_way.clear()

    def _perceive(self, number: int, facts: dict[str, Any]) -> None:
        del self._on_the_way[number]
        self._newest = max(self._newest, number)
        self._simulation.note(", ".join(facts))
        for name, value in facts.items():
            # With drawn delays one percept can overtake another, and the old news must not undo the new.
            if self._sources.get(name, 0) < number:
                self._sources[name] = number
                self._facts[name] = value
        self._on_news()


def _copied(facts: Beliefs) -> dict[str, Any]:
    """A percept shows the world as it was when sent, even if the world goes on changing the same list."""
    if not isinstance(facts, (dict, Mapping)) or not all(isinstance(name, str) for name in facts):
        raise TypeError(f"facts are a mapping from names to values, not {facts!r}")
    return {
        name: deepcopy(value) if isinstance(value, (list, dict, set)) or hasattr(value, "tolist") else value
        for name, value in facts.items()
    }
