"""Matchmaking waits, estimated by simulating the queue."""

from battlesim.matchmaking.loading import load_queue
from battlesim.matchmaking.own_matcher import Waiting
from battlesim.matchmaking.questions import estimate_wait, players_needed, wait_by_population
from battlesim.matchmaking.results import Figures, PlayersNeeded, Wait
from battlesim.matchmaking.settings import Queue

__all__ = [
    "Figures",
    "PlayersNeeded",
    "Queue",
    "Wait",
    "Waiting",
    "estimate_wait",
    "load_queue",
    "players_needed",
    "wait_by_population",
]
