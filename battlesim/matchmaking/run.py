"""One run of a queue, from an empty lobby to a tally."""

import copy
import math
from collections.abc import Callable

from battlesim.kernel import Seed, Simulation
from battlesim.matchmaking.engine.crowds import Arrivals, Parties, Regulars
from battlesim.matchmaking.engine.ledger import Ledger
from battlesim.matchmaking.engine.lobby import Lobby
from battlesim.matchmaking.engine.logins import DailyRegulars
from battlesim.matchmaking.engine.tickets import STRANDED
from battlesim.matchmaking.own_matcher import Adapter, OwnMatcher
from battlesim.matchmaking.plan import Plan
from battlesim.matchmaking.settings import Queue
from battlesim.matchmaking.tally import Counter, Groups, Tally

# Where the backlog is sampled, as shares of the warm-up before the moment in question. Steps of the golden ratio never
# fall in time with a tick.
_SAMPLES = sorted((index * 0.6180339887498949 % 1 / 3 for index in range(1, 17)), reverse=True)
_MOST_FOLLOW_UPS = 20


def open_lobby(queue: Queue, plan: Plan, seed: str, sink: Callable[[list[int], list[float]], None]) -> Lobby:
    """A lobby at time 0, with its players on their way."""
    simulation, root, players = Simulation(), Seed(seed), queue.players
    followed_from = plan.start if players.online is None else 0
    most_tickets = 10_000_000 + 100 * plan.tickets
    ledger = Ledger(simulation, followed_from, plan.start, plan.end, most_tickets, sink)
    lobby = Lobby(queue, root, simulation, ledger)
    if players.online is not None:
        parties = Parties(queue, root, lobby).population(players.online)
        if players.daily:
            lobby.crowd = DailyRegulars(queue, root, lobby, parties, players.daily, players.online)
        else:
            lobby.crowd = regulars = Regulars(queue, root, lobby)
            regulars.start(parties)
    elif players.arrivals_per_s is not None:
        Arrivals(queue, root, lobby, float(players.arrivals_per_s))
    return lobby


def run_once(queue: Queue, plan: Plan, groups: Groups, matcher: OwnMatcher | None, seed: str) -> Tally:
    counter = Counter(groups)
    lobby = open_lobby(queue, plan, seed, counter.add)
    counter.kinds = lobby.packer.kinds
    if matcher is not None:
        # A copy, so that a matcher object's state cannot pass from run to run in a way that depends on the workers.
        lobby.own_matcher = Adapter(copy.deepcopy(matcher), queue, lobby, seed)
    early = _backlog_before(lobby, plan.start, plan.start)
    late = _backlog_before(lobby, plan.end, min(plan.start, 3 * (plan.end - plan.start)))
    # A closed queue is bounded, so it is followed for as long as it moves. An overloaded one would only grow.
    overloaded = late > 1.3 * early + 0.02 * lobby.ledger.tickets + 100 * queue.match.seats
    follow_to_the_end(lobby, plan, _MOST_FOLLOW_UPS if queue.players.online else 0 if overloaded else 1)
    ledger = lobby.ledger
    return counter.tally(ledger.ended, ledger.ticket_effort + ledger.search_effort, early, late)


def follow_to_the_end(lobby: Lobby, plan: Plan, stretches: int) -> None:
    """Run on, with players still coming, until the measured tickets have ended or seem stuck."""
    simulation, ledger = lobby.simulation, lobby.ledger
    for _ in range(stretches):
        before = ledger.outstanding
        if before:
            simulation.run(simulation.now + plan.follow)
        if ledger.outstanding in (0, before):
            break
    for ticket in lobby.tickets.values():
        ledger.close(ticket, STRANDED, None, 0.0)
    ledger.flush()
    simulation.clear()


def _backlog_before(lobby: Lobby, time: int, span: int) -> float:
    samples = []
    for share in _SAMPLES:
        lobby.simulation.run(time - int(share * span))
        samples.append(lobby.backlog)
    lobby.simulation.run(time)
    return math.fsum(samples) / len(samples)
