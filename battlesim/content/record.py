"""What makes a request a record: its seed, and the content and the rules that it was fought under."""

from typing import Final

import attrs

from battlesim.content.request import Request
from battlesim.inputs.problems import Invalid

# It rises only to fix a wrong result. Records of earlier versions resolve under these rules.
RULES_VERSION: Final = 2


def pinned(request: Request, fingerprint: str, seed: int | str) -> Request:
    """The record of a fight that has not ended."""
    return attrs.evolve(request, fingerprint=fingerprint, rules_version=RULES_VERSION, digest=None, seed=seed)


def unpinned(request: Request) -> Request:
    """A record as a request that any version of the game may fight, on any seed."""
    return attrs.evolve(for_any_seed(request), fingerprint=None, rules_version=None, digest=None, seed=None)


def for_any_seed(request: Request) -> Request:
    """Without what players did at prompts, which fits only the fight in which they did it. The AI plays those turns.

    It also fires the ultimates of a side that has no orders left, since nobody else would.
    """
    orders = tuple(order for order in request.orders if order.prompt is None)
    surrender = None if request.surrender and request.surrender.prompt else request.surrender
    ordering = {order.side for order in orders}
    teams = tuple(team if side in ordering else team.automatic() for side, team in enumerate(request.teams))
    return attrs.evolve(request, teams=teams, choices=(), orders=orders, surrender=surrender)


def has_earlier_rules(record: Request) -> bool:
    return record.rules_version is not None and record.rules_version < RULES_VERSION


def rules_change(record: Request) -> str:
    return (
        f"the rules changed: the record has rules version {record.rules_version}, and this engine has {RULES_VERSION}"
    )


def other_content(pinned: str, current: str) -> str:
    return f"the record was made with content {pinned}, and this content is {current}"


def check_pins(request: Request, fingerprint: str) -> None:
    if request.fingerprint is not None and request.fingerprint != fingerprint:
        advice = 'To fight this version, remove "fingerprint" and "digest".'
        raise Invalid(f"{other_content(request.fingerprint, fingerprint)}. {advice}", "fingerprint")
    if request.rules_version is not None and request.rules_version > RULES_VERSION:
        message = f"the record was made under rules version {request.rules_version}, and this engine has"
        raise Invalid(f"{message} {RULES_VERSION}. Upgrade battlesim.", "rules_version")
