import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

import battlesim as bs
from battlesim.cli.fighting import SeedOption, note, print_lines, save, seed_from
from battlesim.cli.output import AsJson, print_json
from battlesim.cli.shell import command_line
from battlesim.inputs.guard import declare_outputs
from battlesim.replay.report import BattleReport
from battlesim.viewer import open_page, replay_page


def run(
    seed: SeedOption = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="Save the replay here.")] = Path("demo.replay"),
    live: Annotated[
        bool, typer.Option("--live", help="Play against the boss in your browser, and cast spells.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Fight a battle from the starter pack, print its report and save its replay."""
    declare_outputs([("--output", output)])
    request = _play_live(seed_from(seed)) if live else bs.load_request(bs.STARTER / "battles" / "skirmish.yaml")
    if request is None:
        return
    content = bs.load_content()
    result = bs.resolve_battle(content, request, seed=seed_from(seed))
    save(result, output, None)
    if as_json:
        print_json(result.to_dict() | {"record": result.record, "compiled": bs.COMPILED})
    elif result.replay:
        print_lines(BattleReport(bs.read_replay(result.replay)).lines())
        note(f"Fought on the {'compiled' if bs.COMPILED else 'interpreted'} core with seed {result.seed}.")
        # `tools/run.py demo` runs this from an environment that is not on the PATH.
        command = ["battlesim"] if shutil.which("battlesim") else [sys.executable, "-m", "battlesim"]
        note(f"Saved {output}. To watch it: {command_line(*command, 'view', output)}")
        at_a_terminal = sys.stdin.isatty() and sys.stdout.isatty()
        if at_a_terminal and typer.confirm("Watch it in your browser now?", default=True, err=True):
            page, opened = open_page(replay_page(result.replay, result.record, content, title="demo"))
            note(f"{'Opened' if opened else 'No browser was found. The page is'} {page}")


def _play_live(seed: int | str | None) -> bs.Request | None:
    """The record of the battle, or None if the player stopped it."""
    import threading
    import webbrowser

    from battlesim.server.demo import play_demo

    def show(url: str) -> None:
        note(f"Play at {url}")
        note("The battle starts when the page opens. Ctrl-C stops it.")
        # Some browsers keep their caller waiting until they close.
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    request = bs.load_request(bs.STARTER / "battles" / "boss.yaml").to_dict()
    return play_demo(bs.load_content(), request if seed is None else request | {"seed": seed}, show)
