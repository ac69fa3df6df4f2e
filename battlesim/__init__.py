"""A deterministic ATB battle-report engine for game servers."""

import importlib
from typing import Any

from battlesim.combat.explanation import explain
from battlesim.combat.resolve import RULES_VERSION, resolve_battle
from battlesim.combat.result import BattleResult, UnitResult
from battlesim.content.extensions import Extension
from battlesim.content.load import STARTER, Content, load_content
from battlesim.content.request import Request, load_request
from battlesim.errors import BattlesimError, ContentError, ExtensionError, ReplayError, RequestError
from battlesim.kernel import simulation as _simulation
from battlesim.replay import Replay, read_frames, read_replay

__version__ = "0.1.0"

COMPILED: bool = not _simulation.__file__.endswith(".py")

# These load on first use, so that a server that only fights never imports numpy or scipy.
_ON_DEMAND: dict[str, str] = {}

__all__ = [
    "COMPILED",
    "RULES_VERSION",
    "STARTER",
    "BattleResult",
    "BattlesimError",
    "Content",
    "ContentError",
    "Extension",
    "ExtensionError",
    "Replay",
    "ReplayError",
    "Request",
    "RequestError",
    "UnitResult",
    "explain",
    "load_content",
    "load_request",
    "read_frames",
    "read_replay",
    "resolve_battle",
]


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'battlesim' has no attribute {name!r}")
    return getattr(importlib.import_module(_ON_DEMAND[name]), name)
