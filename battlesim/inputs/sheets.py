"""The cells of a CSV file or of a workbook's sheet, before anything is known about what they mean."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from battlesim.errors import BattlesimError, missing_extra
from battlesim.inputs.files import FilePath, read_bytes
from battlesim.inputs.problems import printable, unknown

TEXT_CELLS = 2_000_000
WORKBOOK_CELLS = 500_000
WORKBOOK_BYTES = 32 * 1024 * 1024  # unpacked

Cell = str | float


class Row(NamedTuple):
    """`line` is the line of a text file or the row of a sheet, from 1. An empty cell is ""."""

    line: int
    cells: list[Cell]


class Uncomputed(str):
    """A formula that was saved without its value."""


def text_rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything. Raises `csv.Error` with the line as its second argument."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line, size = 1, 0
    try:
        for cells in reader:
            size += len(cells)
            if size > TEXT_CELLS:
                raise csv.Error(f"the table has more than the limit of {TEXT_CELLS:,} cells")
            if reader.line_num > line:
                _check_quotes(cells, text)
            stripped: list[Cell] = [cell.strip() for cell in cells]
            if any(stripped):
                yield Row(line, stripped)
            line = reader.line_num + 1
    except csv.Error as failure:
        raise csv.Error(str(failure), line) from None


def _check_quotes(cells: list[str], text: str) -> None:
    # An open quote swallows the rest of the file, so the cell is then the very end of the text.
    last = cells[-1]
    if re.search("[\r\n]", last) and text.endswith('"' + last.replace('"', '""')):
        raise csv.Error('a quote (") opens here and never closes')


def workbook_sheets(
    path: FilePath, error: type[BattlesimError], sheet: str | None = None
) -> Iterator[tuple[str, list[Row]]]:
    """The name and rows of the sheet asked for, or of every visible one."""
    try:
        import openpyxl
    except ImportError:
        raise missing_extra(printable(f"{path}: reading a workbook"), "excel") from None
    data = read_bytes(path, error)
    try:
        # zipfile stops at the size that an entry declares, so the declared sizes can be trusted.
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > WORKBOOK_BYTES:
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
            room = [WORKBOOK_CELLS]
            sheets = [(name, list(_sheet_rows(values[name], formulas[name], room))) for name in chosen]
    except BattlesimError:
        raise
    except _TooLarge:
        raise error(printable(f"{path}: the workbook has more than the limit of {WORKBOOK_CELLS:,} cells")) from None
    except Exception:  # openpyxl passes on whatever a damaged file makes its parsers raise
        raise error(printable(f"{path}: this is not a whole xlsx workbook. Save it again, with no password.")) from None
    return iter(sheets)


class _TooLarge(Exception):
    pass


def _sheet_rows(values: Any, formulas: Any, room: list[int]) -> Iterator[Row]:
    values.reset_dimensions()  # some programs write a wrong size
    formulas.reset_dimensions()
    for line, (cells, sources) in enumerate(zip(values.rows, formulas.values, strict=True), 1):
        room[0] -= len(cells)
        if room[0] < 0 or line > 2**20:
            raise _TooLarge
        row = [_cell(cell, source) for cell, source in zip(cells, sources, strict=True)]
        if any(cell != "" for cell in row):
            yield Row(line, row)


def _cell(cell: Any, source: object) -> Cell:
    value = cell.value
    if value is None:
        return Uncomputed(source) if source is not None and cell.data_type != "str" else ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return float(f"{value:.15g}") + 0.0  # the digits that Excel shows, and saves in a CSV
    return str(value).strip()
