"""A record of every event that fired, and the first place where two records part."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from battlesim.errors import printable
from battlesim.kernel import archive
from battlesim.kernel.atomic import FilePath
from battlesim.kernel.observers import Observer
from battlesim.kernel.simulation import Simulation

_CONTEXT_LINES = 3


class TraceLine(NamedTuple):
    line: int  # counts the events fired, from 1
    id: int  # counts the events scheduled, from 1
    time: int
    priority: int
    target: str
    kind: str
    cause: int | None  # the id of the event that scheduled this one; None for one scheduled from outside
    note: str = ""


class Difference(NamedTuple):
    """The first line at which two traces part. A side is None where its trace has ended."""

    line: int
    left: TraceLine | None
    right: TraceLine | None
    context: tuple[TraceLine, ...]  # the last lines on which they agree

    def __str__(self) -> str:
        sides = [(mark, side) for mark, side in (("<", self.left), (">", self.right)) if side is not None]
        marks = [" "] * (1 + len(self.context)) + [mark for mark, _ in sides]
        rows = _table([*self.context, *(side for _, side in sides)])
        ended = "" if len(sides) == 2 else f", where the {'right' if self.left else 'left'} one has ended"
        lines = [f"{mark} {row}" for mark, row in zip(marks, rows, strict=True)]
        return "\n".join([f"the traces part at line {self.line}{ended}", *lines])


class Trace(Observer):
    """Records each event that `simulation` fires from now on."""

    def __init__(self, simulation: Simulation) -> None:
        self.lines: list[TraceLine] = []
        self._simulation = simulation
        self._causes: dict[int, int] = {}
        self._last_id: int | None = None  # when the current event began; None between events
        simulation.attach(self)

    def __iter__(self) -> Iterator[TraceLine]:
        return iter(self.lines)

    def __len__(self) -> int:
        return len(self.lines)

    def __str__(self) -> str:
        return "\n".join(_table(self.lines))

    def close(self) -> None:
        """Stop recording."""
        self._simulation.detach(self)

    def causes(self, line: TraceLine) -> list[TraceLine]:
        """The chain of events that led to a line, from the first to the line itself."""
        chain = [line]
        for earlier in reversed(self.lines[: line.line]):
            if earlier.id == chain[-1].cause:
                chain.append(earlier)
        return chain[::-1]

    def save(self, path: FilePath) -> None:
        with archive.writing(path, "trace") as write:
            for line in self.lines:
                write(line._asdict())

    def firing(self, event_id: int, time: int, priority: int, label: Callable[[], tuple[str, str]]) -> None:
        target, kind = label()
        cause = self._causes.pop(event_id, None)
        self.lines.append(TraceLine(len(self.lines) + 1, event_id, time, priority, target, kind, cause))
        self._last_id = self._simulation.last_id

    def noted(self, text: str) -> None:
        if self._last_id is not None:
            line = self.lines[-1]
            self.lines[-1] = line._replace(note=f"{line.note}; {text}" if line.note else text)

    def fired(self) -> None:
        # Ids are handed out in order, so causes can be told from here and scheduling need not know of traces.
        if self._last_id is not None:
            for event_id in range(self._last_id + 1, self._simulation.last_id + 1):
                self._causes[event_id] = self.lines[-1].id
        self._last_id = None


def read_trace(path: FilePath) -> list[TraceLine]:
    """The lines that `Trace.save` wrote."""
    return list(archive.reading(path, "trace", TraceLine))


def first_difference(left: Iterable[TraceLine], right: Iterable[TraceLine]) -> Difference | None:
    """Where two traces part, or None if they are equal."""
    context: tuple[TraceLine, ...] = ()
    for number, (one, other) in enumerate(zip_longest(left, right), 1):
        if one != other:
            return Difference(number, one, other, context)
        context = (*context, one)[-_CONTEXT_LINES:]
    return None


def _table(lines: Sequence[TraceLine]) -> list[str]:
    rows = [
        list(TraceLine._fields),
        *(["-" if cell is None else printable(str(cell)) for cell in row] for row in lines),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = ["<" if field in ("target", "kind", "note") else ">" for field in TraceLine._fields]
    return [
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True)).rstrip()
        for row in rows
    ]
