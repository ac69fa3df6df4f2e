from pathlib import Path
from typing import Annotated

import typer

import battlesim as bs
from battlesim.cli.output import AsJson, ContentPath, ExtensionPaths, print_json
from battlesim.combat.resolve import prepare


def run(
    game: Annotated[Path | None, typer.Argument(help="The game's folder or file. Left out, the starter pack.")] = None,
    content: ContentPath = None,
    request: Annotated[list[Path] | None, typer.Option(help="Also check this request. May be repeated.")] = None,
    extension: ExtensionPaths = None,
    as_json: AsJson = False,
) -> None:
    """Check a game's content and report every fault. Exits 2 if there is one."""
    try:
        loaded = bs.load_content(game or content, extensions=extension or ())
        for path in request or ():
            prepare(loaded, bs.load_request(path), 0)
    except bs.BattlesimError as error:
        if as_json:
            print_json({"ok": False, "problems": error.problems})
        raise
    counts = {section: len(getattr(loaded.own, section)) for section in ("units", "skills", "statuses", "spells")}
    if as_json:
        print_json({"ok": True, "fingerprint": loaded.fingerprint, **counts})
    else:
        print(f"No faults. {', '.join(f'{section}: {count:,}' for section, count in counts.items()).capitalize()}.")
        print(f"Fingerprint: {loaded.fingerprint}")
