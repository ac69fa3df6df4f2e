"""How long the viewer takes to seek in a replay of 10,000 actions, beside the same fight cut to 1,000.

A seek is timed in Chromium from the scrubber's event until the page has been updated and laid out. The second figure
runs on until the browser has painted and starts the next frame, so it includes waiting for the display.
"""

import argparse
import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import battlesim as bs
from battlesim.viewer import replay_page

ARENA = Path(__file__).parent / "arena"
SEEKS = """async (times) => {
  const frame = () => new Promise((done) => requestAnimationFrame(done));
  const scrubber = document.getElementById("scrubber");
  const taken = [];
  for (const t of times) {
    await frame();
    const start = performance.now();
    scrubber.value = t;
    scrubber.dispatchEvent(new Event("input"));
    await frame();
    document.body.getBoundingClientRect();
    const laidOut = performance.now();
    await frame();
    taken.push([laidOut - start, performance.now() - start]);
    await new Promise((done) => setTimeout(done, 600));
  }
  return taken;
}"""


def fight(units: int, actions: int) -> tuple[bytes, int]:
    """A fight of about this many actions, and its length. A unit of speed 100 acts every 2 s."""
    duration_ms = actions * 2000 // (2 * units) + 1
    team = {"units": [{"template": "fighter", "stats": {"max_hp": 10**7, "speed": 100 + i % 20}} for i in range(units)]}
    request = {"seed": 1, "teams": [team, team], "time_limit_ms": duration_ms}
    return bs.resolve_battle(bs.load_content(ARENA / "content.yaml"), request).replay or b"", duration_ms


def measure(browser: Browser, folder: Path, units: int, actions: int, seeks: int) -> float:
    replay, duration_ms = fight(units, actions)
    path = folder / f"{units}-{actions}.html"
    path.write_text(replay_page(replay), encoding="utf-8")
    page = browser.new_page(viewport={"width": 1440, "height": 860})
    started = time.perf_counter()
    page.goto(f"{path.as_uri()}#t=0")
    page.wait_for_selector(".unit")
    opened_s = time.perf_counter() - started
    laid_out, painted = zip(*page.evaluate(SEEKS, random.Random(1).choices(range(duration_ms), k=seeks)), strict=True)
    print(
        f"{units} against {units}, {page.inner_text('#position').split()[-1].rstrip(')')} actions: "
        f"opens in {opened_s:.1f} s; seeks in {statistics.median(laid_out):.0f} ms (worst {max(laid_out):.0f}), "
        f"painted by {statistics.median(painted):.0f} ms (worst {max(painted):.0f})"
    )
    page.close()
    return statistics.median(laid_out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run")
    quick = parser.parse_args().quick
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        for units in (5,) if quick else (5, 50):
            short, long = (measure(browser, Path(folder), units, n, 3 if quick else 20) for n in (1000, 10_000))
            print(f"  long / short: {long / short:.1f}×")


if __name__ == "__main__":
    main()
