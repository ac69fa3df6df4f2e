"""`battlesim wait`"""

import pkgutil
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from battlesim.cli import typed
from battlesim.cli.output import AsJson, ExtensionPaths, print_file, print_json
from battlesim.cli.progress import progress_display
from battlesim.errors import ExtensionError, RequestError
from battlesim.inputs.guard import declare_outputs
from battlesim.inputs.problems import printable, shown


def run(
    queue: Annotated[Path | None, typer.Argument(help="A queue file. Default: a five-against-five queue.")] = None,
    online: Annotated[
        str | None,
        typer.Option(
            metavar="N,N,...",
            help="The number of players online. Overrides the file. Give several numbers to compare them.",
        ),
    ] = None,
    p95: Annotated[
        float | None,
        typer.Option(
            "--p95",
            metavar="SECONDS",
            help="Find how many players must be online for 95% of waits to be at most this long.",
        ),
    ] = None,
    worst: Annotated[
        str | None,
        typer.Option(metavar="BY", help="With --p95, for the worst group: rating, party, role, region, hour or any."),
    ] = None,
    precision: Annotated[
        str,
        typer.Option(
            metavar="SHARE",
            help="Add runs until the 95% confidence intervals are within plus or minus this share of each value.",
        ),
    ] = "1%",
    seed: Annotated[str, typer.Option(help="The same seed gives the same figures.")] = "1",
    workers: Annotated[int | None, typer.Option(help="Processes to use. Default: one for each core.")] = None,
    matcher: Annotated[str | None, typer.Option(metavar="MODULE:NAME", help="Your own matcher, in Python.")] = None,
    extension: ExtensionPaths = None,
    as_json: AsJson = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Save every figure as CSV; - prints it.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Save charts as .png, .svg or .pdf.")] = None,
    example: Annotated[bool, typer.Option("--example", help="Print the built-in queue's file, to start from.")] = False,
) -> None:
    """Estimate matchmaking waits, or the players needed to keep them short."""
    from battlesim import matchmaking
    from battlesim.inputs.csv_output import csv_text, write_csv
    from battlesim.matchmaking import charts, loading, report, results

    if example:
        print_file(Path(loading.BUILT_IN).read_text(encoding="utf-8"))
        return
    prints_csv = csv == Path("-")
    if p95 is not None and online is not None:
        raise RequestError("--p95 finds the number online, so leave out --online")
    if worst is not None and p95 is None:
        raise RequestError("--worst needs a target, such as --p95 60")
    if as_json and prints_csv:
        raise RequestError("--json and --csv - would both print. Give --csv a file.")
    if plot:
        charts.chart_format(plot)
    declare_outputs([("--csv", None if prints_csv else csv), ("--plot", plot)])
    sizes = None if online is None else _populations(online)
    loaded = matchmaking.load_queue(queue, extensions=extension or ())
    needed = None
    with progress_display("Queueing") as progress:
        options: dict[str, Any] = {"seed": seed, "workers": workers, "progress": progress}
        options["precision"] = typed.share("--precision", precision)
        options["matcher"] = matcher and _imported(matcher)
        if p95 is not None:
            needed = matchmaking.players_needed(loaded, p95_s=p95, worst=worst, **options)
            waits = [needed.wait if needed.wait and wait.online == needed.online else wait for wait in needed.tried]
        elif sizes:
            waits = matchmaking.wait_by_population(loaded, sizes, **options)
        else:
            waits = [matchmaking.estimate_wait(loaded, **options)]

    if prints_csv:
        print_file(csv_text(report.csv_rows(waits)))
    elif needed:
        print_json(needed.to_data()) if as_json else print(report.needed_report(needed).text())
    elif len(waits) == 1:
        print_json(waits[0].to_data()) if as_json else print(report.wait_report(waits[0]).text())
    elif as_json:
        print_json({"format": results.FORMAT, "waits": [wait.to_data() for wait in waits]})
    else:
        print(report.populations_report(waits).text())
    if csv and not prints_csv:
        write_csv(csv, report.csv_rows(waits))
    if plot:
        charts.save_charts(plot, waits, detail=needed.wait if needed else None, target_s=p95)


def _populations(text: str) -> list[int]:
    parts = re.split(r"[,;\s]+", text.strip(" ,"))
    if not all(re.fullmatch("[1-9][0-9]{0,11}", part) for part in parts):
        raise RequestError(printable(f"--online: expected whole numbers such as 100,500,2000, not {shown(text)}"))
    return list(dict.fromkeys(map(int, parts)))


def _imported(name: str) -> object:
    try:
        return pkgutil.resolve_name(name)
    except Exception as failure:
        raise ExtensionError(printable(f"--matcher {name}: {type(failure).__name__}: {failure}")) from None
