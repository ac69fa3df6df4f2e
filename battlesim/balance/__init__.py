"""The balance lab: who wins, how often, how sure that is, and what a change does."""

from battlesim.balance.campaign import Campaign, run_campaign
from battlesim.balance.league import League, round_robin
from battlesim.balance.matchup import win_rate
from battlesim.balance.patch import Patch, compare_content
from battlesim.balance.players import Players, compare_players
from battlesim.balance.results import Example, Length, SkillMeans, UnitMeans, WinRate
from battlesim.balance.roster import Ranking, Standing, rank_units
from battlesim.balance.solver import Solution, solve
from battlesim.balance.stress import Finding, Stress, stress
from battlesim.balance.teams import BestTeams, RankedTeam, best_team
from battlesim.balance.variation import vary
from battlesim.balance.weights import StatWeight, StatWeights, stat_weights

__all__ = [
    "BestTeams",
    "Campaign",
    "Example",
    "Finding",
    "League",
    "Length",
    "Patch",
    "Players",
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
    "compare_players",
    "rank_units",
    "round_robin",
    "run_campaign",
    "solve",
    "stat_weights",
    "stress",
    "vary",
    "win_rate",
]
