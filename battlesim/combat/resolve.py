"""The public call: a request in, a result out."""

from collections.abc import Mapping
from typing import Any

from battlesim.combat.result import BattleResult
from battlesim.combat.runner import Runner
from battlesim.content.load import Content
from battlesim.content.request import Request, read_request
from battlesim.content.versions import version_for


def resolve_battle(
    content: Content, request: Request | Mapping[str, Any], *, seed: int | str | None = None, replay: bool = True
) -> BattleResult:
    """Fight a whole battle. `seed` overrides the request's, and `replay=False` skips recording."""
    checked = read_request(request)
    return Runner(version_for(content, checked), checked, seed, replay).finish()
