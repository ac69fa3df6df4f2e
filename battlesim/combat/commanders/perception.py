"""What a commander makes of the fight at one instant.

Its formulas are worked out as it looks, and the results reach it a reaction time later. That is the same as working
them out later from a copy of everything visible, without the copy.
"""

from typing import NamedTuple

from battlesim import limits
from battlesim.combat.commanders.compiler import CommanderRule, DesireRule
from battlesim.combat.engine import work
from battlesim.combat.engine.casts import CastHistory
from battlesim.combat.engine.fight import Fight
from battlesim.combat.engine.scope import QUIET, Scope


class DesireScore(NamedTuple):
    """How one desire looks."""

    utility: float
    ready: bool  # whether its plan could begin
    targets: tuple[str | None, ...]  # for each step a unit's id, "" if it is not aimed, or None if no unit fits


def commander_scope(fight: Fight, rule: CommanderRule, history: CastHistory) -> Scope:
    scope = Scope(fight, QUIET, rule.entry, fight.sides[history.side].player, None)
    if rule.asked:
        fight.spend(work.COMMANDER_QUESTION * len(rule.asked), rule.entry)
        scope.bound = {
            f"{what} {spell}": float(_answer(what, spell, history, fight.sim.now)) for what, spell in rule.asked
        }
    return scope


def score_desire(desire: DesireRule, scope: Scope, history: CastHistory) -> DesireScore:
    fight = scope.fight
    fight.spend(work.COMMANDER_DESIRE + work.COMMANDER_QUESTION * len(desire.steps), scope.entry)
    utility = min(desire.utility.value(scope), float(limits.NUMBER))
    if utility <= 0:
        return DesireScore(0.0, False, ())
    # What makes a unit untargetable may be hidden, so the commander finds that out as a player does: on landing.
    untargetable_count, fight.untargetable_count = fight.untargetable_count, 0
    try:
        chosen = [None if step.target is None else step.target.select(scope) for step in desire.steps]
    finally:
        fight.untargetable_count = untargetable_count
    targets = tuple("" if units is None else units[0].id if units else None for units in chosen)
    return DesireScore(utility, None not in targets[:1] and can_cast(desire, history, fight.sim.now), targets)


def can_cast(desire: DesireRule, history: CastHistory, now: int) -> bool:
    return not any(history.refusal(spell, now, "") for spell in desire.spells)


def _answer(question: str, id: str, history: CastHistory, now: int) -> int:
    spell, latest = history.spell_named(id), history.latest.get(id)
    if spell is None:
        return 0
    if question == "ready":
        return not history.refusal(id, now, "")
    if question == "cooldown_ms":
        return 0 if latest is None else max(latest.ready_at_ms - now, 0)
    return limits.NUMBER if spell.charges < 0 else spell.charges if latest is None else latest.charges
