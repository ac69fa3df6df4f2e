"""What the commands that run many fights share: their options, their workers and their output."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import attrs
import typer

from battlesim.cli.output import print_file, print_json
from battlesim.errors import RequestError
from battlesim.inputs.guard import declare_outputs
from battlesim.inputs.problems import printable

if TYPE_CHECKING:
    from battlesim.lab import Workers
    from battlesim.lab.report import Report

StudySeed = Annotated[str, typer.Option(help="The same seed gives the same figures.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change a value first; also += -= *= /=. May be repeated."),
]
WorkerCount = Annotated[int | None, typer.Option("--workers", help="Processes to use. Default: one for each core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
CsvPath = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Save every figure as CSV; - prints it.")]
PagePath = Annotated[Path | None, typer.Option("--html", metavar="FILE", help="Save a report with charts.")]

_PRINT = Path("-")


def workers_at(count: int | None, scheduler: str | None) -> AbstractContextManager["Workers"]:
    from battlesim.lab import Workers
    from battlesim.lab.cluster import connect

    if count is not None and scheduler is not None:
        raise RequestError("give --workers or --scheduler, not both")
    return Workers(count) if scheduler is None else connect(scheduler)


@attrs.frozen
class Outputs:
    as_json: bool
    csv: Path | None
    page: Path | None

    def check(self) -> None:
        """Before any file is read and any work is done, so that neither is lost to a mistake here."""
        from battlesim.lab.charts import require_plot

        if self.as_json and self.csv == _PRINT:
            raise RequestError("--json and --csv - would both print. Give --csv a file.")
        if self.page and self.page.suffix.lower() not in (".html", ".htm"):
            raise RequestError(printable(f"--html takes the page to write, such as report.html, not {self.page}"))
        if self.page:
            require_plot()
        declare_outputs([("--csv", None if self.csv == _PRINT else self.csv), ("--html", self.page)])

    def emit(self, result: Any, report: "Report", rows: Iterable[Sequence[object]]) -> None:
        from battlesim.inputs.csv_output import csv_text, write_csv

        # Files first, since a reader such as `head` may cut the printing short. A full disk still leaves the answer.
        try:
            if self.csv and self.csv != _PRINT:
                write_csv(self.csv, rows)
            if self.page:
                report.save(self.page)
        finally:
            if self.csv == _PRINT:
                print_file(csv_text(rows))
            elif self.as_json:
                print_json(result.to_data())
            else:
                print(report.text())
