import json
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="module")
def script(request):
    """The example that the test module is named after."""
    return Path(__file__).parents[2] / "examples" / request.path.name.removeprefix("test_")


@pytest.fixture(scope="module")
def example(script):
    return SimpleNamespace(**runpy.run_path(str(script)))


@pytest.fixture(scope="module")
def printed(script):
    def run(*arguments):
        return subprocess.run([sys.executable, script, *arguments], capture_output=True, text=True, check=True).stdout

    return run


@pytest.fixture(scope="module")
def report(printed):
    return json.loads(printed("--json"))
