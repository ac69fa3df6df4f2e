"""What a server asks for: two teams, a seed, and any scripted casts. A record has the same shape."""

from typing import Annotated, Any

import attrs

from battlesim import limits
from battlesim.content.definitions import Ai, Passive
from battlesim.content.fields import AnyFormula, Milliseconds, Positive, Row, TimeLimit
from battlesim.errors import RequestError
from battlesim.inputs import checks
from battlesim.inputs.documents import Document, Source, load
from battlesim.inputs.structure import Count, Id, unstructure

Side = Annotated[int, checks.Whole(0, 1)]
Amounts = dict[str, Annotated[int, checks.Whole(0)]]
CastTime = Annotated[int, checks.Whole(0, limits.NUMBER - limits.TIME_MS)]


def read_seed(value: Any) -> int | str:
    if isinstance(value, str):
        return str(checks.Identifier().read(value))
    if isinstance(value, float):
        return int(checks.Whole().read(value))
    checks.Identifier().read(value)
    # A number that JavaScript would round is kept as its digits, which are the same seed.
    return str(int(value)) if abs(value) > limits.NUMBER else int(value)


# The classes that every call builds have no slots, so that they can be filled in directly.
@attrs.frozen(kw_only=True, slots=False)
class UnitRequest:
    null_is_absent = True

    id: Id | None = None
    template: Id
    name: str | None = None
    stats: dict[str, float] | None = None
    hp: Milliseconds | None = None
    row: Row | None = None
    level: Positive = 1
    levels: dict[str, Positive] | None = None
    skills: tuple[Id, ...] | None = None
    passives: tuple[Passive, ...] = ()
    ai: Ai | None = None
    pools: Amounts | None = None
    cooldowns_ms: Amounts | None = None
    cooldowns_turns: Amounts | None = None


Lineup = Annotated[tuple[UnitRequest, ...], Count(1, limits.UNITS_IN_WAVE)]


@attrs.frozen(kw_only=True, slots=False)
class TeamRequest:
    null_is_absent = True

    name: str = ""
    units: Lineup
    waves: Annotated[tuple[Lineup, ...], Count(0, limits.WAVES)] = ()
    spells: tuple[Id, ...] = ()
    commander: Id | None = None
    levels: dict[str, Positive] | None = None
    passives: tuple[Passive, ...] = ()
    pools: Amounts | None = None


@attrs.frozen(kw_only=True)
class CastRequest:
    side: Side
    spell: Id
    at_ms: CastTime
    lands_at_ms: Milliseconds | None = None
    target: Id | None = None


@attrs.frozen(kw_only=True)
class Surrender:
    side: Side
    at_ms: Milliseconds


@attrs.frozen(kw_only=True, slots=False)
class Request:
    null_is_absent = True

    fingerprint: str | None = None
    rules_version: Positive | None = None
    seed: Annotated[int | str, checks.Custom(read_seed, {"type": ["integer", "string"]})] | None = None
    teams: Annotated[tuple[TeamRequest, ...], Count(2, 2)]
    passives: tuple[Passive, ...] = ()
    time_limit_ms: TimeLimit | None = None
    timeout_score: AnyFormula | None = None
    casts: Annotated[tuple[CastRequest, ...], Count(0, limits.CASTS)] = ()
    surrender: Surrender | None = None
    document: Document | None = attrs.field(default=None, eq=False, repr=False)  # for the lines in an error

    @staticmethod
    def expand(value: Any) -> Any:
        if isinstance(value, dict) and "$schema" in value:
            return {key: item for key, item in value.items() if key != "$schema"}
        return value

    def to_dict(self) -> dict[str, Any]:
        """The request as a JSON-safe mapping."""
        return dict(unstructure(self))


def load_request(source: Source) -> Request:
    """Load a request or a record from a file or a mapping. Its names are checked when it meets a game's content."""
    request, document = load(source, Request, RequestError)
    return attrs.evolve(request, document=document)
