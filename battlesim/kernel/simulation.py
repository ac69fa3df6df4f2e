"""The clock and the event queue."""

from collections.abc import Callable

from mypy_extensions import i64


class Event:
    """Something that happens at one time. An event can be scheduled again, whether or not it has fired."""

    def __init__(self) -> None:
        self.time: int = 0
        self.priority: int = 0
        self.sequence: i64 = 0
        self.position: i64 = -1  # in the queue's heap

    @property
    def pending(self) -> bool:
        return self.position >= 0

    def fire(self) -> None:
        raise NotImplementedError


class Call(Event):
    """An event that calls a function."""

    def __init__(self, function: Callable[..., object], arguments: tuple[object, ...]) -> None:
        Event.__init__(self)
        self.function = function
        self.arguments = arguments

    def fire(self) -> None:
        function = self.function
        function(*self.arguments)


class Simulation:
    """Fires events in order of time, then priority (lowest first), then the order in which they were scheduled."""

    def __init__(self) -> None:
        self.now: int = 0
        self._heap: list[Event] = []
        self._sequence: i64 = 0
        self._stopped = False

    def __len__(self) -> int:
        return len(self._heap)

    def at(self, time: int, function: Callable[..., object], *arguments: object, priority: int = 0) -> Event:
        """Call `function(*arguments)` at `time`."""
        event = Call(function, arguments)
        self.schedule(event, time, priority)
        return event

    def after(self, delay: int, function: Callable[..., object], *arguments: object, priority: int = 0) -> Event:
        """Call `function(*arguments)` when `delay` has passed."""
        event = Call(function, arguments)
        self.schedule(event, self.now + delay, priority)
        return event

    def schedule(self, event: Event, time: int, priority: int = 0) -> None:
        """Put an event in the queue, or move it if it is there already."""
        if not isinstance(time, int):
            raise TypeError(f"time is a whole number, not {time!r}")
        if time < self.now:
            raise ValueError(f"cannot schedule at {time}: the clock is at {self.now}")
        event.time = time
        event.priority = priority
        self._sequence += 1
        event.sequence = self._sequence
        if event.position < 0:
            self._heap.append(event)
            self._rise(event, len(self._heap) - 1)
        else:
            self._settle(event, event.position)

    def cancel(self, event: Event) -> None:
        """Take an event out of the queue. One that has fired or was cancelled is left alone."""
        position = event.position
        if position < 0:
            return
        event.position = -1
        last = self._heap.pop()
        if last is not event:
            self._settle(last, position)

    def peek(self) -> Event | None:
        """The event that fires next."""
        return self._heap[0] if self._heap else None

    def step(self) -> None:
        """Fire the next event."""
        event = self._heap[0]
        event.position = -1
        last = self._heap.pop()
        if last is not event:
            self._sink(last, 0)
        self.now = event.time
        event.fire()

    def run(self, until: int | None = None) -> None:
        """Fire every event before `until` and move the clock there. Call it again to go on."""
        self._stopped = False
        while self._heap and not self._stopped and (until is None or self._heap[0].time < until):
            self.step()
        if until is not None and until > self.now and not self._stopped:
            self.now = until

    def stop(self) -> None:
        """Make `run` return once the current event is done."""
        self._stopped = True

    def clear(self) -> None:
        """Cancel every event."""
        for event in self._heap:
            event.position = -1
        self._heap = []

    def _settle(self, event: Event, position: i64) -> None:
        if position > 0 and _before(event, self._heap[(position - 1) >> 1]):
            self._rise(event, position)
        else:
            self._sink(event, position)

    def _rise(self, event: Event, position: i64) -> None:
        heap = self._heap
        while position > 0:
            above = (position - 1) >> 1
            parent = heap[above]
            if not _before(event, parent):
                break
            heap[position] = parent
            parent.position = position
            position = above
        heap[position] = event
        event.position = position

    def _sink(self, event: Event, position: i64) -> None:
        heap = self._heap
        size: i64 = len(heap)
        below = 2 * position + 1
        while below < size:
            child = heap[below]
            if below + 1 < size:
                sibling = heap[below + 1]
                if _before(sibling, child):
                    child = sibling
                    below += 1
            if not _before(child, event):
                break
            heap[position] = child
            child.position = position
            position = below
            below = 2 * position + 1
        heap[position] = event
        event.position = position


def _before(first: Event, second: Event) -> bool:
    if first.time != second.time:
        return first.time < second.time
    if first.priority != second.priority:
        return first.priority < second.priority
    return first.sequence < second.sequence
