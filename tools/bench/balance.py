"""The balance lab beside a bare loop of the same fights, its gain from a second worker, its memory, and pairing.

python tools/bench/balance.py [--quick]
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import battlesim as bs
from battlesim.balance import compare_content, vary

ARENA = Path(__file__).with_name("arena")
SKIRMISH = bs.STARTER / "battles" / "skirmish.yaml"

# A short fight with very many lengths, which is the hardest case for the table of them.
MEMORY = """
import resource, sys
import battlesim as bs
game = {
    "rules": {"hit_chance": 0.3, "start_gauge": "roll(0, 9999) / 10000"},
    "skills": {"shot": {"target": "first_enemy", "effects": [{"damage": 10}]}},
    "units": {"duellist": {"stats": {"max_hp": 10, "speed": 100}, "skills": ["shot"]}},
}
bs.win_rate(game, {"teams": [{"units": [{"template": "duellist"}]}] * 2}, runs=int(sys.argv[1]), workers=1)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def bare_loop(content, request, runs):
    wins = 0
    for index in range(runs):
        wins += bs.resolve_battle(content, request, seed=f"1/{index}", replay=False).winner == 0
    return wins


def in_lab(content, request, runs, workers=1):
    return round(bs.win_rate(content, request, runs=runs, workers=workers).value * runs)


def timed(function, *arguments, clock=time.process_time):
    started = clock()
    wins = function(*arguments)
    return clock() - started, wins


def runs_in(seconds, content, request):
    return max(round(200 * seconds / timed(bare_loop, content, request, 200)[0]), 2)


def overhead(name, content, request, seconds, rounds):
    in_lab(content, request, 2)  # imports are not part of the rate
    runs = runs_in(seconds, content, request)
    pairs = [[timed(way, content, request, runs) for way in (bare_loop, in_lab)] for _ in range(rounds)]
    assert len({wins for pair in pairs for _, wins in pair}) == 1
    bare_s, lab_s = (min(seconds for seconds, _ in side) for side in zip(*pairs, strict=True))
    print(f"{name}: {runs / lab_s:,.0f} fights a second on one worker, {bare_s / lab_s:.0%} of a bare loop")


def scaling(content, request, seconds):
    runs = runs_in(seconds, content, request)
    (one_s, wins), (two_s, same) = (
        timed(in_lab, content, request, runs, workers, clock=time.perf_counter) for workers in (1, 2)
    )
    assert wins == same
    print(f"two workers: {one_s / two_s:.2f}× one on {runs:,} fights, with the time to start them")


def memory(runs):
    few, many = (float(subprocess.check_output([sys.executable, "-c", MEMORY, str(n)])) for n in (runs // 10, runs))
    print(f"peak memory: {few:.1f} MiB for {runs // 10:,} fights, {many:.1f} MiB for {runs:,}")


def pairing(name, content, request, unit, runs):
    attack = content.game.units[unit].stats["atk"]
    for share in 0.01, 0.1:
        new, _ = vary(content, request, {f"units.{unit}.stats.atk": attack * (1 + share)})
        patch = compare_content(new, content, request, runs=runs)
        print(f"{name}, {share:.0%} more atk for one unit: pairing narrows the interval {patch.narrowing:.1f}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run, whose figures mean little")
    quick = parser.parse_args().quick
    print("compiled" if bs.COMPILED else "interpreted")
    starter, skirmish = bs.load_content(), bs.load_request(SKIRMISH)
    battles = {
        "arena": (bs.load_content(ARENA / "content.yaml"), bs.load_request(ARENA / "battle.yaml")),
        "starter duel": (starter, bs.load_request(SKIRMISH.with_name("duel.yaml"))),
        "starter skirmish": (starter, skirmish),
    }
    for name, battle in battles.items():
        overhead(name, *battle, *((0.1, 1) if quick else (1.5, 5)))
    scaling(starter, skirmish, 0.3 if quick else 25)
    memory(2_000 if quick else 1_000_000)
    pairing("starter skirmish", starter, skirmish, "korrag", 20 if quick else 5_000)


if __name__ == "__main__":
    main()
