"""Sampling a model on a period, from outside its queue."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, NamedTuple

from battlesim.kernel import archive
from battlesim.kernel.atomic import FilePath
from battlesim.kernel.jobs import check_whole, first_due
from battlesim.kernel.observers import Observer
from battlesim.kernel.simulation import Simulation


class Snapshot(NamedTuple):
    time: int
    value: Any


class _PeriodicObserver(Observer):
    def __init__(
        self, simulation: Simulation, read: Callable[[], Any], keep: Callable[[int, Any], None], period: int, phase: int
    ) -> None:
        check_whole("period", period, 1)
        check_whole("phase", phase, 0)
        self._simulation = simulation
        self._read = read
        self._keep = keep
        self._period = period
        self._due = first_due(simulation.now, period, phase)
        simulation.attach(self)

    def close(self) -> None:
        """Stop sampling."""
        self._simulation.detach(self)

    def passed(self, time: int) -> None:
        simulation = self._simulation
        now = simulation.now
        try:
            while self._due < time:
                # A model may work out a value from the clock, such as a position between two events.
                simulation.now = self._due
                self._keep(self._due, self._read())
                self._due += self._period
        finally:
            simulation.now = now


class Probe(_PeriodicObserver):
    """Keeps a deep copy of `read()` at `phase`, `phase + period`, and so on, after all the events of that instant."""

    def __init__(self, simulation: Simulation, read: Callable[[], Any], *, period: int, phase: int = 0) -> None:
        self.times: list[int] = []
        self.values: list[Any] = []
        super().__init__(simulation, read, self._append, period, phase)

    def _append(self, time: int, value: Any) -> None:
        self.values.append(deepcopy(value))
        self.times.append(time)


@contextmanager
def write_snapshots(
    path: FilePath, simulation: Simulation, read: Callable[[], Any], *, period: int, phase: int = 0
) -> Iterator[None]:
    """Sample like a probe while the block runs, but into a compressed file, so that memory stays flat."""
    with archive.writing(path, "snapshots") as write:
        sampler = _PeriodicObserver(
            simulation, read, lambda time, value: write({"time": time, "value": value}), period, phase
        )
        try:
            yield
        finally:
            sampler.close()


def read_snapshots(path: FilePath) -> Iterator[Snapshot]:
    """The snapshots in a file, one at a time."""
    return archive.reading(path, "snapshots", Snapshot)
