"""A request in which some units have a little more of one stat."""

import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs

from battlesim.combat.resolve import base_stats
from battlesim.content.growth import LEVEL
from battlesim.content.load import Content
from battlesim.content.request import Request, TeamRequest, UnitRequest
from battlesim.errors import RequestError
from battlesim.inputs.problems import printable, shown, unknown
from battlesim.inputs.structure import unstructure

STEP_SHARE = 0.1


class Member(NamedTuple):
    """A unit of a request."""

    id: str
    side: int
    entry: UnitRequest


def members_named(request: Request, who: object) -> list[Member]:
    """`who` is a side, or one or more units of one side, each by its id or its template."""
    everyone = [member for side, team in enumerate(request.teams) for member in _members(team, side)]
    if type(who) is int and who in (0, 1):
        return [member for member in everyone if member.side == who]
    names = [who] if isinstance(who, str) else who
    if not isinstance(names, list | tuple) or not names or not all(isinstance(name, str) for name in names):
        raise RequestError(f"units: expected a unit's id, a list of ids, or the side 0 or 1, not {shown(who)}")
    found: dict[str, Member] = {}
    for name in names:
        matches = [each for each in everyone if each.id == name]
        matches = matches or [each for each in everyone if each.entry.template == name]
        if not matches:
            known = [label for each in everyone for label in (each.id, each.entry.template)]
            raise RequestError(printable(unknown("unit in the request", name, known)))
        if len(matches) > 1:
            ids = ", ".join(each.id for each in matches)
            raise RequestError(printable(f"several units have the template {shown(name)}. Give an id: {ids}"))
        found[matches[0].id] = matches[0]
    if len({member.side for member in found.values()}) > 1:
        raise RequestError("these units are on both sides. Give units of one side.")
    return list(found.values())


class StatSteps:
    """Raises the stats that units have with their growth and gear."""

    def __init__(self, content: Content, request: Request, members: Sequence[Member]) -> None:
        self._content = content
        self._request = request
        self._members = members
        self.stats = [self._stats_of(member) for member in members]

    def usual(self, stat: str) -> list[float]:
        """Each member's step: a tenth of its stat. If all have 0, a tenth of the median of the templates with it."""
        if any(stats[stat] for stats in self.stats):
            return [STEP_SHARE * abs(stats[stat]) for stats in self.stats]
        game = self._content.game
        values = [abs(unit.stats.get(stat, game.stats.get(stat, 0))) for unit in game.units.values()]
        typical = statistics.median([value for value in values if value] or [1])
        return [STEP_SHARE * typical] * len(self.stats)

    def raised(self, stat: str, steps: Sequence[float]) -> Request:
        entries = {
            member.id: self._raised_entry(member, stat, now[stat], step)
            for member, now, step in zip(self._members, self.stats, steps, strict=True)
        }
        side, teams = self._members[0].side, list(self._request.teams)
        changed = iter([entries.get(member.id, member.entry) for member in _members(teams[side], side)])
        units, *waves, reserves = (
            tuple(next(changed) for _ in lineup)
            for lineup in (teams[side].units, *teams[side].waves, teams[side].reserves)
        )
        teams[side] = attrs.evolve(teams[side], units=units, waves=tuple(waves), reserves=reserves)
        return attrs.evolve(self._request, teams=tuple(teams))

    def _raised_entry(self, member: Member, stat: str, now: float, step: float) -> UnitRequest:
        # A request's stats come before gear, which multiplies them. So the step is divided by that factor.
        entry = member.entry
        bare = self._stats_of(member, gear=[])[stat]
        probe = abs(bare) or 1.0
        factor = (self._stats_of(member, stats={**(entry.stats or {}), stat: bare + probe})[stat] - now) / probe
        if factor == 0:
            return entry
        if stat == "max_hp" and entry.hp:  # a wounded unit keeps its share of hp
            entry = attrs.evolve(entry, hp=entry.hp + int(step * min(entry.hp / now, 1)))
        return attrs.evolve(entry, stats={**(entry.stats or {}), stat: bare + step / factor})

    def _stats_of(self, member: Member, **changes: Any) -> dict[str, float]:
        ranks: dict[str, int] = {}
        team, entry = self._request.teams[member.side], member.entry
        for level, others in (team.level, team.ranks), (entry.level_, entry.ranks):
            ranks |= (others or {}) | ({} if level is None else {LEVEL: level})
        unit = unstructure(UnitRequest(template=entry.template, ranks=ranks, stats=entry.stats, gear=entry.gear))
        return base_stats(self._content, unit | changes)


def _members(team: TeamRequest, side: int) -> list[Member]:
    entries = [entry for _, lineup in team.lineups() for entry in lineup]
    return [Member(entry.id or f"{'ab'[side]}{count}", side, entry) for count, entry in enumerate(entries, 1)]
