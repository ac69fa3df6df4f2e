from functools import partial

import pytest

from battlesim.kernel import Event, Simulation, Trace, first_difference, read_trace


class Door:
    name = "front door"

    def __init__(self, sim, wait):
        self.sim = sim
        self.wait = wait

    def knock(self):
        self.sim.cancel(self.sim.after(1, self.open))
        self.sim.after(self.wait, self.open, priority=2)

    def open(self):
        self.sim.note("creaks")
        self.sim.note(2)


def visit(wait=3, until=None):
    sim = Simulation()
    trace = Trace(sim)
    sim.at(1, Door(sim, wait).knock)
    sim.at(2, partial(len, ""))
    sim.run(until)
    return trace


def test_a_line_has_its_number_id_time_priority_target_kind_and_cause():
    assert visit().lines == [
        (1, 1, 1, 0, "front door", "knock", None, ""),
        (2, 2, 2, 0, "", "len", None, ""),
        (3, 4, 4, 2, "front door", "open", 1, "creaks; 2"),
    ]


def test_a_trace_prints_as_a_table():
    assert str(visit()).splitlines()[::3] == [
        "line  id  time  priority  target      kind   cause  note",
        "   3   4     4         2  front door  open       1  creaks; 2",
    ]


def test_the_chain_of_causes_skips_bystanders():
    trace = visit()
    assert [line.kind for line in trace.causes(trace.lines[-1])] == ["knock", "open"]


def test_a_moved_event_is_caused_by_what_moved_it_and_one_from_outside_by_nothing():
    class Alarm(Event):
        def fire(self):
            pass

    sim, alarm = Simulation(), Alarm()
    trace = Trace(sim)
    sim.at(1, sim.schedule, alarm, 9)
    sim.at(2, sim.schedule, alarm, 5)
    sim.run()
    sim.schedule(alarm, 6)
    sim.note("between events")
    sim.step()
    assert [(line.kind, line.cause, line.note) for line in trace][2:] == [("Alarm", 2, ""), ("Alarm", None, "")]


def test_the_event_that_raised_is_the_last_line_and_a_closed_trace_grows_no_more():
    sim = Simulation()
    trace = Trace(sim)
    sim.at(1, divmod, 1, 0)
    sim.at(2, len, "")
    with pytest.raises(ZeroDivisionError):
        sim.run()
    trace.close()
    sim.run()
    assert [line.kind for line in trace] == ["divmod"]


def test_equal_runs_have_no_difference():
    assert first_difference(visit(), visit()) is None


def test_the_first_difference_shows_both_lines_after_their_context():
    difference = first_difference(visit(3), visit(5))
    assert (difference.line, difference.left.time, difference.right.time, len(difference.context)) == (3, 4, 6, 2)
    assert [row[0] for row in str(difference).splitlines()] == list("t   <>")


def test_a_trace_that_ends_early_differs_there():
    difference = first_difference(visit(until=2), visit())
    assert (difference.line, difference.left) == (2, None)
    assert "the left one has ended" in str(difference)


def test_a_saved_trace_compares_with_a_new_one(tmp_path):
    visit().save(tmp_path / "a.gz")
    visit().save(tmp_path / "b.gz")
    assert first_difference(read_trace(tmp_path / "a.gz"), visit()) is None
    assert (tmp_path / "a.gz").read_bytes() == (tmp_path / "b.gz").read_bytes()


def test_a_note_cannot_steer_a_terminal():
    sim = Simulation()
    trace = Trace(sim)
    sim.at(0, sim.note, "a\n\x1b[2J")
    sim.run()
    assert str(trace).endswith("a\\n\\x1b[2J")
