"""What the player knows at one moment, and the moves that are open to them. It reads frames, as a client does."""

import attrs

import battlesim as bs
from battlesim.replay.records import Cost, SkillOption, SpellButton, UltimateButton, UnitState

_WHY_NOT = {"blocked": "blocked", "cost": "cannot pay", "no_target": "no target", "condition": "condition not met"}


@attrs.frozen
class Move:
    """A skill for this turn, an ultimate or a spell."""

    key: str  # what the player types
    kind: str  # "skill", "ultimate" or "spell"
    id: str
    name: str
    unit: str  # who uses it; "" for a spell
    price: str
    why_not: str  # "" if it is available
    targets: tuple[str, ...]
    redirects: tuple[str, ...] = ()


class View:
    def __init__(self, live: bs.LiveBattle, side: int, from_ms: int) -> None:
        self.side = side
        self.prompt = live.prompt
        self.replay = bs.read_frames(live.catch_up(from_ms, side))
        self.state = self.replay.state_at(live.simulated_ms)
        self._names = {(entry.kind, entry.id): entry.name or entry.id for entry in self.replay.header.definitions}
        spells = () if live.rules.commanded[side] else self.replay.header.sides[side].spells
        buttons = [(unit, button) for unit in self.units(side, "alive") for button in unit.ultimates]
        self.moves = [
            *(self._skill(f"{n}", option) for n, option in enumerate(self.prompt.skills if self.prompt else (), 1)),
            *(self._ultimate(f"u{n}", unit, button) for n, (unit, button) in enumerate(buttons, 1)),
            *(self._spell(f"s{n}", button) for n, button in enumerate(spells, 1)),
        ]

    def units(self, side: int, *lives: str) -> list[UnitState]:
        units = [unit for unit in self.state.units.values() if unit.side == side and unit.life in lives]
        return sorted(units, key=lambda unit: (unit.life == "bench", unit.slot))

    def name(self, kind: str, id: str) -> str:
        return self._names.get((kind, id), id)

    def unit_name(self, id: str) -> str:
        unit = self.state.units[id]
        return unit.name or self.name("template", unit.template)

    def reserves(self) -> list[UnitState]:
        return [unit for unit in self.units(self.side, "bench") if unit.hp]

    def why_no_swap(self) -> str:
        wait = _waiting(self.state.sides[self.side].swap_ready_ms - self.state.battle_ms, 0)
        return wait if self.reserves() else "no reserves"

    def can_order(self) -> bool:
        return not self.why_no_swap() or any(not move.why_not for move in self.moves)

    def coming_turns(self) -> list[str]:
        """The units in the order in which their gauges fill, if nothing changes their speed."""
        filling = [unit for unit in self.state.units.values() if unit.alive and unit.rate and not unit.windup]
        return [unit.id for unit in sorted(filling, key=lambda unit: (self.replay.header.bar - unit.gauge) / unit.rate)]

    def _skill(self, key: str, option: SkillOption) -> Move:
        assert self.prompt is not None
        wait = _waiting(option.cooldown_ms, option.cooldown_turns)
        why_not = wait if option.reason == "cooldown" else _WHY_NOT.get(option.reason, "")
        name, price = self.name("skill", option.skill), self._price(option.costs)
        return Move(
            key, "skill", option.skill, name, self.prompt.unit, price, why_not, option.targets, option.redirects
        )

    def _ultimate(self, key: str, unit: UnitState, button: UltimateButton) -> Move:
        pools = {pool.pool: pool.value for pool in (*unit.pools, *self.state.sides[self.side].pools)}
        affordable = all(
            cost.amount <= (pools.get(cost.pool, 0) if cost.pool else unit.hp - 1) for cost in button.costs
        )
        wait = _waiting(button.ready_ms - self.state.battle_ms, button.turns)
        why_not = _WHY_NOT["blocked"] if button.blocked else wait or ("" if affordable else _WHY_NOT["cost"])
        name, price = self.name("skill", button.skill), self._price(button.costs)
        return Move(key, "ultimate", button.skill, name, unit.id, price, why_not, self._aimed_at(button.aim))

    def _spell(self, key: str, button: SpellButton) -> Move:
        casts = [cast for cast in self.state.casts if (cast.side, cast.spell) == (self.side, button.spell)]
        latest = max(casts, key=lambda cast: cast.at_ms, default=None)
        charges = button.charges if latest is None else latest.charges
        wait = _waiting(latest.ready_at_ms - self.state.t, 0) if latest else ""
        price = f"{seconds(button.cast_ms)} to cast" + f", {charges} left" * (charges >= 0)
        name, why_not = self.name("spell", button.spell), wait if charges else "no charges"
        return Move(key, "spell", button.spell, name, "", price, why_not, self._aimed_at(button.aim))

    def _aimed_at(self, aim: str) -> tuple[str, ...]:
        """The dead are included, since only the engine knows whether it revives."""
        sides = {"enemy": [1 - self.side], "ally": [self.side], "anyone": [0, 1]}.get(aim, [])
        return tuple(unit.id for side in sides for unit in self.units(side, "alive", "dead"))

    def _price(self, costs: tuple[Cost, ...]) -> str:
        return ", ".join(f"{cost.amount:,} {self.name('pool', cost.pool) if cost.pool else 'hp'}" for cost in costs)


def seconds(ms: int) -> str:
    return f"{-(-ms // 100) / 10:g} s"


def _waiting(ms: int, turns: int) -> str:
    left = [seconds(ms)] * (ms > 0) + [f"{turns} turn{'s' * (turns > 1)}"] * (turns > 0)
    return f"ready in {' and '.join(left)}" if left else ""
