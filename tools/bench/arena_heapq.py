"""The arena's rules, and no others, written by hand on `heapq`. It keeps the same log as the SimPy model."""

import random
from heapq import heappop, heappush

import msgpack
from arena_simpy import (
    ACTION,
    ATTACK,
    BAR,
    DAMAGE,
    DEATH,
    DEFENCE,
    GAUGE,
    MAX_HP,
    SKILLS,
    STATUS,
    STATUS_END,
    TIME_LIMIT_MS,
    TURN,
)

SWEEP, VENOM, FROST = range(3)
TICK, THAW, READY = range(3)  # the kinds of event, in their order within an instant


class Fighter:
    __slots__ = ("gauge", "gauge_ms", "hp", "number", "plan", "rate", "ready_ms", "side")

    def __init__(self, number, side, speed):
        self.number = number
        self.side = side
        self.hp = MAX_HP
        self.rate = round(speed * 1000)
        self.gauge = self.gauge_ms = 0
        self.plan = 0  # the number of its READY event that still counts
        self.ready_ms = [0] * len(SKILLS)


class Arena:
    def __init__(self, request, seed):
        self.dice = random.Random(seed)
        self.log = []
        self.heap = []
        self.count = 0
        self.living = [
            [Fighter(100 * side + slot, side, unit["stats"]["speed"]) for slot, unit in enumerate(team["units"])]
            for side, team in enumerate(request["teams"])
        ]

    def run(self):
        heap, living = self.heap, self.living
        for unit in living[0] + living[1]:
            self.plan(unit, 0)
        while heap and living[0] and living[1]:
            now, kind, number, unit, ticks = heappop(heap)
            if now >= TIME_LIMIT_MS:
                return
            if unit.hp == 0:
                continue
            if kind == READY:
                if number == unit.plan:
                    self.act(unit, now)
            elif kind == THAW:
                self.log.append((STATUS_END, now, unit.number, FROST))
                self.change_rate(unit, now, 10_000)
            else:
                self.hurt(unit, now, 30, False)
                if ticks > 1:
                    self.schedule(now + 1000, TICK, unit, ticks - 1)
                else:
                    self.log.append((STATUS_END, now, unit.number, VENOM))

    def schedule(self, time, kind, unit, ticks=0):
        self.count += 1
        heappush(self.heap, (time, kind, self.count, unit, ticks))

    def plan(self, unit, now):
        wait = max(-((unit.gauge - BAR) // unit.rate), 0) if unit.rate > 0 else TIME_LIMIT_MS
        self.schedule(now + wait, READY, unit)
        unit.plan = self.count

    def act(self, unit, now):
        log, dice = self.log, self.dice
        unit.gauge += unit.rate * (now - unit.gauge_ms) - BAR
        unit.gauge_ms = now
        skill = 0
        while unit.ready_ms[skill] > now:
            skill += 1
        unit.ready_ms[skill] = now + SKILLS[skill][1]
        enemies = self.living[1 - unit.side]
        targets = enemies[:] if skill == SWEEP else [dice.choice(enemies)]
        power = ATTACK * 2 - DEFENCE if skill == SWEEP else ATTACK * 4 - DEFENCE * 2
        log.append((TURN, now, unit.number, unit.gauge))
        log.append((ACTION, now, unit.number, skill, [target.number for target in targets]))
        for target in targets:
            crit = dice.random() < 0.15
            self.hurt(target, now, int(power * (0.9 + 0.2 * dice.random()) * (1.5 if crit else 1) + 0.5), crit)
        if target.hp and skill in (VENOM, FROST):
            log.append((STATUS, now, target.number, skill, now + 3000))
            if skill == VENOM:
                self.schedule(now + 1000, TICK, target, 3)
            else:
                self.change_rate(target, now, -10_000)
                self.schedule(now + 3000, THAW, target)
        self.plan(unit, now)

    def hurt(self, unit, now, amount, crit):
        unit.hp = max(unit.hp - amount, 0)
        self.log.append((DAMAGE, now, unit.number, amount, unit.hp, crit))
        if unit.hp == 0:
            self.log.append((DEATH, now, unit.number))
            self.living[unit.side].remove(unit)

    def change_rate(self, unit, now, change):
        unit.gauge += max(unit.rate, 0) * (now - unit.gauge_ms)
        unit.gauge_ms = now
        unit.rate += change
        self.log.append((GAUGE, now, unit.number, unit.gauge, unit.rate))
        self.plan(unit, now)


def fight(request, seed):
    """The packed log of one fight."""
    arena = Arena(request, seed)
    arena.run()
    return msgpack.packb(arena.log)
