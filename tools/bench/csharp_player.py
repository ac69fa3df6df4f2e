"""The C# player on the starter battles: its load time beside the JavaScript client's, and what its frames allocate.

Needs mcs, mono and node, and `npm install` in tools/client.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import battlesim as bs

TOOLS = Path(__file__).resolve().parents[1]
LOADS = 1000
IN_JAVASCRIPT = """
import { readFileSync } from "node:fs";
import { readReplay } from "./src/index.js";
const [loads, ...paths] = process.argv.slice(1);
for (const bytes of paths.map((path) => readFileSync(path))) {
  const times = Float64Array.from({ length: loads }, () => {
    const start = performance.now();
    readReplay(bytes);
    return performance.now() - start;
  });
  console.log(JSON.stringify({ load_ms: times.sort()[loads >> 1], events: readReplay(bytes).events.length }));
}
"""


def results_of(*command):
    printed = subprocess.check_output(list(map(str, command)), cwd=TOOLS / "client", text=True)
    return map(json.loads, printed.splitlines())


def main(folder):
    content, replays = bs.load_content(), []
    for battle in sorted((bs.STARTER / "battles").glob("*.yaml")):
        replays.append(folder / f"{battle.stem}.replay")
        replays[-1].write_bytes(bs.resolve_battle(content, bs.load_request(battle), seed=1).replay)
    sources = [*(TOOLS / "csharp" / "Runtime").rglob("*.cs"), *(TOOLS / "csharp" / "Tests~").glob("*.cs")]
    subprocess.run(["mcs", "-optimize", f"-out:{folder / 'Tests.exe'}", *sources], check=True)
    csharp = results_of("mono", folder / "Tests.exe", "measure", LOADS, *replays)
    javascript = results_of("node", "--input-type=module", "-e", IN_JAVASCRIPT, LOADS, *replays)
    for path, ours, peer in zip(replays, csharp, javascript, strict=True):
        assert ours["events"] == peer["events"]
        print(
            f"{path.stem}: {path.stat().st_size:,} bytes load in {ours['load_ms']:.2f} ms, "
            f"{ours['load_ms'] / peer['load_ms']:.2f}x JavaScript's time. Advance allocates {ours['advance_bytes']} "
            f"bytes in {ours['quiet_frames']:,} frames without events, and drawing {ours['draw_bytes']} bytes."
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
