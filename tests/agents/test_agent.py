import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from battlesim.agents import (
    Agent,
    AlterPercepts,
    Commitment,
    DelayPercepts,
    Delays,
    Desire,
    DropPercepts,
    Environment,
    FailSteps,
    Step,
)
from battlesim.kernel import Seed, Simulation, StallError, StormError, Trace, first_difference


class World(Environment):
    """One agent, whose desires `eat` and `sleep` are worth the facts of those names."""

    def __init__(self, answer=lambda action: None, plan=("walk", "sit"), **options):
        self.sim = Simulation()
        self.trace = Trace(self.sim)
        self.answer = answer
        self.acts = []
        self.abandoned = []
        desires = [Desire(name, lambda beliefs, name=name: beliefs.get(name, 0), plan) for name in ("eat", "sleep")]
        self.agent = Agent(self.sim, "ann", desires, self, **options)

    def act(self, action):
        self.acts.append((self.sim.now, self.agent.intention, action.step.name))
        self.answer(action)

    def abandon(self, action):
        self.abandoned.append(action)

    def tell(self, time, **facts):
        self.sim.at(time, self.agent.notify, facts)
        return self

    def intentions(self, until=None):
        self.sim.run(until)
        return [(change.time, change.adopted) for change in self.agent.history]


def test_each_stage_is_an_event_with_its_own_delay_and_the_trace_names_the_step():
    world = World(lambda action: action.done(10), delays=Delays(perceive=1, consider=2, commit=4, act=8))
    world.tell(0, eat=1).sim.run()
    lines = world.trace.lines[1:7]
    assert [(line.time, line.target, line.kind, line.note) for line in lines] == [
        (1, "ann", "perceive", "eat"),
        (3, "ann", "consider", "chooses eat"),
        (7, "ann", "commit", "takes up eat (1)"),
        (15, "ann", "act", "eat: walk"),
        (25, "ann", "finish", "eat: walk"),
        (33, "ann", "act", "eat: sit"),
    ]
    assert all(later.cause == earlier.id for earlier, later in pairwise(lines))


def test_drawn_delays_come_from_the_seed_and_a_stream_for_each_stage():
    def run(seed, consider):
        delays = Delays(perceive=lambda stream: 50 * stream.random(), consider=consider)
        world = World(seed=Seed(seed), delays=delays)
        for time in range(0, 1000, 100):
            world.tell(time, eat=1)
        world.sim.run()
        return world.trace

    def perceived(trace):
        return [line.time for line in trace if line.kind == "perceive"]

    assert first_difference(run(1, 0), run(1, 0)) is None
    assert perceived(run(1, 0)) == perceived(run(1, lambda stream: stream.below(9))) != perceived(run(2, 0))


@pytest.mark.parametrize(("drawn", "time"), [(2.49, 2), (2.5, 3)])
def test_a_drawn_delay_is_rounded_half_up(drawn, time):
    assert World(seed=Seed(1), delays=Delays(commit=lambda _: drawn)).tell(0, eat=1).intentions() == [(time, "eat")]


@pytest.mark.parametrize(
    ("threshold", "held", "rival", "switches"),
    [(None, 100, 119.9, False), (None, 100, 120, True), (0.1, 55, 60.5, True), (0, 5, 5, False), (0, 5, 5.01, True)],
)
def test_a_rival_must_be_better_by_the_threshold(threshold, held, rival, switches):
    world = World() if threshold is None else World(commitment=Commitment(threshold=threshold))
    assert world.tell(0, sleep=held).tell(5, eat=rival).intentions() == [(0, "sleep")] + [(5, "eat")] * switches


def test_the_rival_is_measured_against_what_the_intention_is_worth_now():
    assert World().tell(0, eat=10, sleep=6).tell(5, eat=5).intentions() == [(0, "eat"), (5, "sleep")]


def test_a_better_rival_waits_for_the_cooldown_and_needs_no_second_percept():
    world = World(commitment=Commitment(cooldown=30)).tell(5, eat=1).tell(10, sleep=9)
    assert world.intentions() == [(5, "eat"), (35, "sleep")]


def test_an_unwanted_intention_is_dropped_at_once_but_the_next_still_waits():
    world = World(commitment=Commitment(cooldown=30)).tell(0, eat=2, sleep=1).tell(10, eat=0)
    assert world.intentions() == [(0, "eat"), (10, None), (30, "sleep")]


@pytest.mark.parametrize(
    ("commitment", "swing", "adoptions"),
    [
        (Commitment(threshold=0), 5, 100),
        (Commitment(), 5, 1),
        (Commitment(), 50, 100),
        (Commitment(cooldown=1000), 50, 1),
    ],
    ids=["neither dithers", "the threshold ends it", "a wide swing passes the threshold", "the cooldown ends it"],
)
def test_dithering(commitment, swing, adoptions):
    world = World(commitment=commitment)
    for turn in range(100):
        world.tell(10 * turn, eat=100, sleep=100 + swing * (-1) ** turn)
    assert len(world.intentions(1000)) == adoptions


@given(
    st.lists(st.tuples(st.integers(0, 60), st.integers(0, 9), st.integers(0, 9)), min_size=5, max_size=30),
    st.lists(st.integers(0, 4), min_size=4, max_size=4),
    st.integers(0, 15),
)
def test_no_change_ever_breaks_the_rules_and_the_agent_ends_with_a_right_intention(news, delays, cooldown):
    def check(change):
        beliefs = world.agent.beliefs
        if change.adopted is not None:
            assert beliefs[change.adopted] > 0
            assert beliefs[change.adopted] * 5 >= beliefs.get(change.dropped, 0) * 6

    world = World(
        lambda action: action.done(3),
        delays=Delays(**dict(zip(["perceive", "consider", "commit", "act"], delays, strict=True))),
        commitment=Commitment(cooldown=cooldown),
        on_change=check,
    )
    for time, eat, sleep in news:
        world.tell(time, eat=eat, sleep=sleep)
    adoptions = [time for time, adopted in world.intentions() if adopted]
    assert all(later - earlier >= cooldown for earlier, later in pairwise(adoptions))
    best = max(world.agent.beliefs.values())
    assert world.agent.beliefs[world.agent.intention] * 6 > best * 5 if best else world.agent.intention is None


def test_a_choice_overtaken_by_news_is_never_planned():
    world = World(plan=lambda beliefs: [str(1 / beliefs["eat"])], delays=Delays(commit=10))
    assert world.tell(0, eat=1).tell(5, eat=0, sleep=0).intentions() == []


@pytest.mark.parametrize("utility", [0, -1, math.nan])
def test_a_desire_not_above_zero_is_no_option(utility):
    assert World().tell(0, eat=utility).intentions() == []


def test_of_equal_desires_the_first_wins():
    assert World().tell(0, sleep=1, eat=1).intentions() == [(0, "eat")]


def test_the_intention_outlives_its_plan_which_is_made_again_on_news():
    world = World(lambda action: action.done(), plan=lambda beliefs: [Step(f"order {beliefs['eat']}")])
    assert world.tell(0, eat=1).tell(7, eat=2).intentions() == [(0, "eat")]
    assert world.acts == [(0, "eat", "order 1"), (7, "eat", "order 2")]
    assert (world.agent.intention, world.agent.plan) == ("eat", ())


def test_the_agent_perceives_the_outcome_of_a_plan_before_it_makes_another():
    def swallow(action):
        action.done()
        action.agent.notify({"eat": 0})

    world = World(lambda action: world.sim.after(20, swallow, action), ["bite"], delays=Delays(perceive=5))
    assert world.tell(0, eat=1).tell(10, weather="fine").intentions() == [(5, "eat"), (30, None)]
    assert world.acts == [(5, "eat", "bite")]


def test_a_steady_flow_of_percepts_does_not_keep_the_agent_from_planning():
    world = World(lambda action: action.done(20), ["bite"], delays=Delays(perceive=5))
    for time in range(60):
        world.tell(time, eat=1)
    world.sim.run()
    assert [time for time, *_ in world.acts] == [5, 30, 55, 75]


def test_news_does_not_restart_a_plan_under_way():
    world = World(lambda action: action.done(10)).tell(0, eat=1).tell(5, eat=2)
    world.sim.run()
    assert world.acts == [(0, "eat", "walk"), (10, "eat", "sit")]


def test_within_an_instant_the_agent_thinks_before_it_takes_the_next_step():
    world = World(lambda action: action.done(10)).tell(0, eat=1).tell(10, sleep=2)
    world.sim.run(11)
    assert world.acts == [(0, "eat", "walk"), (10, "sleep", "walk")]


def test_a_switch_abandons_the_action_under_way_and_a_late_answer_is_ignored():
    world = World().tell(0, eat=1).tell(5, sleep=2)
    world.sim.run()
    (action,) = world.abandoned
    action.done()
    assert action.abandoned
    assert (len(world.sim), world.agent.plan) == (0, (Step("walk"), Step("sit")))
    assert str(world.agent.history[-1]) == "drops eat at walk (1) for sleep (2)"


def test_a_step_to_be_retried_keeps_the_plan():
    world = World(lambda action: action.retry(20) if world.sim.now == 0 else action.done())
    assert world.tell(0, eat=1).intentions() == [(0, "eat")]
    assert [(time, step) for time, _, step in world.acts] == [(0, "walk"), (20, "walk"), (20, "sit")]


def test_answering_twice_is_an_error():
    with pytest.raises(RuntimeError, match="answered twice"):
        World(lambda action: (action.done(5), action.fail())).tell(0, eat=1).sim.run()


@pytest.mark.parametrize(("rest", "back"), [(8, 8), (None, 20)])
def test_after_a_failed_step_the_agent_turns_to_its_next_best_until_the_rest_or_news(rest, back):
    world = World().tell(0, eat=5, sleep=1).tell(20, weather="fine")
    world.agent.inject(FailSteps(rest, only="walk", end=1, chance=1))
    world.agent.inject(FailSteps(only="fly"))
    assert world.intentions() == [(0, "eat"), (0, None), (0, "sleep"), (0, None), (back, "eat")]
    assert str(world.agent.history[1]) == "drops eat at walk, which failed"
    assert world.acts == [(back, "eat", "walk")]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (DropPercepts(only="sleep"), [(0, "eat")]),
        (DropPercepts(end=10), [(10, "sleep")]),
        (DelayPercepts(7, start=10), [(0, "eat"), (17, "sleep")]),
        (AlterPercepts(lambda percept: {"sleep": percept["sleep"] / 2}, only="sleep"), [(0, "eat")]),
        (AlterPercepts(lambda percept: {"sleep": 9}), [(0, "sleep")]),
    ],
)
def test_a_fault_in_the_percepts_shows_in_the_history(fault, expected):
    world = World().tell(0, eat=1).tell(10, sleep=2)
    world.agent.inject(fault)
    assert world.intentions() == expected


def test_a_lossy_sensor_loses_its_share_and_moves_no_other_percept():
    def arrivals(chance):
        world = World(seed=Seed(1), delays=Delays(perceive=lambda stream: stream.below(10)))
        world.agent.inject(DropPercepts(chance=chance))
        for time in range(0, 10_000, 10):
            world.tell(time, noise=time)
        world.sim.run()
        return {line.time for line in world.trace if line.kind == "perceive"}

    assert arrivals(0.3) < arrivals(0)
    assert len(arrivals(0.3)) == pytest.approx(700, abs=3 * (1000 * 0.3 * 0.7) ** 0.5)


def test_old_news_does_not_undo_new():
    world = World().tell(0, eat=1, place="home").tell(1, eat=0)
    world.agent.inject(DelayPercepts(5, end=1))
    assert world.intentions() == []
    assert world.agent.beliefs == {"eat": 0, "place": "home"}


def test_a_percept_shows_the_world_as_it_was_when_sent():
    world, shelf = World(delays=Delays(perceive=5)), [["bread"]]
    world.agent.notify({"shelf": shelf})
    shelf[0].clear()
    assert world.agent.beliefs == {}
    world.sim.run()
    assert world.agent.beliefs == {"shelf": [["bread"]]}


def test_an_agent_with_beliefs_from_the_start_thinks_when_asked():
    world = World(beliefs={"eat": 1})
    world.sim.at(4, world.agent.reconsider)
    assert world.intentions() == [(4, "eat")]


def test_a_stopped_agent_leaves_the_queue_for_good():
    world = World(lambda action: action.done(50), delays=Delays(perceive=5)).tell(0, eat=1).tell(8, sleep=5)
    world.sim.run(10)
    world.agent.stop()
    world.agent.notify({"sleep": 9})
    world.agent.reconsider()
    assert (len(world.sim), len(world.abandoned)) == (0, 1)


def test_an_agent_keeps_to_its_four_priorities():
    world = World(lambda action: action.done(1), priority=40).tell(0, eat=1)
    world.sim.run()
    assert {line.priority for line in world.trace.lines[1:]} == {40, 41, 42, 43}


def test_a_stall_says_what_the_agent_was_waiting_for():
    with pytest.raises(StallError) as caught:
        World().tell(3, eat=1).sim.run(done=lambda: False)
    assert caught.value.states == {"ann": "intends eat, waits for the end of walk; believes eat=1"}


def test_a_world_that_answers_for_ever_in_no_time_is_a_storm():
    world = World(lambda action: (action.agent.notify({"eat": 1}), action.done()))
    with pytest.raises(StormError, match=r"ann act(.|\n)*ann: intends eat"):
        world.tell(0, eat=1).sim.run(storm_limit=500)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Delays(act=0.5), "act is of type int"),
        (lambda: Delays(perceive=-1), "perceive is at least 0"),
        (lambda: Commitment(threshold=math.nan), "threshold"),
        (lambda: Desire("eat", len, "walk"), "a list of steps"),
        (lambda: Desire("eat", len, {"walk", "sit"}), "a list of steps"),
        (lambda: World(delays=Delays(act=lambda stream: 1)), "needs the agent to have a seed"),
        (lambda: World(seed=Seed(1), delays=Delays(perceive=lambda _: -1)).agent.notify({}), "ann/perceive"),
        (lambda: World().agent.inject(DropPercepts(chance=0.5)), "needs the agent to have a seed"),
        (lambda: World().agent.notify("hungry"), "facts are a mapping"),
        (lambda: Agent(World().sim, "ann", [], World()), "already has something named 'ann'"),
        (lambda: Agent(Simulation(), "bo", [Desire("a", len)] * 2, World()), "two desires are named 'a'"),
    ],
)
def test_a_mistake_in_the_model_is_named(misuse, message):
    with pytest.raises((TypeError, ValueError), match=message):
        misuse()
