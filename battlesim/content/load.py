"""Loads a game."""

import copy
import functools
import hashlib
import json
import os
from collections.abc import Iterable, MutableMapping
from itertools import islice
from pathlib import Path
from typing import Any

import attrs

from battlesim import limits
from battlesim.content.checking.meaning import meaning_errors
from battlesim.content.checking.names import Vocabulary, vocabulary_of, written_names
from battlesim.content.checking.parameters import StatusParameters, unset_parameters
from battlesim.content.checking.progression import progression_problems
from battlesim.content.checking.references import missing_stats, problems_in
from battlesim.content.checking.tree import Node
from battlesim.content.definitions import DESCRIBED, Game
from battlesim.content.extensions import Extension, Extensions, gather
from battlesim.content.growth import attach_own_growth
from battlesim.content.inheritance import inherit
from battlesim.content.sources import Sources
from battlesim.content.version_files import STARTER as STARTER
from battlesim.content.version_files import StoredVersion, VersionFiles
from battlesim.errors import ContentError
from battlesim.inputs.documents import Source, read_document
from battlesim.inputs.files import FilePath
from battlesim.inputs.problems import Locate, describe, shown
from battlesim.inputs.structure import structure, structure_partly, unstructure


@attrs.define(eq=False, repr=False)
class Content:
    """A checked game. Any number of versions can be in use at once, from any number of threads."""

    fingerprint: str
    game: Game  # with the built-in templates
    own: Game  # without them
    names: Vocabulary
    extensions: Extensions
    written: dict[str, Any]  # with each `like` still in it, so that a changed value reaches the copies
    parameters: StatusParameters
    locate: Locate  # the file and line of a field
    rulebook: Any = None  # the executable form, which the first fight builds
    versions: VersionFiles = VersionFiles()
    earlier: "MutableMapping[str, Content] | None" = None  # the other versions that records have lately needed
    _is_kept: bool = False

    def __repr__(self) -> str:
        return f"<Content {self.fingerprint}: {len(self.game.units)} units, {len(self.game.skills)} skills>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.to_data(), self.extensions.given, self.parameters.required, self.versions)

    def to_data(self) -> dict[str, Any]:
        """The game as one JSON-safe mapping, which loads with the same fingerprint."""
        return dict(unstructure(self.own))

    @property
    def extension_versions(self) -> dict[str, str]:
        return {name: version for name, (version, *_) in self.extensions.versions.items()}

    def keep(self) -> None:
        """Keep this version, so that its records resolve after the game has changed. Its first fight does this."""
        if not self._is_kept:
            if next(self.versions.folders(), None):
                self.versions.keep(self.fingerprint, StoredVersion(self.to_data(), self.extension_versions))
            self._is_kept = True


def load_content(
    source: Source | None = None, *, extensions: Iterable[Extension | str] = (), versions: FilePath | None = None
) -> Content:
    """Load a game from a folder, a file or a mapping; with no argument, the starter game.

    `extensions` are the game's own Python effects and functions, as objects or as "module:name" import paths.
    `versions` is the folder in which each version that fights is kept. By default it is beside the game's files.
    """
    if not isinstance(versions, str | os.PathLike | None) or "\0" in str(versions):
        raise ContentError(f"versions: expected the path of a folder, not {shown(versions)}")
    return _load(STARTER if source is None else source, gather(extensions), stored=False, versions=versions)


def load_stored_content(source: Source, extensions: Iterable[Extension | str]) -> Content:
    """Load a game that is already in use, without the checks that have been added since its release."""
    return _load(source, gather(extensions), stored=True)


def _unpickled(
    data: dict[str, Any],
    extensions: tuple[Extension | str, ...],
    required: dict[str, list[str]],
    versions: VersionFiles,
) -> Content:
    content = load_stored_content(data, extensions)
    content.parameters.required = required  # `like` is not in the data, and a worker must refuse the same requests
    content.versions = versions
    return content


def _load(source: Source, gathered: Extensions, stored: bool, versions: FilePath | None = None) -> Content:
    sources = Sources(source, stored)
    template_data, templates = built_in_templates()
    data = sources.data
    as_written = {section: dict(entries) for section, entries in data.items()}
    unset = unset_parameters(as_written, template_data)
    problems = inherit(data, template_data)
    attach_own_growth(data, as_written)
    problems += [] if sources.unreadable else missing_stats(data)
    written = written_names(data)
    own, faulty = structure_partly(data, Game)
    game = attrs.evolve(
        own, targets={**templates.targets, **own.targets}, statuses={**templates.statuses, **own.statuses}
    )
    names = vocabulary_of(game, written, gathered)
    problems += faulty
    if not sources.unreadable:  # or every name in the file that could not be read would seem to be missing
        problems += [*problems_in(own, game, names), *islice(progression_problems(game, names), limits.PROBLEMS_SOUGHT)]
    parameters = StatusParameters(game, unset)
    if not stored and not sources.unreadable:
        # What is left of a faulty definition may seem to have errors that the whole of it does not.
        faulty_places = {problem.path[:2] for problem in problems}
        problems += [p for p in meaning_errors(Node(own), game, parameters) if p.path[:2] not in faulty_places]
    if problems or sources.faults:
        raise ContentError(sources.faults + describe(problems, sources.locate))
    meaning = [_without_text(own), gathered.versions]
    fingerprint = hashlib.sha256(json.dumps(meaning, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:32]
    files = VersionFiles.of(source, versions)
    return Content(fingerprint, game, own, names, gathered, as_written, parameters, sources.locate, versions=files)


def _without_text(game: Game) -> dict[str, Any]:
    """What decides a fight and its replay. Names are in the replay."""
    data: dict[str, Any] = unstructure(attrs.evolve(game, intended={}, translations={}))
    for section in DESCRIBED:
        for definition in data.get(section, {}).values():
            definition.pop("description", None)
    return data


@functools.cache
def built_in_templates() -> tuple[dict[str, Any], Game]:
    data = read_document(Path(__file__).with_name("templates.yaml"), ContentError).data
    return data, structure(copy.deepcopy(data), Game, ContentError)
