"""The arena's rules, and no others, as a SimPy model: the simulator that a studio would write by hand."""

import random

import msgpack
import simpy

BAR = 2000 * 100_000
MAX_HP, ATTACK, DEFENCE = 3000, 60, 30
TIME_LIMIT_MS = 300_000
SKILLS = (("sweep", 12_000), ("venom", 6000), ("frost", 6000), ("strike", 0))
TURN, ACTION, DAMAGE, DEATH, STATUS, STATUS_END, GAUGE = range(7)


class Fighter:
    def __init__(self, arena, number, side, speed):
        self.arena = arena
        self.number = number
        self.side = side
        self.hp = MAX_HP
        self.rate = round(speed * 1000)
        self.gauge = 0
        self.gauge_ms = 0
        self.ready_ms = [0] * len(SKILLS)
        self.process = arena.env.process(self.live())

    def live(self):
        env = self.arena.env
        while self.hp > 0:
            try:
                yield env.timeout(max(-((self.gauge - BAR) // self.rate), 0) if self.rate > 0 else TIME_LIMIT_MS)
            except simpy.Interrupt:
                continue  # the speed changed, so the wait is worked out again
            if self.hp > 0 and not self.arena.over.triggered:
                self.fill()
                self.gauge -= BAR
                self.act()

    def fill(self):
        now = self.arena.env.now
        self.gauge += max(self.rate, 0) * (now - self.gauge_ms)
        self.gauge_ms = now

    def act(self):
        arena = self.arena
        now = arena.env.now
        index = next(index for index, ready_ms in enumerate(self.ready_ms) if ready_ms <= now)
        skill, cooldown_ms = SKILLS[index]
        self.ready_ms[index] = now + cooldown_ms
        enemies = arena.living[1 - self.side]
        targets = enemies[:] if skill == "sweep" else [arena.dice.choice(enemies)]
        power = ATTACK * 2 - DEFENCE if skill == "sweep" else ATTACK * 4 - DEFENCE * 2
        arena.log.append((TURN, now, self.number, self.gauge))
        arena.log.append((ACTION, now, self.number, index, [target.number for target in targets]))
        for target in targets:
            crit = arena.dice.random() < 0.15
            target.hurt(int(power * (0.9 + 0.2 * arena.dice.random()) * (1.5 if crit else 1) + 0.5), crit)
        if targets[0].hp > 0 and skill in ("venom", "frost"):
            arena.log.append((STATUS, now, targets[0].number, index, now + 3000))
            arena.env.process(targets[0].poisoned() if skill == "venom" else targets[0].slowed())

    def hurt(self, amount, crit):
        arena = self.arena
        self.hp = max(self.hp - amount, 0)
        arena.log.append((DAMAGE, arena.env.now, self.number, amount, self.hp, crit))
        if self.hp == 0:
            arena.log.append((DEATH, arena.env.now, self.number))
            arena.living[self.side].remove(self)
            if not arena.living[self.side] and not arena.over.triggered:
                arena.over.succeed()

    def poisoned(self):
        for _ in range(3):
            yield self.arena.env.timeout(1000)
            if self.hp == 0:
                return
            self.hurt(30, False)
        self.arena.log.append((STATUS_END, self.arena.env.now, self.number, 1))

    def slowed(self):
        self.change_rate(-10_000)
        yield self.arena.env.timeout(3000)
        if self.hp > 0:
            self.arena.log.append((STATUS_END, self.arena.env.now, self.number, 2))
            self.change_rate(10_000)

    def change_rate(self, change):
        if self.hp > 0:
            self.fill()
            self.rate += change
            self.arena.log.append((GAUGE, self.arena.env.now, self.number, self.gauge, self.rate))
            self.process.interrupt()


class Arena:
    def __init__(self, request, seed):
        self.env = simpy.Environment()
        self.dice = random.Random(seed)
        self.log = []
        self.over = self.env.event()
        self.living = [
            [Fighter(self, 100 * side + slot, side, unit["stats"]["speed"]) for slot, unit in enumerate(team["units"])]
            for side, team in enumerate(request["teams"])
        ]


def fight(request, seed):
    """The packed log of one fight."""
    arena = Arena(request, seed)
    arena.env.run(arena.over | arena.env.timeout(TIME_LIMIT_MS))
    return msgpack.packb(arena.log)


def work_in(packed):
    """How many actions, hits and statuses a log holds."""
    kinds = [entry[0] for entry in msgpack.unpackb(packed)]
    return kinds.count(ACTION), kinds.count(DAMAGE), kinds.count(STATUS)
