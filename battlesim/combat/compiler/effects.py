"""Compiles effects."""

from battlesim.combat.compiler.formulas import FormulaCompiler, who
from battlesim.combat.engine.damage import DamageSpec
from battlesim.combat.engine.effects import acts, control, statuses, vitals
from battlesim.combat.engine.effects.base import Effect
from battlesim.combat.engine.rulebook import Durations, Entry
from battlesim.combat.extension_api import effect_caller
from battlesim.content import effects as spec
from battlesim.content.formula import Formula


class EffectCompiler(FormulaCompiler):
    def effects(self, written: spec.Effects, owner: Entry) -> list[Effect]:
        """Also notes on `owner` what the effects can bring into a fight."""
        return [self._effect(effect, owner) for effect in written]

    def durations(self, ms: Formula | None, turns: Formula | None, charges: Formula | None) -> Durations:
        return Durations(self.optional(ms), self.optional(turns), self.optional(charges))

    def _effect(self, written: spec.Effect, owner: Entry) -> Effect:
        effect = (
            self._vital(written)
            or self._status(written, owner)
            or self._act(written, owner)
            or self._block(written, owner)
        )
        owner.revives |= isinstance(written, spec.Revive)
        effect.to = None if written.to is None else self.selector(written.to)
        effect.condition = self.optional(written.if_)
        effect.chance = self.optional(written.chance)
        effect.binds = written.as_ or ""
        if isinstance(effect, statuses.StatusEdit) and isinstance(written, spec.StatusEdit):
            effect.labels = list(getattr(written, spec.verb_of(type(written))))
            effect.take = self.optional(written.take)
            effect.order = written.order
            effect.applied_by = -1 if written.applied_by is None else who(written.applied_by)
        return effect

    def _vital(self, written: spec.Effect) -> Effect | None:
        match written:
            case spec.Damage():
                damage = DamageSpec(self.formula(written.damage), frozenset(written.tags))
                damage.element = written.element or ""
                damage.hit_chance = self.optional(written.hit)
                damage.crit_chance = self.optional(written.crit)
                damage.pierces = written.pierce
                damage.bypasses_shields = written.bypass_shields
                damage.credit = -1 if written.credit is None else who(written.credit)
                return vitals.Damage(damage)
            case spec.Heal():
                return vitals.Heal(self.formula(written.heal), frozenset(written.tags))
            case spec.Revive():
                return vitals.Revive(self.formula(written.revive))
            case spec.Gauge():
                return vitals.Gauge(self.formula(written.gauge))
            case spec.Pool(add=Formula() as value) | spec.Pool(set=Formula() as value):
                return vitals.Pool(self.book.pools.get(written.pool), self.formula(value), written.add is None)
            case spec.Cooldown():
                ms, turns = self.optional(written.ms), self.optional(written.turns)
                return vitals.Cooldown(list(written.cooldown), ms, turns, written.set or "")
        return None

    def _status(self, written: spec.Effect, owner: Entry) -> Effect | None:
        match written:
            case spec.Apply():
                apply = statuses.Apply(self.book.statuses[written.apply], self.named(written.with_))
                owner.mentions.append(apply.status)
                apply.stacks = self.optional(written.stacks, 1)
                apply.reaches_dead = self.content.game.statuses[written.apply].survives_death
                apply.resist = self.optional(written.resist)
                apply.credit = -1 if written.credit is None else who(written.credit)
                if written.duration_ms or written.turns or written.charges:
                    apply.durations = self.durations(written.duration_ms, written.turns, written.charges)
                return apply
            case spec.Remove():
                return statuses.Remove()
            case spec.Move():
                return statuses.Move(self.selector(written.onto), written.copy)
            case spec.Lengthen():
                return statuses.Lengthen(self.durations(written.ms, written.turns, written.charges))
            case spec.Restack():
                return statuses.Restack(self.formula(written.add))
            case spec.Tick():
                return statuses.Tick()
        return None

    def _act(self, written: spec.Effect, owner: Entry) -> Effect | None:
        match written:
            case spec.Act():
                skill = self.book.skills.get(written.act)
                owner.mentions += [skill] if skill else []
                act = acts.Act(skill, self.selector(written.by), list(written.tags), written.retarget)
                act.uses_event_skill = written.act == "event.skill"
                return act
            case spec.ExtraTurn():
                return acts.ExtraTurn(self.formula(written.extra_turn))
            case spec.Interrupt():
                return acts.Interrupt(self.formula(written.interrupt))
            case spec.Reposition():
                return acts.Reposition(written.reposition)
            case spec.Summon():
                template = self.book.templates[written.summon]
                owner.mentions.append(template)
                stats = {self.book.stats[name]: node for name, node in self.named(written.stats).items()}
                row = -1 if written.row is None else written.row
                return acts.Summon(template, stats, row, self.effects(written.effects, owner))
            case spec.Alter(alter=change):
                target = None if change.target is None else self.selector(change.target)
                alter = acts.Alter(self.optional(change.amount), target, self.optional(change.crit), change.cancel)
                alter.labels = frozenset(change.tags)
                return alter
            case spec.Cue():
                return acts.Cue(written.cue)
            case spec.Call():
                function = self.content.extensions.effects[written.call]
                return acts.Call(effect_caller(written.call, function), self.named(written.with_))
        return None

    def _block(self, written: spec.Effect, owner: Entry) -> Effect:
        match written:
            case spec.Branch():
                return control.Branch(self.effects(written.then, owner), self.effects(written.else_, owner))
            case spec.Repeat():
                return control.Repeat(self.formula(written.repeat), self.effects(written.effects, owner))
            case spec.Each():
                return control.Each(self.selector(written.each), self.effects(written.effects, owner))
            case spec.Pick():
                return control.Pick(
                    [
                        control.Option(self.optional(o.if_), self.formula(o.weight), self.effects(o.effects, owner))
                        for o in written.pick
                    ]
                )
            case spec.Let():
                return control.Let(self.named(written.let))
        raise TypeError(f"no executable effect for {type(written).__name__}")
