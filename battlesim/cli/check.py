from pathlib import Path
from typing import Annotated

import typer

import battlesim as bs
from battlesim.cli.fighting import note
from battlesim.cli.games import game_path
from battlesim.cli.output import GAME_HELP, AsJson, ContentPath, ExtensionPaths, print_json
from battlesim.cli.progress import progress_display
from battlesim.combat.resolve import prepare
from battlesim.content.checking.typos import stat_typos


def run(
    game: Annotated[Path | None, typer.Argument(help=GAME_HELP)] = None,
    content: ContentPath = None,
    request: Annotated[list[Path] | None, typer.Option(help="Also check this request. May be repeated.")] = None,
    extension: ExtensionPaths = None,
    stress: Annotated[
        bool, typer.Option("--stress", help="Fight random teams to find loops, stalemates and unused skills.")
    ] = False,
    units: Annotated[str | None, typer.Option(metavar="TAG,ID,...", help="For --stress, only these units.")] = None,
    runs: Annotated[int | None, typer.Option(help="For --stress, how many fights.")] = None,
    seed: Annotated[str | None, typer.Option(help="For --stress, another seed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check a game's content and report every fault. Exits 2 if there is one, and 1 if --stress finds something."""
    if not stress and (units, runs, seed) != (None, None, None):
        raise bs.RequestError("--units, --runs and --seed go with --stress")
    try:
        loaded = bs.load_content(
            game_path(game or content, request[0] if request else None), extensions=extension or ()
        )
        for path in request or ():
            prepare(loaded, bs.load_request(path), 0)
    except bs.BattlesimError as error:
        if as_json:
            print_json({"ok": False, "problems": error.problems})
        raise
    for line in stat_typos(loaded):
        note(f"Note: {line}")
    counts = {section: len(getattr(loaded.own, section)) for section in ("units", "skills", "statuses", "spells")}
    if stress:
        _stress(loaded, units, runs, "1" if seed is None else seed, counts if as_json else None)
    elif as_json:
        print_json({"ok": True, "fingerprint": loaded.fingerprint, **counts})
    else:
        print(f"No faults. {', '.join(f'{section}: {count:,}' for section, count in counts.items()).capitalize()}.")
        print(f"Fingerprint: {loaded.fingerprint}")


def _stress(game: bs.Content, units: str | None, runs: int | None, seed: str, counts: dict[str, int] | None) -> None:
    """With `counts`, it prints JSON."""
    from battlesim.balance import stress
    from battlesim.balance.reports import stress_report

    with progress_display("Fighting", "fights") as progress:
        found = stress(game, units, runs=runs, seed=seed, progress=progress)
    if counts:
        print_json({"ok": not found.findings, "fingerprint": game.fingerprint, **counts, "stress": found.to_data()})
    else:
        print(stress_report(found).text())
    if found.findings:
        raise typer.Exit(1)
