"""A queue file or mapping to a `Queue`, with the tables and fights that it names read in."""

import os
from collections.abc import Iterable
from typing import Any

import attrs

from battlesim.combat.resolve import resolve_battle
from battlesim.content.extensions import Extension
from battlesim.content.load import load_content
from battlesim.content.request import load_request
from battlesim.errors import RequestError
from battlesim.inputs.documents import Source, load
from battlesim.inputs.files import FilePath
from battlesim.inputs.problems import Problem, describe, printable
from battlesim.lab import replication_seed
from battlesim.matchmaking.daily import curve_from_export
from battlesim.matchmaking.distributions import DURATION, RATING, Column, Distribution, FightLengths
from battlesim.matchmaking.settings import MOST_ONLINE, Queue

BUILT_IN = os.path.join(os.path.dirname(__file__), "five_a_side.yaml")

QueueSource = Queue | Source | None


def load_queue(
    source: QueueSource = None, *, folder: FilePath | None = None, extensions: Iterable[Extension | str] = ()
) -> Queue:
    """Read a file or a mapping; with neither, the built-in queue.

    The files that it names are found from `folder`: by default the queue file's own, or for a mapping the current one.
    `extensions` are for the content whose fights give the length of a match.
    """
    if isinstance(source, Queue):
        return source
    queue, document = load(BUILT_IN if source is None else source, Queue, RequestError)
    base = os.path.dirname(document.name) if folder is None else os.fspath(folder)
    players = queue.players
    read: dict[str, Any] = {}
    for field in "match_s", "break_s", "patience_s", "rating":
        distribution = getattr(players, field)
        if distribution and isinstance(distribution.source, Column):
            read[field] = (RATING if field == "rating" else DURATION).from_table(distribution.source, base)
        elif distribution and distribution.source:
            if field != "match_s":
                problem = Problem(("players", field), "only match_s can come from fights")
                raise RequestError(describe([problem], document.locate))
            read[field] = _fight_lengths(distribution.source, base, extensions)
    if players.daily and players.daily.source:
        read["daily"] = curve_from_export(players.daily.source, base)
        if players.online is None and players.arrivals_per_s is None:
            read["online"] = min(max(round(max(read["daily"].levels)), 1), MOST_ONLINE)
    return attrs.evolve(queue, players=attrs.evolve(players, **read))


def _fight_lengths(source: FightLengths, folder: str, extensions: Iterable[Extension | str]) -> Distribution:
    """Playback times, which are what a player sits through."""
    content = load_content(source.content and os.path.join(folder, source.content), extensions=extensions)
    path = os.path.join(folder, source.fights)
    request = load_request(path)
    lengths_s = []
    for index in range(source.count):
        seed = replication_seed("queue", index)
        result = resolve_battle(content, request, seed=seed, replay=False)
        if result.reason == "limit":
            raise RequestError(
                printable(f'{path}: with the seed "{seed}" this fight hits a limit, so it has no length')
            )
        lengths_s.append(result.duration_ms / 1000 + source.plus_s)
    return Distribution("samples", tuple(sorted(lengths_s)))
