"""Players' casts: whether a side may make one, and its taking effect."""

from __future__ import annotations

import bisect
from typing import TYPE_CHECKING, Final

from battlesim import limits
from battlesim.combat.engine import order, work
from battlesim.combat.engine.actions import NO_TAGS, announce, confirm_targets, perform, settle_take
from battlesim.combat.engine.numbers import NEVER, capped
from battlesim.combat.engine.rulebook import SpellRule
from battlesim.combat.engine.scope import NOBODY, SPELL, Scope
from battlesim.combat.engine.unit import Side
from battlesim.content.request import CastRequest
from battlesim.kernel.simulation import Event
from battlesim.replay import tags

if TYPE_CHECKING:
    from battlesim.combat.engine.fight import Fight

# Why a cast is refused. Clients rely on these codes.
UNKNOWN_SPELL: Final = "unknown_spell"
NO_CHARGES: Final = "no_charges"
ON_COOLDOWN: Final = "on_cooldown"
BAD_TARGET: Final = "bad_target"
TOO_MANY_CASTS: Final = "too_many_casts"
HAS_COMMANDER: Final = "has_commander"


class Cast:
    """An accepted cast or, with no spell, a surrender."""

    def __init__(self, number: int, side: int, spell: SpellRule | None, at_ms: int, lands_at_ms: int) -> None:
        self.number = number
        self.side = side
        self.spell = spell
        self.at_ms = at_ms
        self.lands_at_ms = lands_at_ms
        self.target = ""
        self.ready_at_ms = at_ms if spell is None else capped(at_ms + spell.cooldown_ms)
        self.charges = -1
        self.battle_clock = False


class CastHistory:
    """One side's accepted casts. It never looks at the state of the fight, which the player may not have seen yet."""

    def __init__(self, side: int, spells: list[SpellRule], sides_by_id: dict[str, int], commanded: bool) -> None:
        self.side = side
        self.spells = spells
        self.sides_by_id = sides_by_id
        self.commanded = commanded  # whether a commander casts in the player's place
        self.battle_clock = False  # true for a commander's own
        self.latest: dict[str, Cast] = {}
        self.count = 0

    def spell_named(self, id: str) -> SpellRule | None:
        for spell in self.spells:
            if spell.id == id:
                return spell
        return None

    def refusal(self, id: str, at_ms: int, target: str) -> str:
        """Why the side may not make this cast, or "" if it may."""
        if self.commanded:
            return HAS_COMMANDER
        spell = self.spell_named(id)
        if spell is None:
            return UNKNOWN_SPELL
        latest = self.latest.get(id)
        if latest is not None and latest.charges == 0:
            return NO_CHARGES
        if latest is not None and at_ms < latest.ready_at_ms:
            return ON_COOLDOWN
        if target and not self._can_aim(spell, target):
            return BAD_TARGET
        return TOO_MANY_CASTS if self.count >= limits.CASTS // 2 else ""

    def accept(self, number: int, request: CastRequest) -> Cast:
        """Enter a cast that has no refusal. It lands after its cast time, or at its `lands_at_ms` if that is later."""
        id = request.spell
        spell = self.spell_named(id)
        assert spell is not None
        lands_at_ms = max(request.at_ms + spell.cast_ms, request.lands_at_ms or 0)
        cast = Cast(number, self.side, spell, request.at_ms, lands_at_ms)
        cast.target = request.target or ""
        cast.battle_clock = self.battle_clock
        if spell.charges > 0:
            latest = self.latest.get(id)
            cast.charges = (spell.charges if latest is None else latest.charges) - 1
        self.latest[id] = cast
        self.count += 1
        return cast

    def _can_aim(self, spell: SpellRule, target: str) -> bool:
        side = summon_side(target) if target not in self.sides_by_id else self.sides_by_id[target]
        aim = spell.target.aim
        if aim == 0 or side < 0:
            return False
        return aim != (tags.AIMS.index("enemy" if side == self.side else "ally"))


def history_of(fight: Fight, side: Side) -> CastHistory:
    return CastHistory(side.index, side.spells, {unit.id: unit.side for unit in fight.units}, side.commanded)


def summon_side(id: str) -> int:
    """The side of a summon's id, such as "b+2"; -1 for any other id."""
    if len(id) > 2 and id[1] == "+" and id[0] in "ab" and id[2:].isdecimal() and len(id) < 10:
        return 0 if id[0] == "a" else 1
    return -1


class CastQueue(Event):
    """The one event for all waiting casts. Their times are playback times, so it moves as pauses accrue."""

    def __init__(self, fight: Fight) -> None:
        Event.__init__(self)
        self.fight = fight
        self.first_side = fight.streams.stream("side ties").below(2) if fight.book.random_ties else 0
        self.waiting: list[Cast] = []  # the next to land is last
        self.commanded: list[Cast] = []  # the same for commanders' casts, whose times are battle times

    def add(self, cast: Cast) -> None:
        bisect.insort(self.commanded if cast.battle_clock else self.waiting, cast, key=self._lateness)

    def set_surrender(self, side: int, at_ms: int) -> None:
        """A fight has one at most."""
        self.waiting = [cast for cast in self.waiting if cast.spell is not None]
        self.add(Cast(0, side, None, at_ms, at_ms))

    def plan(self) -> None:
        due_ms = self.waiting[-1].lands_at_ms - self.fight.paused_ms if self.waiting else NEVER
        if self.commanded:
            due_ms = min(due_ms, self.commanded[-1].lands_at_ms)
        if due_ms != NEVER:
            sim = self.fight.sim
            sim.schedule(self, max(due_ms, sim.now), order.SPELLS)

    def fire(self) -> None:
        fight = self.fight
        due_ms = fight.playback_ms()
        surrendering = -1
        while self.waiting and self.waiting[-1].lands_at_ms <= due_ms:
            cast = self.waiting.pop()
            if cast.spell is None:
                surrendering = cast.side
            else:
                land(fight, cast, cast.spell)
        while self.commanded and self.commanded[-1].lands_at_ms <= fight.sim.now:
            cast = self.commanded.pop()
            assert cast.spell is not None
            land(fight, cast, cast.spell)
        fight.finish_event()
        if surrendering >= 0 and not fight.over:
            fight.finish(1 - surrendering, "surrender")

    def _lateness(self, cast: Cast) -> tuple[int, int, int, int]:
        return -cast.lands_at_ms, -cast.at_ms, 1 if cast.side == self.first_side else 0, -cast.number


def land(fight: Fight, cast: Cast, spell: SpellRule) -> None:
    fight.spend(work.ACTION, spell)
    player = fight.sides[cast.side].player
    scope = Scope(fight, SPELL, spell, player, None)
    scope.labels = spell.labels
    scope.level = player.level_of(spell.id)
    scope.params = spell.params_at(scope.level)
    scope.element = spell.element
    scope.meter = player.meter_for(spell.id)
    targets = NOBODY
    if cast.target:
        targets = [unit for unit in spell.target.candidates(scope, None) if unit.id == cast.target]
    if not targets and (spell.retarget or not cast.target):
        targets = spell.target.choose(scope, None, settle_take(scope, spell, spell.target))
    confirm_targets(scope, spell.target, targets)
    announce(scope, spell, NO_TAGS, cast.number)
    perform(scope, spell)
    fight.run_queued()
