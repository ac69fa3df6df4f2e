"""The clock and the event queue."""

from collections.abc import Callable
from typing import Final, NoReturn

from librt.vecs import append, pop, vec
from mypy_extensions import i64, mypyc_attr

from battlesim.kernel.errors import StallError, StormError, storm_headline
from battlesim.kernel.observers import Observer, function_label

STORM_LIMIT: Final = 1_000_000
_STORM_SAMPLE: Final = 100


@mypyc_attr(allow_interpreted_subclasses=True)
class Event:
    """Something that happens at one time. An event can be scheduled again, whether or not it has fired.

    A subclass calls `Event.__init__` and overrides `fire`.
    """

    __slots__ = ("position", "priority", "sequence", "time")

    def __init__(self) -> None:
        self.time: i64 = 0
        self.priority: i64 = 0
        self.sequence: i64 = 0
        self.position: i64 = -1  # in the queue's heap

    @property
    def pending(self) -> bool:
        return self.position >= 0

    def fire(self) -> None:
        raise NotImplementedError

    def trace_label(self) -> tuple[str, str]:
        """The target and the kind that a trace shows."""
        return "", type(self).__name__


class Call(Event):
    """An event that calls a function."""

    __slots__ = ("arguments", "function")

    def __init__(self, function: Callable[..., object], arguments: tuple[object, ...]) -> None:
        Event.__init__(self)
        self.function = function
        self.arguments = arguments

    def __reduce__(self) -> NoReturn:
        raise TypeError("a scheduled call cannot be copied or pickled")

    def fire(self) -> None:
        function = self.function
        function(*self.arguments)

    def trace_label(self) -> tuple[str, str]:
        return function_label(self.function)


class Simulation:
    """Fires events in order of time, then priority (lowest first), then the order in which they were scheduled."""

    # The slots, the type checks and the refusals below make the interpreted class as strict as the compiled one.
    __slots__ = ("_describers", "_heap", "_observers", "_running", "_sequence", "_stopped", "_vacant", "now")

    def __init__(self) -> None:
        self.now: i64 = 0
        self._heap = vec[Event]()  # unlike a list, it is read without checking each item's type
        # An event that fires leaves the top of the heap to the next one scheduled, which saves one pass through it.
        self._vacant = False
        self._sequence: i64 = 0
        self._stopped = False
        self._running = False
        self._observers: list[Observer] | None = None
        self._describers: dict[str, Callable[[], object]] | None = None

    def __init_subclass__(cls) -> None:
        raise TypeError("Simulation cannot be subclassed: let the model hold one")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation cannot be copied or pickled: build it again from its seed")

    def __len__(self) -> int:
        return len(self._heap) - (1 if self._vacant else 0)

    @property
    def last_id(self) -> int:
        """The id of the latest scheduling. Ids count from 1."""
        return self._sequence

    def at(self, time: int, function: Callable[..., object], *arguments: object, priority: int = 0) -> Event:
        """Call `function(*arguments)` at `time`."""
        event = Call(function, arguments)
        self.schedule(event, time, priority)
        return event

    def after(self, delay: int, function: Callable[..., object], *arguments: object, priority: int = 0) -> Event:
        """Call `function(*arguments)` when `delay` has passed."""
        event = Call(function, arguments)
        now: int = self.now  # so that the sum cannot wrap
        self.schedule(event, now + delay, priority)
        return event

    def schedule(self, event: Event, time: i64, priority: i64 = 0) -> None:
        """Put an event in the queue, or move it if it is there already."""
        if _INTERPRETED:
            _check_as_compiled(time, priority)
        if time < self.now:
            raise ValueError(f"cannot schedule at {time}: the clock is at {self.now}")
        pending = event.position >= 0
        if pending and self._vacant:
            self._fill_top()
        event.time = time
        event.priority = priority
        event.sequence = self._sequence = self._sequence + 1
        if pending:
            self._settle(event, event.position)
        elif self._vacant:
            self._vacant = False
            self._sift_down(event, 0)
        else:
            self._heap = append(self._heap, event)
            self._sift_up(event, len(self._heap) - 1)

    def cancel(self, event: Event) -> None:
        """Take an event out of the queue. One that has fired or was cancelled is left alone."""
        if event.position < 0:
            return
        if self._vacant:
            self._fill_top()
        position = event.position
        if position >= len(self._heap) or self._heap[position] is not event:
            raise ValueError("the event is in another simulation's queue")
        event.position = -1
        self._heap, last = pop(self._heap)
        if last is not event:
            self._settle(last, position)

    def peek(self) -> Event | None:
        """The event that fires next."""
        if self._vacant:
            self._fill_top()
        return self._heap[0] if len(self._heap) else None

    def step(self) -> None:
        """Fire the next event."""
        if self._vacant:
            self._fill_top()
        event = self._heap[0]
        observers = self._observers
        if observers is not None:
            self._pass(event.time)
        event.position = -1
        self._vacant = True
        self.now = event.time
        if observers is None:
            event.fire()
        else:
            _fire_observed(event, observers)

    def run(
        self, until: int | None = None, *, done: Callable[[], object] | None = None, storm_limit: int = STORM_LIMIT
    ) -> None:
        """Fire every event before `until` and move the clock there. Call it again to go on.

        `done` is the model's end condition. The run returns as soon as it holds, and raises `StallError` if the queue
        empties first. `StormError` is raised once an instant has scheduled more than `storm_limit` events for itself.
        """
        if not (until is None or isinstance(until, int)) or not isinstance(storm_limit, int):
            raise TypeError(f"until and storm_limit are of type int, not {until!r} and {storm_limit!r}")
        if self._running:
            raise RuntimeError("run was called from inside a run: schedule an event instead")
        self._running = True
        self._stopped = False
        try:
            if self._fire_all(until, done, storm_limit):
                self._finish_run(until, done is not None)
        finally:
            self._running = False

    def stop(self) -> None:
        """Make `run` return once the current event is done."""
        self._stopped = True

    def clear(self) -> None:
        """Cancel every event."""
        if self._vacant:
            self._fill_top()
        for event in self._heap:
            event.position = -1
        self._heap = vec[Event]()

    def note(self, text: object) -> None:
        """Add a remark to the current event's line in the trace, if there is a trace."""
        if self._observers is not None:
            for observer in self._observers:
                observer.noted(str(text))

    def register(self, name: str, describe: Callable[[], object]) -> None:
        """Name an agent or other part of the model. The report of a stall or a storm includes `describe()`."""
        if not isinstance(name, str):
            raise TypeError(f"a name is of type str, not {name!r}")
        if self._describers is None:
            self._describers = {}
        if name in self._describers:
            raise ValueError(f"this simulation already has something named {name!r}")
        self._describers[name] = describe

    def attach(self, observer: Observer) -> None:
        # A new list, since an event may attach or detach while the old one is being walked.
        self._observers = [*(self._observers or []), observer]

    def detach(self, observer: Observer) -> None:
        self._observers = [other for other in self._observers or [] if other is not observer] or None

    def _fire_all(self, until: int | None, done: Callable[[], object] | None, storm_limit: int) -> bool:
        """Whether the run ended for lack of events, rather than by `stop` or `done`."""
        # Any number of events may be waiting for one instant. Only those that it makes for itself can go on for ever.
        known = self._sequence
        made = 0
        labels: list[tuple[str, str]] = []
        while not self._stopped and (done is None or not done()):
            event = self.peek()
            if event is None or (until is not None and event.time >= until):
                return True
            if event.time != self.now:
                known = self._sequence
                made = 0
            elif event.sequence > known:
                made += 1
                if made > storm_limit - _STORM_SAMPLE:
                    labels.append(event.trace_label())
                    del labels[: -min(made, _STORM_SAMPLE)]
                    if made > storm_limit:
                        raise StormError.of(storm_headline(self.now, storm_limit, labels), self.now, self._describers)
            self.step()
        return False

    def _finish_run(self, until: int | None, awaited: bool) -> None:
        if awaited and len(self) == 0:
            self._pass(self.now + 1)
            headline = f"the queue emptied at time {self.now}, before the model's end condition held"
            raise StallError.of(headline, self.now, self._describers)
        if until is None:
            self._pass(self.now + 1)
        elif until > self.now:
            self._pass(until)
            self.now = until

    def _pass(self, time: int) -> None:
        if self._observers is None or time <= self.now:
            return
        before = (self._sequence, len(self), self._stopped)
        for observer in self._observers:
            observer.passed(time)
        if before != (self._sequence, len(self), self._stopped):
            raise RuntimeError("a probe may only read: it scheduled or cancelled an event, or stopped the run")

    def _fill_top(self) -> None:
        self._vacant = False
        self._heap, last = pop(self._heap)
        if len(self._heap):
            self._sift_down(last, 0)

    def _settle(self, event: Event, position: i64) -> None:
        if position > 0:
            parent = self._heap[(position - 1) >> 1]
            if event.time < parent.time or (event.time == parent.time and _wins_tie(event, parent)):
                self._sift_up(event, position)
                return
        self._sift_down(event, position)

    # The two loops compare times in place, since a call for each comparison slows both builds.
    def _sift_up(self, event: Event, position: i64) -> None:
        heap = self._heap
        time = event.time
        while position > 0:
            above = (position - 1) >> 1
            parent = heap[above]
            parent_time = parent.time
            if parent_time < time or (parent_time == time and _wins_tie(parent, event)):
                break
            heap[position] = parent
            parent.position = position
            position = above
        heap[position] = event
        event.position = position

    def _sift_down(self, event: Event, position: i64) -> None:
        heap = self._heap
        time = event.time
        size: i64 = len(heap)
        below = 2 * position + 1
        while below < size:
            child = heap[below]
            child_time = child.time
            if below + 1 < size:
                sibling = heap[below + 1]
                sibling_time = sibling.time
                if sibling_time < child_time or (sibling_time == child_time and _wins_tie(sibling, child)):
                    child = sibling
                    child_time = sibling_time
                    below += 1
            if time < child_time or (time == child_time and _wins_tie(event, child)):
                break
            heap[position] = child
            child.position = position
            position = below
            below = 2 * position + 1
        heap[position] = event
        event.position = position


def _fire_observed(event: Event, observers: list[Observer]) -> None:
    for observer in observers:
        observer.firing(event.sequence, event.time, event.priority, event.trace_label)
    try:
        event.fire()
    finally:
        for observer in observers:
            observer.fired()


def _check_as_compiled(time: object, priority: object) -> None:
    if not isinstance(time, int) or not isinstance(priority, int):
        raise TypeError(f"time and priority are of type int, not {time!r} and {priority!r}")
    if not (-(2**63) <= time < 2**63 and -(2**63) <= priority < 2**63):
        raise ValueError("time and priority must fit in 64 bits")


def _wins_tie(first: Event, second: Event) -> bool:
    if first.priority != second.priority:
        return first.priority < second.priority
    return first.sequence < second.sequence


_INTERPRETED: Final[bool] = hasattr(_wins_tie, "__code__")
