"""What a formula gives, where that is known without a fight."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping

from battlesim.content.formula import Formula, Term

Values = Mapping[str, float]  # by the spelling of what a formula reads, as in `p.power` or `a.atk`

_OPERATIONS: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "neg": operator.neg,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "!": operator.not_,
    "&&": lambda x, y: bool(x and y),
    "||": lambda x, y: bool(x or y),
    "?": lambda condition, x, y: x if condition else y,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda x: math.floor(x + 0.5),
    "sqrt": math.sqrt,
    "clamp": lambda x, low, high: min(max(x, low), high),
}


def value_of(term: Term, known: Values) -> float | None:
    """None if it depends on something that is not known."""
    if term.kind == "number":
        return float(term.name)
    if term.kind in ("variable", "field"):
        return known.get(term.spell())
    if term.kind not in ("operator", "call") or term.name not in _OPERATIONS:
        return None
    operands = [value_of(argument, known) for argument in term.arguments]
    if (term.name == "*" and 0 in operands) or (term.name == "/" and operands[0] == 0):
        return 0.0
    try:
        return None if None in operands else float(_OPERATIONS[term.name](*operands))
    except (ArithmeticError, ValueError, TypeError):  # undefined, or a call with the wrong number of values
        return None


def outcomes(term: Term, known: Values) -> Iterator[float]:
    """The values that it is known to give, with both sides of a choice that is not known."""
    if term[:2] == ("operator", "?"):
        condition, *sides = term.arguments
        holds = value_of(condition, known)
        for side in sides if holds is None else [sides[0 if holds else 1]]:
            yield from outcomes(side, known)
    elif (value := value_of(term, known)) is not None:
        yield value


def by_level(params: Mapping[str, tuple[float, ...]], *formulas: Formula) -> list[dict[str, float]]:
    """For each level, the parameters that these formulas read."""
    read = {name: params[name] for formula in formulas for name in parameters_in(formula) if name in params}
    count = max(map(len, read.values()), default=1)
    levels = [{f"p.{name}": each[min(at, len(each) - 1)] for name, each in read.items()} for at in range(count)]
    return [values | {"level": at + 1} for at, values in enumerate(levels)]


def parameters_in(formula: Formula) -> list[str]:
    return [term.name[2:] for term in formula.term.walk() if term.kind == "variable" and term.name.startswith("p.")]


def constant_of(formula: Formula | None) -> float | None:
    return None if formula is None else formula.constant
