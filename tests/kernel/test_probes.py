import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from battlesim.errors import BattlesimError
from battlesim.kernel import Job, Probe, Seed, Simulation, StallError, Trace, read_snapshots, write_snapshots


def test_a_probe_copies_the_state_at_the_end_of_each_instant():
    sim, state = Simulation(), {"seen": []}
    sim.at(3, state["seen"].append, "a", priority=10**9)
    sim.at(8, state["seen"].append, "b")
    probe = Probe(sim, lambda: state, period=2, phase=1)
    sim.run(11)
    assert probe.times == [1, 3, 5, 7, 9]
    assert [value["seen"] for value in probe.values] == [[], ["a"], ["a"], ["a"], ["a", "b"]]


def test_a_probe_reads_the_clock_of_its_sample():
    sim = Simulation()
    sim.at(6, len, "")
    probes = [Probe(sim, lambda: sim.now, period=period) for period in (3, 2)]
    sim.run()
    assert [probe.values for probe in probes] == [[0, 3, 6], [0, 2, 4, 6]]


def walk(periods, cuts):
    sim, stream, path = Simulation(), Seed(3).stream("walk"), []

    def hop():
        path.append((sim.now, len(sim)))
        if len(path) < 40:
            sim.after(stream.below(5), hop)

    trace = Trace(sim)
    probes = [Probe(sim, lambda: len(path), period=period) for period in periods]
    sim.at(0, hop)
    for cut in [*sorted(cuts), None]:
        sim.run(cut)
    return (path, sim.now, trace.lines, stream.word()), probes


@given(st.lists(st.integers(1, 9), max_size=3), st.lists(st.integers(0, 40), max_size=3))
def test_a_run_is_the_same_with_and_without_probes_and_cuts_move_no_sample(periods, cuts):
    outcome, probes = walk(periods, cuts)
    assert outcome == walk([], [])[0]
    path, end, *_ = outcome
    for period, probe in zip(periods, probes, strict=True):
        assert probe.values == [sum(time <= due for time, _ in path) for due in range(0, end + 1, period)]


def test_a_probe_does_not_hide_a_stall():
    sim = Simulation()
    Probe(sim, lambda: 0, period=1)
    with pytest.raises(StallError):
        sim.run(100, done=lambda: False)


@pytest.mark.parametrize("meddle", [lambda sim: sim.after(1, len, "").time, Simulation.clear, Simulation.stop])
def test_a_probe_that_touches_the_queue_is_an_error(meddle):
    sim = Simulation()
    sim.at(5, len, "")
    Probe(sim, lambda: meddle(sim), period=10)
    with pytest.raises(RuntimeError, match="may only read"):
        sim.run()


def test_a_closed_probe_samples_no_more():
    sim = Simulation()
    probe = Probe(sim, lambda: 0, period=1)
    sim.at(2, probe.close)
    sim.run(9)
    assert probe.times == [0, 1]


def record(path, read=None):
    sim, grid = Simulation(), np.zeros(500)
    Job("grow", period=1).start(sim, np.add, grid, 0.5, grid)
    with write_snapshots(path, sim, read or (lambda: {"grid": grid}), period=2):
        sim.run(5)
    sim.run(9)


def test_snapshots_go_to_a_compressed_file_that_stock_tools_read(tmp_path):
    path = tmp_path / "grid.jsonl.gz"
    record(path)
    assert list(read_snapshots(path)) == [(time, {"grid": [(time + 1) / 2] * 500}) for time in (0, 2, 4)]
    text = gzip.decompress(path.read_bytes())
    assert json.loads(text.splitlines()[0]) == {"format": "battlesim-snapshots", "version": 1}
    assert path.stat().st_size < len(text) / 10


def test_a_failed_run_leaves_the_old_file(tmp_path):
    path = tmp_path / "grid.gz"
    path.write_text("old")
    with pytest.raises(TypeError, match="not object"):
        record(path, object)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["missing/grid.gz", "."])
def test_a_path_that_cannot_be_written_is_named(tmp_path, name):
    with pytest.raises(BattlesimError, match="cannot write it"):
        record(tmp_path / name)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:-9], "not a whole snapshots file"),
        (lambda data: b"hello", "not a whole snapshots file"),
        (lambda data: b"", "not a snapshots file"),
        (lambda data: data + gzip.compress(b"[1]\n"), "not a whole snapshots file"),
        (lambda data: gzip.compress(b'{"format":"battlesim-trace","version":1}'), "not a snapshots file"),
        (lambda data: gzip.compress(b'{"format":"battlesim-snapshots","version":2}'), "version 2"),
    ],
)
def test_a_spoilt_file_is_refused(tmp_path, spoil, message):
    path = tmp_path / "grid.gz"
    record(path)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(BattlesimError, match=message):
        list(read_snapshots(path))
