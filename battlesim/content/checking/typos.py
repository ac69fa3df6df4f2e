"""Finds stats that look misspelt. A game names its own stats, so `akt: 90` is no fault, though nothing reads it."""

import difflib

from battlesim.content.checking.tree import Node, walk
from battlesim.content.formula import Formula
from battlesim.content.load import Content
from battlesim.inputs.problems import Problem, describe


def stat_typos(content: Content) -> list[str]:
    """A line for each unit's stat that no formula reads, and whose name is close to one that the unit leaves out."""
    if content.extensions.given:
        return []  # they may read any stat
    formulas = (node.value for node in walk(Node(content.game)) if isinstance(node.value, Formula))
    terms = (term for formula in formulas for term in formula.term.walk())
    read = {"max_hp", "speed", *(term.name.removeprefix("base.") for term in terms if term.kind == "field")}
    stats = sorted(read.intersection(content.names["stat"]))
    unread = set(content.names["stat"]) - read
    nearest = {stat: difflib.get_close_matches(stat.casefold(), stats, n=1) for stat in unread}
    return describe(
        [
            Problem(("units", id, "stats", stat), f'no formula reads this stat. Did you mean "{meant}"?')
            for id, unit in content.own.units.items()
            for stat in unit.stats
            for meant in nearest.get(stat, ())
            if meant not in unit.stats
        ]
    )
