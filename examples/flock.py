"""Does it matter whether a flock's birds move one after another or all at once? A paired study on a torus."""

import argparse
import json
from collections.abc import Sequence
from functools import partial
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from battlesim.kernel import Activation, Job, Probe, Seed, Simulation, Stream
from battlesim.lab import Workers, replicate
from battlesim.lab.paired import compare_paired
from battlesim.lab.series import after_burn_in, convergence

BIRDS = 24
SIZE = 24.0  # of the torus, in the distance that a bird flies in one step
SIGHT = 5.0
ELBOW_ROOM = 2.0
SEPARATION, ALIGNMENT, COHESION, NOISE = 0.3, 0.6, 0.05, 0.25
STEPS = 400
SAMPLE_EVERY = 4
BURN_IN_STEPS = 200
SEEDS = 20
UPDATES = ("in_place", "all_at_once")


class Bird(NamedTuple):
    x: float
    y: float
    vx: float
    vy: float


def flown(x: float, y: float, vx: float, vy: float) -> Bird:
    """A bird after one step in this direction."""
    speed = sqrt(vx * vx + vy * vy)
    vx, vy = vx / speed, vy / speed
    # Twice, since a tiny negative number wraps to SIZE itself.
    return Bird((x + vx) % SIZE % SIZE, (y + vy) % SIZE % SIZE, vx, vy)


def steer(bird: Bird, others: Sequence[Bird], gust_x: float, gust_y: float) -> Bird:
    """Away from those too near, along with those in sight, and towards their middle."""
    x, y, vx, vy = bird
    pull_x = pull_y = 0.0
    seen = 0
    for other_x, other_y, other_vx, other_vy in others:
        dx = (other_x - x + SIZE / 2) % SIZE - SIZE / 2
        dy = (other_y - y + SIZE / 2) % SIZE - SIZE / 2
        distance = sqrt(dx * dx + dy * dy)
        if distance <= SIGHT:
            seen += 1
            pull_x += ALIGNMENT * other_vx + COHESION * dx
            pull_y += ALIGNMENT * other_vy + COHESION * dy
            if 0 < distance < ELBOW_ROOM:
                push = SEPARATION * (1 / distance - 1 / ELBOW_ROOM)
                vx -= push * dx
                vy -= push * dy
    return flown(x, y, vx + pull_x / max(seen, 1) + gust_x, vy + pull_y / max(seen, 1) + gust_y)


def tree_of(birds: Sequence[Bird]) -> KDTree:
    return KDTree([(bird.x, bird.y) for bird in birds], boxsize=SIZE)


def move(birds: list[Bird], activation: Activation, wind: Stream) -> None:
    # In place, a neighbour may have flown one step since the tree was built, so the search reaches that much further.
    tree = tree_of(birds)
    near = tree.query_ball_point(tree.data, SIGHT + 1.001, return_sorted=True)

    def rule(index: int, flock: Sequence[Bird]) -> Bird:
        others = [flock[other] for other in near[index] if other != index]
        return steer(flock[index], others, NOISE * (2 * wind.random() - 1), NOISE * (2 * wind.random() - 1))

    activation.apply(birds, rule)


def measure(birds: Sequence[Bird]) -> dict[str, float]:
    tree = tree_of(birds)
    vx, vy = fmean(bird.vx for bird in birds), fmean(bird.vy for bird in birds)
    return {
        "polarisation": sqrt(vx * vx + vy * vy),
        "nearest_neighbour": fmean(tree.query(tree.data, k=2)[0][:, 1]),
        "clusters": connected_components(tree.sparse_distance_matrix(tree, SIGHT, output_type="coo_matrix"))[0],
    }


def fly(update: str, seed: int | str) -> dict[str, list[float]]:
    """Each measure's series in one run. On one seed, both ways to update get the same start and the same gusts."""
    start = Seed(seed).stream("start")
    birds = [
        flown(SIZE * start.random(), SIZE * start.random(), start.random() - 0.5, start.random() - 0.5)
        for _ in range(BIRDS)
    ]
    sim = Simulation()
    Job("move", period=1, phase=1).start(sim, move, birds, Activation(update=update), Seed(seed).stream("wind"))
    probe = Probe(sim, lambda: measure(birds), period=SAMPLE_EVERY)
    sim.run(until=STEPS)
    return {name: [sample[name] for sample in probe.values] for name in probe.values[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    options = parser.parse_args()
    with Workers() as workers:
        runs = {way: list(replicate(partial(fly, way), options.seed, SEEDS, workers=workers)) for way in UPDATES}

    measures = {}
    lines = [f"{SEEDS} seeds of {STEPS} steps, the first {BURN_IN_STEPS} left out. Means with 95% intervals."]
    for name in runs["in_place"][0]:
        series = {way: [run[name] for run in runs[way]] for way in UPDATES}
        checks = {way: convergence(series[way]) for way in UPDATES}
        means = [[fmean(after_burn_in(one, BURN_IN_STEPS // SAMPLE_EVERY)) for one in series[way]] for way in UPDATES]
        paired = compare_paired(*means)
        estimates = dict(zip(UPDATES, (paired.new, paired.old), strict=True))
        measures[name] = {
            **{way: {**estimates[way].to_data(), "convergence": checks[way].to_data()} for way in UPDATES},
            "difference": paired.difference.to_data(),
            "verdict": paired.verdict,
        }
        lines += ["", name, *(f"  {way:<12} {estimates[way]:.4f}  {checks[way].verdict}" for way in UPDATES)]
        lines.append(f"  {'difference':<12} {paired.difference:.4f}  in place is: {paired.verdict}")
    result = {"seeds": SEEDS, "steps": STEPS, "burn_in_steps": BURN_IN_STEPS, "measures": measures}
    print(json.dumps(result, indent=2) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
