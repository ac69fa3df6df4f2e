from pathlib import Path
from typing import Annotated

import typer

import battlesim as bs
from battlesim.cli.fighting import SeedOption, note, print_lines, save, seed_from
from battlesim.cli.output import AsJson, print_json
from battlesim.replay.report import Report


def run(
    seed: SeedOption = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="Save the replay here.")] = Path("demo.replay"),
    as_json: AsJson = False,
) -> None:
    """Fight a battle from the starter pack, print its report and save its replay."""
    request = bs.load_request(bs.STARTER / "battles" / "skirmish.yaml")
    result = bs.resolve_battle(bs.load_content(), request, seed=seed_from(seed))
    save(result, output, None)
    if as_json:
        print_json(result.to_dict() | {"record": result.record, "compiled": bs.COMPILED})
    elif result.replay:
        print_lines(Report(bs.read_replay(result.replay)).lines())
        note(f"Fought on the {'compiled' if bs.COMPILED else 'interpreted'} core with seed {result.seed}.")
        note(f"Saved {output}. To watch it: battlesim view {output}")
