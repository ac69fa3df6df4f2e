"""A game's definitions. docs/content.md describes every field."""

from typing import Annotated, Any, Literal

import attrs

from battlesim import limits
from battlesim.content import keywords
from battlesim.content.commanders import Commander
from battlesim.content.effects import Effects
from battlesim.content.fields import (
    AnyFormula,
    Blocked,
    Chance,
    Condition,
    Counted,
    Declares,
    Element,
    Factor,
    KeysRef,
    Lasting,
    Milliseconds,
    Params,
    Pause,
    Positive,
    Ref,
    Row,
    Show,
    SkillId,
    StatFormulas,
    StatusId,
    Tags,
    TimeLimit,
    constant,
)
from battlesim.content.selectors import Selector
from battlesim.inputs import checks
from battlesim.inputs.problems import Invalid
from battlesim.inputs.structure import Id, unstructure

Whose = Literal["self", "allies", "other_allies", "enemies", "anyone"]
_ZERO = constant(0)
_ONE = constant(1)


@attrs.frozen(kw_only=True)
class Definition:
    """What a client is told about a skill, status, spell, pool or unit."""

    name: str = ""
    tags: Tags = ()
    show: Show = attrs.Factory(dict)


@attrs.frozen(kw_only=True)
class TriggerLimit:
    per_action: Positive | None = None
    per_turn: Positive | None = None
    per_battle: Positive | None = None
    cooldown_ms: Milliseconds = 0


@attrs.frozen(kw_only=True)
class Trigger:
    on: Annotated[str, checks.Choice(keywords.HOOKS)]
    source: Whose | None = None
    target: Whose | None = None
    if_: Condition | None = None
    chance: Chance | None = None
    limit: TriggerLimit = TriggerLimit()
    priority: int = 0
    spend: bool = True
    effects: Effects = ()

    def __attrs_post_init__(self) -> None:
        if self.on in keywords.HOOKS_OF_ALL and (self.source or self.target):
            raise Invalid(f'{self.on} happens to everyone, so leave out "source" and "target"')


@attrs.frozen(kw_only=True)
class Modifier:
    to: Whose = "self"
    if_: Condition | None = None
    add: StatFormulas = attrs.Factory(dict)
    scale: StatFormulas = attrs.Factory(dict)


@attrs.frozen(kw_only=True)
class Blocks:
    """Each is true, or the tags and ids of what it stops."""

    turns: bool = False
    skills: Blocked = ()
    passives: Blocked = ()
    damage: Blocked = ()
    healing: Blocked = ()
    statuses: Blocked = ()
    targeting: Blocked = ()
    revival: bool = False


@attrs.frozen(kw_only=True)
class Status(Definition):
    hidden: bool = False
    params: Params = attrs.Factory(dict)
    duration_ms: Lasting | None = None
    turns: Lasting | None = None
    charges: Lasting | None = None
    every_ms: Positive | None = None
    every_turns: Positive | None = None
    tick: Effects = ()
    stacking: Literal["refresh", "ignore", "extend", "add", "independent", "strongest"] = "refresh"
    strength: AnyFormula | None = None
    per_source: bool = False
    max_stacks: Positive | None = None
    group: Annotated[Id, Declares("tag")] | None = None
    dispellable: bool = True
    survives_death: bool = False
    survives_wave: bool = False
    add: StatFormulas = attrs.Factory(dict)
    scale: StatFormulas = attrs.Factory(dict)
    modifiers: tuple[Modifier, ...] = ()
    absorb: AnyFormula | None = None
    blocks: Blocks = Blocks()
    bearer_element: Element | None = None
    skills: tuple[SkillId, ...] | None = None
    swap: Annotated[dict[str, SkillId], KeysRef("skill")] = attrs.Factory(dict)
    triggers: tuple[Trigger, ...] = ()
    on_apply: Effects = ()
    on_expire: Effects = ()
    on_end: Effects = ()

    def __attrs_post_init__(self) -> None:
        if self.stacking == "strongest" and self.strength is None and self.absorb is None:
            raise Invalid('"strongest" needs a "strength" formula to compare', "stacking")
        if self.tick and self.every_ms is None and self.every_turns is None:
            raise Invalid('add "every_ms" or "every_turns" to say when it ticks', "tick")


@attrs.frozen(kw_only=True)
class Passive:
    """A status that a unit bears for the whole fight."""

    null_is_absent = True

    status: StatusId
    with_: dict[str, float] = attrs.Factory(dict)

    @staticmethod
    def expand(value: Any) -> Any:
        return {"status": value} if isinstance(value, str | int | float) else value


@attrs.frozen(kw_only=True)
class Skill(Definition):
    params: Params = attrs.Factory(dict)
    element: Element | None = None
    target: Selector
    if_: Condition | None = None
    chance: Chance | None = None
    cost: Annotated[dict[str, Counted], KeysRef("pool or hp")] = attrs.Factory(dict)
    cooldown_ms: Counted = _ZERO
    cooldown_turns: Counted = _ZERO
    start_cooldown_ms: Milliseconds = 0
    start_cooldown_turns: Milliseconds = 0
    windup_ms: Counted = _ZERO
    pause_ms: Pause = 0
    retarget: bool = True
    effects: Effects = ()


@attrs.frozen(kw_only=True)
class Spell(Definition):
    params: Params = attrs.Factory(dict)
    element: Element | None = None
    target: Selector
    cast_ms: Annotated[int, checks.Whole(0, limits.TIME_MS)] = 0
    cooldown_ms: Annotated[int, checks.Whole(0, limits.TIME_MS)] = 0
    charges: Positive | None = None
    pause_ms: Pause = 0
    retarget: bool = True
    effects: Effects = ()


@attrs.frozen(kw_only=True)
class AiRule:
    if_: Condition | None = None
    chance: Chance | None = None
    weight: AnyFormula | None = None
    skill: SkillId
    target: Selector | None = None

    @staticmethod
    def expand(value: Any) -> Any:
        return {"skill": value} if isinstance(value, str | int | float) else value


@attrs.frozen(kw_only=True)
class Ai:
    """Rules of its own, or the name of a list of them under `ais`."""

    use: Annotated[Id, Ref("ai")] | None = None
    rules: tuple[AiRule, ...] = ()

    @staticmethod
    def expand(value: Any) -> Any:
        return {"rules": value} if isinstance(value, list | tuple) or value == {} else {"use": value}

    def to_data(self) -> Any:
        return self.use or unstructure(self.rules)


@attrs.frozen(kw_only=True)
class Unit(Definition):
    stats: dict[str, float] = attrs.Factory(dict)
    element: Element | None = None
    row: Row = 0
    skills: tuple[SkillId, ...] = ()
    passives: tuple[Passive, ...] = ()
    ai: Ai | None = None


@attrs.frozen(kw_only=True)
class Pool(Definition):
    per: Literal["unit", "team"] = "unit"
    max: Counted
    start: Counted = _ZERO

    def __attrs_post_init__(self) -> None:
        if self.per == "team" and None in (self.max.constant, self.start.constant):
            raise Invalid('a team\'s pool needs plain numbers for "max" and "start"')


@attrs.frozen(kw_only=True)
class Rules:
    turn_ms: TimeLimit = 2000
    time_limit_ms: TimeLimit = 300_000
    ties: Literal["random", "slot"] = "random"
    variance: Chance = _ZERO
    crit_chance: Chance = _ZERO
    crit_scale: Factor = constant(1.5)
    hit_chance: Chance = _ONE
    miss_scale: Factor = _ZERO
    resist_chance: Chance = _ZERO
    defence_scale: Factor = _ONE
    element_scale: Factor = _ONE
    start_gauge: Chance = _ZERO
    timeout_score: AnyFormula | None = None
    slots: Annotated[int, checks.Whole(1, limits.UNITS_IN_WAVE)] = 8
    wave_pause_ms: Pause = 0
    passives: tuple[Passive, ...] = ()


@attrs.frozen(kw_only=True)
class StatLimit:
    min: float | None = None
    max: float | None = None

    def __attrs_post_init__(self) -> None:
        if self.min is None and self.max is None:
            raise Invalid('needs "min", "max" or both')
        if self.min is not None and self.max is not None and self.min > self.max:
            raise Invalid('must not be above "max"', "min")


@attrs.frozen(kw_only=True)
class Game:
    rules: Rules = Rules()
    stats: dict[str, float] = attrs.Factory(dict)
    stat_limits: Annotated[dict[str, StatLimit], KeysRef("stat")] = attrs.Factory(dict)
    pools: dict[str, Pool] = attrs.Factory(dict)
    elements: dict[str, dict[str, Annotated[float, checks.Number(0)]]] = attrs.Factory(dict)
    targets: dict[str, Selector] = attrs.Factory(dict)
    statuses: dict[str, Status] = attrs.Factory(dict)
    skills: dict[str, Skill] = attrs.Factory(dict)
    ais: dict[str, tuple[AiRule, ...]] = attrs.Factory(dict)
    units: dict[str, Unit] = attrs.Factory(dict)
    spells: dict[str, Spell] = attrs.Factory(dict)
    commanders: dict[str, Commander] = attrs.Factory(dict)
    intended: dict[str, str] = attrs.Factory(dict)  # for the checks alone, and not in the fingerprint
