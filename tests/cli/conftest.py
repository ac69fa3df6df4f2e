import pytest

from battlesim.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder, and returns its exit code, its output and its errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as exit:
            main(line.split())
        return exit.value.code, *capsys.readouterr()

    return run
