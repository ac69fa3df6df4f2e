"""The core rules, written from their text and stepped one millisecond at a time. It shares no code with the engine.

It knows nothing random, and does its arithmetic in exact fractions.
"""

import math
from fractions import Fraction

FORMULAS = {
    "a.atk * 4 - b.def * 2": lambda a, b: a["atk"] * 4 - b["def"] * 2,
    "a.atk * 1.15": lambda a, b: a["atk"] * Fraction("1.15"),
    "b.max_hp * 0.25": lambda a, b: b["max_hp"] * Fraction("0.25"),
    "b.hp < b.max_hp / 2 ? 90 : a.speed / 4": lambda a, b: 90 if b["hp"] < Fraction(b["max_hp"], 2) else a["speed"] / 4,
    "max(a.hp, 30) % 47": lambda a, b: max(a["hp"], 30) % 47,
}
NOBODY = {"atk": 0, "def": 0, "speed": Fraction(0), "hp": 0, "max_hp": 0}


def half_up(value):
    return math.floor(value + Fraction(1, 2))


def exact(number):
    return Fraction(str(number))


class Fighter:
    def __init__(self, id, side, template):
        self.id, self.side, self.template = id, side, template
        self.statuses, self.last_used, self.gauge = [], {}, 0
        self.hp = self.ready_since = math.inf
        self.restat()

    def stat(self, name):
        value = exact(self.template["stats"][name]) + sum(
            exact(s["spec"].get("add", {}).get(name, 0)) for s in self.statuses
        )
        return value * math.prod(exact(s["spec"].get("scale", {}).get(name, 1)) for s in self.statuses)

    def restat(self):
        self.max_hp = max(half_up(self.stat("max_hp")), 1)
        self.hp = min(self.hp, self.max_hp)
        self.gain = max(half_up(self.stat("speed") * 1000), 0)

    def readings(self):
        return {name: self.stat(name) for name in ("atk", "def", "speed")} | {"hp": self.hp, "max_hp": self.max_hp}


class Model:
    def __init__(self, content, request):
        self.content = content
        self.bar = content["rules"]["turn_ms"] * 100_000
        self.units = [
            Fighter(f"{'ab'[side]}{slot + 1}", side, content["units"][entry["template"]])
            for side, team in enumerate(request["teams"])
            for slot, entry in enumerate(team["units"])
        ]
        self.casts = sorted(
            (
                cast["at_ms"] + content["spells"][cast["spell"]]["cast_ms"],
                cast["at_ms"],
                cast["side"],
                arrival,
                cast["spell"],
            )
            for arrival, cast in enumerate(request["casts"])
        )
        self.now = self.t = self.applied = self.moment = 0
        self.log = []

    def run(self):
        """The winner, the reason and the duration."""
        while self.now < self.content["rules"]["time_limit_ms"]:
            if self.instant():
                sides = {unit.side for unit in self.living()}
                return (sides.pop(), "wipe", self.t) if sides else (None, "draw", self.t)
            self.now += 1
            self.t += 1
            for unit in self.living():
                unit.gauge += unit.gain
            self.note_ready()
        return None, "timeout", self.t

    def note_ready(self):
        self.moment += 1
        for unit in self.units:
            unit.ready_since = min(unit.ready_since, self.moment) if unit.gauge >= self.bar else math.inf

    def instant(self):
        """True if the fight ends."""
        if self.spells():
            return True
        for _, unit, status in sorted((s["age"], u, s) for u in self.units for s in u.statuses):
            every_ms = status["spec"].get("every_ms")
            due = every_ms and self.now > status["since"] and (self.now - status["since"]) % every_ms == 0
            if due and unit.hp > 0:
                self.effects(status["spec"]["tick"], status["by"], status["side"], [unit])
        if self.over():
            return True
        for _, unit, status in sorted(
            (s["age"], u, s) for u in self.units for s in u.statuses if s["until"] == self.now
        ):
            unit.statuses.remove(status)
            unit.restat()
        while ready := [unit for unit in self.living() if unit.gauge >= self.bar]:
            self.turn(max(ready, key=lambda unit: (unit.gauge, -unit.ready_since)))
            if self.over() or self.spells():
                return True
        return False

    def spells(self):
        if not self.casts or self.casts[0][0] > self.t:
            return False
        while self.casts and self.casts[0][0] <= self.t:
            _, _, side, _, id = self.casts.pop(0)
            self.log.append((self.t, "spell", side, id))
            spell = self.content["spells"][id]
            self.effects(spell["effects"], None, side, self.targets(spell["target"], None, side))
        return self.over()

    def turn(self, unit):
        unit.gauge -= self.bar
        self.note_ready()
        self.log.append((self.t, "turn", unit.id))
        for id in unit.template["skills"]:
            skill = self.content["skills"][id]
            targets = self.targets(skill["target"], unit, unit.side)
            if self.now >= unit.last_used.get(id, -math.inf) + skill["cooldown_ms"] and targets:
                unit.last_used[id] = self.now
                self.log.append((self.t, "action", unit.id, id))
                self.effects(skill["effects"], unit, unit.side, targets)
                self.t += skill["pause_ms"]
                return

    def targets(self, rule, actor, side):
        if rule == "self":
            return [actor] if actor else []
        group = [unit for unit in self.living() if (unit.side == side) == ("all" in rule.split("_")[1])]
        if rule.startswith("weakest"):
            group.sort(key=lambda unit: unit.hp)
        return group if rule.startswith("all") else group[:1]

    def effects(self, effects, actor, side, chosen):
        for effect in effects:
            for target in self.targets(effect["to"], actor, side) if "to" in effect else chosen:
                if target.hp > 0:
                    self.effect(effect, actor, side, target)
            self.note_ready()

    def effect(self, effect, actor, side, target):
        if "apply" in effect:
            self.apply(effect["apply"], actor, side, target)
        elif "gauge" in effect:
            moved = target.gauge + half_up(exact(effect["gauge"]) * self.bar)
            target.gauge = max(min(moved, max(self.bar, target.gauge)), 0)
        else:
            kind = "damage" if "damage" in effect else "heal"
            value = effect[kind]
            if isinstance(value, str):
                value = FORMULAS[value](actor.readings() if actor else NOBODY, target.readings())
            amount = max(half_up(value), 0)
            target.hp = max(target.hp - amount, 0) if kind == "damage" else min(target.hp + amount, target.max_hp)
            self.log.append((self.t, kind, target.id, amount, target.hp))
            if target.hp == 0:
                self.log.append((self.t, "death", target.id))
                target.statuses = []
                target.restat()

    def apply(self, id, actor, side, target):
        spec = self.content["statuses"][id]
        latest = {"by": actor, "side": side, "until": self.now + spec["duration_ms"]}
        for status in target.statuses:
            if status["spec"] is spec and spec["stacking"] == "refresh":
                status.update(latest)
                return
        self.applied += 1
        target.statuses.append({"spec": spec, "since": self.now, "age": self.applied, **latest})
        target.restat()

    def living(self):
        return [unit for unit in self.units if unit.hp > 0]

    def over(self):
        return len({unit.side for unit in self.living()}) < 2
