"""A studio's own matcher: what it is shown, and the checks on what it returns."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs

from battlesim.errors import ExtensionError
from battlesim.inputs.problems import printable, shown
from battlesim.matchmaking.engine.even_teams import mean_rating
from battlesim.matchmaking.engine.matchmaker import Matchmaker
from battlesim.matchmaking.engine.tickets import SECOND, Match, Ticket
from battlesim.matchmaking.settings import Queue


@attrs.frozen(eq=False)
class Waiting:
    """A ticket, as a studio's matcher sees it. `roles` holds, for each member, the roles that they accept."""

    id: int
    joined_s: float
    size: int
    rating: float | None
    region: str | None
    roles: tuple[tuple[str, ...], ...]


# The waiting tickets, oldest first, and the time in seconds, to matches. A match is a list of teams of tickets.
OwnMatcher = Callable[[list[Waiting], float], Iterable[Sequence[Sequence[Waiting]]] | None]


class OwnMatcherAdapter:
    def __init__(self, function: OwnMatcher, queue: Queue, matchmaker: Matchmaker, seed: str) -> None:
        self._function = function
        self._matchmaker = matchmaker
        self._name = f"the matcher {getattr(function, '__name__', type(function).__name__)} (run {seed})"
        self._rated = queue.players.rating is not None
        self._regions: list[str | None] = [*(queue.players.regions or [None])]
        self._roles = [tuple(queue.match.roles_in(choice)) for choice in queue.players.roles or ()] or [()]
        self._waiting: dict[int, Waiting] = {}
        self._newest = 0

    def __call__(self, now: int, come: list[Ticket], gone: list[int]) -> list[Match]:
        for number in gone:
            self._waiting.pop(number, None)
        for ticket in come:
            self._waiting[ticket.id] = self._view(ticket)
        if come and come[0].id < self._newest:  # back from a ready check
            self._waiting = dict(sorted(self._waiting.items()))
        self._newest = max([self._newest, *(ticket.id for ticket in come)])
        if not self._waiting:
            return []
        try:
            returned: Any = self._function(list(self._waiting.values()), now / SECOND)
            proposals = list(returned) if isinstance(returned, Iterable) else returned
        except Exception as failure:
            raise self._fault(f"raised {type(failure).__name__} at {now / SECOND:.1f} s: {failure}") from failure
        return [self._match(teams) for teams in self._listed(() if proposals is None else proposals)]

    def _view(self, ticket: Ticket) -> Waiting:
        roles = tuple(self._roles[choice] for choice in ticket.kind.choices)
        rating = ticket.rating if self._rated else None
        return Waiting(ticket.id, ticket.joined / SECOND, len(roles), rating, self._regions[ticket.region], roles)

    def _match(self, proposal: object) -> Match:
        packer = self._matchmaker.packer
        teams = [[self._take(view) for view in self._listed(team)] for team in self._listed(proposal)]
        sizes = [sum(ticket.kind.size for ticket in team) for team in teams]
        if sizes != packer.sizes:
            raise self._fault(f"returned teams of {sizes} players, and this queue's are {packer.sizes}")
        for team, room in zip(teams, packer.rooms, strict=True):
            for ticket in team:
                if not packer.has_room(room, ticket.kind.need):
                    raise self._fault("returned a team that cannot fill match.roles")
                room -= ticket.kind.need
        homes = [ticket.region for team in teams for ticket in team for _ in range(ticket.kind.size)]
        match = Match(teams, max(homes, key=homes.count), 0)
        means = [mean_rating(team) for team in teams]
        match.gap = max(means) - min(means)
        return match

    def _take(self, view: object) -> Ticket:
        if not isinstance(view, Waiting):
            raise self._fault(f"returned {shown(view)} in a team, in place of a ticket that it was given")
        if self._waiting.pop(view.id, None) is None:
            raise self._fault(f"returned ticket {view.id} twice, or after it had left the queue")
        return self._matchmaker.tickets[view.id]

    def _listed(self, value: object) -> Sequence[object]:
        if not isinstance(value, list | tuple):
            raise self._fault("must return a list of matches, each a list of teams, each a list of tickets")
        return value

    def _fault(self, message: str) -> ExtensionError:
        return ExtensionError(printable(f"{self._name} {message}"))
