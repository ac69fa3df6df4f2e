"""The answers. Figures count players, over everyone who joined the queue."""

import math
from typing import Any

import attrs

from battlesim.lab import Estimate

FORMAT = 1
FOREVER = Estimate(math.inf, math.inf, math.inf)
NONE = Estimate(0.0, 0.0, 0.0)


@attrs.frozen(kw_only=True)
class Figures:
    """In a percentile, a player who never got a match counts as an infinite wait. The shares but `with_bots` and
    `other_region` add up to 1. A figure that the queue does not have is None."""

    players: int  # simulated, each counted as often as they joined
    mean_s: Estimate  # time in the queue, however it ended
    p50_s: Estimate
    p90_s: Estimate
    p95_s: Estimate
    p99_s: Estimate
    matched: Estimate  # with bots or without
    with_bots: Estimate = NONE
    gave_up: Estimate = NONE
    timed_out: Estimate = NONE
    declined: Estimate = NONE
    stranded: Estimate = NONE  # still waiting when a run ended
    other_region: Estimate | None = None
    rating_spread: Estimate | None = None  # these two are over matches without bots
    team_gap: Estimate | None = None
    thin: bool = False  # too few players to rely on

    def estimates(self) -> dict[str, Estimate]:
        values = {field.name: getattr(self, field.name) for field in attrs.fields(Figures)}
        return {name: value for name, value in values.items() if isinstance(value, Estimate)}

    def to_data(self) -> dict[str, Any]:
        estimates = {name: estimate.to_data() for name, estimate in self.estimates().items()}
        return {"players": self.players, **estimates, "thin": self.thin}


@attrs.frozen(kw_only=True)
class Wait(Figures):
    """Everyone's figures, and `groups[breakdown][label]`. A queue that is not `stable` has a `cause` and no waits."""

    online: int | None
    stable: bool
    cause: str | None = None
    notes: tuple[str, ...] = ()
    groups: dict[str, dict[str, Figures]] = attrs.field(factory=dict, repr=False)
    runs: int = 0
    precise: bool = False  # the precision asked for was reached

    def worst(self, breakdown: str | None = None) -> tuple[str, str, Figures] | None:
        """The breakdown, label and figures of the group with the longest 95th percentile."""
        chosen = [
            (name, *group) for name in self.groups if breakdown in (None, name) for group in self.groups[name].items()
        ]
        return max(chosen, key=lambda group: (group[2].p95_s.value, -group[2].matched.value), default=None)

    def to_data(self) -> dict[str, Any]:
        groups = {name: {label: group.to_data() for label, group in rows.items()} for name, rows in self.groups.items()}
        head = {"format": FORMAT, "online": self.online, "stable": self.stable, "cause": self.cause}
        tail = {"runs": self.runs, "precise": self.precise, "notes": list(self.notes), "groups": groups}
        return {**head, **Figures.to_data(self), **tail}


@attrs.frozen(kw_only=True)
class PlayersNeeded:
    """`online` and every larger population meet the target. Where none does it is None, and `cause` says why."""

    online: int | None
    p95_s: float
    worst: str | None  # the breakdown whose worst group must meet the target, or "any"
    cause: str | None = None
    wait: Wait | None = None  # at `online`
    tried: tuple[Wait, ...] = attrs.field(default=(), repr=False)  # each only as precise as its verdict needed

    def to_data(self) -> dict[str, Any]:
        tried = [{"online": wait.online, "stable": wait.stable, "p95_s": wait.p95_s.to_data()} for wait in self.tried]
        head = {"format": FORMAT, "online": self.online, "p95_s": self.p95_s, "worst": self.worst, "cause": self.cause}
        return {**head, "wait": self.wait and self.wait.to_data(), "tried": tried}
