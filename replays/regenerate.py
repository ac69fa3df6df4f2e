"""Resolves each golden record of the current rules version again, and rewrites it and its replay.

Goldens only detect change. A fight may change only with the rules version, and only to fix a wrong result. The folders
of earlier versions stay as those versions wrote them. A golden uses game.yaml, unless a game file has its own name.
"""

import json
from pathlib import Path

import battlesim as bs
from battlesim.cli.fighting import save

FOLDER = Path(__file__).parent / f"v{bs.RULES_VERSION}"

if __name__ == "__main__":
    for path in sorted(FOLDER.glob("*.record.json")):
        own = path.with_name(path.name.replace(".record.json", ".yaml"))
        content = bs.load_content(own if own.exists() else FOLDER / "game.yaml")
        request = json.loads(path.read_text(encoding="utf-8")) | dict.fromkeys(
            ("fingerprint", "rules_version", "digest")
        )
        result = bs.resolve_battle(content, request)
        save(result, path.with_name(path.name.replace(".record.json", ".replay")), path)
        print(f"{path.name}: {result.reason} after {result.duration_ms} ms")
