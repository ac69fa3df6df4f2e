"""The file that holds a trace or snapshots: gzip, one JSON value a line, after a header with the format's version."""

import gzip
import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from battlesim.errors import BattlesimError
from battlesim.kernel.errors import one_line

FilePath = str | os.PathLike[str]

_VERSION = 1
_ROW_BYTES = 256 * 1024 * 1024


@contextmanager
def writing(path: FilePath, kind: str) -> Iterator[Callable[[object], None]]:
    """Gives a function that appends a row. Rows stream to a draft, which becomes `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise BattlesimError(one_line(f"{path}: cannot write it: it is not a regular file"))
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")

    def write(row: object) -> None:
        line = json.dumps(row, separators=(",", ":"), default=_plain).encode() + b"\n"
        if len(line) > _ROW_BYTES:
            raise BattlesimError(one_line(f"{path}: a row is larger than the limit of {_ROW_BYTES >> 20} MiB"))
        with _reported(path):
            packed.write(line)

    with _reported(path):
        file = draft.open("xb")
    try:
        # No name and no date in the gzip header, so that equal runs give equal files.
        with file, gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
            write({"format": f"battlesim-{kind}", "version": _VERSION})
            yield write
            with _reported(path):
                packed.close()
                file.flush()
                os.fsync(file.fileno())
        with _reported(path):
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def reading(path: FilePath, kind: str, convert: Callable[..., Any]) -> Iterator[Any]:
    """`convert(**row)` for each row, one at a time."""
    try:
        with gzip.open(path, "rb") as file:
            rows = map(json.loads, iter(lambda: file.readline(_ROW_BYTES), b""))
            header = next(rows, None)
            if not isinstance(header, dict) or header.get("format") != f"battlesim-{kind}":
                raise BattlesimError(one_line(f"{path}: this is not a {kind} file"))
            if header.get("version") != _VERSION:
                raise BattlesimError(
                    one_line(f"{path}: its format is version {header.get('version')}; this release reads {_VERSION}")
                )
            for row in rows:
                yield convert(**row)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, TypeError, RecursionError) as failure:
        raise BattlesimError(one_line(f"{path}: this is not a whole {kind} file: {failure}")) from None
    except OSError as failure:
        raise BattlesimError(one_line(f"{path}: cannot read it: {failure.strerror}")) from None


@contextmanager
def _reported(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        raise BattlesimError(one_line(f"{path}: cannot write it: {failure.strerror}")) from None


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        return value.tolist()
    raise TypeError(f"a snapshot holds numbers, text, lists, dicts and arrays, not {type(value).__name__}")
