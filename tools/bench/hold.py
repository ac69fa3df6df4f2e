"""The kernel beside SimPy on the hold model: every event that fires schedules one more, so the queue keeps its size.

Each model is ordinary interpreted Python and takes the same delays from one list. The ratio is against SimPy's faster
form. Run it on an installed, compiled battlesim: python tools/bench/hold.py
"""

import argparse
import gc
import random
import time
from collections.abc import Callable, Iterator
from itertools import cycle

import simpy

import battlesim
from battlesim.kernel import Simulation

MEAN_DELAY = 1_000_000
TARGET = 2.0

Run = Callable[[int], tuple[int, int]]  # runs until a time; gives the events fired and the sum of their times


def on_kernel(pending: int, delays: Iterator[int]) -> Run:
    sim = Simulation()
    fired = checksum = 0

    def hold() -> None:
        nonlocal fired, checksum
        fired += 1
        checksum += sim.now
        sim.after(next(delays), hold)

    def run(until: int) -> tuple[int, int]:
        sim.run(until)
        return fired, checksum

    for _ in range(pending):
        sim.after(next(delays), hold)
    return run


def on_simpy_processes(pending: int, delays: Iterator[int]) -> Run:
    env = simpy.Environment()
    fired = checksum = 0

    def hold() -> Iterator[simpy.Event]:
        nonlocal fired, checksum
        while True:
            yield env.timeout(next(delays))
            fired += 1
            checksum += env.now

    def run(until: int) -> tuple[int, int]:
        env.run(until)
        return fired, checksum

    for _ in range(pending):
        env.process(hold())
    return run


def on_simpy_callbacks(pending: int, delays: Iterator[int]) -> Run:
    env = simpy.Environment()
    fired = checksum = 0

    def hold(event: simpy.Event) -> None:
        nonlocal fired, checksum
        fired += 1
        checksum += env.now
        env.timeout(next(delays)).callbacks.append(hold)

    def run(until: int) -> tuple[int, int]:
        env.run(until)
        return fired, checksum

    for _ in range(pending):
        env.timeout(next(delays)).callbacks.append(hold)
    return run


MODELS = {"battlesim": on_kernel, "SimPy processes": on_simpy_processes, "SimPy callbacks": on_simpy_callbacks}


def rates(pending: int, events: int, repeats: int, delays: list[int]) -> dict[str, float]:
    """Each model's best events a second. Filling the queue and one mean delay of warm-up are not timed."""
    best = dict.fromkeys(MODELS, 0.0)
    work = set()
    for _ in range(repeats):
        for name, model in MODELS.items():
            run = model(pending, cycle(delays))
            warm, _ = run(MEAN_DELAY)
            gc.collect()
            started = time.process_time()
            fired, checksum = run(MEAN_DELAY + events * MEAN_DELAY // pending)
            best[name] = max(best[name], (fired - warm) / (time.process_time() - started))
            work.add((fired, checksum))
            del run
    if len(work) != 1:
        raise SystemExit(f"the models did different work: {sorted(work)}")
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run, with a smaller large queue")
    quick = parser.parse_args().quick
    source = random.Random(1)
    delays = [1 + int(source.expovariate(1 / MEAN_DELAY)) for _ in range(100_003)]
    print(f"battlesim {'compiled' if battlesim.COMPILED else 'INTERPRETED'}, SimPy {simpy.__version__}")
    for pending in (100, 10_000 if quick else 100_000):
        best = rates(pending, 30_000 if quick else 400_000, 1 if quick else 5, delays)
        figures = ", ".join(f"{name} {rate:,.0f}" for name, rate in best.items())
        ratio = best.pop("battlesim") / max(best.values())
        print(f"{pending:,} pending: {ratio:.2f}× SimPy (target {TARGET:g}×). Events a second: {figures}")


if __name__ == "__main__":
    main()
