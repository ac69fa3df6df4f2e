"""The work that runs in worker processes: everything that reads a request or runs a fight.

A worker keeps no battle. It fights one again from its inputs, so any worker can take any job.
"""

import json
import time
import zlib
from typing import Any, Final, NamedTuple

import msgpack

from battlesim.combat import verification
from battlesim.combat.resolve import prepare, prepare_live, read_request, resolve_battle
from battlesim.combat.result import BattleResult
from battlesim.content.load import Content
from battlesim.content.record import has_earlier_rules, pinned
from battlesim.content.request import Request, Surrender
from battlesim.errors import ExtensionError, ReplayError, RequestError
from battlesim.inputs.documents import load
from battlesim.live.inputs import Entry, Terms, beat_of, terms_of, with_inputs
from battlesim.live.reel import Reel
from battlesim.live.schedule import Schedule
from battlesim.live.state import Ending
from battlesim.server import settings, wire
from battlesim.server.bodies import Claim, Opening
from battlesim.server.failures import Failure

TOO_HEAVY: Final = "too_heavy"  # the code of a failure that only a light order gets

_AHEAD_S: Final = 0.02
_AHEAD_SEGMENTS: Final = 8


class Plan(NamedTuple):
    """A live battle as it was opened."""

    request: bytes  # JSON, with its seed and pins
    schedule: Schedule
    wait_for: tuple[int, ...] | None
    wait_s: float
    controls: tuple[int, ...]


class Inputs(NamedTuple):
    request: bytes
    casts: list[Entry]
    surrender: Surrender | None


class Order(NamedTuple):
    """Asks for a battle's segments from index `first`, and at least up to the count `needed`."""

    inputs: Inputs
    segment_ms: int
    first: int
    needed: int
    sent: int
    sent_crc: int
    light: bool = False  # give up on a fight that takes more than `settings.LIGHT_WORK`


class Footage(NamedTuple):
    segments: list[bytes]
    ending: Ending | None  # if the last of them is the final one
    fault: str  # why there can be no segment after these, unless a cast changes the fight


class Staged(NamedTuple):
    terms: Terms
    header: bytes
    footage: Footage
    repinned: bytes | None  # the plan's request under today's rules, if the battle began under earlier ones


def fight(content: Content, body: bytes, encoding: str, answer_encoding: str, replay: bool) -> bytes:
    request = load(wire.decode_map(body, encoding), Request, RequestError)[0]
    return wire.encode(_described(resolve_battle(content, request, replay=replay)), answer_encoding)


def verify(content: Content, body: bytes, encoding: str, answer_encoding: str) -> bytes:
    fields = wire.decode_map(body, encoding)
    claim = load(fields, Claim, RequestError)[0]
    try:
        checked, unreadable = verification.verify(content, claim.record, claim.replay), []
    except ReplayError as error:
        checked, unreadable = verification.verify(content, claim.record), error.problems
    # A winner of null is a claim too: that nobody won.
    claimed = [name for name in ("reason", "duration_ms") if getattr(claim, name) is not None]
    claimed += ["winner"] if "winner" in fields else []
    differences = [name for name in claimed if getattr(claim, name) != getattr(checked.result, name)]
    differences += ["replay"] if checked.difference or unreadable else []
    differences += ["digest"] if checked.digest_fault else []
    answer = {
        "matches": not differences,
        "differences": sorted(differences),
        "rules_changed": checked.rules_changed,
        "details": [*unreadable, *checked.lines],
        "result": _described(checked.result),
    }
    return wire.encode(answer, answer_encoding)


def plan(content: Content, body: bytes, encoding: str) -> tuple[Plan, int, Surrender | None]:
    """Check a call to open a battle. Gives its plan, and the speed and scripted surrender that it starts with."""
    opening = load(wire.decode_map(body, encoding), Opening, RequestError)[0]
    builder = prepare_live(content, opening.request, None)
    schedule = beat_of(opening.request, builder, opening.segment_ms, opening.push_at)
    if builder.fight.time_limit_ms >= schedule.segment_ms * settings.SEGMENTS:
        raise RequestError(
            f"segment_ms: a fight of {builder.fight.time_limit_ms:,} ms could pass the limit of "
            f"{settings.SEGMENTS:,} segments. Use longer ones, or a shorter time_limit_ms."
        )
    request = _stored(content, opening.request, builder.fight.seed)
    planned = Plan(request, schedule, opening.wait_for, opening.wait_s, opening.controls)
    return planned, opening.speed, opening.request.surrender


def stage(content: Content, order: Order) -> Staged:
    """Fight up to what is needed and a little further. Gives the battle's terms and header with the segments."""
    started_s = time.monotonic()
    record = _record(order.inputs)
    builder = prepare(content, record, None)
    terms = terms_of(record, builder, len(record.casts) - len(order.inputs.casts))
    reel = Reel(builder, order.segment_ms)
    fight = builder.fight
    if order.light:
        # The engine itself stops the fight, even in the middle of an action.
        fight.work_limit = fight.work_allowed = settings.LIGHT_WORK
    count, fault = _film(reel, order.needed, started_s)
    if order.light and fight.reason == "limit":
        raise Failure(TOO_HEAVY, [])
    repinned = None
    if has_earlier_rules(record) and (count >= order.sent or not fault):
        repinned = _stored(content, read_request(json.loads(order.inputs.request)), fight.seed)
    elif count < order.sent or crc_of(reel.frames[: order.sent]) != order.sent_crc:
        raise Failure("fight_failed", fault or "the fight no longer gives the segments that were sent")
    footage = Footage(reel.frames[order.first : count], None if fault else reel.ending(count), fault)
    return Staged(terms, reel.header, footage, repinned)


def film(content: Content, order: Order) -> Footage:
    return stage(content, order).footage


def conclude(content: Content, inputs: Inputs) -> bytes:
    return wire.encode(_described(resolve_battle(content, _record(inputs))), wire.MSGPACK)


def json_of(content: Content, packed: bytes) -> str:
    return wire.as_json(msgpack.unpackb(packed))


def crc_of(frames: list[bytes], crc: int = 0) -> int:
    for frame in frames:
        crc = zlib.crc32(frame, crc)
    return crc


def _film(reel: Reel, needed: int, started_s: float) -> tuple[int, str]:
    """How many segments were made, and any fault.

    Going on by a share of what was needed keeps the sum of the refights linear, and wastes little if a cast comes.
    """
    count = size = 0
    most = needed + max(needed // 2, _AHEAD_SEGMENTS)
    deadline_s = float("inf")
    while reel.ending(count) is None and count < most and time.monotonic() < deadline_s:
        try:
            reel.run(count + 1)
        except ExtensionError as error:
            return count, str(error)
        size += len(reel.frames[count])
        if count >= settings.SEGMENTS or size > settings.FRAME_BYTES:
            return count, f"the battle passed {settings.SEGMENTS:,} segments or {settings.FRAME_BYTES // 2**20} MiB"
        count += 1
        if count == needed:
            now_s = time.monotonic()
            deadline_s = now_s + max(now_s - started_s, _AHEAD_S)
    return count, ""


def _stored(content: Content, request: Request, seed: int | str) -> bytes:
    return wire.encode(pinned(request, content.fingerprint, seed).to_dict(), wire.JSON)


def _record(inputs: Inputs) -> Request:
    return with_inputs(read_request(json.loads(inputs.request)), inputs.casts, inputs.surrender)


def _described(result: BattleResult) -> dict[str, Any]:
    return result.to_dict() | {"record": result.record} | ({} if result.replay is None else {"replay": result.replay})
