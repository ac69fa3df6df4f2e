"""Finds skills and passives that cannot work for the unit that has them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from battlesim.content import effects
from battlesim.content.checking.constants import by_level, value_of
from battlesim.content.checking.survey import Finding, Survey, labels_of
from battlesim.content.checking.tree import Node
from battlesim.content.definitions import Ai, AiRule, Passive, Skill, Trigger, Unit
from battlesim.content.fields import Means
from battlesim.content.formula import Formula
from battlesim.inputs.problems import Path, shown

Use = tuple[str, str]  # how a unit has a definition (skill, passive or applied), and its id
_ALWAYS_SOMEONE = {"self", "allies", "enemies", "everyone", "front_row", "back_row"}


class Loadout(NamedTuple):
    """A unit as the content or a request gives it. Findings are declared by its template, wherever they are found."""

    unit: Unit
    template: str
    path: Path
    shared: tuple[Passive, ...] = ()  # its team's and the stage's


class Loadouts:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._game = survey.game
        self._reads: dict[Use, set[str]] = defaultdict(set)  # the stats of the unit that it reads
        self._leads_to: dict[Use, set[Use]] = defaultdict(set)
        self._chances: dict[Use, set[Formula]] = defaultdict(set)
        self._summaries: dict[Use, tuple[set[str], set[str]]] = {}
        self._added: dict[str, set[str]] = defaultdict(set)  # by status
        self._summoned_with: dict[str, set[str]] = defaultdict(set)
        for node in survey.everything:
            self._note(node)
        self._interrupted = {q.label for q in survey.questions if q.how in ("skills", "targeting")} - {"all"}
        self._interrupted.update(*(status.swap for status in self._game.statuses.values()))
        counters = any(act.act == "basic" and node.path[1] != "counter" for node, act in survey.all(effects.Act))
        self._last_skill_is_used = counters or "counter" in survey.passives or bool(survey.applied.get("counter"))

    def findings(self, loadout: Loadout) -> Iterator[Finding]:
        unit = loadout.unit
        stats = {**self._game.stats, **unit.stats}
        rules = self._rules(unit.ai)
        skills = list(dict.fromkeys([*unit.skills, *(rule.skill for rule in rules)]))
        passives = [passive.status for passive in (*unit.passives, *loadout.shared, *self._game.rules.passives)]
        uses = [("skill", id) for id in skills] + [("passive", id) for id in passives]
        found = [
            *self._missing_stats(loadout, stats, uses),
            *self._percentages(stats, uses),
            *self._unaffordable(stats, skills, uses),
            *self._unreached(unit, rules),
        ]
        for place, message in found:
            yield Finding((*loadout.path, *place), message, ("units", loadout.template, *place))

    def _missing_stats(
        self, loadout: Loadout, stats: Mapping[str, float], uses: list[Use]
    ) -> Iterator[tuple[Path, str]]:
        has = {*stats, *self._summoned_with.get(loadout.template, ())}.union(*(self._summary(use)[1] for use in uses))
        # A passive that everyone has may read a stat that only some have, as the rules' formulas do.
        everyones = {("passive", passive.status) for passive in (*loadout.shared, *self._game.rules.passives)}
        for use in (use for use in uses if use not in everyones):
            for stat in sorted(self._summary(use)[0] - has):
                has.add(stat)
                fix = 'Give it to the unit, or give it a default under "stats".'
                yield (
                    ("stats", stat),
                    f"the {use[0]} {shown(use[1])} reads this stat, which the unit lacks, so it is 0. {fix}",
                )

    def _percentages(self, stats: Mapping[str, float], uses: list[Use]) -> Iterator[tuple[Path, str]]:
        """A little over 1 may be meant, to outweigh a debuff. `crit: 15` is not."""
        for use in [("rules", ""), *uses]:
            for chance in sorted(self._chances.get(use, ()), key=lambda formula: formula.text):
                read = [term for term in chance.term.walk() if term.kind == "field"]
                if len(read) == 1 and read[0].name in stats and (read[0].who == "a" or use[0] == "rules"):
                    stat = read[0].name
                    value = value_of(chance.term, {read[0].spell(): stats[stat]})
                    if (
                        value is not None
                        and not -1 <= value < 2
                        and stats[stat] >= 2
                        and stat not in ("max_hp", "speed")
                    ):
                        message = f"makes the chance {shown(chance.text)} come to {value:g}. A chance is from 0 to 1."
                        yield ("stats", stat), message

    def _unaffordable(
        self, stats: Mapping[str, float], skills: list[str], uses: list[Use]
    ) -> Iterator[tuple[Path, str]]:
        # A pool's maximum is read as the unit enters, when only its passives can have changed a stat.
        changed = {stat for kind, id in uses if kind == "passive" for stat in self._survey.modified.get(id, ())}
        for id in skills:
            skill = self._game.skills[id]
            for name, cost in skill.cost.items():
                pool = self._game.pools.get(name)
                if pool is None or pool.max.constant is not None:
                    continue
                read = [
                    term
                    for term in pool.max.term.walk()
                    if term.kind == "field" and term.name in self._survey.content.names["stat"]
                ]
                most = value_of(pool.max.term, {t.spell(): stats.get(t.name, 0) for t in read if t.name not in changed})
                prices = [value_of(cost.term, known) for known in by_level(skill.params, cost)]
                if most is not None and all(price is not None and price > most + 0.5 for price in prices):
                    yield (
                        ("skills",),
                        f"can never pay for {shown(id)}, because its maximum of {shown(name)} is {most:g}.",
                    )

    def _unreached(self, unit: Unit, rules: tuple[AiRule, ...]) -> Iterator[tuple[Path, str]]:
        for place, rule in enumerate(rules[:-1]):
            weighted = any(earlier.weight for earlier in rules[: place + 1])
            if not (weighted or rule.if_ or rule.chance or rule.target) and self._always_usable(rule.skill):
                yield (
                    ("ai",),
                    f"the rule for {shown(rule.skill)} always applies, so no later one is tried. Put it last.",
                )
                break
        weights = [rule.weight for rule in rules if rule.weight]
        if len(weights) == 1 and weights[0].constant:
            yield (
                ("ai",),
                'only one rule has a "weight", so it is drawn against nothing. Give the others one, or use "chance".',
            )
        ruled = {rule.skill for rule in rules}
        listed = [id for id in dict.fromkeys(unit.skills) if id not in ruled]
        first = next((place for place, id in enumerate(listed) if self._always_usable(id)), len(listed))
        for id in listed[first + 1 :]:
            as_basic = id == unit.skills[-1] and self._last_skill_is_used and _is_free(self._game.skills[id])
            if not as_basic and id not in self._survey.acted:
                yield (
                    ("skills",),
                    f"the AI never gets past {shown(listed[first])} to {shown(id)}. Put the basic attack last.",
                )
                break

    def _always_usable(self, id: str) -> bool:
        skill, named = self._game.skills[id], self._game.targets
        selectors = [skill.target, *(named[name] for name in skill.target.from_ if name in named)]
        groups = {name for selector in selectors for name in selector.from_ if name not in named}
        narrowed = any(
            each.where or each.of or each.weight or (each.take and not each.take.constant) for each in selectors
        )
        blocked = not self._interrupted.isdisjoint({id, *labels_of(skill)} - {"special"} | {*skill.tags})
        return _is_free(skill) and not groups.isdisjoint(_ALWAYS_SOMEONE) and not narrowed and not blocked

    def _rules(self, ai: Ai | None) -> tuple[AiRule, ...]:
        return () if ai is None else ai.rules if ai.use is None else self._game.ais[ai.use]

    def _summary(self, use: Use) -> tuple[set[str], set[str]]:
        """The unit's stats that this and all it leads to read, and those that they may add to."""
        if use not in self._summaries:
            reached, waiting = {use}, [use]
            while waiting:
                new = self._leads_to.get(waiting.pop(), set()) - reached
                reached |= new
                waiting += new
            reads = {stat for each in reached for stat in self._reads.get(each, ())}
            self._summaries[use] = (
                reads,
                {stat for kind, id in reached if kind != "skill" for stat in self._added.get(id, ())},
            )
        return self._summaries[use]

    def _note(self, node: Node) -> None:
        value, section = node.value, node.path[0] if node.path else ""
        if isinstance(value, effects.Summon):
            self._summoned_with[value.summon].update(value.stats)
        if section == "rules" and Means("chance") in node.notes:
            self._chances["rules", ""].add(value)
        if section not in ("skills", "statuses") or not isinstance(value, Formula | effects.Apply | effects.Act):
            return
        id = str(node.path[1])
        # Each use, and what formulas there call the unit. In a trigger, `a` is the bearer, who may be someone else.
        callers = {("skill", id): {"a"}}
        if section == "statuses":
            applier = {"source"} if node.inside(Trigger) else {"a", "source"}
            callers = {("passive", id): {"a", "source", "bearer"}, ("applied", id): applier}
            if isinstance(value, Formula) and node.key == "add" and node.inside(effects.Effect) is None:
                self._added[id].add(str(node.path[-1]))
        for use, names in callers.items():
            if isinstance(value, Formula):
                fields = {
                    term.name.removeprefix("base.")
                    for term in value.term.walk()
                    if term.kind == "field" and term.who in names
                }
                self._reads[use].update(name for name in fields if name in self._survey.content.names["stat"])
                if Means("chance") in node.notes:
                    self._chances[use].add(value)
            elif "a" in names and isinstance(value, effects.Apply):
                self._leads_to[use].add(("applied", value.apply))
                if use[0] == "skill" and (value.to or self._game.skills[id].target).from_ == ("self",):
                    status = self._game.statuses[value.apply]  # it is the unit's own, like a passive
                    forms = (("skill", skill) for skill in (*(status.skills or ()), *status.swap.values()))
                    self._leads_to[use].update([("passive", value.apply), *forms])
            elif "a" in names and isinstance(value, effects.Act) and value.by.from_ == ("self",):
                self._leads_to[use].add(("skill", value.act))


def _is_free(skill: Skill) -> bool:
    waits = skill.cooldown_ms.constant != 0 or skill.cooldown_turns.constant != 0
    return not (
        waits or skill.start_cooldown_ms or skill.start_cooldown_turns or skill.cost or skill.if_ or skill.chance
    )
