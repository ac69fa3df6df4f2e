"""What a server asks for: two teams, a seed, and any scripted casts. A record has the same shape."""

from collections.abc import Mapping
from typing import Annotated, Any, cast

import attrs

from battlesim import limits
from battlesim.content.definitions import Ai, Passive
from battlesim.content.fields import AnyFormula, Milliseconds, Positive, Row, TimeLimit
from battlesim.errors import RequestError
from battlesim.inputs import checks
from battlesim.inputs.documents import Document, Source, load
from battlesim.inputs.problems import Invalid
from battlesim.inputs.size import Size
from battlesim.inputs.structure import Count, Id, check_for, unstructure

Side = Annotated[int, checks.Whole(0, 1)]
Amounts = dict[str, Annotated[int, checks.Whole(0)]]
CastTime = Annotated[int, checks.Whole(0, limits.NUMBER - limits.TIME_MS)]

# The fields of a request, an AI rule and a selector that take a formula.
_FORMULA_KEYS = frozenset(("timeout_score", "if", "chance", "weight", "where", "order", "take"))
_RECORD_GROWTH = 4  # at most, as when "9e15" becomes sixteen digits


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
    digest: str | None = None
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
        if not isinstance(value, dict | Mapping):
            return value
        if "$schema" in value:
            value = {key: item for key, item in value.items() if key != "$schema"}
        # A record spells out short forms, and it too must fit, or a fight could be fought and never reproduced.
        if _share_of_limits(value) * _RECORD_GROWTH > 1:
            _share_of_limits(cast(checks.Fields, check_for(Request)).read_expanded(value).to_dict())
        return value

    def to_dict(self) -> dict[str, Any]:
        """The request as a JSON-safe mapping."""
        return dict(unstructure(self))


def _share_of_limits(request: Mapping[Any, Any]) -> float:
    """How near a request is to its limits, from 0 to 1. Past one, it raises `Invalid`.

    Casts have a limit of their own and are left out, so that a live battle cannot outgrow this one.
    """
    size = Size(_FORMULA_KEYS)
    size.add({key: request.get(key) for key in ("teams", "passives", "timeout_score")}, 0)
    if size.values > limits.VALUES:
        raise Invalid(f"the request has more than {limits.VALUES:,} values, counting short forms as written out")
    if size.chars > limits.REQUEST_FORMULA_CHARS:
        raise Invalid(
            f"the request's formulas have {size.chars:,} characters in all; the limit is "
            f'{limits.REQUEST_FORMULA_CHARS:,}. Define the rules under "ais" in the content, and name them here.'
        )
    return max(size.values / limits.VALUES, size.chars / limits.REQUEST_FORMULA_CHARS)


def load_request(source: Source) -> Request:
    """Load a request or a record from a file or a mapping. Its names are checked when it meets a game's content."""
    request, document = load(source, Request, RequestError)
    return attrs.evolve(request, document=document)
