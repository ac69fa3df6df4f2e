"""Checks and compiles the pieces of the skill language that a request may carry."""

from battlesim import limits
from battlesim.combat.compiler.definitions import Compiler
from battlesim.combat.nodes import Node
from battlesim.combat.rulebook import AiRule, PassiveRule, Rulebook
from battlesim.content.checking.references import Checker
from battlesim.content.definitions import Ai, Passive
from battlesim.content.formula import Formula
from battlesim.content.load import Content
from battlesim.inputs.problems import Invalid, Path, Problem


class Overrides:
    """A faulty piece adds to `problems` and compiles to nothing."""

    def __init__(self, content: Content, book: Rulebook, problems: list[Problem]) -> None:
        self._content = content
        self._compiler = Compiler(content, book)
        self._problems = problems

    def passives(self, written: tuple[Passive, ...], path: Path) -> list[PassiveRule]:
        statuses = self._content.game.statuses
        # Most requests with gear name only what exists, and need no walk.
        plain = all(p.status in statuses and p.with_.keys() <= statuses[p.status].params.keys() for p in written)
        return self._compiler.passives(written) if plain or self._sound(written, path) else []

    def ai(self, written: Ai, path: Path) -> list[AiRule]:
        return self._compiler.ai(written) if self._sound(written, path) else []

    def score(self, written: Formula) -> Node | None:
        return self._compiler.formula(written) if self._sound(written, ("timeout_score",)) else None

    def _sound(self, written: object, path: Path) -> bool:
        checker = Checker(self._content.game, self._content.names)
        checker.check(written, path)
        self._problems += checker.problems
        if len(self._problems) > limits.PROBLEMS_SOUGHT:
            raise Invalid(self._problems)
        return not checker.problems
