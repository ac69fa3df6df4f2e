"""Tests as data: small battles with forced rolls, and what must happen in them."""

from battlesim.scenarios.results import Fought, Mismatch, ScenarioResult
from battlesim.scenarios.running import run_scenarios

__all__ = ["Fought", "Mismatch", "ScenarioResult", "run_scenarios"]
