"""`battlesim demo --live`, in Chromium."""

import shlex
import subprocess
import sys

from playwright.sync_api import expect
from serving import environment

expect.set_options(timeout=20_000)


def test_the_result_is_saved_and_can_be_seen_again_after_a_reload(visit, tmp_path):
    command = [sys.executable, "-m", "battlesim", "demo", "--live"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    browser = shlex.join([sys.executable, "-c", "pass", "%s"])  # one that does nothing
    with subprocess.Popen(command, cwd=tmp_path, env=environment(BROWSER=browser), **pipes) as demo:
        try:
            page = visit(demo.stderr.readline().removeprefix("Play at ").strip(), (700, 600))
            expect(page.locator("#skills .ready").first).to_be_visible()
            page.click("#finish")
            page.click("#confirm-yes")
            verdict = page.locator("#result .outcome").text_content()
            assert any("also after a reload" in line for line in demo.stderr)
            assert (tmp_path / "demo.replay").exists()
            page.reload()
            expect(page.locator("#result")).to_have_text(verdict)
            expect(page.locator("#play")).to_be_visible()
        finally:
            demo.terminate()
