"""Unit stats and per-level parameters from spreadsheets, merged into raw content as if they had been written there."""

import os
from collections.abc import Callable
from pathlib import Path as FsPath
from typing import Any, Literal

import attrs

from battlesim import limits
from battlesim.content.spreadsheets.values import ID_COLUMNS, CellValue, Spellings, TableValues
from battlesim.errors import ContentError
from battlesim.inputs.problems import Invalid, Path, describe, printable, shown, spell_path, unknown
from battlesim.inputs.structure import check_for
from battlesim.inputs.tables import Table, read_table


@attrs.frozen(kw_only=True)
class TableFile:
    """An entry of the `tables` section."""

    file: str
    """A CSV or xlsx file in the game's folder, relative to this file."""
    holds: Literal["units", "skills", "statuses", "spells"]
    """The section whose stats or parameters are in the table."""
    sheet: str | None = None
    """The sheet to read, if the workbook has several."""
    encoding: str | None = None
    """The encoding of a CSV file that is not UTF-8, such as gbk or windows-1252."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. It is needed if a number such as 1.500 is ambiguous."""

    @staticmethod
    def expand(value: Any) -> Any:
        numbered = isinstance(value, dict) and type(value.get("sheet")) is int
        return value | {"sheet": str(value["sheet"])} if numbered else value


class Tables:
    """Merges a game's declared tables into its raw `data`. `faults` are complete error messages."""

    def __init__(self, data: dict[str, Any], root: FsPath | None, locate: Callable[[Path], str]) -> None:
        self.faults: list[str] = []
        self.spellings = Spellings(data)
        self.sheets: set[tuple[str, str]] = set()  # the real path and the sheet of each table that was read
        self._data = data
        self._root = root
        self._locate = locate
        self._given: dict[Path, dict[int, tuple[CellValue, Table]]] = {}  # by field, then by level
        self._values = 0
        self._bytes = 0

    def add(self, id: str, entry: object, declaring_file: str) -> None:
        try:
            declared: TableFile = check_for(TableFile).read(entry)
            path = self._path_of(declared.file, declaring_file)
            options = {"sheet": declared.sheet, "encoding": declared.encoding, "decimal": declared.decimal}
            table = read_table(path, ContentError, header=ID_COLUMNS[declared.holds], **options)
            self.sheets.add((os.path.realpath(path), table.sheet))
            self._gather(TableValues(table, declared.holds, self.spellings))
        except Invalid as invalid:
            self.faults += describe(invalid.under("tables", id), self._locate)
        except ContentError as error:
            self.faults += error.problems

    def merge(self) -> None:
        whole = not self.faults  # or a level may be missing only because its cell could not be read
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
            elif whole and len(levels) < max(levels):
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

    def _gather(self, reading: TableValues) -> None:
        table, section = reading.table, reading.section
        defined = self._data.get(section, {})
        if not table.rows:
            raise table.fault(table.header, None, "the table has no rows below its header")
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

    def _fault(self, table: Table, value: CellValue, message: str) -> None:
        self.faults.append(printable(f"{table.where(value.row, value.column)}: {message}"))
