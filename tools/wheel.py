"""Builds a wheel with gcc's profile-guided optimisation into dist/, once it has passed the goldens.

The core is compiled twice: first to count which branches the starter game takes, and then for speed on those.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ["battlesim", "tools/viewer/web", "tools/client/src", "pyproject.toml", "setup.py", "README.md", "LICENSE"]
TRAINING = """
import battlesim as bs

content = bs.load_content()
for path in sorted((bs.STARTER / "battles").glob("*.yaml")):
    request = bs.load_request(path).to_dict()
    for seed in range(200):
        bs.resolve_battle(content, request, seed=seed, replay=False)
        replay = bs.resolve_battle(content, request, seed=seed).replay
    bs.read_replay(replay)
"""


def run(*command: "str | Path", folder: Path, **variables: str) -> None:
    if status := subprocess.call(command, cwd=folder, env=os.environ | variables):
        sys.exit(status)


def build(python: Path, work: Path, flags: str) -> Path:
    """Build and install a wheel. The profile is found by path, so both builds use one folder and one environment."""
    source, wheels = work / "source", work / "wheels"
    for folder in (source / "build", wheels):
        shutil.rmtree(folder, ignore_errors=True)
    pip = (python, "-m", "pip", "--quiet")
    options = ("--no-deps", "--no-build-isolation", "--wheel-dir", wheels)
    run(*pip, "wheel", *options, source, folder=work, CC="gcc", CFLAGS=flags, LDFLAGS=flags, PYTHONHASHSEED="0")
    (wheel,) = wheels.iterdir()
    run(*pip, "install", "--force-reinstall", "--no-deps", wheel, folder=work)
    run(python, "-c", "import battlesim, sys; battlesim.COMPILED or sys.exit('The core did not compile.')", folder=work)
    return wheel


def main() -> None:
    if sys.platform != "linux" or not shutil.which("gcc"):
        sys.exit("This build needs Linux and gcc. Elsewhere, build a plain wheel: python -m pip wheel --no-deps .")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        python = work / "venv" / "bin" / "python"
        (work / "source").mkdir()
        for part in SOURCES:  # copied once, since a profile fits only the code that it was taken from
            (shutil.copytree if (ROOT / part).is_dir() else shutil.copy)(ROOT / part, work / "source" / part)
        run(sys.executable, "-m", "venv", "venv", folder=work)
        packages = [*project["build-system"]["requires"], *project["project"]["dependencies"], "pytest"]
        run(python, "-m", "pip", "install", "--quiet", *packages, folder=work)
        print("Compiling to take a profile...", flush=True)
        build(python, work, f"-fprofile-generate={work}/profile")
        run(python, "-c", TRAINING, folder=work)
        print("Compiling with the profile...", flush=True)
        # Code that the training does not reach, such as matchmaking, is optimised as usual.
        wheel = build(python, work, f"-fprofile-use={work}/profile -fprofile-partial-training -Wno-missing-profile")
        goldens = ROOT / "tests" / "replay" / "test_goldens.py"
        run(python, "-m", "pytest", "--quiet", "--noconftest", "-p", "no:cacheprovider", goldens, folder=work)
        (ROOT / "dist").mkdir(exist_ok=True)
        print(shutil.move(wheel, ROOT / "dist" / wheel.name))


if __name__ == "__main__":
    main()
