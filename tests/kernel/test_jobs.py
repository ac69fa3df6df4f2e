import pytest

from battlesim.kernel import Activation, Job, Seed, Simulation, Trace


def test_jobs_from_a_table_keep_their_period_phase_and_priority():
    sim = Simulation()
    trace = Trace(sim)
    for row in [{"name": "slow", "period": 6, "phase": 2, "priority": 1}, {"name": "fast", "period": 4}]:
        Job(**row).start(sim, len, "")
    sim.run(13)
    assert [(line.time, line.target) for line in trace] == [
        *((0, "fast"), (2, "slow"), (4, "fast")),
        *((8, "fast"), (8, "slow"), (12, "fast")),
    ]


@pytest.mark.parametrize(("start", "times"), [(12, [12, 17]), (13, [17])])
def test_a_job_started_late_keeps_its_rhythm(start, times):
    sim, log = Simulation(), []
    sim.run(start)
    Job("late", period=5, phase=2).start(sim, lambda: log.append(sim.now))
    sim.run(20)
    assert log == times


def test_a_job_can_cancel_itself():
    sim = Simulation()
    rounds = Job("short", period=2).start(sim, lambda: sim.now == 4 and sim.cancel(rounds))
    sim.run(100, done=lambda: not rounds.pending)
    assert (sim.now, len(sim)) == (4, 0)


@pytest.mark.parametrize("fields", [{"period": 0}, {"period": 1.5}, {"period": 1, "phase": -1}, {"period": "2"}])
def test_a_job_with_a_bad_rhythm_is_refused(fields):
    with pytest.raises((TypeError, ValueError), match=list(fields)[-1]):
        Job("bad", **fields)


def copy_left(index, states):
    return states[index - 1]


@pytest.mark.parametrize(
    ("activation", "expected"),
    [
        (Activation(), "dddd"),
        (Activation(update="all_at_once"), "dabc"),
        (Activation("shuffled", "all_at_once"), "dabc"),
    ],
)
def test_in_place_sees_this_rounds_updates_and_all_at_once_does_not(activation, expected):
    ring = list("abcd")
    activation.apply(ring, copy_left, Seed(1).stream("order"))
    assert ring == list(expected)


def test_a_shuffled_activation_visits_each_once_in_a_new_order_every_round():
    stream, orders = Seed(1).stream("order"), set()
    for _ in range(100):
        visited = []
        Activation("shuffled").apply([None] * 3, lambda index, _, visited=visited: visited.append(index), stream)
        orders.add(tuple(visited))
    assert len(orders) == 6
    assert all(sorted(order) == [0, 1, 2] for order in orders)


def test_a_misspelt_or_unseeded_activation_is_refused():
    with pytest.raises(ValueError, match="all_at_once"):
        Activation(update="at_once")
    with pytest.raises(ValueError, match="needs a stream"):
        Activation("shuffled").apply([1], copy_left)
