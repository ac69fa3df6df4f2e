"""Work that repeats on a period, and the ways to take a population through one round."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

import attrs
from attrs.validators import in_, instance_of

from battlesim.kernel.simulation import Event, Simulation
from battlesim.kernel.streams import Stream

State = TypeVar("State")


def check_whole(name: str, value: object, least: int) -> None:
    """Refuse a length of time that is not an int, or is too short."""
    if not isinstance(value, int) or isinstance(value, bool):
        raise TypeError(f"{name} is of type int, not {value!r}")
    if value < least:
        raise ValueError(f"{name} is at least {least}, not {value}")


def first_due(now: int, period: int, phase: int) -> int:
    """The first of `phase`, `phase + period`, ... that is not in the past."""
    return phase if phase >= now else now + (phase - now) % period


@attrs.frozen
class Job:
    """Falls due at `phase`, `phase + period`, and so on. It is plain data, so `Job(**row)` reads one from a table."""

    name: str = attrs.field(validator=instance_of(str))
    period: int
    phase: int = 0
    priority: int = attrs.field(default=0, validator=instance_of(int))

    def __attrs_post_init__(self) -> None:
        check_whole("period", self.period, 1)
        check_whole("phase", self.phase, 0)

    def start(self, simulation: Simulation, function: Callable[..., object], *arguments: object) -> Event:
        """Call `function(*arguments)` whenever the job is due, until the returned event is cancelled."""
        event = _Round(simulation, self, function, arguments)
        simulation.schedule(event, first_due(simulation.now, self.period, self.phase), self.priority)
        return event


@attrs.frozen
class Activation:
    """How one round updates a list of states: who goes first, and whether the later ones see what the earlier did."""

    order: Literal["in_order", "shuffled"] = attrs.field(default="in_order", validator=in_(("in_order", "shuffled")))
    update: Literal["in_place", "all_at_once"] = attrs.field(
        default="in_place", validator=in_(("in_place", "all_at_once"))
    )

    def apply(
        self, states: list[State], rule: Callable[[int, Sequence[State]], State], stream: Stream | None = None
    ) -> None:
        """Replace each `states[i]` with `rule(i, states)`. The rule returns a new state and changes no old one."""
        indices = list(range(len(states)))
        if self.order == "shuffled":
            if stream is None:
                raise ValueError("a shuffled activation needs a stream")
            stream.shuffle(indices)
        updated = states if self.update == "in_place" else list(states)
        for index in indices:
            updated[index] = rule(index, states)
        states[:] = updated


class _Round(Event):
    def __init__(self, simulation: Simulation, job: Job, function: Callable[..., object], arguments: Any) -> None:
        Event.__init__(self)
        self._simulation = simulation
        self._job = job
        self._function = function
        self._arguments = arguments

    def fire(self) -> None:
        # The next round is queued first, so that the function can cancel it.
        job = self._job
        self._simulation.schedule(self, first_due(self.time + 1, job.period, job.phase), job.priority)
        self._function(*self._arguments)

    def trace_label(self) -> tuple[str, str]:
        return self._job.name, "job"
