"""Which game a command means."""

import contextlib
import os
from pathlib import Path

from battlesim.cli.fighting import note
from battlesim.content.load import STARTER, Content, load_content, load_stored_content
from battlesim.content.request import Request
from battlesim.content.scaffold import enclosing_game


def game_path(given: Path | None, file: Path | None = None) -> Path | None:
    """The given game, or else the one that `file` or the current folder lies in. None is the starter pack."""
    if given is not None:
        return given
    found = (file and enclosing_game(file)) or enclosing_game(Path())
    if found is None:
        note("Using the starter pack. For your own game, add --content FOLDER.")
        return None
    with contextlib.suppress(ValueError):  # on Windows, no relative path leads to another drive
        found = Path(os.path.relpath(found))
    note(f"Using the game in {'this folder' if found == Path() else found}.")
    return found


def game_for(request: Request, path: Path | None, extensions: list[str] | None) -> Content:
    """A record pins its game, so checks that are newer than the record must not refuse that game."""
    if request.fingerprint is None:
        return load_content(path, extensions=extensions or ())
    return load_stored_content(STARTER if path is None else path, extensions or ())
