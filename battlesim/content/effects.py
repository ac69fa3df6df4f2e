"""The effects that a skill, a spell, a tick or a trigger can have. Each class's first field is its verb."""

from typing import Annotated, Any, Literal

import attrs

from battlesim.content import keywords
from battlesim.content.fields import (
    AnyFormula,
    Chance,
    Condition,
    Counted,
    Element,
    Lasting,
    Names,
    Ref,
    Repeats,
    Row,
    Signed,
    StatFormulas,
    StatusId,
    Tags,
    TemplateId,
    constant,
)
from battlesim.content.selectors import Selector, Single
from battlesim.inputs.problems import Invalid, Problem, shown, unknown
from battlesim.inputs.structure import Count, Id


@attrs.frozen(kw_only=True)
class Effect:
    to: Selector | None = None
    if_: Condition | None = None
    chance: Chance | None = None
    as_: Id | None = None

    @staticmethod
    def variant(mapping: dict[Any, Any]) -> type["Effect"]:
        verbs = [key for key in mapping if key in VERBS]
        if len(verbs) == 1:
            return VERBS[verbs[0]]
        if verbs:
            raise Invalid(f'has both "{verbs[0]}" and "{verbs[1]}". Make each an item of its own in the list.')
        strays = [key for key in mapping if key not in ("to", "if", "chance", "as")]
        if not strays or strays[0] in ("effects", "else"):
            raise Invalid('names no effect. To put several under one "if" or "chance", list them under "then".')
        name = strays[0] if isinstance(strays[0], str) else shown(strays[0])
        if name in keywords.TEMPLATES:
            raise Invalid(f'"{name}" is a status. Write {{apply: {name}}}.', name)
        raise Invalid([Problem((name,), unknown("effect", name, VERBS))])


Effects = tuple[Effect, ...]


@attrs.frozen(kw_only=True)
class Damage(Effect):
    damage: AnyFormula
    tags: Tags = ()
    element: Element | None = None
    hit: Chance | None = None
    crit: Chance | None = None
    pierce: bool = False
    bypass_shields: bool = False
    credit: Single | None = None


@attrs.frozen(kw_only=True)
class Heal(Effect):
    heal: AnyFormula
    tags: Tags = ()


@attrs.frozen(kw_only=True)
class Revive(Effect):
    revive: AnyFormula


@attrs.frozen(kw_only=True)
class Gauge(Effect):
    gauge: AnyFormula


@attrs.frozen(kw_only=True)
class Pool(Effect):
    pool: Annotated[Id, Ref("pool or hp")]
    add: AnyFormula | None = None
    set: AnyFormula | None = None

    def __attrs_post_init__(self) -> None:
        if (self.add is None) == (self.set is None):
            raise Invalid('needs either "add" or "set"')


@attrs.frozen(kw_only=True)
class Cooldown(Effect):
    cooldown: Annotated[Names, Ref("skill filter")]
    ms: Signed | None = None
    turns: Signed | None = None
    set: Literal["ready", "full"] | None = None

    def __attrs_post_init__(self) -> None:
        if (self.set is None) == (self.ms is None and self.turns is None):
            raise Invalid('needs either "set", or a change in "ms" or "turns"')


@attrs.frozen(kw_only=True)
class Apply(Effect):
    apply: StatusId
    with_: dict[str, AnyFormula] = attrs.Factory(dict)
    stacks: Lasting = constant(1)
    duration_ms: Lasting | None = None
    turns: Lasting | None = None
    charges: Lasting | None = None
    resist: Chance | None = None
    credit: Single | None = None


StatusFilter = Annotated[Names, Ref("status filter")]


@attrs.frozen(kw_only=True)
class StatusEdit(Effect):
    take: Counted | None = None
    order: Literal["oldest", "newest", "random"] = "oldest"
    applied_by: Single | None = None


@attrs.frozen(kw_only=True)
class Remove(StatusEdit):
    remove: StatusFilter


@attrs.frozen(kw_only=True)
class Move(StatusEdit):
    move: StatusFilter
    onto: Selector
    copy: bool = False


@attrs.frozen(kw_only=True)
class Lengthen(StatusEdit):
    lengthen: StatusFilter
    ms: Signed | None = None
    turns: Signed | None = None
    charges: Signed | None = None

    def __attrs_post_init__(self) -> None:
        if self.ms is None and self.turns is None and self.charges is None:
            raise Invalid('needs a change in "ms", "turns" or "charges"')


@attrs.frozen(kw_only=True)
class Restack(StatusEdit):
    restack: StatusFilter
    add: Signed


@attrs.frozen(kw_only=True)
class Tick(StatusEdit):
    tick: StatusFilter


@attrs.frozen(kw_only=True)
class Act(Effect):
    act: Annotated[Id, Ref("skill or basic")]
    by: Selector = Selector(from_=("self",))
    tags: Tags = ()
    retarget: bool = False


@attrs.frozen(kw_only=True)
class ExtraTurn(Effect):
    extra_turn: Condition


@attrs.frozen(kw_only=True)
class Interrupt(Effect):
    interrupt: Condition


@attrs.frozen(kw_only=True)
class Reposition(Effect):
    reposition: Row


@attrs.frozen(kw_only=True)
class Summon(Effect):
    summon: TemplateId
    stats: StatFormulas = attrs.Factory(dict)
    row: Row | None = None
    effects: Effects = ()


@attrs.frozen(kw_only=True)
class Alteration:
    amount: AnyFormula | None = None
    target: Selector | None = None
    crit: Condition | None = None
    cancel: bool = False
    tags: Tags = ()

    @staticmethod
    def expand(value: Any) -> Any:
        return {"cancel": True} if value == "cancel" else value


@attrs.frozen(kw_only=True)
class Alter(Effect):
    alter: Alteration


@attrs.frozen(kw_only=True)
class Cue(Effect):
    cue: Id


@attrs.frozen(kw_only=True)
class Call(Effect):
    call: Annotated[Id, Ref("extension effect")]
    with_: dict[str, AnyFormula] = attrs.Factory(dict)


@attrs.frozen(kw_only=True)
class Branch(Effect):
    then: Effects
    else_: Effects = ()


@attrs.frozen(kw_only=True)
class Repeat(Effect):
    repeat: Repeats
    effects: Effects


@attrs.frozen(kw_only=True)
class Each(Effect):
    each: Selector
    effects: Effects

    def __attrs_post_init__(self) -> None:
        if self.to is not None:
            raise Invalid('"each" already says which units, so leave out "to"', "to")


@attrs.frozen(kw_only=True)
class Option:
    if_: Condition | None = None
    weight: AnyFormula = constant(1)
    effects: Effects


@attrs.frozen(kw_only=True)
class Pick(Effect):
    pick: Annotated[tuple[Option, ...], Count(1)]


@attrs.frozen(kw_only=True)
class Let(Effect):
    let: dict[str, AnyFormula]


def verb_of(cls: Any) -> str:
    return str(next(field.name for field in attrs.fields(cls) if not field.inherited))


VERBS: dict[str, type[Effect]] = {
    verb_of(cls): cls
    for cls in (
        *(Damage, Heal, Revive, Gauge, Pool, Cooldown),
        *(Apply, Remove, Move, Lengthen, Restack, Tick),
        *(Act, ExtraTurn, Interrupt, Reposition, Summon, Alter, Cue, Call),
        *(Branch, Repeat, Each, Pick, Let),
    )
}
