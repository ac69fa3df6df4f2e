"""Generated games with manual units, and random inputs for them."""

import copy
import random

from games import ManualInventor

import battlesim as bs


def manual_game(seed, with_ultimates=True):
    dice = random.Random(seed)
    game, request = ManualInventor(dice, with_ultimates).game()
    game["rules"]["time_limit_ms"] = min(game["rules"]["time_limit_ms"], 9000)
    manual = copy.deepcopy(request)
    manual["teams"][0]["manual"] = True
    manual["teams"][1]["manual"] = dice.choice([True, False, "ultimates"] if with_ultimates else [True, False])
    return bs.load_content(game), request, manual, dice


def give_a_random_input(live, dice, ids):
    side = dice.randint(0, 1)
    roll = dice.random()
    if roll < 0.15:
        live.order(side, dice.choice(ids), "ult", dice.choice([None, *ids]))
    elif roll < 0.25:
        live.swap(side, dice.choice(ids), dice.choice(ids))
    elif roll < 0.3:
        live.set_auto(side, dice.random() < 0.3)
    elif roll < 0.4:
        live.cast(side, "bolt", live.simulated_ms)
    elif roll < 0.405:
        live.surrender(side)
