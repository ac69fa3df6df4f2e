"""The files in which a game's versions are kept: one `FINGERPRINT.json` each, as `Content.to_data` gives it."""

import contextlib
import hashlib
import json
import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final, NamedTuple, Self

import attrs

from battlesim.errors import BattlesimError, ContentError, RequestError
from battlesim.inputs.files import FilePath, write_atomically
from battlesim.inputs.problems import printable, shown
from battlesim.kernel.atomic import write_errors

FOLDER_NAME: Final = ".battlesim-versions"  # hidden, so that the loader of every release skips it
FOLDER_VARIABLE: Final = "BATTLESIM_VERSIONS"
STARTER: Final = Path(__file__).parent.parent / "packs" / "starter"
STARTER_VERSIONS: Final = STARTER.with_name("starter_versions")  # one for each release

log = logging.getLogger("battlesim")


class StoredVersion(NamedTuple):
    game: Any
    extensions: dict[str, str]  # the version of each, by name


class VersionFile(NamedTuple):
    fingerprint: str
    path: Path
    used_at: float  # when a process last began to fight on it, in Unix seconds

    def remove(self) -> None:
        with write_errors(self.path):
            self.path.unlink(missing_ok=True)
            _extensions_file(self.path).unlink(missing_ok=True)


def is_fingerprint(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{32}", text) is not None


def read_fingerprint(typed: str) -> str:
    if not is_fingerprint(fingerprint := typed.strip().lower()):
        raise RequestError(
            f"a fingerprint is 32 hexadecimal digits, not {shown(typed)}. battlesim versions lists them."
        )
    return fingerprint


@attrs.frozen
class VersionFiles:
    """With no folder, nothing is kept."""

    folder: Path | None = None  # where the user asked for them
    game: Path | None = None  # the game's own folder or file
    is_starter: bool = False

    @classmethod
    def of(cls, source: object, folder: FilePath | None) -> Self:
        """A game that is a mapping has no place of its own, and studies make one for each trial value."""
        game, is_starter = None, False
        if isinstance(source, str | os.PathLike) and (os.path.isdir(source) or os.path.isfile(source)):
            folder = folder or os.environ.get(FOLDER_VARIABLE) or None
            is_starter = os.path.realpath(source) == os.path.realpath(STARTER)
            game = None if is_starter else Path(os.path.abspath(source))
        return cls(None if folder is None else Path(os.path.abspath(folder)), game, is_starter)

    def folders(self) -> Iterator[Path]:
        """Where a version is looked for. A new one goes in the first of these that can be written."""
        if self.folder is not None:
            yield self.folder
        if self.game is not None:
            yield _beside(self.game)
            import platformdirs  # slow to import, and seldom needed

            key = hashlib.sha256(os.fsencode(self.game)).hexdigest()[:16]
            yield platformdirs.user_data_path("battlesim", appauthor=False) / "versions" / key

    def find(self, fingerprint: str) -> Iterator[Path]:
        if is_fingerprint(fingerprint):  # it comes from a request, and must not name another file
            folders = [*self.folders(), *[STARTER_VERSIONS] * self.is_starter]
            yield from filter(os.path.isfile, (folder / f"{fingerprint}.json" for folder in folders))

    def keep(self, fingerprint: str, version: StoredVersion) -> None:
        """A fight never fails because its version could not be kept."""
        failures = []
        for folder in self.folders():
            path = folder / f"{fingerprint}.json"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                if version.extensions:
                    _write(_extensions_file(path), version.extensions)
                _write(path, version.game)
                return
            except (OSError, BattlesimError) as failure:
                failures.append(str(failure))
        if failures:
            log.warning(
                "Content %s was not kept, so its records will not resolve once the game changes. "
                "Set %s to a folder that can be written. (%s)",
                fingerprint,
                FOLDER_VARIABLE,
                printable("; ".join(failures)),
            )

    def listed(self) -> list[VersionFile]:
        """The least recently used first. The starter's shipped versions are part of the package, and not listed."""
        found = []
        for folder in dict.fromkeys(self.folders()):
            for path in folder.glob("*.json") if os.path.isdir(folder) else ():
                if is_fingerprint(path.stem):
                    with contextlib.suppress(FileNotFoundError):  # another process has just removed it
                        found.append(VersionFile(path.stem, path, path.stat().st_mtime))
        return sorted(found, key=lambda file: (file.used_at, file.fingerprint))


def read_version(path: Path) -> StoredVersion:
    try:
        names = _extensions_file(path)
        extensions = dict(json.loads(names.read_bytes())) if names.exists() else {}
        return StoredVersion(dict(json.loads(path.read_bytes())), extensions)
    except (OSError, ValueError, TypeError, RecursionError) as failure:
        raise ContentError(printable(f"the file is damaged or cannot be read: {failure}")) from None


def _beside(game: Path) -> Path:
    if os.path.isdir(game):
        return game / FOLDER_NAME
    if is_fingerprint(game.stem):  # a kept version, loaded as a game
        return game.parent
    return game.parent / FOLDER_NAME / game.name  # one folder may hold several games of one file each


def _extensions_file(version: Path) -> Path:
    return version.with_suffix(".extensions.json")


def _write(path: Path, value: object) -> None:
    data = json.dumps(value, separators=(",", ":")).encode()
    if os.path.isfile(path) and path.read_bytes() == data:
        with contextlib.suppress(OSError):  # it is kept all the same
            os.utime(path)
    else:
        write_atomically(path, data)
