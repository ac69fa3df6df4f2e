"""Takes or refuses players' casts. It needs no fight, since acceptance never depends on one."""

from collections import deque
from typing import Final

import attrs

from battlesim import limits
from battlesim.combat.engine import casts
from battlesim.combat.engine.casts import Cast, CastHistory
from battlesim.combat.engine.keyframes import cast_frame
from battlesim.combat.engine.rulebook import Rulebook
from battlesim.combat.engine.unit import Side, Unit
from battlesim.content.request import Surrender
from battlesim.live.inputs import Entry, Terms

# Why a live cast is refused, besides the ledger's reasons. Clients rely on these codes.
BATTLE_OVER: Final = "battle_over"
TOO_OLD: Final = "too_old"
TOO_FAR_AHEAD: Final = "too_far_ahead"
OUT_OF_ORDER: Final = "out_of_order"
RESERVED: Final = "reserved"
SURRENDERED: Final = "surrendered"
KEY_REUSED: Final = "key_reused"


@attrs.frozen
class Receipt:
    """The answer to a cast or a surrender. `frame` announces a cast: send it to everyone, unless `repeated`."""

    accepted: bool
    refusal: str | None = None
    number: int | None = None  # a cast's place in the record, from 1; 0 for a surrender
    at_ms: int | None = None
    lands_at_ms: int | None = None
    frame: bytes | None = None
    repeated: bool = attrs.field(default=False, eq=False)  # a retry, which changed nothing


def refused(code: str) -> Receipt:
    return Receipt(False, code)


class Desk:
    """Scripted casts enter the ledgers as they are announced, and until then only reserve what they will need."""

    def __init__(self, book: Rulebook, terms: Terms, surrender: Surrender | None) -> None:
        self.terms = terms
        self.surrender = surrender
        self.live: list[Entry] = []
        self.frames: dict[int, bytes] = {}  # of every cast announced, scripted or live, by number
        self.newest: Cast | None = None  # what the latest accepted call added to the fight
        self._histories = [_history(book, terms, side) for side in (0, 1)]
        self._previous_ms = [0, 0]
        self._by_key: dict[tuple[int, str], tuple[Entry, Receipt]] = {}
        self._unannounced = deque(terms.scripted)
        self._reserved: dict[tuple[int, str], deque[Entry]] = {}
        self._room = [limits.CASTS // 2] * 2
        for entry in terms.scripted:
            self._reserved.setdefault((entry.side, entry.spell), deque()).append(entry)
            self._room[entry.side] -= 1

    def announce_before(self, t: int) -> tuple[bytes, ...]:
        """The frames of the scripted casts that begin before `t` and have not been announced."""
        frames = []
        while self._unannounced and self._unannounced[0].at_ms < t:
            entry = self._unannounced.popleft()
            if entry.number not in self.frames:
                self._enter(self._reserved[entry.side, entry.spell].popleft())
                frames.append(self.frames[entry.number])
        return tuple(frames)

    def earlier_answer(self, side: int, spell: str, target: str, key: str) -> Receipt | None:
        if (side, key) not in self._by_key:
            return None
        entry, receipt = self._by_key[side, key]
        if (entry.spell, entry.target) != (spell, target):
            return refused(KEY_REUSED)
        return attrs.evolve(receipt, repeated=True)

    def refusal(self, side: int, spell: str, at_ms: int, target: str) -> str:
        if self.terms.commanded[side]:
            return casts.HAS_COMMANDER
        if at_ms < self._previous_ms[side]:
            return OUT_OF_ORDER
        history = self._histories[side]
        latest = history.latest.get(spell)
        if latest is not None and latest.at_ms > at_ms:
            return RESERVED  # its frame is out, with a count of charges that this cast would falsify
        return (
            history.refusal(spell, at_ms, target)
            or self._reservation(history, spell, at_ms)
            or ("" if self._room[side] > 0 else casts.TOO_MANY_CASTS)
        )

    def accept(self, side: int, spell: str, at_ms: int, earliest_ms: int, target: str, key: str) -> Receipt:
        """Enter a live cast that has no refusal."""
        entry = Entry(len(self.terms.scripted) + len(self.live) + 1, side, spell, at_ms, earliest_ms, target, key)
        cast = self.newest = self._enter(entry)
        entry = entry._replace(lands_at_ms=cast.lands_at_ms)
        receipt = Receipt(True, None, cast.number, at_ms, cast.lands_at_ms, self.frames[cast.number])
        self.live.append(entry)
        self._previous_ms[side] = at_ms
        self._room[side] -= 1
        if key:
            self._by_key[side, key] = entry, receipt
        return receipt

    def accept_again(self, entry: Entry) -> None:
        """Enter a live cast of a battle that is being restored, after the scripted uses of its spell before it."""
        reserved = self._reserved.get((entry.side, entry.spell))
        while reserved and reserved[0].at_ms <= entry.at_ms:
            self._enter(reserved.popleft())
        self.accept(entry.side, entry.spell, entry.at_ms, entry.lands_at_ms, entry.target, entry.key)

    def cast_frames(self) -> list[bytes]:
        return [self.frames[number] for number in sorted(self.frames)]

    def _enter(self, entry: Entry) -> Cast:
        cast = self._histories[entry.side].accept(
            entry.number, entry.spell, entry.at_ms, entry.lands_at_ms, entry.target
        )
        self.frames[cast.number] = cast_frame(cast)
        return cast

    def _reservation(self, history: CastHistory, id: str, at_ms: int) -> str:
        """The record must stay valid, so a live cast leaves later scripted ones their cooldown and charges."""
        later = self._reserved.get((history.side.index, id))
        spell = history.spell_named(id)
        if not later or spell is None:
            return ""
        charges = history.latest[id].charges if id in history.latest else spell.charges
        too_close = later[0].at_ms < at_ms + max(spell.cooldown_ms, 1)
        return RESERVED if too_close or 0 < charges <= len(later) else ""


def _history(book: Rulebook, terms: Terms, index: int) -> CastHistory:
    side = Side(index, Unit(-index, "", book.player, index, 0))
    side.spells = [book.spells[id] for id in terms.spells[index]]
    history = CastHistory(side, [])
    history.sides_by_id = terms.sides_by_id
    return history
