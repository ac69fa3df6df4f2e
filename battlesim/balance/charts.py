"""How each of the lab's answers is drawn, on matplotlib axes."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from battlesim.balance.league import League
from battlesim.balance.results import Length, UnitMeans
from battlesim.balance.roster import Ranking
from battlesim.balance.solver import Solution
from battlesim.lab import Estimate
from battlesim.lab.charts import BLUE, COLOURS, GREY, RED, as_percent, curve, heat_map, label

_MOST_BARS = 30
_VERDICTS = {"strong": RED, "weak": COLOURS[3], "fair": BLUE, "unclear": GREY}


def unit_name(unit: UnitMeans) -> str:
    if unit.kind == "unit":
        return unit.id if unit.id == unit.template else f"{unit.id} {unit.template}"
    return f"side {unit.side}'s {unit.template and unit.template + ' '}{unit.kind}"


def lengths(length: Length, axes: Any) -> None:
    below = [0] * len(length.histogram["won"])
    places = [(length.first_bar_ms + (bar + 0.5) * length.bar_ms) / 1000 for bar in range(len(below))]
    for (name, counts), colour in zip(length.histogram.items(), (BLUE, RED, GREY), strict=True):
        if any(counts):
            axes.bar(places, counts, 0.92 * length.bar_ms / 1000, below, color=colour, label=name)
            below = [sum(pair) for pair in zip(below, counts, strict=True)]
    if length.min_ms == length.max_ms:
        axes.set_xlim(places[0] - length.bar_ms / 50, places[0] + length.bar_ms / 50)
    axes.set(xlabel="seconds", ylabel="fights", ylim=(0, 1.05 * max(below)))
    axes.ticklabel_format(useOffset=False)
    axes.grid(axis="y", color="0.9")
    axes.legend(frameon=False, fontsize=9)


def meters(units: Sequence[UnitMeans]) -> tuple[Callable[[Any], None], tuple[float, float]]:
    """The drawing and its size. Of a great many units, it shows the busiest."""
    busiest = sorted(range(len(units)), key=lambda at: -units[at].damage_dealt.value - units[at].healing.value)
    shown = [units[at] for at in sorted(busiest[:_MOST_BARS])]

    def draw(axes: Any) -> None:
        places, dealt = range(len(shown)), [unit.damage_dealt.value for unit in shown]
        for side, colour in enumerate((BLUE, RED)):
            own = [unit.damage_dealt.value * (unit.side == side) for unit in shown]
            axes.barh(places, own, 0.7, color=colour, label=f"side {side} damage")
        axes.barh(places, [unit.healing.value for unit in shown], 0.7, dealt, color=COLOURS[2], label="healing")
        axes.set_yticks(places, [label(unit_name(unit), 30) for unit in shown])
        axes.set(xlim=(0, 1.04 * axes.get_xlim()[1]), ylim=(len(shown) - 0.4, -0.6))
        axes.grid(axis="x", color="0.9")
        axes.figure.legend(frameon=False, fontsize=9, ncols=3, loc="outside lower center")

    return draw, (5.2, max(3.4, 1.2 + 0.19 * len(shown)))


def before_and_after(old: Estimate, new: Estimate, axes: Any) -> None:
    intervals(axes, ["old", "new"], [old, new], [GREY, BLUE])
    as_percent(axes.xaxis)


def change(difference: Estimate, axes: Any) -> None:
    intervals(axes, ["new less old"], [difference], [BLUE])
    as_points(axes)


def as_points(axes: Any) -> None:
    """For changes in a share, on the x axis."""
    axes.axvline(0, color="0.3", linewidth=1)
    axes.xaxis.set_major_formatter(lambda value, _: f"{100 * value:+.3g}" if abs(value) > 1e-12 else "0")
    axes.set_xlabel("percentage points")


def league(result: League, order: list[int], axes: Any) -> None:
    cells = [[math.nan if (cell := result.wins[a][b]) is None else cell.value for b in order] for a in order]
    names = [result.teams[team] for team in order]
    heat_map(axes, cells, names, names, "even")


def ranking(result: Ranking, axes: Any) -> None:
    standings = result.standings
    axes.axvspan(0.5 - result.margin, 0.5 + result.margin, color=BLUE, alpha=0.08, linewidth=0)
    axes.axvline(0.5, color="0.3", linewidth=1)
    colours = [_VERDICTS[each.verdict] for each in standings]
    intervals(axes, [each.unit for each in standings], [each.wins for each in standings], colours)
    axes.set_xlabel("with 95% intervals; the shaded band is fair")
    as_percent(axes.xaxis)


def solution(result: Solution, axes: Any) -> None:
    tried = list(result.tried)
    for end, next_in in (0, 1), (-1, -2):  # a long flat end would squeeze the part that matters
        while result.outcome == "met" and len(tried) > 5 and abs(tried[next_in].wins.value - 0.5) > 0.45:
            if tried[end].value in (result.value, *(result.between or ())):
                break
            tried.pop(end)
    curve(axes, [trial.value for trial in tried], [trial.wins for trial in tried], BLUE)
    axes.axhline(result.target, color="0.3", linestyle="--", linewidth=1, label="target")
    axes.plot([result.value], [result.wins.value], "o", color=RED, label=f"{result.value}, on fresh seeds")
    axes.set(xlabel=label(result.path), ylim=(-0.02, 1.02))
    as_percent(axes.yaxis)
    axes.legend(frameon=False, fontsize=9)


def intervals(axes: Any, names: Sequence[str], figures: Sequence[Estimate], colours: Sequence[str]) -> None:
    places = range(len(figures))
    axes.hlines(places, [each.low for each in figures], [each.high for each in figures], colours, linewidth=2)
    axes.scatter([each.value for each in figures], places, 24, colours, zorder=3)
    axes.set_yticks(places, [label(name, 26) for name in names])
    axes.set_ylim(len(figures) - 0.4, -0.6)
    axes.grid(axis="x", color="0.9")
