"""How each ticket that joined in the measured period of a run ended."""

from collections.abc import Callable
from typing import Final

from battlesim.errors import RequestError
from battlesim.kernel.simulation import Simulation
from battlesim.matchmaking.engine.details import Details
from battlesim.matchmaking.engine.tickets import STRANDED, Match, Ticket

# In a queue with `Details`, each row goes on with what they record.
INT_COLUMNS: Final = 6  # in a row: joined, wait, outcome, kind, region, whether it played in another region
FLOAT_COLUMNS: Final = 3  # in a row: rating, the match's spread, the gap between its teams
MOST_WAITING: Final = 300_000  # tickets; the sorted lists of a region grow slow beyond this
# Effort stands for computing time, which must not decide a result. A plain ticket costs this much from start to end.
_TICKET_EFFORT: Final = 15
_SPARE_EFFORT: Final = 50_000_000
_MOST_EFFORT_A_TICKET: Final = 1_500
_ROWS_HELD: Final = 16_384


class Outcomes:
    """Hands rows to `sink` in batches, so that a long run needs no more memory than a short one.

    Tickets that join from `start` until `end` are measured. Those from `followed_from` on are waited for as well: in a
    closed population, one who got stuck during the warm-up never joins again, and must not vanish for that.
    """

    def __init__(
        self,
        simulation: Simulation,
        followed_from: int,
        start: int,
        end: int,
        most_tickets: int,
        sink: Callable[[list[int], list[float]], None],
    ) -> None:
        self.tickets = 0
        self.matches = 0
        self.ended = 0  # measured or not
        self.outstanding = 0
        self.ticket_effort = 0
        self.search_effort = 0
        self.on_match: Callable[[Match], None] | None = None
        self.details: Details | None = None
        self._simulation = simulation
        self._followed_from = followed_from
        self._start = start
        self._end = end
        self._most_tickets = most_tickets
        self._sink = sink
        self._ints: list[int] = []
        self._ratings: list[float] = []

    def open(self, ticket: Ticket) -> None:
        self.tickets += 1
        if self.tickets > self._most_tickets:
            raise RequestError("players leave and queue again too fast to simulate. Give them a longer break_s.")
        if self.tickets - self.ended > MOST_WAITING:
            raise RequestError("more than the limit of 300,000 tickets wait at once. Ask about fewer players.")
        self.ticket_effort += _TICKET_EFFORT + ((self.tickets - self.ended) >> 9)  # long lists are slower to change
        if self.follows(ticket):
            self.outstanding += 1

    def searched(self, effort: int) -> None:
        """The matcher's effort in the run so far."""
        self.search_effort = effort
        if effort > _SPARE_EFFORT + _MOST_EFFORT_A_TICKET * self.tickets:
            raise RequestError(
                f"the matcher's search is too slow to simulate: it had made {self.matches:,} matches of "
                f"{self.tickets:,} tickets, at over {_MOST_EFFORT_A_TICKET // _TICKET_EFFORT} times the usual work. "
                "Loosen matcher.team_gap or another rule between teams, set a shorter timeout_s, "
                "or try fewer seats, party sizes or role choices."
            )

    def follows(self, ticket: Ticket) -> bool:
        return self._followed_from <= ticket.joined < self._end

    def start(self, match: Match) -> None:
        self.matches += 1
        if self.details is not None:
            self.details.start(match, self._simulation.now)
        on_match = self.on_match
        if on_match is not None:
            on_match(match)

    def close(self, ticket: Ticket, outcome: int, match: Match | None, spread: float) -> None:
        if outcome != STRANDED:
            self.ended += 1
        if not self.follows(ticket):
            return
        now = self._simulation.now
        self.outstanding -= 1
        if self.outstanding == 0 and now >= self._end:
            self._simulation.stop()
        if ticket.joined < self._start and outcome != STRANDED:
            return
        ints = self._ints
        ints.append(ticket.joined)
        ints.append(now - ticket.joined)
        ints.append(outcome)
        ints.append(ticket.kind.index)
        ints.append(ticket.region)
        ints.append(1 if match is not None and 0 <= match.region != ticket.region else 0)
        self._ratings.append(ticket.rating)
        self._ratings.append(spread)
        self._ratings.append(0.0 if match is None else match.gap)
        if self.details is not None:
            self.details.record(ticket, match, ints, self._ratings)
        if len(ints) >= _ROWS_HELD * INT_COLUMNS:
            self.flush()

    def flush(self) -> None:
        sink = self._sink
        if self._ints:
            sink(self._ints, self._ratings)
        self._ints = []
        self._ratings = []
