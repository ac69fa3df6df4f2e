import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from battlesim.kernel import Event, Seed, Simulation, StallError, StormError, Stream


class Mark(Event):
    def __init__(self, log, name):
        super().__init__()
        self.log = log
        self.name = name

    def fire(self):
        self.log.append(self.name)


def nothing():
    pass


def test_events_fire_by_time_then_priority_then_the_order_scheduled():
    sim, log = Simulation(), []
    sim.at(2, log.append, "late", priority=-9)
    sim.at(1, log.append, "first of two")
    sim.at(1, log.append, "second of two")
    sim.at(1, log.append, "urgent", priority=-1)
    sim.run()
    assert log == ["urgent", "first of two", "second of two", "late"]
    assert sim.now == 2


def test_an_event_made_for_this_instant_waits_behind_its_equals_only():
    sim, log = Simulation(), []
    sim.at(1, lambda: sim.after(0, log.append, "made"))
    sim.at(1, log.append, "equal")
    sim.at(1, log.append, "lower", priority=1)
    sim.run()
    assert log == ["equal", "made", "lower"]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["schedule"] * 4 + ["cancel", "step"]),
            st.integers(0, 24),
            st.integers(0, 5),
            st.integers(-1, 1),
        ),
        min_size=30,
        max_size=150,
    )
)
def test_the_queue_agrees_with_a_sorted_list(operations):
    sim, log = Simulation(), []
    events = [Mark(log, name) for name in range(25)]
    waiting = {}
    for number, (operation, name, delay, priority) in enumerate(operations):
        if operation == "schedule":
            waiting[name] = (sim.now + delay, priority, number)
            sim.schedule(events[name], sim.now + delay, priority)
        elif operation == "cancel":
            waiting.pop(name, None)
            sim.cancel(events[name])
        elif waiting:
            first = min(waiting, key=waiting.get)
            assert sim.peek() is events[first]
            sim.step()
            assert (log.pop(), sim.now) == (first, waiting.pop(first)[0])
        assert len(sim) == len(waiting)
        assert events[name].pending == (name in waiting)
    sim.run()
    assert log == sorted(waiting, key=waiting.get)


def test_an_event_can_cancel_another_of_the_same_instant_and_cancelling_twice_is_harmless():
    sim, log = Simulation(), []
    victim = sim.at(1, log.append, "victim", priority=1)
    killer = sim.at(1, sim.cancel, victim)
    sim.at(2, sim.cancel, victim)
    sim.at(2, sim.cancel, killer)
    sim.at(3, log.append, "bystander")
    sim.run()
    assert log == ["bystander"]


def test_cancelling_another_simulations_event_is_refused_and_loses_nothing():
    one, other = Simulation(), Simulation()
    mine, theirs = one.at(1, nothing), other.at(1, nothing)
    with pytest.raises(ValueError, match="another simulation"):
        one.cancel(theirs)
    assert (one.peek(), other.peek(), theirs.pending) == (mine, theirs, True)


def test_clear_cancels_everything():
    sim = Simulation()
    event = sim.at(1, nothing)
    sim.clear()
    assert (len(sim), sim.peek(), event.pending) == (0, None, False)


def test_an_event_that_has_fired_can_move_to_another_simulation():
    one, other, log = Simulation(), Simulation(), []
    moved = one.at(1, log.append, "moved")
    one.at(2, log.append, "dropped")
    one.step()
    other.schedule(moved, 5)
    one.clear()
    assert (moved.pending, len(one), len(other)) == (True, 0, 1)
    other.run()
    assert log == ["moved", "moved"]


def test_run_until_leaves_that_instant_for_the_next_run():
    sim, log = Simulation(), []
    sim.at(4, log.append, 4)
    sim.at(5, log.append, 5)
    sim.run(5)
    assert (log, sim.now) == ([4], 5)
    sim.run(3)
    assert (log, sim.now) == ([4], 5)
    sim.run(9)
    assert (log, sim.now) == ([4, 5], 9)


@given(st.lists(st.integers(0, 200)))
def test_cutting_a_run_anywhere_changes_nothing(cuts):
    def history(cuts):
        sim, stream, log = Simulation(), Seed(1).stream("walk"), []

        def hop(name):
            log.append((sim.now, name))
            sim.after(stream.below(6), hop, name, priority=stream.below(2))

        for name in "abc":
            sim.at(0, hop, name)
        for cut in [*cuts, 200]:
            sim.run(cut)
        return log

    assert history(sorted(cuts)) == history([])


def test_stop_leaves_the_clock_and_the_rest_of_the_instant():
    sim, log = Simulation(), []
    sim.at(3, sim.stop)
    sim.at(3, log.append, "rest")
    sim.run(10)
    assert (log, sim.now) == ([], 3)
    sim.run(10)
    assert (log, sim.now) == (["rest"], 10)


def test_a_run_can_go_on_after_an_event_raises():
    sim, log = Simulation(), []
    sim.at(1, lambda: 1 / 0)
    sim.at(2, log.append, "next")
    with pytest.raises(ZeroDivisionError):
        sim.run()
    sim.run()
    assert log == ["next"]


def test_a_run_inside_a_run_is_refused():
    sim = Simulation()
    sim.at(1, sim.run)
    with pytest.raises(RuntimeError, match="inside a run"):
        sim.run()


def test_the_past_is_refused():
    with pytest.raises(ValueError, match="the clock is at 0"):
        Simulation().after(-1, nothing)


def test_times_keep_their_order_up_to_64_bits_and_are_refused_beyond():
    sim, log = Simulation(), []
    for time in (2**63 - 1, 2**63 - 2, 5):
        sim.at(time, log.append, time)
    sim.run()
    assert log == [5, 2**63 - 2, 2**63 - 1]
    with pytest.raises(ValueError, match="64"):
        sim.after(1, log.append, None)


def test_a_run_returns_as_soon_as_its_end_condition_holds():
    sim, log = Simulation(), []
    for time in (1, 2, 3):
        sim.at(time, log.append, time)
    sim.run(10, done=lambda: len(log) == 2)
    assert (log, sim.now) == ([1, 2], 2)
    sim.run(done=lambda: len(log) == 3)
    assert sim.now == 3


def test_reaching_until_with_events_left_is_no_stall():
    sim = Simulation()
    sim.at(20, nothing)
    sim.run(10, done=lambda: False)
    assert sim.now == 10


@pytest.mark.parametrize("until", [None, 100])
def test_a_queue_that_empties_too_soon_is_reported_with_each_state(until):
    sim = Simulation()
    sim.register("left", lambda: "holds the fork\x1b[2J")
    sim.register("right", lambda: {}["knife"])
    sim.at(7, nothing)
    with pytest.raises(StallError) as caught:
        sim.run(until, done=lambda: False)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.time, list(error.states)) == (7, ["left", "right"])
    assert "emptied at time 7" in str(error)
    assert "  left: holds the fork\\x1b[2J\n  right: (could not be described: KeyError('knife'))" in str(error)


def test_a_storm_is_reported_with_its_loop_and_each_state():
    sim, log = Simulation(), []

    def ping():
        log.append(1)
        sim.after(0, pong)

    def pong():
        sim.after(0, ping)

    sim.register("table", lambda: "rattling")
    sim.at(4, ping)
    with pytest.raises(StormError, match=r"storm at time 4.*In the loop: p.ng, p.ng\n  table: rattling"):
        sim.run(storm_limit=1000)
    assert len(log) == 501


def test_a_crowded_instant_or_a_long_run_is_no_storm():
    sim = Simulation()
    for _ in range(50):
        sim.at(0, nothing)
        sim.at(1, nothing)
    for time in range(2, 50):
        sim.at(time, sim.after, 0, nothing)
    sim.run(storm_limit=1)
    assert len(sim) == 0


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: Simulation().at(1.0, nothing),
        lambda: Simulation().after(0.5, nothing),
        lambda: Simulation().after(np.int64(1), nothing),
        lambda: Simulation().at(1, nothing, priority=0.5),
        lambda: Simulation().run(1.5),
        lambda: Simulation().register(1, nothing),
        lambda: copy.deepcopy(Simulation()),
        lambda: copy.copy(Simulation().at(1, nothing)),
        lambda: type("Model", (Simulation,), {})(),
        lambda: type("Dice", (Stream,), {})(bytes(16)),
        lambda: type("Root", (Seed,), {})(1),
        lambda: Seed(1.5),
        lambda: Seed(None),
        lambda: Seed(1).stream(1),
        lambda: Seed(1).stream("a").below(2.0),
        lambda: Seed(1).stream("a").weighted((1.0, 2.0)),
        lambda: Seed(1).stream("a").shuffle(np.arange(3)),
    ],
)
def test_both_builds_refuse_the_same_things(misuse):
    with pytest.raises(TypeError):
        misuse()


def test_neither_build_takes_stray_attributes():
    sim = Simulation()
    for thing in (sim, sim.at(1, nothing), Seed(1), Seed(1).stream("a")):
        with pytest.raises(AttributeError):
            thing.mine = 1


def test_the_kernel_and_the_agents_load_neither_numpy_nor_scipy():
    code = "import sys, battlesim.kernel, battlesim.agents; print({'numpy', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
