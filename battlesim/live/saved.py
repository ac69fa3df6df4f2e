"""The format of `LiveBattle.save()`: JSON that holds a battle's inputs and nothing of its state."""

import json
from typing import Annotated, Final

import attrs

from battlesim import limits
from battlesim.content.request import Request
from battlesim.errors import RequestError
from battlesim.inputs import checks
from battlesim.inputs.problems import Invalid, shown
from battlesim.inputs.structure import Count, structure, unstructure
from battlesim.live.schedule import PushAt, SegmentLength

FORMAT: Final = 1


@attrs.frozen(kw_only=True)
class Saved:
    saved_battle: int  # the format's version
    segment_ms: SegmentLength
    push_at: PushAt
    segments: Annotated[int, checks.Whole(0)]  # how many have gone out
    record: Request
    keys: Annotated[tuple[str, ...], Count(0, limits.CASTS)]  # of the live casts, which end the record's; "" for none

    def __attrs_post_init__(self) -> None:
        record = self.record
        if record.seed is None or record.fingerprint is None or record.rules_version is None:
            raise Invalid("needs its seed, fingerprint and rules_version", "record")
        if len(self.keys) > len(record.casts):
            raise Invalid("has more items than the record has casts", "keys")


def write_saved(saved: Saved) -> bytes:
    return json.dumps(unstructure(saved), separators=(",", ":")).encode()


def read_saved(data: object) -> Saved:
    if not isinstance(data, bytes | bytearray | memoryview | str):
        raise RequestError(f"expected what LiveBattle.save returns, not {shown(data)}")
    try:
        fields = json.loads(bytes(data) if isinstance(data, memoryview) else data)
    except (ValueError, RecursionError):
        raise RequestError("not a saved battle, or one that is damaged or cut short: it is not valid JSON") from None
    version = fields.get("saved_battle") if isinstance(fields, dict) else None
    if type(version) is not int or version < 1:
        raise RequestError('not a saved battle: it has no version in the field "saved_battle"')
    if version > FORMAT:
        raise RequestError(
            f"the saved battle has format {shown(version)} and this battlesim reads {FORMAT}. Upgrade battlesim."
        )
    return structure(fields, Saved, RequestError)
