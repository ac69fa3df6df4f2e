"""What makes a request a record: its seed, the content and rules that it was fought under, and how it came out."""

import hashlib
import json
import re
from typing import Any, Final

import attrs

from battlesim.combat.engine.fight import Fight
from battlesim.combat.engine.unit import Unit
from battlesim.content.request import Request
from battlesim.inputs.problems import Invalid

# It rises only to fix a wrong result. Records of earlier versions resolve under these rules.
RULES_VERSION: Final = 2

# A digest has three parts: of the rest of the record, of the outcome, and of those two.
_DIGEST: Final = re.compile(r"([0-9a-f]{12})-([0-9a-f]{16})-([0-9a-f]{4})")


def pinned(request: Request, fingerprint: str, seed: int | str) -> Request:
    """The record of a fight that has not ended."""
    return attrs.evolve(request, fingerprint=fingerprint, rules_version=RULES_VERSION, digest=None, seed=seed)


def digest_of(record: dict[str, Any], fight: Fight) -> str:
    """The digest that completes the record of a fight that has ended."""
    parts = _inputs_hash(record), _outcome_hash(fight)
    return "-".join((*parts, _hash(parts, 4)))


def has_earlier_rules(record: Request) -> bool:
    return record.rules_version is not None and record.rules_version < RULES_VERSION


def check_pins(request: Request, fingerprint: str) -> None:
    if request.fingerprint is not None and request.fingerprint != fingerprint:
        message = f"the record was made with content {request.fingerprint}, and this content is {fingerprint}"
        raise Invalid(message, "fingerprint")
    if request.rules_version is not None and request.rules_version > RULES_VERSION:
        message = f"the record was made under rules version {request.rules_version}, and this engine has"
        raise Invalid(f"{message} {RULES_VERSION}. Upgrade battlesim.", "rules_version")
    if request.digest is not None:
        _parts(request.digest)


def outcome_fault(request: Request, fight: Fight) -> str:
    """Why a fight that has ended is not the one that its record stands for, or "" if it is.

    A record that was edited, or given another seed, asks for a new fight and so stands for none.
    """
    if request.digest is None or str(request.seed) != str(fight.seed):
        return ""
    inputs, outcome = _parts(request.digest)
    if outcome == _outcome_hash(fight) or inputs != _inputs_hash(request.to_dict()):
        return ""
    if has_earlier_rules(request):
        return f"the fight comes out differently, since {rules_change(request)}"
    return (
        "the fight comes out differently than when the record was made. Either its numbers were rounded on the way "
        "(lua-cjson keeps 14 digits), or an extension changed without a new version"
    )


def rules_change(record: Request) -> str:
    return (
        f"the rules changed: the record has rules version {record.rules_version}, and this engine has {RULES_VERSION}"
    )


def _parts(digest: str) -> tuple[str, str]:
    found = _DIGEST.fullmatch(digest)
    if found is None or _hash((found[1], found[2]), 4) != found[3]:
        raise Invalid("this is damaged, or is not a record's digest. Remove it to fight without the check.", "digest")
    return found[1], found[2]


def _inputs_hash(record: dict[str, Any]) -> str:
    return _hash(_rounded({key: value for key, value in record.items() if key != "digest"}), 12)


def _rounded(value: Any) -> Any:
    """With numbers cut to the 14 digits that the least exact JSON encoders keep, so that rounding is not an edit."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return f"{value:.14g}" if type(value) in (int, float) else value


def _outcome_hash(fight: Fight) -> str:
    """Stored records depend on exactly these values, in this order. A new meter must stay out."""
    units = [_end_state(unit) for unit in (*(side.player for side in fight.sides), *fight.units)]
    return _hash([fight.winner, fight.reason, fight.playback_ms(), units], 16)


def _end_state(unit: Unit) -> list[Any]:
    meters = [unit.turns, unit.damage_dealt, unit.damage_taken, unit.overkill, unit.absorbed, unit.healing, unit.kills]
    uses = sorted((meter.id, meter.uses) for meter in (*unit.own_skills, *unit.other_meters) if meter.uses)
    return [unit.id, unit.hp, unit.max_hp, unit.pools, meters, uses]


def _hash(value: object, digits: int) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:digits]
