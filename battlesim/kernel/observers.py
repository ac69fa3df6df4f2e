"""What a simulation tells those who watch it."""

from collections.abc import Callable
from functools import partial
from types import ModuleType


class Observer:
    """The base of traces and probes. An observer is not in the queue, so it changes no id, order or end of a run."""

    def passed(self, time: int) -> None:
        """Every instant before `time` is over."""

    def firing(self, event_id: int, time: int, priority: int, label: Callable[[], tuple[str, str]]) -> None:
        """An event is about to fire. `label()` gives its target and kind."""

    def noted(self, text: str) -> None:
        """The model called `Simulation.note`."""

    def fired(self) -> None:
        """The event has returned or raised."""


def function_label(function: object) -> tuple[str, str]:
    """The target and kind of a call. Never a `repr`, whose addresses would make equal runs differ."""
    while isinstance(function, partial):
        function = function.func
    owner = getattr(function, "__self__", None)
    kind = str(getattr(function, "__name__", type(function).__name__))
    if owner is None or isinstance(owner, ModuleType):  # a compiled function is bound to its module
        return "", kind
    name = getattr(owner, "name", None)
    return (name if isinstance(name, str) else getattr(owner, "__name__", type(owner).__name__)), kind
