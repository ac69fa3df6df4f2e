"""A commander in a fight: it looks, its agent decides, and it casts. All of its times are battle time."""

from functools import partial
from types import MappingProxyType
from typing import Final, Protocol

from battlesim.agents import Action, Agent, Beliefs, Change, Commitment, Delays, Desire, Environment, Step
from battlesim.combat.commanders.compiler import CommanderRule, DesireRule, StepRule, commander_rule
from battlesim.combat.commanders.perception import DesireScore, can_cast, commander_scope, score_desire
from battlesim.combat.engine import casts, order, work
from battlesim.combat.engine.fight import Fight
from battlesim.combat.engine.formulas.arithmetic import Node
from battlesim.combat.engine.scope import Scope
from battlesim.combat.engine.unit import Side
from battlesim.content.load import Content
from battlesim.content.request import CastRequest
from battlesim.inputs.problems import shown, unknown
from battlesim.kernel import Stream

POLL_MS: Final = 100  # how often it looks at what changes between events, such as a gauge


class DecisionLog(Protocol):
    """Hears why a commander changes its mind, for an explanation."""

    def seen(self, scope: Scope, utility: Node) -> str: ...

    def decided(self, t: int, side: int, commander: str, text: str) -> None: ...


def add_commander(content: Content, fight: Fight, side: Side, id: str) -> str:
    """Put a commander in charge of a side's spells. Returns what is wrong, or ""."""
    if id not in content.game.commanders:
        return unknown("commander", id, content.game.commanders)
    rule = commander_rule(content, fight.book, id)
    owned = {spell.id for spell in side.spells}
    plans = [desire.spells for desire in rule.desires if desire.spells]
    if plans and not any(owned.issuperset(plan) for plan in plans):
        lacking = ", ".join(sorted({spell for plan in plans for spell in plan} - owned)[:12])
        return f'the team has the spells for none of the plans of {shown(id)}. Add to its "spells" from: {lacking}.'
    side.commanded = True
    fight.observers = [*(fight.observers or ()), Commander(fight, side, rule)]
    return ""


class Commander(Environment):
    def __init__(self, fight: Fight, side: Side, rule: CommanderRule) -> None:
        self.decision_log: DecisionLog | None = None
        self._fight = fight
        self._side = side.index
        self._rule = rule
        self._history = casts.history_of(fight, side)
        self._history.commanded, self._history.battle_clock = False, True
        self._last_scores: dict[str, DesireScore] = {}
        self._last_scores_ms = -1
        self._settled_ms = 0  # when the latest step of its plan is over
        self._look_event = fight.sim.at(0, self._look, priority=order.LOOKS)
        written = rule.written
        self._agent = Agent(
            fight.sim,
            f"commander {side.index}",
            [Desire(desire.name, partial(self._utility, desire), _steps(desire)) for desire in rule.desires],
            self,
            delays=Delays(perceive=written.reaction_ms, act=self._jitter_ms if written.jitter_ms else 0),
            commitment=Commitment(threshold=written.threshold, cooldown=written.cooldown_ms),
            seed=fight.streams,
            priority=order.COMMANDERS + 4 * side.index,
            on_change=self._changed,
        )

    def notice(self) -> None:
        """Something happened. It looks once the instant is over."""
        sim = self._fight.sim
        sim.schedule(self._look_event, sim.now, order.LOOKS)

    def stop(self) -> None:
        self._agent.stop()

    def act(self, action: Action) -> None:
        fight, beliefs = self._fight, self._agent.beliefs
        now, reaction_ms = fight.sim.now, self._rule.written.reaction_ms
        desire, index = action.step.detail
        step: StepRule = desire.steps[index]
        fight.spend(work.COMMANDER_DECISION, self._rule.entry)
        if not step.spell:
            self._finish(action, step.wait_ms)
            return
        # A percept of this very instant may have ended the desire, and with it the targets.
        targets = beliefs["scores"][desire.name].targets
        target = targets[index] if targets else None
        if target is None and beliefs["seen_ms"] < self._settled_ms:
            action.retry(self._settled_ms + reaction_ms - now)  # the step before may yet give it one
            return
        refusal = casts.BAD_TARGET if target is None else self._history.refusal(step.spell, now, target)
        if refusal == casts.ON_COOLDOWN:
            action.retry(self._history.latest[step.spell].ready_at_ms + reaction_ms - now)
        elif target is None or refusal:
            action.fail()
        else:
            self._finish(action, self._cast(step.spell, target).lands_at_ms - now)

    def _jitter_ms(self, stream: Stream) -> int:
        return int(stream.below(self._rule.written.jitter_ms + 1))

    def _cast(self, spell: str, target: str) -> casts.Cast:
        fight = self._fight
        # Players' casts count up from 1. These count down, odd for side 0 and even for side 1.
        number = -(2 * self._history.count + self._side + 1)
        cast = self._history.accept(
            number, CastRequest(side=self._side, spell=spell, at_ms=fight.sim.now, target=target)
        )
        if fight.recorder is not None:
            fight.recorder.cast(cast)
        fight.input_queue().add(cast)
        fight.input_queue().plan()
        return cast

    def _finish(self, action: Action, after_ms: int) -> None:
        self._settled_ms = self._fight.sim.now + after_ms
        self.notice()
        action.done(after_ms)

    def _look(self) -> None:
        fight, rule, history = self._fight, self._rule, self._history
        now = fight.sim.now
        fight.spend(work.COMMANDER_LOOK, rule.entry)
        scope = commander_scope(fight, rule, history)
        scores = {desire.name: score_desire(desire, scope, history) for desire in rule.desires}
        if scores != self._last_scores or self._last_scores_ms < self._settled_ms <= now:
            fight.spend(work.COMMANDER_DECISION + work.COMMANDER_DESIRE * len(scores), rule.entry)
            self._last_scores, self._last_scores_ms = scores, now
            # A dict in a percept would be copied deeply, and these are never changed.
            facts: dict[str, object] = {"seen_ms": now, "scores": MappingProxyType(scores)}
            if self.decision_log is not None:
                facts["reasons"] = {
                    desire.name: self.decision_log.seen(scope, desire.utility) for desire in rule.desires
                }
            self._agent.notify(facts)
        times = [self._settled_ms, *(cast.ready_at_ms for cast in history.latest.values())]
        if rule.watches_clock:
            times.append(now - now % POLL_MS + POLL_MS)
        if next_ms := min((time for time in times if time > now), default=0):
            fight.sim.schedule(self._look_event, next_ms, order.LOOKS)

    def _utility(self, desire: DesireRule, beliefs: Beliefs) -> float:
        seen: DesireScore = beliefs["scores"][desire.name]
        if self._agent.plan:
            if self._agent.intention == desire.name:
                return seen.utility  # its own casts have put its spells on cooldown, which is no reason to stop
        elif beliefs["seen_ms"] < self._settled_ms:
            return 0.0  # it has yet to see what its last plan did
        # It need not see a button go dark to know that it has just pressed it.
        return seen.utility if seen.ready and can_cast(desire, self._history, self._fight.sim.now) else 0.0

    def _changed(self, change: Change) -> None:
        finished = change.adopted is None and change.step is None and self._settled_ms > 0
        if not finished:
            self._settled_ms = 0
        if self.decision_log is not None:
            text = f"finishes {change.dropped}" if finished else str(change)
            if change.reason != "failed" and not finished:
                beliefs = self._agent.beliefs
                reasons = beliefs["reasons"][change.adopted or change.dropped]
                text += f": it saw {reasons}" if reasons else ""
            name = self._rule.written.name or self._rule.entry.id
            self.decision_log.decided(self._fight.playback_ms(), self._side, name, text)


def _steps(desire: DesireRule) -> list[Step]:
    return [Step(step.spell or "a wait", (desire, index)) for index, step in enumerate(desire.steps)]
