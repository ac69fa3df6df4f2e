"""Checking what a study is called with."""

from typing import Any

from battlesim import limits
from battlesim.errors import RequestError
from battlesim.inputs import checks
from battlesim.inputs.problems import Invalid, describe, shown

MOST_RUNS = 1_000_000_000
RUNS = checks.Whole(1, MOST_RUNS)
_SEED_CHARS = limits.ID_CHARS - 40  # a run's own seed is longer


def argument(name: str, value: object, check: checks.Check) -> Any:
    try:
        return check.read(value)
    except Invalid as invalid:
        raise RequestError(describe(invalid.under(name))) from None


def check_callable(name: str, value: object) -> None:
    """None passes too."""
    if value is not None and not callable(value):
        raise RequestError(f"{name}: expected a function, not {shown(value)}")


def study_seed(seed: object) -> str:
    text: str = argument("seed", argument("seed", seed, checks.Identifier()), checks.Text(_SEED_CHARS))
    return text
