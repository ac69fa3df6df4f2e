"""The public call: a request in, a result out."""

import secrets
from collections.abc import Mapping
from typing import Any, Final

from battlesim.combat.builder import FightBuilder
from battlesim.combat.compiler.definitions import rulebook_of
from battlesim.combat.engine.keyframes import header_frame
from battlesim.combat.engine.numbers import NEVER
from battlesim.combat.engine.recorder import Recorder
from battlesim.combat.pins import check_pins, outcome_fault
from battlesim.combat.result import BattleResult
from battlesim.content.load import Content
from battlesim.content.request import Request, read_seed
from battlesim.errors import ContentError, RequestError
from battlesim.inputs.problems import Invalid, describe, nowhere, shown
from battlesim.inputs.structure import check_for
from battlesim.replay.writer import stored_replay

_REQUEST: Final = check_for(Request)


def resolve_battle(
    content: Content, request: Request | Mapping[str, Any], *, seed: int | str | None = None, replay: bool = True
) -> BattleResult:
    """Fight a whole battle. `seed` overrides the request's, and `replay=False` skips recording."""
    checked = read_request(request)
    return fight_out(content, checked, prepare(content, checked, seed), replay)


def read_request(request: object) -> Request:
    if isinstance(request, Request):
        return request
    try:
        checked: Request = _REQUEST.read(request)
    except Invalid as invalid:
        raise RequestError(describe(invalid.problems)) from None
    return checked


def prepare(content: object, request: Request, seed: object) -> FightBuilder:
    """A fight that is ready to run."""
    if not isinstance(content, Content):
        raise ContentError(f"expected what load_content returns, not {shown(content)}")
    try:
        check_pins(request, content.fingerprint)
        return FightBuilder(content, rulebook_of(content), request, _seed_for(request, seed))
    except Invalid as invalid:
        raise _located(invalid, request) from None


def prepare_live(content: Content, request: Request, seed: int | str | None) -> FightBuilder:
    """The same for a live battle. A record is checked first, since casts may change the fight once it is open."""
    if request.digest is not None:
        resolve_battle(content, request, seed=seed, replay=False)
    return prepare(content, request, seed)


def fight_out(content: Content, request: Request, builder: FightBuilder, replay: bool) -> BattleResult:
    fight = builder.fight
    recorder = None
    if replay:
        recorder = fight.recorder = Recorder(fight, 0)
        recorder.begin(builder.casts)
    if builder.at_limit:
        fight.close_at_limit()
    fight.run(NEVER)
    data = None
    if recorder is not None:
        header = header_frame(fight, recorder.definitions)
        data = stored_replay([header, *recorder.segments], fight.winner, fight.reason, fight.playback_ms())
        fight.recorder = None
    if request.digest is not None and (fault := outcome_fault(request, fight)):
        raise _located(Invalid(f'{fault}. To fight it as it is now, remove "digest".', "digest"), request)
    return BattleResult(fight, data, request, builder.casts, content.fingerprint)


def _located(invalid: Invalid, request: Request) -> RequestError:
    document = request.document
    return RequestError(describe(invalid.problems, nowhere if document is None else document.locate))


def _seed_for(request: Request, seed: object) -> int | str:
    if seed is None:
        return secrets.token_hex(16) if request.seed is None else request.seed
    try:
        return read_seed(seed)
    except Invalid as invalid:
        raise Invalid(invalid.under("seed")) from None
