"""A deterministic ATB battle-report engine for game servers."""

import importlib
from typing import Any

from battlesim.errors import BattlesimError, ContentError, ExtensionError, ReplayError, RequestError
from battlesim.kernel import simulation as _simulation

__version__ = "0.1.0"

COMPILED: bool = not _simulation.__file__.endswith(".py")

# These load on first use, so that a server that only fights never imports numpy or scipy.
_ON_DEMAND: dict[str, str] = {}

__all__ = [
    "COMPILED",
    "BattlesimError",
    "ContentError",
    "ExtensionError",
    "ReplayError",
    "RequestError",
]


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'battlesim' has no attribute {name!r}")
    return getattr(importlib.import_module(_ON_DEMAND[name]), name)
