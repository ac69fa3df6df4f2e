from pathlib import Path
from typing import Annotated

import typer

import battlesim as bs
from battlesim import limits
from battlesim.cli.games import game_path
from battlesim.cli.output import AsJson, ExtensionPaths, note, print_json
from battlesim.cli.remote import LOCAL_URL, ApiKeyFile, Remote
from battlesim.content.checking.mistakes import likely_mistakes
from battlesim.content.scaffold import enclosing_game
from battlesim.content.version_files import read_fingerprint
from battlesim.inputs.problems import printable

_GAME_HELP = "The game's folder or file. Default: the game from `init` that you are working in."


def run(
    game: Annotated[Path | None, typer.Argument(help=_GAME_HELP)] = None,
    content: Annotated[Path | None, typer.Option(help=_GAME_HELP)] = None,
    server: Annotated[str, typer.Option("--server", "--url", metavar="URL", help="The server's address.")] = LOCAL_URL,
    api_key_file: ApiKeyFile = None,
    extension: ExtensionPaths = None,
    version: Annotated[
        str | None, typer.Option(metavar="FINGERPRINT", help="Roll back: publish this version, which the server has.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check a game, and make it the current version on a running server. Open battles end on their own version."""
    if sum(given is not None for given in (game, content, version)) > 1:
        raise bs.RequestError("give one game, or --version")
    remote = Remote(server, api_key_file)
    if version is not None:
        answer = remote.call("POST", f"/v1/content/{read_fingerprint(version)}/publish")
    else:
        loaded = _checked(game or content, extension or [])
        answer = remote.call("POST", f"/v1/content?fingerprint={loaded.fingerprint}", loaded.to_data())
        loaded.keep()  # so that the commands can open the server's records
    if as_json:
        print_json(answer)
    elif answer["previous"] == answer["fingerprint"]:
        text = " Its text is now this game's." if version is None else ""
        print(printable(f"Content {answer['fingerprint']} was already current on {remote.url}.{text}"))
    else:
        print(printable(f"Published content {answer['fingerprint']} on {remote.url}."))
        print(printable(f"To roll back, publish again with --version {answer['previous']}"))


def _checked(path: Path | None, extensions: list[str]) -> bs.Content:
    if path is None and enclosing_game(Path()) is None:  # other commands take the starter game here
        raise bs.RequestError("name the game to publish, as in: battlesim publish game")
    content = bs.load_content(game_path(path), extensions=extensions)
    if mistakes := likely_mistakes(content, []):
        for mistake in mistakes[: limits.PROBLEMS_SHOWN]:
            note(mistake.text)
        note(f"Likely mistakes: {len(mistakes):,}. They do not stop a publish.")
    return content
