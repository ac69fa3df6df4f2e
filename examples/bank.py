"""How long do a bank's customers wait? Two counters, a customer every 3 minutes, service of 1 to 10, for 8 hours."""

import argparse
import json
from collections import deque
from collections.abc import Callable
from statistics import fmean

from battlesim.kernel import Seed, Simulation
from battlesim.kernel.distributions import whole
from battlesim.lab import mean_of, replicate_until

OPEN_MIN = 8 * 60
PRECISION = 0.02


class Bank:
    """One line for all the counters. `gap()` and `service()` give the next time between arrivals, and at a counter."""

    def __init__(self, sim: Simulation, counters: int, gap: Callable[[], int], service: Callable[[], int]) -> None:
        self.sim = sim
        self.free = counters
        self.gap = gap
        self.service = service
        self.line: deque[int] = deque()  # when each waiting customer arrived
        self.waits: list[int] = []
        sim.at(0, self.arrive)

    def arrive(self) -> None:
        self.sim.after(self.gap(), self.arrive)
        self.line.append(self.sim.now)
        self.serve()

    def leave(self) -> None:
        self.free += 1
        self.serve()

    def serve(self) -> None:
        if self.free and self.line:
            self.free -= 1
            self.waits.append(self.sim.now - self.line.popleft())
            self.sim.after(self.service(), self.leave)


def day(seed: int | str) -> float:
    """The mean wait in minutes of those whose service began before closing."""
    sim = Simulation()
    stream = Seed(seed).stream("service")
    bank = Bank(sim, counters=2, gap=lambda: 3, service=lambda: whole(stream, 1, 10))
    sim.run(until=OPEN_MIN)
    return fmean(bank.waits)


def shortfall(days: list[float]) -> float:
    wait = mean_of(days)
    return wait.half_width / (PRECISION * wait.value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    options = parser.parse_args()
    days = replicate_until(day, options.seed, shortfall, fewest=200, most=50_000, batch=100).results
    wait = mean_of(days)
    if options.json:
        print(json.dumps({"mean_wait_min": wait.to_data(), "days": len(days), "seed": options.seed}, indent=2))
    else:
        print(f"Mean wait in minutes, with its 95% interval over {len(days):,} days: {wait:.2f}")


if __name__ == "__main__":
    main()
