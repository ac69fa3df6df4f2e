"""The balance lab: who wins, how often, how sure that is, and what a change does."""

from battlesim.balance.league import League, round_robin
from battlesim.balance.matchup import win_rate
from battlesim.balance.patch import Patch, compare_content
from battlesim.balance.results import Example, Length, SkillMeans, UnitMeans, WinRate
from battlesim.balance.roster import Ranking, Standing, rank_units
from battlesim.balance.solver import Solution, solve
from battlesim.balance.stress import Finding, Stress, stress
from battlesim.balance.teams import BestTeams, RankedTeam, best_team
from battlesim.balance.variation import vary
from battlesim.balance.weights import StatWeight, StatWeights, stat_weights

__all__ = [
    "BestTeams",
    "Example",
    "Finding",
    "League",
    "Length",
    "Patch",
    "RankedTeam",
    "Ranking",
    "SkillMeans",
    "Solution",
    "Standing",
    "StatWeight",
    "StatWeights",
    "Stress",
    "UnitMeans",
    "WinRate",
    "best_team",
    "compare_content",
    "rank_units",
    "round_robin",
    "solve",
    "stat_weights",
    "stress",
    "vary",
    "win_rate",
]
