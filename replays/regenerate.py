"""Resolves each golden record of the current format again, and rewrites it and its replay.

Goldens only detect change. A fight may change only with the rules version, and only to fix a wrong result.
"""

import json
from pathlib import Path

import battlesim as bs
from battlesim.cli.fighting import save
from battlesim.replay.tags import MAJOR

FOLDER = Path(__file__).parent / f"v{MAJOR}"

if __name__ == "__main__":
    content = bs.load_content(FOLDER / "game.yaml")
    for path in sorted(FOLDER.glob("*.record.json")):
        request = json.loads(path.read_text(encoding="utf-8")) | {"fingerprint": None, "rules_version": None}
        result = bs.resolve_battle(content, request)
        save(result, path.with_name(path.name.replace(".record.json", ".replay")), path)
        print(f"{path.name}: {result.reason} after {result.duration_ms} ms")
