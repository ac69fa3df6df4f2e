"""The answers as text for a terminal, and as rows for a spreadsheet."""

import math
import textwrap
from collections.abc import Iterator, Sequence

import attrs

from battlesim.inputs.problems import printable
from battlesim.lab import Estimate
from battlesim.lab.report import Table, table_text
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
_LINE = 100


def wait_text(wait: Wait) -> str:
    who = f"{wait.online:,} online" if wait.online else "Open arrivals"
    if not wait.stable:
        return _paragraphs([f"{who}: unstable. {wait.cause}"])
    rows = [
        [_NAMES[name][0], _number(name, figure.value), _interval(name, figure)]
        for name in _NAMES
        if (figure := getattr(wait, name)) not in (None, NONE) or name.endswith("_s")
    ]
    parts = [f"{who}: {wait.players:,} waits in {wait.runs} runs", _table(["", "estimate", "95% interval"], rows)]
    columns = _columns([wait])
    for breakdown, groups in wait.groups.items():
        rows = [
            [label + " *" * group.thin, f"{group.players / wait.players:.1%}", *_cells(group, columns)]
            for label, group in groups.items()
        ]
        parts.append(_table([breakdown, "share", *(_NAMES[name][1] for name in columns)], rows))
    remarks = [wait.cause or "", *wait.notes]
    if worst := wait.worst():
        breakdown, label, group = worst
        if group.p95_s.value == math.inf:
            remarks.insert(0, f"Worst off: {breakdown} {label}, where {1 - group.matched.value:.1%} get no match.")
        else:
            remarks.insert(0, f"Longest waits: {breakdown} {label}, with a p95 of {_cell('p95_s', group.p95_s)}.")
    everyone = [wait, *(group for groups in wait.groups.values() for group in groups.values())]
    if wait.groups:
        remarks.append(_legend(any(group.thin for group in everyone[1:])))
    if any(group.p95_s.value == math.inf for group in everyone) or wait.p99_s.value == math.inf:
        remarks.append('"never": so many got no match that the percentile falls among them.')
    return "\n\n".join(filter(None, [*parts, _paragraphs(remarks)]))


def populations_text(waits: Sequence[Wait]) -> str:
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
    remarks: dict[str, list[str]] = {}
    for wait in waits:
        for remark in filter(None, (wait.cause, *wait.notes)):
            remarks.setdefault(remark, []).append(f"{wait.online:,}")
    lines = [f"At {', '.join(sizes)}: {remark}" for remark, sizes in remarks.items()]
    legend = _legend(any(row[-1].endswith("*") for row in rows))
    return f"{_table(heads, rows)}\n\n{_paragraphs([legend, *lines])}"


def needed_text(needed: PlayersNeeded) -> str:
    who = {None: "players", "any": "every group"}.get(needed.worst, f"every {needed.worst} group")
    target = f"95% of {who} within {needed.p95_s:g} s"
    if needed.wait is None:
        return _paragraphs([f"Matching {target} is out of reach. {needed.cause}"])
    return f"Matching {target} takes {needed.online:,} or more online.\n\n{wait_text(needed.wait)}"


def csv_rows(waits: Sequence[Wait]) -> Iterator[list[object]]:
    """A row for everyone and for each group, at each population. An infinite figure is an empty cell."""
    names = [field.name for field in attrs.fields(Figures) if field.name in _NAMES]
    heads = [name + end for name in names for end in ("", "_low", "_high")]
    yield ["online", "stable", "breakdown", "group", "players", "thin", *heads, "cause"]
    for wait in waits:
        everyone: dict[str, Figures] = {"all": wait}
        for breakdown, groups in {"all": everyone, **wait.groups}.items():
            for label, group in groups.items():
                found = {name: list(figure.to_data().values()) for name, figure in group.estimates().items()}
                numbers = [number for name in names for number in found.get(name, [None] * 3)]
                yield [wait.online, wait.stable, breakdown, label, group.players, group.thin, *numbers, wait.cause]


def _interval(name: str, figure: Estimate) -> str:
    return "" if figure.low == figure.high else f"{_number(name, figure.low)} to {_number(name, figure.high)}"


def _legend(has_thin: bool) -> str:
    return "± is the 95% interval." + " * marks too few players to rely on." * has_thin


def _columns(waits: Sequence[Wait]) -> list[str]:
    """The waits, and the other figures that say anything."""
    dull = None, NONE, Estimate(1, 1, 1)
    telling = {name for name in _NAMES for wait in waits if getattr(wait, name) not in dull}
    return [name for name, (_, head) in _NAMES.items() if head and (name.endswith("_s") or name in telling)]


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


def _table(heads: list[str], rows: list[list[str]]) -> str:
    return table_text(Table(heads, rows))


def _paragraphs(texts: list[str]) -> str:
    return "\n".join(textwrap.fill(printable(text), _LINE) for text in texts if text)
