"""The answers as reports, and as rows for a spreadsheet."""

import math
from collections.abc import Iterator, Sequence

import attrs

from battlesim.lab import Estimate
from battlesim.lab.report import Notes, Part, Report, ReportTable, cells_of, heads_of
from battlesim.matchmaking.results import NONE, Figures, PlayersNeeded, Wait

# Each figure's name in full and at the head of a column.
_NAMES = {
    "mean_s": ("Mean wait", "mean"),
    "p50_s": ("Median wait", "median"),
    "p90_s": ("90th percentile", ""),
    "p95_s": ("95th percentile", "p95"),
    "p99_s": ("99th percentile", ""),
    "matched": ("Matched", "matched"),
    "with_bots": ("  with bots", "bots"),
    "other_region": ("  in another region", ""),
    "gave_up": ("Gave up", ""),
    "timed_out": ("Timed out", ""),
    "declined": ("Declined", ""),
    "stranded": ("Still waiting", ""),
    "rating_spread": ("Rating spread in a match", "spread"),
    "team_gap": ("Gap between teams", ""),
}
_RATINGS = ("rating_spread", "team_gap")


def wait_report(wait: Wait) -> Report:
    who = f"{wait.online:,} online" if wait.online else "Open arrivals"
    if not wait.stable:
        return Report(f"{who}: unstable. {wait.cause}", [])
    rows = [
        [_NAMES[name][0], _number(name, figure.value), _interval(name, figure)]
        for name in _NAMES
        if (figure := getattr(wait, name)) not in (None, NONE) or name.endswith("_s")
    ]
    parts: list[Part] = [ReportTable(["", "estimate", "95% interval"], rows)]
    columns = _columns([wait])
    for breakdown, groups in wait.groups.items():
        rows = [
            [label + " *" * group.thin, f"{group.players / wait.players:.1%}", *_cells(group, columns)]
            for label, group in groups.items()
        ]
        parts.append(ReportTable([breakdown, "share", *(_NAMES[name][1] for name in columns)], rows))
    notes = [wait.cause or "", *wait.notes]
    if worst := wait.worst():
        breakdown, label, group = worst
        if group.p95_s.value == math.inf:
            notes.insert(0, f"Worst off: {breakdown} {label}, where {1 - group.matched.value:.1%} get no match.")
        else:
            notes.insert(0, f"Longest waits: {breakdown} {label}, with a p95 of {_cell('p95_s', group.p95_s)}.")
    everyone = [wait, *(group for groups in wait.groups.values() for group in groups.values())]
    if wait.groups:
        notes.append(_legend(any(group.thin for group in everyone[1:])))
    if any(group.p95_s.value == math.inf for group in everyone) or wait.p99_s.value == math.inf:
        notes.append('"never": so many got no match that the percentile falls among them.')
    return Report(f"{who}: {wait.players:,} waits in {wait.runs} runs", [*parts, Notes(notes)])


def populations_report(waits: Sequence[Wait]) -> Report:
    columns = _columns([wait for wait in waits if wait.stable])
    rows = []
    for wait in waits:
        worst = wait.worst()
        last = (
            [f"{worst[0]} {worst[1]}: {_number('p95_s', worst[2].p95_s.value)}{' *' * worst[2].thin}"] if worst else []
        )
        rows.append([f"{wait.online:,}", *([*_cells(wait, columns), *last] if wait.stable else ["unstable"])])
    heads = ["online", *(_NAMES[name][1] for name in columns), *["worst p95"] * any(wait.groups for wait in waits)]
    rows = [row + [""] * (len(heads) - len(row)) for row in rows]
    notes: dict[str, list[str]] = {}
    for wait in waits:
        for note in filter(None, (wait.cause, *wait.notes)):
            notes.setdefault(note, []).append(f"{wait.online:,}")
    lines = [f"At {', '.join(sizes)}: {note}" for note, sizes in notes.items()]
    legend = _legend(any(row[-1].endswith("*") for row in rows))
    return Report("", [ReportTable(heads, rows), Notes([legend, *lines])])


def needed_report(needed: PlayersNeeded) -> Report:
    who = {None: "players", "any": "every group"}.get(needed.worst, f"every {needed.worst} group")
    target = f"95% of {who} within {needed.p95_s:g} s"
    if needed.wait is None:
        return Report(f"Matching {target} is out of reach. {needed.cause}", [])
    details = wait_report(needed.wait)
    return Report(f"Matching {target} takes {needed.online:,} or more online.", [details.title, *details.parts])


def csv_rows(waits: Sequence[Wait]) -> Iterator[list[object]]:
    """A row for everyone and for each group, at each population. An infinite figure is an empty cell."""
    names = [field.name for field in attrs.fields(Figures) if field.name in _NAMES]
    heads = [head for name in names for head in heads_of(name)]
    yield ["online", "stable", "breakdown", "group", "players", "thin", *heads, "cause"]
    for wait in waits:
        everyone: dict[str, Figures] = {"all": wait}
        for breakdown, groups in {"all": everyone, **wait.groups}.items():
            for label, group in groups.items():
                numbers = [cell for name in names for cell in cells_of(getattr(group, name))]
                yield [wait.online, wait.stable, breakdown, label, group.players, group.thin, *numbers, wait.cause]


def _interval(name: str, figure: Estimate) -> str:
    return "" if figure.low == figure.high else f"{_number(name, figure.low)} to {_number(name, figure.high)}"


def _legend(has_thin: bool) -> str:
    return "± is the 95% interval." + " * marks too few players to rely on." * has_thin


def _columns(waits: Sequence[Wait]) -> list[str]:
    """The waits, and the other figures that say anything."""
    trivial = None, NONE, Estimate(1, 1, 1)
    informative = {name for name in _NAMES for wait in waits if getattr(wait, name) not in trivial}
    return [name for name, (_, head) in _NAMES.items() if head and (name.endswith("_s") or name in informative)]


def _cells(figures: Figures, columns: list[str]) -> list[str]:
    return [_cell(name, getattr(figures, name)) for name in columns]


def _cell(name: str, figure: Estimate | None) -> str:
    if figure is None:
        return ""
    value = _number(name, figure.value)
    if figure.value == math.inf:
        return value
    if figure.high == math.inf:
        return f"{value} or more"
    reach = max(figure.high - figure.value, figure.value - figure.low)
    return f"{value} ±{_number(name, reach, like=figure.value).rstrip(' s%')}"


def _number(name: str, value: float, like: float | None = None) -> str:
    """`like` is the value whose size sets the number of decimals."""
    if value == math.inf:
        return "never" if name.startswith("p") else "unbounded"
    if not name.endswith("_s") and name not in _RATINGS:
        return f"{value:.1%}" if like is not None or not 0 < min(value, 1 - value) < 0.001 else f"{value:.3%}"
    size = value if like is None else like
    decimals = 0 if size >= 200 else 1 if size >= 2 or size == 0 else 2 if size >= 0.2 else 4
    return f"{value:,.{decimals}f}{' s' * name.endswith('_s')}"
