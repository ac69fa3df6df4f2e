"""What the commands that resolve fights share."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from battlesim.combat.result import BattleResult
from battlesim.errors import BattlesimError
from battlesim.inputs.documents import SUFFIXES
from battlesim.inputs.files import write_atomically
from battlesim.inputs.problems import printable

SeedOption = Annotated[str | None, typer.Option(help="In place of the request's seed.")]


def seed_from(text: str | None) -> int | str | None:
    """7 and "7" are the same seed, but a record should show the number."""
    is_number = text is not None and text.isascii() and text.isdigit() and len(text) < 16 and str(int(text)) == text
    return int(text) if text and is_number else text


def save(result: BattleResult, replay: Path | None, record: Path | None, inputs: Iterable[Path | None] = ()) -> None:
    used = [path.resolve() for path in inputs if path]
    for path in filter(None, (replay, record)):
        if path.resolve() in used or _is_content_under(path.resolve(), used):
            raise BattlesimError(printable(f"{path}: this command already uses that file. Choose another name."))
        used.append(path.resolve())
    if replay and result.replay:
        write_atomically(replay, result.replay)
    if record:
        write_atomically(record, (json.dumps(result.record, indent=2, ensure_ascii=False) + "\n").encode())


def _is_content_under(path: Path, folders: list[Path]) -> bool:
    inside = any(folder in path.parents for folder in folders) and path.is_file()
    # A game's folder may also hold records, and an old one may be replaced.
    return (
        inside
        and path.suffix.lower() in (*SUFFIXES, ".csv", ".tsv", ".xlsx")
        and b'"rules_version"' not in path.read_bytes()
    )


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)


def note(text: str) -> None:
    sys.stdout.flush()
    print(printable(text), file=sys.stderr)
