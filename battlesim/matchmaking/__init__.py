"""Matchmaking waits, estimated by simulating the queue."""

from battlesim.matchmaking.loading import load_queue, translate_queue
from battlesim.matchmaking.own_matcher import Waiting
from battlesim.matchmaking.questions import (
    estimate_wait,
    players_needed,
    rule_costs,
    wait_against_quality,
    wait_by_population,
)
from battlesim.matchmaking.results import Figures, PlayersNeeded, RuleCosts, Tradeoff, Wait
from battlesim.matchmaking.settings import Queue

__all__ = [
    "Figures",
    "PlayersNeeded",
    "Queue",
    "RuleCosts",
    "Tradeoff",
    "Wait",
    "Waiting",
    "estimate_wait",
    "load_queue",
    "players_needed",
    "rule_costs",
    "translate_queue",
    "wait_against_quality",
    "wait_by_population",
]
