"""`battlesim players`"""

from pathlib import Path
from typing import Annotated

import typer

from battlesim.cli import typed
from battlesim.cli.games import varied_battle
from battlesim.cli.output import AsJson, ContentPath, ExtensionPaths
from battlesim.cli.progress import progress_display
from battlesim.cli.studies import CsvPath, Outputs, PagePath, Scheduler, SetOption, StudySeed, WorkerCount, workers_at


def run(
    battle: Annotated[Path, typer.Argument(help="A request. The simulated players play side 0.")],
    content: ContentPath = None,
    extension: ExtensionPaths = None,
    settings: SetOption = None,
    rollouts: Annotated[int, typer.Option(help="How often the look-ahead player tries out a promising move.")] = 8,
    runs: Annotated[int | None, typer.Option(help="Run exactly this many fights for each player.")] = None,
    precision: Annotated[
        str | None, typer.Option(metavar="SHARE", help="Run until each 95% interval is within this. Default: 10%.")
    ] = None,
    seed: StudySeed = "1",
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    csv: CsvPath = None,
    page: PagePath = None,
) -> None:
    """Find how much a player's choices matter: compare random play, Auto and a player who looks ahead."""
    from battlesim import balance
    from battlesim.balance.players_report import players_report, players_rows

    outputs = Outputs(as_json, csv, page)
    outputs.check()
    game, request = varied_battle(battle, content, extension, settings)
    share = typed.share("--precision", precision)
    with workers_at(workers, scheduler) as pool, progress_display("Playing", "seeds") as progress:
        result = balance.compare_players(
            game, request, rollouts=rollouts, runs=runs, precision=share, seed=seed, workers=pool, progress=progress
        )
    outputs.emit(result, players_report(result), players_rows(result))
