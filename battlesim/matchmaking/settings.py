"""What a queue file says."""

import math
import re
from typing import Annotated, Any, Literal

import attrs

from battlesim.inputs import checks
from battlesim.inputs.problems import Invalid, Problem, unknown
from battlesim.inputs.structure import Count, Id, check_for
from battlesim.matchmaking.daily import Curve, read_curve
from battlesim.matchmaking.distributions import DURATION, LONGEST_S, RATING, Distribution, Seconds

MOST_SEATS = 500
MOST_ONLINE = 2_000_000
MOST_ROLES = 8
MOST_NAMES = 32  # of party sizes, role choices or regions
ANY_ROLE = "any"

_SEATS = checks.Whole(1, MOST_SEATS)
_NO_TIME = Distribution("constant", (0.0,))


def _read_shares(value: object) -> dict[str, float]:
    weights = checks.Entries(checks.Number(0, 1e12)).read(value)
    total = math.fsum(weights.values())
    if total <= 0 or len(weights) > MOST_NAMES:
        raise Invalid(f"has more than the limit of {MOST_NAMES} entries" if total > 0 else "needs a share above 0")
    # Sorted, so that the order in which they were written cannot change a result.
    names = sorted(weights, key=lambda name: (len(name) if name.isdigit() else 0, name))
    return {name: weights[name] / total for name in names if weights[name] > 1e-12 * total}


def _read_sizes(value: object) -> int | tuple[int, ...]:
    sizes: int | tuple[int, ...] = (checks.Items(_SEATS, 1, MOST_SEATS) if isinstance(value, list) else _SEATS).read(
        value
    )
    return sizes


Shares = Annotated[dict[str, float], checks.Custom(_read_shares, {})]
Duration = Annotated[Distribution, checks.Custom(DURATION.read, {})]
Points = Annotated[float, checks.Number(0, 1e10)]
Period = Annotated[float, checks.Number(0.001, LONGEST_S)]


@attrs.frozen
class MatchSettings:
    team_size: Annotated[Any, checks.Custom(_read_sizes, {})]  # one size, or one for each team
    teams: Annotated[int, _SEATS] | None = None
    roles: dict[str, Annotated[int, _SEATS]] = attrs.Factory(dict)

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.team_size if isinstance(self.team_size, tuple) else (self.team_size,) * (self.teams or 2)

    @property
    def seats(self) -> int:
        return sum(self.sizes)

    def __attrs_post_init__(self) -> None:
        if self.teams not in (None, len(self.sizes)):
            raise Invalid(f"is {self.teams}, but team_size lists {len(self.sizes)} teams", "teams")
        if self.seats > MOST_SEATS:
            raise Invalid(f"has {self.seats:,} seats; the limit is {MOST_SEATS}")
        if len(self.roles) > MOST_ROLES:
            raise Invalid(f"has {len(self.roles)} roles; the limit is {MOST_ROLES}", "roles")
        if self.roles and set(self.sizes) != {sum(self.roles.values())}:
            raise Invalid(f"these fill {sum(self.roles.values())} seats, which must be every team's size", "roles")
        for name in self.roles:
            if name == ANY_ROLE or "/" in name:
                raise Invalid('"any" and "/" are for the players\' choices. Give the role another name.', "roles", name)

    def roles_in(self, choice: str) -> list[str]:
        """The roles that a player's choice, such as "tank/healer", accepts."""
        return list(self.roles) if choice == ANY_ROLE else [name.strip() for name in choice.split("/")]


@attrs.frozen
class Players:
    online: Annotated[int, checks.Whole(1, MOST_ONLINE)] | None = None
    arrivals_per_s: Annotated[float, checks.Number(1e-5, 1e5)] | None = None
    match_s: Duration = _NO_TIME
    break_s: Duration = _NO_TIME
    patience_s: Duration | None = None
    daily: Annotated[Curve, checks.Custom(read_curve, {})] | None = None
    rating: Annotated[Distribution, checks.Custom(RATING.read, {})] | None = None
    rating_bands: Annotated[tuple[float, ...], Count(1, 20)] | None = None
    parties: Shares = attrs.Factory(lambda: {"1": 1.0})
    roles: Shares | None = None
    regions: Shares | None = None
    declines: Annotated[float, checks.Number(0, 0.99)] = 0

    @property
    def party_shares(self) -> dict[int, float]:
        """The share of players in parties of each size."""
        return {int(size): share for size, share in self.parties.items()}

    def __attrs_post_init__(self) -> None:
        if self.online is not None and self.arrivals_per_s is not None:
            raise Invalid("give online or arrivals_per_s, not both")
        for size in self.parties:
            if not re.fullmatch("[1-9][0-9]{0,5}", size):
                raise Invalid("expected a party's size, such as 1 or 2", "parties", size)
        if self.rating_bands and list(self.rating_bands) != sorted(set(self.rating_bands)):
            raise Invalid("must rise from first to last", "rating_bands")


@attrs.frozen
class Window:
    """The most by which two ratings in a match may differ, as the wait grows."""

    start: Points
    per_s: Points = 0
    step: Points = 0
    every_s: Period | None = None
    after_s: dict[str, Points] = attrs.Factory(dict)
    max: Points | None = None
    clock: Literal["oldest", "newest"] = "oldest"

    @staticmethod
    def expand(value: object) -> object:
        return value if isinstance(value, dict) else {"start": value}

    @property
    def stages(self) -> list[tuple[float, float]]:
        """The waits at which a listed width begins, with the widths."""
        return [(0.0, self.start), *sorted((float(wait), width) for wait, width in self.after_s.items())]

    def __attrs_post_init__(self) -> None:
        if bool(self.step) != (self.every_s is not None):
            raise Invalid("step and every_s go together")
        if bool(self.per_s) + bool(self.step) + bool(self.after_s) > 1:
            raise Invalid("widen in one way: per_s, step with every_s, or after_s")
        if self.max is not None and self.max < self.start:
            raise Invalid("must not be below start", "max")
        for wait in self.after_s:
            if not re.fullmatch(r"[0-9]{1,7}(\.[0-9]+)?", wait):
                raise Invalid("expected a wait in seconds, such as 30", "after_s", wait)
        widths = [width for _, width in self.stages]
        if widths != sorted(widths):
            raise Invalid("the window must not narrow as the wait grows", "after_s")


@attrs.frozen
class RegionRule:
    """After this wait, a ticket from one of these regions may play in any of them. With none named, in all."""

    after_s: Seconds
    between: Annotated[tuple[Id, ...], Count(2, MOST_NAMES)] | None = None


def _read_region_rules(value: object) -> tuple[RegionRule, ...]:
    if not isinstance(value, list | dict):
        return (RegionRule(check_for(Seconds).read(value)),)
    rules: tuple[RegionRule, ...] = check_for(tuple[RegionRule, ...]).read(
        value if isinstance(value, list) else [value]
    )
    return rules


@attrs.frozen
class Matcher:
    tick_s: Seconds = 0
    timeout_s: Period | None = None
    bots_after_s: Seconds | None = None
    ready_check_s: Period = 10
    window: Window | None = None
    team_gap: Points | None = None
    open_regions: Annotated[tuple[RegionRule, ...], checks.Custom(_read_region_rules, {})] = ()

    def __attrs_post_init__(self) -> None:
        if 0 < self.tick_s < 0.001:
            raise Invalid("must be 0, to match at once, or at least 0.001", "tick_s")


@attrs.frozen
class Queue:
    """A queue to simulate. `load_queue` makes one."""

    match: MatchSettings
    players: Players
    matcher: Matcher = Matcher()

    @property
    def has_exit(self) -> bool:
        """Whether every wait ends, however few players there are."""
        return (self.players.patience_s, self.matcher.timeout_s, self.matcher.bots_after_s) != (None, None, None)

    @property
    def teams_never_even(self) -> bool:
        """Whether the teams' ratings must be exactly equal, which ratings from a continuous distribution never are."""
        rating = self.players.rating
        if self.matcher.team_gap != 0 or rating is None or len(self.match.sizes) == 1:
            return False
        if rating.name in ("normal", "lognormal"):
            return rating.values[1] > 0
        if rating.name in ("uniform", "triangular"):
            return rating.values[0] < rating.values[-1]
        return rating.name in ("exponential", "weibull") and rating.values[0] > 0

    def __attrs_post_init__(self) -> None:
        match, players, matcher = self.match, self.players, self.matcher
        problems = []
        for size in players.party_shares:
            if size > max(match.sizes):
                message = f"a party of {size} can never match: the largest team has {max(match.sizes)} seats"
                problems.append(Problem(("players", "parties", str(size)), message))
        if bool(match.roles) != bool(players.roles):
            message = "match.roles (the seats in a team) and players.roles (what players pick) go together"
            problems.append(Problem(("match" if match.roles else "players", "roles"), message))
        for choice in players.roles or () if match.roles else ():
            unknown_names = [name for name in match.roles_in(choice) if name not in match.roles]
            problems += [
                Problem(("players", "roles", choice), unknown("role", name, match.roles)) for name in unknown_names
            ]
        for path, rule in [
            (("matcher", "window"), matcher.window),
            (("matcher", "team_gap"), matcher.team_gap),
            (("players", "rating_bands"), players.rating_bands),
        ]:
            if rule is not None and players.rating is None:
                problems.append(Problem(path, "needs players.rating, such as {normal: [1500, 300]}"))
        if matcher.open_regions and not players.regions:
            problems.append(Problem(("matcher", "open_regions"), "needs players.regions"))
        for index, region_rule in enumerate(matcher.open_regions):
            for name in region_rule.between or ():
                if players.regions and name not in players.regions:
                    where = "matcher", "open_regions", index, "between"
                    problems.append(Problem(where, unknown("region with players", name, players.regions)))
        if problems:
            raise Invalid(problems)
