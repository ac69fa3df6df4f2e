"""The search for the best team: its cost for 5 of 60 heroes, and its answer beside a full enumeration.

python tools/bench/best_team.py [--quick] [--only large|small]
"""

import argparse
import itertools
import time

import battlesim as bs
from battlesim.balance import best_team
from battlesim.kernel import Seed

STARTER = bs.load_content()
HEROES = [id for id, unit in STARTER.game.units.items() if "hero" in unit.tags]
PAIR = {"spark", "tinder"}


def sixty_heroes():
    """58 variants of the starter heroes, and two units that are the weakest alone and the strongest together."""
    game, dice = STARTER.to_data(), Seed("roster").stream("stats")
    for number in range(58):
        model = HEROES[number % len(HEROES)]
        stats = STARTER.game.units[model].stats
        varied = {stat: round(stats.get(stat, 100) * (0.85 + 0.3 * dice.random())) for stat in ("max_hp", "atk")}
        game["units"][f"{model}_{number}"] = game["units"][model] | {"tags": ["pool"], "stats": stats | varied}
    game["stats"] = game["stats"] | {"heat": 0}
    game["statuses"]["kindled"] = {"add": {"heat": 1}}
    game["skills"]["kindle"] = {"target": "allies", "effects": [{"apply": "kindled"}]}
    game["skills"]["flare"] = {"target": "enemies", "effects": [{"damage": "a.heat > 0 ? 400 : 10"}]}
    for id, skill, speed in ("spark", "kindle", 110), ("tinder", "flare", 100):
        stats = {"max_hp": 1400, "speed": speed}
        game["units"][id] = {"tags": ["pool"], "row": "back", "stats": stats, "skills": [skill]}
    return bs.load_content(game)


def battle(ours, theirs, strength):
    def stronger(id):
        return {stat: strength * STARTER.game.units[id].stats.get(stat, 100) for stat in ("max_hp", "atk")}

    enemies = [{"template": id, "stats": stronger(id)} for id in theirs]
    return {"teams": [{"units": [{"template": id} for id in ours]}, {"units": enemies}]}


def large(options):
    content = sixty_heroes()
    request = battle(HEROES[:5], ["aurelle", "quillon", "vesk", "nerith", "oduin"], 1.35)
    started = time.process_time()
    found = best_team(content, request, "pool", workers=1, **options)
    spent_s, first = time.process_time() - started, found.teams[0]
    fights = found.search_fights + found.runs * len(found.teams)
    print(f"5 of {len(found.roster)}: {spent_s:.0f} s of CPU, {fights:,} fights, {found.tried:,} of {found.possible:,}")
    print(f"  {', '.join(first.units)}: {first.wins:.1%}; it has the pair: {PAIR.issubset(first.units)}")
    return content, request, found


def small(count, screen_runs, exact_runs, seeds, options):
    """Every order of every three heroes gets `screen_runs` fights, and the best 12 then get `exact_runs`."""
    roster, enemies = HEROES[:count], ["aurelle", "vesk", "oduin"]
    exact = {}

    def score(team, runs):
        return bs.win_rate(STARTER, battle(team, enemies, 1.05), runs=runs, seed=f"all {runs}", workers=1).score.value

    def exact_score(team):
        if team not in exact:
            exact[team] = score(team, exact_runs)
        return exact[team]

    teams = sorted(itertools.permutations(roster, 3), key=lambda team: -score(team, screen_runs))
    best = max(teams[:12], key=exact_score)
    print(f"3 of {count}, all {len(teams)} line-ups: the best is {', '.join(best)}, at {exact[best]:.1%}")
    for seed in range(1, seeds + 1):
        found = best_team(STARTER, battle(roster[:3], enemies, 1.05), roster, top=1, seed=seed, workers=1, **options)
        team = found.teams[0].units
        short = 100 * (exact[best] - exact_score(team))
        print(f"  seed {seed}: {', '.join(team)}, {short:.1f} points short, after {found.search_fights:,} fights")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run, whose figures mean little")
    parser.add_argument("--only", choices=["large", "small"])
    arguments = parser.parse_args()
    options = {"runs": 10, "budget": 200} if arguments.quick else {}
    print("compiled" if bs.COMPILED else "interpreted")
    if arguments.only != "small":
        large(options)
    if arguments.only != "large":
        small(*((4, 2, 10, 1) if arguments.quick else (8, 300, 10_000, 5)), options)


if __name__ == "__main__":
    main()
