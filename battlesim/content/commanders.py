"""A commander: the mind that casts a side's spells. docs/commanders.md describes every field."""

from typing import Annotated, Any

import attrs

from battlesim import limits
from battlesim.content.fields import AnyFormula, TimeLimit
from battlesim.content.selectors import Selector
from battlesim.inputs import checks
from battlesim.inputs.problems import Invalid
from battlesim.inputs.structure import Count, Id

Wait = Annotated[int, checks.Whole(0, limits.TIME_MS)]


@attrs.frozen(kw_only=True)
class PlanStep:
    """A spell to cast, or a time to wait."""

    spell: Id | None = None
    target: Selector | None = None
    wait_ms: TimeLimit | None = None

    @staticmethod
    def expand(value: Any) -> Any:
        return {"spell": value} if isinstance(value, str | int | float) else value

    def __attrs_post_init__(self) -> None:
        if (self.spell is None) == (self.wait_ms is None):
            raise Invalid('needs either "spell" or "wait_ms"')
        if self.spell is None and self.target is not None:
            raise Invalid("a wait has no target", "target")


@attrs.frozen(kw_only=True)
class Desire:
    utility: AnyFormula
    plan: Annotated[tuple[PlanStep, ...], Count(0, limits.PLAN_STEPS)]


@attrs.frozen(kw_only=True)
class Commander:
    name: str = ""
    reaction_ms: TimeLimit = 500
    jitter_ms: Wait = 0
    threshold: Annotated[float, checks.Number(0, 1000)] = 0.2
    cooldown_ms: Wait = 1000
    desires: dict[str, Desire]

    def __attrs_post_init__(self) -> None:
        if not 1 <= len(self.desires) <= limits.DESIRES:
            raise Invalid(f"a commander has from 1 to {limits.DESIRES} desires, not {len(self.desires):,}", "desires")
