"""Rows of cells, before anything is known about what they mean, and how a CSV file's are read."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

TEXT_CELLS = 2_000_000

Cell = str | float


class Merged(NamedTuple):
    """The top left cell of a merged range, which holds its value."""

    line: int
    column: int
    value: Cell


class SheetRow(NamedTuple):
    """`line` is the line of a text file or the row of a sheet, from 1. An empty cell is "".

    So is a cell that a merged one covers. `covered` has those, by column.
    """

    line: int
    cells: list[Cell]
    covered: dict[int, Merged] | None = None


class Uncomputed(str):
    """A formula that was saved without its value, with a 0 in its place, or with a value that may be out of date."""


def text_rows(text: str, separator: str) -> Iterator[SheetRow]:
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
                yield SheetRow(line, stripped)
            line = reader.line_num + 1
    except csv.Error as failure:
        raise csv.Error(str(failure), line) from None


def _check_quotes(cells: list[str], text: str) -> None:
    # An open quote swallows the rest of the file, so the cell is then the very end of the text.
    last = cells[-1]
    if re.search("[\r\n]", last) and text.endswith('"' + last.replace('"', '""')):
        raise csv.Error('a quote (") opens here and never closes')
