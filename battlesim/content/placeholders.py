"""Fills the placeholders of a description, such as `{power:%}`, from the definitions themselves."""

import decimal
import functools
import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import attrs

from battlesim.content import keywords
from battlesim.content.checking.constants import value_of
from battlesim.content.definitions import DESCRIBED, Game, Unit
from battlesim.content.formula import Formula, Term, read_formula
from battlesim.content.gear import Item
from battlesim.inputs.problems import Invalid, shown, unknown
from battlesim.inputs.structure import data_fields

_PIECE = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_FORMAT = re.compile(r"(?P<sign>\+?)(?:(?P<mark>[.,])(?P<digits>[0-9])?)?(?P<unit>[%sf]?)")
_PATH = re.compile(r"[^\s+*/%()<>=!?&|,]+")
_SHIFTS = {"%": 2, "s": -3}
_FORMATS = "Use % for a percentage, s for seconds, or a number of decimals, as in {power:.1%}."
_EXACT = decimal.Context(prec=400)


class Placeholder(NamedTuple):
    text: str  # as written, with its braces
    value: str  # a name or a formula
    format: str


class Subject(NamedTuple):
    """A definition at a level."""

    section: str
    id: str
    level: int


@functools.lru_cache(maxsize=4096)
def pieces_of(description: str) -> tuple[str | Placeholder, ...]:
    """Its plain text and its placeholders, in order."""
    pieces: list[str | Placeholder] = []
    start = 0
    for found in _PIECE.finditer(description):
        pieces.append(description[start : found.start()])
        start = found.end()
        if found[1] is None:
            if len(found[0]) == 1:
                raise Invalid(f'a "{found[0]}" has no partner. For the character itself, write it twice.')
            pieces.append(found[0][0])
        else:
            has_format = found[1].count(":") > found[1].count("?")
            value, _, format = found[1].rpartition(":") if has_format else (found[1], "", "")
            pieces.append(Placeholder(found[0], value.strip(), format.strip()))
    return (*pieces, description[start:])


class Filler:
    """`name_of` gives the name of a definition, by its section and id, in the language that is being written."""

    def __init__(self, game: Game, name_of: Callable[[str, str], str]) -> None:
        self._game = game
        self._name_of = name_of
        self.read: set[tuple[str, str, str]] = set()  # each parameter that was read, with its section and id
        self.reads_level = False
        self.levels = 1  # the longest list of values that was read

    def fill(self, description: str, subject: Subject) -> str:
        """Raises `Invalid` for a placeholder that has no value."""
        return "".join(
            piece if isinstance(piece, str) else self._shown(piece, subject) for piece in pieces_of(description)
        )

    def _shown(self, placeholder: Placeholder, subject: Subject) -> str:
        try:
            format = _FORMAT.fullmatch(placeholder.format)
            if format is None:
                raise Invalid(f"{shown(placeholder.format)} is not a format. {_FORMATS}")
            if not placeholder.value:
                raise Invalid("it is empty. Name a parameter, as in {power}.")
            if _is_path(placeholder.value):
                value = self._named(placeholder.value, subject)
            else:
                value = self._computed(read_formula(placeholder.value).term, subject, self._named)
            if isinstance(value, str) and placeholder.format:
                raise Invalid("a name takes no format.")
            return value if isinstance(value, str) else _figure(value, format)
        except Invalid as invalid:
            raise Invalid(f"in {shown(placeholder.text)}: {invalid.problems[0].message}") from None

    def _named(self, name: str, subject: Subject) -> float | str:
        section, _, rest = name.partition(".")
        if section in DESCRIBED and rest and name not in self._params(subject):
            defined = getattr(self._game, section)
            id = max((rest[:at] for at in _dots(rest) if rest[:at] in defined), key=len, default=None)
            if id is None:
                fault = f"say what to show, as in {{{name}.name}}." if rest in defined else ""
                raise Invalid(fault or unknown(DESCRIBED[section], rest.partition(".")[0], defined))
            name, subject = rest[len(id) + 1 :], Subject(section, id, subject.level)
        params, key = self._params(subject), name.removeprefix("p.").removeprefix("params.")
        if key in params:
            self.read.add((subject.section, subject.id, key))
            return self._number(params[key], subject)
        if name in ("name", "level"):
            self.reads_level |= name == "level"
            return self._name_of(subject.section, subject.id) if name == "name" else subject.level
        value: Any = self._definition(subject)
        for step in name.split("."):
            parts = _parts_of(value)
            if step not in parts:
                known = [*params, *(key for key, part in parts.items() if _is_numeric(part))]
                if step in keywords.UNITS:
                    raise Invalid("a unit's values are known only in a fight. Show the parameter, as in {power:%}.")
                raise Invalid(unknown("parameter or field", step, known))
            value = parts[step]
        return self._number(value, subject)

    def _number(self, value: object, subject: Subject) -> float:
        if not _is_numeric(value):
            raise Invalid("this is not set." if value is None else "this is not a number.")
        if isinstance(value, Formula):
            return self._computed(value.term, subject, self._in_a_formula)
        levels: Any = value if isinstance(value, tuple) else (value,)
        self.levels = max(self.levels, len(levels))
        return float(levels[min(subject.level, len(levels)) - 1])

    def _in_a_formula(self, name: str, subject: Subject) -> float | str:
        if name != "level" and not name.startswith("p."):
            raise Invalid(f"its formula reads {shown(name)}, which is known only in a fight.")
        return self._named(name, subject)

    def _computed(self, formula: Term, subject: Subject, read: Callable[[str, Subject], float | str]) -> float:
        known = {
            term.spell(): read(term.spell(), subject) for term in formula.walk() if term.kind in ("variable", "field")
        }
        value = value_of(formula, {name: each for name, each in known.items() if not isinstance(each, str)})
        if value is None or not math.isfinite(value):
            raise Invalid("this has no value outside a fight, or divides by 0.")
        return value

    def _definition(self, subject: Subject) -> Any:
        return getattr(self._game, subject.section)[subject.id]

    def _params(self, subject: Subject) -> dict[str, Any]:
        """What a bare name stands for."""
        definition = self._definition(subject)
        if isinstance(definition, Unit):
            return self._game.stats | definition.stats
        return definition.add if isinstance(definition, Item) else getattr(definition, "params", {})


def _is_path(value: str) -> bool:
    """A name, whose id may be one that a formula could not hold, as in `statuses.on-fire.turns`."""
    return (
        bool(_PATH.fullmatch(value))
        and (value.partition(".")[0] in DESCRIBED or "-" not in value)
        and not value[0].isdigit()
    )


def _dots(text: str) -> Iterator[int]:
    return (at for at, letter in enumerate(text) if letter == ".")


def _parts_of(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if isinstance(value, tuple):
        return {str(place): item for place, item in enumerate(value)}
    if attrs.has(type(value)) and not isinstance(value, Formula):
        return {key: getattr(value, field.name) for key, field, _ in data_fields(value.__class__)}
    return {}


def _is_numeric(value: object) -> bool:
    if isinstance(value, tuple):
        return bool(value) and isinstance(value[0], float)
    return isinstance(value, Formula | int | float) and not isinstance(value, bool)


def _figure(value: float, format: re.Match[str]) -> str:
    """Without floating-point error, and with a half rounded up."""
    number = decimal.Decimal(str(int(value)) if value % 1 == 0 else f"{value:.12g}")
    number = number.scaleb(_SHIFTS.get(format["unit"], 0), _EXACT)
    digits = int(format["digits"] or 4)
    text = f"{number.quantize(decimal.Decimal(1).scaleb(-digits), decimal.ROUND_HALF_UP, _EXACT):z{format['sign']}f}"
    text = text if format["digits"] else text.rstrip("0").rstrip(".")
    return text.replace(".", format["mark"] or ".") + ("%" if format["unit"] == "%" else "")
