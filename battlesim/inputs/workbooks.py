"""The rows of an xlsx workbook's sheets."""

import bisect
import datetime
import io
import re
import warnings
import zipfile
from itertools import pairwise
from typing import Any

from battlesim.errors import BattlesimError, missing_extra
from battlesim.inputs.files import FilePath, read_bytes
from battlesim.inputs.problems import printable, unknown
from battlesim.inputs.sheets import Cell, Merged, SheetRow, Uncomputed

WORKBOOK_CELLS = 500_000
WORKBOOK_BYTES = 32 * 1024 * 1024  # unpacked
_LAST_ROW = 2**20

# openpyxl reports neither of these: it takes an absent flag for a set one, and its streaming reader skips merges.
_CALCULATION = re.compile(rb"<(?:\w+:)?calcPr\s[^<>]*")
_MERGE = re.compile(rb"""<(?:\w+:)?mergeCell\s[^<>]*\bref\s*=\s*["']([$A-Z]+[0-9]+:[$A-Z]+[0-9]+)["']""")
_PLACE = re.compile(rb"""<(?:\w+:)?(?:row|c)\s(?:[^<>]*\s)?r\s*=\s*["']([A-Z]*)(-?[0-9]+)["']""")
_ATTRIBUTE = re.compile(rb"""(\w+)\s*=\s*["'](\w*)["']""")
_SCRIPT_CALC_ID = b"124519"  # of XlsxWriter and openpyxl, which never keep a value from an earlier calculation
_PLACEHOLDERS = (None, "", 0, datetime.time(), datetime.timedelta())  # a cell's format can make 0 a time


def workbook_sheets(
    path: FilePath, error: type[BattlesimError], sheet: str | None = None
) -> list[tuple[str, list[SheetRow]]]:
    """The name and rows of the sheet asked for, or of every visible one."""
    try:
        import openpyxl
    except ImportError:
        raise missing_extra(printable(f"{path}: reading a workbook"), "excel") from None
    data = read_bytes(path, error)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        # zipfile stops at the size that an entry declares, so the declared sizes can be trusted.
        if sum(entry.file_size for entry in archive.infolist()) > WORKBOOK_BYTES:
            raise error(printable(f"{path}: it unpacks to more than the limit of {WORKBOOK_BYTES // 2**20} MiB"))
        with warnings.catch_warnings(action="ignore"):  # about styles and drawings, which do not matter here
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed, keep_links=False)
                for computed in (True, False)
            )
            names = [page.title for page in values.worksheets if sheet or page.sheet_state == "visible"]
            chosen = [name for name in names if sheet is None or name.strip().casefold() == sheet.strip().casefold()]
            if sheet is not None and not chosen:
                raise error(printable(f"{path}: {unknown('sheet', sheet, names)}"))
            reader = _SheetReader(archive)
            return [(name, reader.rows(values[name], formulas[name])) for name in chosen]
    except BattlesimError:
        raise
    except _TooLarge:
        raise error(printable(f"{path}: the workbook has more than the limit of {WORKBOOK_CELLS:,} cells")) from None
    except Exception:  # openpyxl passes on whatever a damaged file makes its parsers raise
        raise error(printable(f"{path}: this is not a whole xlsx workbook. Save it again, with no password.")) from None


class _TooLarge(Exception):
    pass


def _check_order(xml: bytes) -> None:
    """openpyxl silently skips a row or a cell that is out of order."""
    places = [(int(line), len(column), column) for column, line in _PLACE.findall(xml)]
    if any(a >= b for a, b in pairwise([(1,), *places, (_LAST_ROW + 1,)])):
        raise ValueError("a row or a cell is out of order")


class _SheetReader:
    """Reads the sheets of one workbook, within one limit on their cells."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._room = WORKBOOK_CELLS
        books = (name for name in archive.namelist() if re.search(r"workbook\d*\.xml$", name))
        found = (element for name in books for element in _CALCULATION.findall(archive.read(name)))
        calculation = dict(_ATTRIBUTE.findall(next(found, b"")))
        # A script cannot compute a formula. It stores 0, unless it is given the value, and asks Excel to recalculate.
        self._has_placeholders = calculation.get(b"fullCalcOnLoad") in (b"1", b"true")
        # Formulas keep their old values when a script edits a workbook, or when Excel saves it without calculating.
        self._is_stale = calculation.get(b"calcCompleted") in (b"0", b"false") or (
            self._has_placeholders and calculation.get(b"calcId") != _SCRIPT_CALC_ID
        )

    def rows(self, values: Any, formulas: Any) -> list[SheetRow]:
        """`values` and `formulas` are one sheet, opened with and without the results of its formulas."""
        xml = self._archive.read(values._worksheet_path)
        _check_order(xml)
        values.reset_dimensions()  # some programs write a wrong size
        formulas.reset_dimensions()
        rows, arrays = [], []
        for line, (cells, sources) in enumerate(zip(values.rows, formulas.values, strict=True), 1):
            self._spend(len(cells) if line <= _LAST_ROW else WORKBOOK_CELLS + 1)
            arrays += [source.ref for source in sources if hasattr(source, "ref")]
            read = [self._cell(cell, source) for cell, source in zip(cells, sources, strict=True)]
            if any(cell != "" for cell in read):
                rows.append(SheetRow(line, read, {}))
        width = max((len(row.cells) for row in rows), default=0)
        # Only the first cell of an array formula holds the formula.
        for area in arrays if self._has_placeholders or self._is_stale else ():
            first, places = self._area(area, rows, width)
            for row, column in places if isinstance(first.value, Uncomputed) else ():
                row.cells.extend([""] * (column + 1 - len(row.cells)))
                row.cells[column] = first.value
        for area in _MERGE.findall(xml):
            first, places = self._area(area.decode(), rows, width)
            for row, column in places:
                row.covered[column] = first  # type: ignore[index]
                if column < len(row.cells):
                    row.cells[column] = ""  # LibreOffice can keep a value hidden under a merged cell
        return [row for row in rows if any(cell != "" for cell in row.cells)]

    def _area(self, area: str, rows: list[SheetRow], width: int) -> tuple[Merged, list[tuple[SheetRow, int]]]:
        """The first cell of a range such as "B2:C4", and the places of its others in rows that hold anything."""
        from openpyxl.utils import range_boundaries

        left, top, right, bottom = range_boundaries(area)
        start, end = (bisect.bisect_left(rows, line, key=lambda row: row.line) for line in (top, bottom + 1))
        columns = range(left - 1, min(right, width))
        self._spend(1 + (end - start) * max(len(columns), 1))
        cells = rows[start].cells if start < end and rows[start].line == top else []
        first = Merged(top, left - 1, cells[left - 1] if left <= len(cells) else "")
        return first, [
            (row, column) for row in rows[start:end] for column in columns if (row.line, column) != first[:2]
        ]

    def _spend(self, cells: int) -> None:
        self._room -= cells
        if self._room < 0:
            raise _TooLarge

    def _cell(self, cell: Any, source: object) -> Cell:
        value = cell.value
        is_formula = hasattr(source, "ref") or (isinstance(source, str) and source.startswith("="))
        if is_formula and (self._is_stale or (self._has_placeholders and value in _PLACEHOLDERS)):
            return Uncomputed(source)
        if value is None:
            return Uncomputed(source) if source is not None and cell.data_type != "str" else ""
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int | float):
            return float(f"{value:.15g}") + 0.0  # the digits that Excel shows, and saves in a CSV
        return str(value).strip()
