"""What the cells of one table mean to a game."""

import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

from battlesim import limits
from battlesim.content import keywords
from battlesim.content.definitions import Game
from battlesim.errors import ContentError
from battlesim.inputs.problems import shown
from battlesim.inputs.structure import data_fields
from battlesim.inputs.tables import SheetRow, Table, fold

# For each section that a table can fill, the names of the column that says which definition a row is about.
ID_COLUMNS = {
    "units": ("id", "unit_id", "unit", "template"),
    "skills": ("id", "skill_id", "skill"),
    "statuses": ("id", "status_id", "status"),
    "spells": ("id", "spell_id", "spell"),
}
_LEVEL_COLUMNS = ("level", "lv", "lvl")
_PARAM_COLUMNS = ("param", "parameter")
_LEAVE_OUT = 'To leave a column out, start its header with "#".'
_LEVEL = re.compile(r"(?:level|lvl?|l)?[\s._-]*([0-9]{1,6})(?:[.,]0+)?", re.IGNORECASE)
_STAT_IN_FORMULA = re.compile(rf"\b(?:{'|'.join(keywords.UNITS)})(?:\.base)?\.(\w+)")
_PARAM_IN_FORMULA = re.compile(r"\bp\.(\w+)")


class CellValue(NamedTuple):
    """What one cell gives: a stat, a name, or a parameter at a level."""

    id: str
    field: str  # stats, params or name
    key: str
    level: int
    value: float | str
    row: SheetRow
    column: int


class Spellings:
    """How the game's YAML spells its ids, stats and parameters, since a spreadsheet's user may spell them otherwise."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        self._ids: dict[str, dict[str, set[str]]] = {}

    def id(self, section: str, text: str) -> str:
        defined = self._data.get(section, {})
        if text in defined:
            return text
        if section not in self._ids:
            self._ids[section] = _by_outline(defined)
        like = self._ids[section].get(_outline(text), set())
        return next(iter(like)) if len(like) == 1 else text

    def defines(self, section: str, text: str) -> bool:
        return self.id(section, text) in self._data.get(section, {})

    def key(self, field: str, title: str) -> str:
        like = self._keys[field].get(_outline(title), set())
        return title if title in like else next(iter(like)) if len(like) == 1 else fold(title)

    def uses(self, field: str, key: str) -> bool:
        return _outline(key) in self._keys.get(field, ())

    @functools.cached_property
    def _keys(self) -> dict[str, dict[str, set[str]]]:
        stats, params = {"max_hp", "speed"}, set[str]()
        pending: list[tuple[object, Any]] = [("", self._data)]
        while pending:
            key, value = pending.pop()
            if isinstance(value, str) and key != "name":
                stats.update(_STAT_IN_FORMULA.findall(value))
                params.update(_PARAM_IN_FORMULA.findall(value))
            elif isinstance(value, list):
                pending += [(key, item) for item in value]
            elif isinstance(value, dict):
                stats.update(value if key in ("stats", "add", "scale") else ())
                params.update(value if key in ("params", "with") else ())
                pending += value.items()
        stats -= {*keywords.UNIT_FIELDS, *keywords.UNIT_QUESTIONS, *self._data.get("pools", ())}
        return {"stats": _by_outline(stats), "params": _by_outline(params)}


class TableValues:
    """The values of one table. A faulty cell is left out, and adds a line to `faults`.

    It stops once it has more faults than can be shown. A `patient` reading keeps none, and so goes on.
    """

    def __init__(self, table: Table, section: str, spellings: Spellings, patient: bool = False) -> None:
        self._patient = patient
        self.table = table
        self.section = section
        self.faults: list[str] = []
        self._spellings = spellings
        self._level = None if section == "units" else table.find(*_LEVEL_COLUMNS)
        self._param = None if section == "units" else table.find(*_PARAM_COLUMNS)
        names = ID_COLUMNS[section]
        place = table.find(*names)
        if place is None:
            raise table.fault(table.header, None, f'no column of ids. Head it "id" or "{names[2]}".')
        self.id_column = place
        self._name = table.find("name")
        special = (self.id_column, self._level, self._param, self._name)
        field = "stats" if section == "units" else "params"
        self._columns = {
            place: title if self._param is not None else spellings.key(field, title)
            for title, place in table.columns.items()
            if place not in special
        }
        self.may_matter = self._param is not None or any(spellings.uses(field, key) for key in self._columns.values())
        # As a parameter that nothing reads, a column such as `cooldown_ms` would quietly do nothing.
        for place, key in self._columns.items() if self._param is None and not patient else ():
            if _outline(key) in _fields_of(section) and not spellings.uses(field, key):
                own = _fields_of(section)[_outline(key)]
                advice = "Give it in the YAML" + (f", where a formula can read p.{key}" if field == "params" else "")
                message = f"{shown(own)} is a field, and a table gives only {field}. {advice}."
                raise table.fault(table.header, place, f"{message} {_LEAVE_OUT}")

    def rows(self) -> Iterator[tuple[str, SheetRow, list[CellValue]]]:
        id = ""
        for row in self.table.rows:
            if self._patient:
                self.faults.clear()
            elif len(self.faults) > limits.PROBLEMS_SHOWN:
                return
            try:
                text = self.table.text(row, self.id_column)
                if self._is_summary(row, text, id):
                    id = ""
                    continue
                # Where a definition has several rows, its id is often one merged cell.
                if not text and (not id or (self._level is None and self._param is None)):
                    raise self.table.fault(
                        row, self.id_column, 'this row has no id. To leave it out, start it with "# ".'
                    )
                id = self._spellings.id(self.section, text) if text else id
                yield id, row, list(self._values(id, row))
            except ContentError as error:
                self.faults += error.problems

    def _is_summary(self, row: SheetRow, text: str, id_above: str) -> bool:
        """A unit may be named "mean" and a parameter "total", so the word alone does not settle it."""
        table = self.table
        if not table.is_summary(row):
            return False
        label = next(place for place, cell in enumerate(row.cells) if cell != "")
        if text:
            return label == self.id_column and not self._spellings.defines(self.section, text)
        if label == self._param:
            return not self._spellings.uses("params", table.text(row, label))
        if id_above and self._level is not None and _LEVEL.fullmatch(table.text(row, self._level)):
            doubt = f"this row could be a total or a level of {shown(id_above)}"
            raise table.fault(row, label, f'{doubt}. Give it its id, or start it with "# " to leave it out.')
        return True

    def _values(self, id: str, row: SheetRow) -> Iterator[CellValue]:
        table = self.table
        if self._name is not None and (name := table.text(row, self._name)):
            yield CellValue(id, "name", "", 1, name, row, self._name)
        level = 1 if self._level is None else self._level_in(row, self._level)
        param = "" if self._param is None else table.text(row, self._param)
        if self._param is not None and not param:
            raise table.fault(row, self._param, "this row names no parameter")
        for column, key in self._columns.items():
            if column >= len(row.cells):
                break
            if not table.text(row, column):
                continue
            if param:
                key = self._spellings.key("params", param)
                level = self._level_in(table.header, column) if self._level is None else level
            try:
                number = table.number(row, column, counts=key == "max_hp")
            except ContentError as error:
                is_text = not self._patient and not any(table.is_number(other, column) for other in table.rows[:50])
                advice = f". {_LEAVE_OUT}" if is_text else ""
                self.faults += [problem + advice for problem in error.problems]
            else:
                yield CellValue(id, "stats" if self.section == "units" else "params", key, level, number, row, column)

    def _level_in(self, row: SheetRow, column: int) -> int:
        text = self.table.text(row, column)
        match = _LEVEL.fullmatch(text)
        if not match or not 1 <= int(match[1]) <= limits.LIST_ITEMS:
            found = shown(text) if text else "an empty cell"
            advice = _LEAVE_OUT if row is self.table.header else 'To leave the row out, start it with "# ".'
            message = f"expected a level from 1 to {limits.LIST_ITEMS:,}, not {found}. {advice}"
            raise self.table.fault(row, column, message)
        return int(match[1])


@functools.cache
def _fields_of(section: str) -> dict[str, str]:
    definition = next(get_args(field.type)[1] for key, field, _ in data_fields(Game) if key == section)
    return {_outline(key): key for key in ("like", *(key for key, _, _ in data_fields(definition)))}


def _outline(name: str) -> str:
    return fold(name).replace("_", "")


def _by_outline(names: Any) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for name in names:
        found.setdefault(_outline(name), set()).add(name)
    return found
