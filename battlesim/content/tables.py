"""Unit stats and per-level parameters from spreadsheets, merged into raw content as if they had been written there."""

import functools
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path as FsPath
from typing import Any, Literal, NamedTuple

import attrs

from battlesim import limits
from battlesim.content import words
from battlesim.errors import ContentError
from battlesim.inputs.problems import Invalid, Path, describe, printable, shown, spell_path, unknown
from battlesim.inputs.structure import check_for
from battlesim.inputs.tables import Row, Table, fold, read_table

# For each section that a table can fill, the names of the column that says which definition a row is about.
ID_COLUMNS = {
    "units": ("id", "unit_id", "unit", "template"),
    "skills": ("id", "skill_id", "skill"),
    "statuses": ("id", "status_id", "status"),
    "spells": ("id", "spell_id", "spell"),
}
_LEVEL_COLUMNS = ("level", "lv", "lvl")
_PARAM_COLUMNS = ("param", "parameter")
_LEVEL = re.compile(r"(?:level|lvl?|l)?[\s._-]*([0-9]{1,6})(?:[.,]0+)?", re.IGNORECASE)
_STAT_IN_FORMULA = re.compile(rf"\b(?:{'|'.join(words.UNITS)})(?:\.base)?\.(\w+)")
_PARAM_IN_FORMULA = re.compile(r"\bp\.(\w+)")


@attrs.frozen(kw_only=True)
class TableFile:
    """An entry of the `tables` section."""

    file: str
    holds: Literal["units", "skills", "statuses", "spells"]
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None

    @staticmethod
    def expand(value: Any) -> Any:
        numbered = isinstance(value, dict) and type(value.get("sheet")) is int
        return value | {"sheet": str(value["sheet"])} if numbered else value


class Value(NamedTuple):
    """What one cell gives: a stat, a name, or a parameter at a level."""

    id: str
    field: str  # stats, params or name
    key: str
    level: int
    value: float | str
    row: Row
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

    def key(self, field: str, title: str) -> str:
        like = self._keys[field].get(_outline(title), set())
        return title if title in like else next(iter(like)) if len(like) == 1 else fold(title)

    def uses(self, field: str, key: str) -> bool:
        return _outline(key) in self._keys[field]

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
        stats -= {*words.UNIT_FIELDS, *words.UNIT_QUESTIONS, *self._data.get("pools", ())}
        return {"stats": _by_outline(stats), "params": _by_outline(params)}


class Reading:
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

    def rows(self) -> Iterator[tuple[str, Row, list[Value]]]:
        id = ""
        for row in self.table.rows:
            if self._patient:
                self.faults.clear()
            elif len(self.faults) > limits.PROBLEMS_SHOWN:
                return
            try:
                text = self.table.text(row, self.id_column)
                # Where a definition has several rows, its id is often one merged cell.
                if not text and (not id or (self._level is None and self._param is None)):
                    raise self.table.fault(row, self.id_column, "this row has no id")
                id = self._spellings.id(self.section, text) if text else id
                yield id, row, list(self._values(id, row))
            except ContentError as error:
                self.faults += error.problems

    def _values(self, id: str, row: Row) -> Iterator[Value]:
        table = self.table
        if self._name is not None and (name := table.text(row, self._name)):
            yield Value(id, "name", "", 1, name, row, self._name)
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
                advice = '. To leave a column out, start its header with "#".' if is_text else ""
                self.faults += [problem + advice for problem in error.problems]
            else:
                yield Value(id, "stats" if self.section == "units" else "params", key, level, number, row, column)

    def _level_in(self, row: Row, column: int) -> int:
        text = self.table.text(row, column)
        match = _LEVEL.fullmatch(text)
        if not match or not 1 <= int(match[1]) <= limits.LIST_ITEMS:
            found = shown(text) if text else "an empty cell"
            raise self.table.fault(row, column, f"expected a level from 1 to {limits.LIST_ITEMS:,}, not {found}")
        return int(match[1])


class Tables:
    """Merges a game's declared tables into its raw `data`. `faults` are finished lines."""

    def __init__(self, data: dict[str, Any], root: FsPath | None, locate: Callable[[Path], str]) -> None:
        self.faults: list[str] = []
        self.spellings = Spellings(data)
        self.sheets: set[tuple[str, str]] = set()  # the real path and the sheet of each table that was read
        self._data = data
        self._root = root
        self._locate = locate
        self._given: dict[Path, dict[int, tuple[Value, Table]]] = {}  # by field, then by level
        self._values = 0
        self._bytes = 0

    def add(self, id: str, entry: object, declaring_file: str) -> None:
        try:
            declared: TableFile = check_for(TableFile).read(entry)
            path = self._path_of(declared.file, declaring_file)
            options = {"sheet": declared.sheet, "encoding": declared.encoding, "decimal": declared.decimal}
            table = read_table(path, ContentError, header=ID_COLUMNS[declared.holds], **options)
            self.sheets.add((os.path.realpath(path), table.sheet))
            self._gather(Reading(table, declared.holds, self.spellings))
        except Invalid as invalid:
            self.faults += describe(invalid.under("tables", id), self._locate)
        except ContentError as error:
            self.faults += error.problems

    def merge(self) -> None:
        for path, levels in self._given.items():
            first, table = levels[min(levels)]
            holder = self._data[str(path[0])][first.id]
            if first.key and isinstance(holder, dict):
                holder = holder.setdefault(first.field, {})
            if not isinstance(holder, dict):
                continue  # the definition itself is at fault, and will say so
            if path[-1] in holder:
                self._fault(
                    table, first, f"{spell_path(path)} is also given at {self._locate(path)}. Keep one of them."
                )
            elif len(levels) < max(levels):
                gap = next(level for level in range(1, max(levels)) if level not in levels)
                after, table = levels[min(level for level in levels if level > gap)]
                self._fault(table, after, f"{spell_path(path)} has level {after.level} but no level {gap}")
            elif first.field == "params":
                holder[first.key] = [levels[level][0].value for level in sorted(levels)]
            else:
                holder[path[-1]] = first.value

    def cell_of(self, path: Path) -> str:
        """Where a table gave this field, or "" if none did."""
        levels = self._given.get(path[:4], {})
        level = path[4] + 1 if len(path) > 4 and isinstance(path[4], int) else min(levels, default=0)
        if level not in levels:
            return ""
        value, table = levels[level]
        return table.where(value.row, value.column)

    def _path_of(self, file: str, declaring_file: str) -> FsPath:
        if self._root is None:
            raise Invalid("content given as a mapping cannot read files. Load its folder, or write the numbers in.")
        path = FsPath(declaring_file).parent / file.replace("\\", "/")
        if "\0" in file or not FsPath(os.path.realpath(path)).is_relative_to(os.path.realpath(self._root)):
            raise Invalid(f"{shown(file)} is outside the game's folder. Move the table into it.", "file")
        if not os.path.isfile(path):
            beside = os.listdir(path.parent) if os.path.isdir(path.parent) and path != self._root else []
            raise Invalid(unknown("file", path.name, beside), "file")
        self._bytes += path.stat().st_size
        if self._bytes > limits.FOLDER_BYTES:
            raise Invalid(f"the game's tables are larger than the limit of {limits.FOLDER_BYTES // 2**20} MiB", "file")
        return path

    def _gather(self, reading: Reading) -> None:
        table, section = reading.table, reading.section
        defined = self._data.get(section, {})
        for id, row, values in reading.rows():
            self._values += len(values)
            if self._values > limits.VALUES:
                raise table.fault(row, None, f"the game's tables hold more than {limits.VALUES:,} values")
            if id not in defined:
                message = unknown(ID_COLUMNS[section][2], id, defined)
                advice = f'Define it under "{section}", or start its row with "# " to leave it out.'
                reading.faults += table.fault(row, reading.id_column, f"{message} {advice}").problems
                continue
            for value in values:
                path = (section, id, value.field, value.key) if value.key else (section, id, value.field)
                earlier, source = self._given.setdefault(path, {}).setdefault(value.level, (value, table))
                # A name is often repeated on the row of each level.
                if earlier is not value and (value.key or earlier.value != value.value):
                    message = f"{spell_path(path)} is also given at {source.where(earlier.row, earlier.column)}"
                    reading.faults += table.fault(row, value.column, message).problems
        self.faults += reading.faults

    def _fault(self, table: Table, value: Value, message: str) -> None:
        self.faults.append(printable(f"{table.where(value.row, value.column)}: {message}"))


def _outline(name: str) -> str:
    return fold(name).replace("_", "")


def _by_outline(names: Any) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for name in names:
        found.setdefault(_outline(name), set()).add(name)
    return found
