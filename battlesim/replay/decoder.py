"""Turns the arrays that msgpack returns into records and events, checking every field."""

import types
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_args, get_origin

import attrs

from battlesim import limits
from battlesim.replay import events, tags
from battlesim.replay.events import Cause
from battlesim.replay.records import Definition, UnitState

T = TypeVar("T")

FieldReader = tuple[Callable[[Any], Any], Any]  # how to read it, and what stands for it when it is left off the end

_SPELLS = {-1: 0, -2: 1}  # a credit on the wire, and the side whose spells it means
_NO_ACTOR = -1  # a credit that is still to be decided by the target's side


class Malformed(Exception):
    pass


class Decoder:
    """Remembers the definitions and units seen so far, since later records name them by number."""

    def __init__(self) -> None:
        self.definitions: dict[int, str] = {}
        self.units: dict[int, str] = {}
        self._sides: dict[str, int] = {}
        self._layouts: dict[type, list[FieldReader]] = {}
        self._actors: dict[int, str | None] = {}
        self._credits: dict[int, str | int | None] = {0: _NO_ACTOR}  # by cause
        self._cause = 0  # of the event being read

    def record(self, cls: type[T], values: Any, *known: Any) -> T:
        """Read `values` as the fields of `cls` that follow the `known` ones. Fields past the last are skipped."""
        if cls not in self._layouts:
            self._layouts[cls] = [self._field(field.type) for field in attrs.fields(cls)[len(known) :]]  # type: ignore[arg-type]
        given = len(expect(list, values))
        record = cls(
            *known, *[read(values[i] if i < given else blank) for i, (read, blank) in enumerate(self._layouts[cls])]
        )
        if isinstance(record, Definition):
            self.definitions[record.code] = record.id
        return record

    def learn_units(self, units: Any) -> None:
        """Learn the ids in a list of unit records, which may name one another."""
        for unit in expect(list, units):
            number, id, _, _, side = (*expect(list, unit), None, None, 0, 0, 0)[:5]
            self.units[expect(int, number)] = expect(str, id)
            self._sides[str(id)] = whole(side or 0)

    def events(self, items: Any, t: int) -> list[events.Event]:
        decoded = []
        cause = hit = 0
        for item in expect(list, items):
            tag, values = tagged(item)
            if tag == tags.WAIT:
                wait_ms = whole((*values, 0)[0])
                if wait_ms < 0:
                    raise Malformed("time runs backwards")
                t, cause, hit = t + wait_ms, 0, 0
            elif tag == tags.FOCUS:
                cause, hit = map(whole, (*values, 0, 0)[:2])
            elif tag in events.BY_TAG:
                if tag == tags.ENTER:
                    self.learn_units(values[:1])
                kind, cls = events.BY_TAG[tag]
                if tag in (tags.TURN, tags.CAST):
                    cause = hit = 0
                self._cause = cause
                event = self.record(cls, values, kind, t, cause, hit, self._actors.get(cause))
                if isinstance(event, Cause):
                    cause, hit = event.id, 0
                    self._note_cause(event, values)
                elif isinstance(event, events.Damage | events.Heal) and event.credit == _NO_ACTOR:
                    side = self._sides[event.target]
                    event = attrs.evolve(event, credit=side if event.kind == "heal" else 1 - side)
                decoded.append(event)
        return decoded

    def _note_cause(self, event: Cause, values: list[Any]) -> None:
        actor = self._actors[event.id] = getattr(event, "actor", None)
        if isinstance(event, events.Spell):
            self._credits[event.id] = event.side
        else:
            self._credits[event.id] = actor if values[1] else _NO_ACTOR

    def _credit(self, value: Any) -> str | int | None:
        if whole(value) == 0:
            return self._credits.get(self._cause)
        return self.units.get(value) if value > 0 else _SPELLS.get(value)

    def _field(self, kind: Any) -> FieldReader:
        origin, arguments = get_origin(kind), get_args(kind)
        if origin is Annotated:
            return self._meaning(arguments[1]), [] if arguments[1] == "known units" else 0
        if origin is tuple:
            item = self._field(arguments[0])[0]
            return lambda values: tuple(map(item, expect(list, values))), []
        if origin is dict:
            return _presentation, {}
        if origin is types.UnionType:
            return lambda values: self.record(arguments[0], values) if expect(list, values) else None, []
        if kind is str:
            return lambda value: expect(str, value), ""
        if kind is bool:
            return lambda value: whole(value) != 0, 0
        if kind is int:
            return whole, 0
        return lambda values: self.record(kind, values), None if kind is UnitState else []

    def _meaning(self, meaning: str | tuple[str, ...]) -> Callable[[Any], Any]:
        if isinstance(meaning, tuple):
            return lambda value: meaning[value] if 0 <= whole(value) < len(meaning) else "unknown"
        if meaning == "winner":
            return lambda value: value if whole(value) in (0, 1) else None
        if meaning == "credit":
            return self._credit
        if meaning == "known units":  # a reader that joined late has not seen those that had gone by then
            return lambda values: tuple(self.units[n] for n in expect(list, values) if whole(n) in self.units)
        what = meaning.removesuffix(" or none")
        known = self.units if what == "unit" else self.definitions

        def look_up(value: Any) -> str | None:
            if whole(value) not in known and what == meaning:
                raise Malformed(f"there is no {what} number {value}")
            return known.get(value)

        return look_up


def tagged(item: Any) -> tuple[int, list[Any]]:
    tag, values = (*expect(list, item), None, None)[:2]
    return expect(int, tag), expect(list, values)


def expect(kind: type[T], value: Any) -> T:
    if type(value) is not kind:
        raise Malformed(f"expected {kind.__name__}, found {type(value).__name__}")
    return value


def whole(value: Any) -> int:
    if type(value) is not int or not -limits.NUMBER <= value <= limits.NUMBER:
        raise Malformed("expected a whole number below 2^53")
    return value


def _presentation(value: Any) -> dict[str, str | int]:
    return {expect(str, key): item if type(item) is str else whole(item) for key, item in expect(dict, value).items()}
