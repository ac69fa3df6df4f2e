"""Finds placeholders that have no value, and translations that are missing or have fallen behind."""

import contextlib
from collections.abc import Iterator

from battlesim.content import effects
from battlesim.content.checking.game_index import Finding, GameIndex
from battlesim.content.definitions import DESCRIBED, Passive
from battlesim.content.placeholders import Placeholder, pieces_of
from battlesim.content.text import FIELDS, Text
from battlesim.inputs.problems import Invalid, Path, shown, spell_path, unknown


def text_mistakes(game_index: GameIndex) -> Iterator[Finding]:
    content = game_index.content
    source = Text(content, None)
    yield from _descriptions(game_index, source)
    keys = [
        f"{section}.{id}.{field}" for section in DESCRIBED for id in getattr(content.game, section) for field in FIELDS
    ]
    known = set(keys)
    anywhere = {key for table in content.game.translations.values() for key in table if table[key]}
    for language, table in content.game.translations.items():
        stale = [key for key in table if key not in known]
        for place, key in enumerate(stale):
            yield Finding(("translations", language, key), unknown("text", key, keys if place < 20 else ()))
        yield from _translations(game_index, source, Text(content, language), anywhere)


def _descriptions(game_index: GameIndex, source: Text) -> Iterator[Finding]:
    overridden = _overridden(game_index)
    for section, id in source.definitions():
        filler = source.filler()
        try:
            source.descriptions(section, id, filler)
        except Invalid as invalid:
            yield Finding(*source.problem(section, id, invalid))
            continue
        for read in sorted(filler.read):
            # Another definition's description is wrong only if that definition is the one that sets the value.
            paths = (path for path in overridden.get(read, ()) if (section, id) in (read[:2], path[:2]))
            if path := next(paths, None):
                message = f"shows the default of {shown(read[2])}, but {spell_path(path)} sets another value."
                yield Finding((section, id, "description"), f"{message} Show that value where it is set.")


def _overridden(game_index: GameIndex) -> dict[tuple[str, str, str], list[Path]]:
    """Where a `with` gives a status's parameter another value than its own."""
    found: dict[tuple[str, str, str], list[Path]] = {}
    for node in game_index.nodes:
        if isinstance(use := node.value, effects.Apply | Passive):
            defaults = game_index.game.statuses[use.status].params
            for name, value in use.with_.items():
                if (value if isinstance(value, float) else value.constant,) != defaults[name]:
                    found.setdefault(("statuses", use.status, name), []).append((*node.path, "with"))
    return found


def _translations(game_index: GameIndex, source: Text, text: Text, anywhere: set[str]) -> Iterator[Finding]:
    language = str(text.language)
    for section, id in text.definitions():
        for field in FIELDS:
            key = f"{section}.{id}.{field}"
            original, home = source.written(section, id, field)
            written, path = text.written(section, id, field)
            if path == home:
                if key in anywhere or (original and _is_in_use(game_index, section, id)):
                    yield Finding(home, f"has no translation into {shown(language)}.", ("untranslated", language, key))
            elif field == "description":
                try:
                    text.descriptions(section, id)
                except Invalid as invalid:
                    yield Finding(*text.problem(section, id, invalid))
                    continue
                with contextlib.suppress(Invalid):  # the original has its own finding
                    source.descriptions(section, id)
                    shown_now = _placeholders(written)
                    for value, placeholder in _placeholders(original).items():
                        if value not in shown_now:
                            yield Finding(path, f"lacks {placeholder}, which the original has.")


def _is_in_use(game_index: GameIndex, section: str, id: str) -> bool:
    """A built-in status needs no translation until the game uses it."""
    return (
        id in getattr(game_index.content.own, section) or id in game_index.passives or bool(game_index.applied.get(id))
    )


def _placeholders(description: str) -> dict[str, str]:
    """By what each shows. A translation may format it otherwise, and may spell out a name."""
    found = (piece for piece in pieces_of(description) if isinstance(piece, Placeholder))
    return {piece.value.replace(" ", ""): piece.text for piece in found if piece.value.rpartition(".")[2] != "name"}
