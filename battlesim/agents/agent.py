"""The agent: perceive, consider the options, commit to one, act."""

import reprlib
from collections.abc import Callable, Iterable
from functools import partial

from battlesim.agents.commitment import Change, Commitment, Reason
from battlesim.agents.delays import Delays, timer
from battlesim.agents.desires import Beliefs, Desire, Step
from battlesim.agents.environment import Environment
from battlesim.agents.execution import Execution
from battlesim.agents.faults import Fault, InjectedFaults
from battlesim.agents.perception import Perception
from battlesim.agents.stages import Stage
from battlesim.kernel import Seed, Simulation

_AT_ONCE = Delays()
_STEADY = Commitment()


class Agent:
    """An agent in a simulation. It sleeps until `notify` or `reconsider`, and knows only what it has perceived.

    Its events take the priorities from `priority` to `priority + 3`. `on_change` is called with each entry of
    `history`.
    """

    def __init__(
        self,
        simulation: Simulation,
        name: str,
        desires: Iterable[Desire],
        environment: Environment,
        *,
        beliefs: Beliefs | None = None,
        delays: Delays = _AT_ONCE,
        commitment: Commitment = _STEADY,
        seed: Seed | None = None,
        priority: int = 0,
        on_change: Callable[[Change], object] | None = None,
    ) -> None:
        self.simulation = simulation
        self.name = name
        self.intention: str | None = None
        self.history: list[Change] = []
        self._desires: dict[str, Desire] = {}
        for desire in desires:
            if desire.name in self._desires:
                raise ValueError(f"{name}: two desires are named {desire.name!r}")
            self._desires[desire.name] = desire
        self._commitment = commitment
        self._on_change = on_change
        self._stopped = False
        self._free_at = simulation.now  # when the cooldown ends
        self._resting: dict[str, int | None] = {}  # failed desires: until when, or None for until there is news
        self._utilities: dict[str, float] = {}
        self._choice: str | None = None
        self._choice_is_stale = False

        stage = partial(Stage, simulation, name, priority)
        self._considering = stage("consider", self._consider)
        self._committing = stage("commit", self._commit)
        self._waking = stage("wake", self._think)
        self._consider_delay = timer(delays.consider, seed, f"{name}/consider")
        self._commit_delay = timer(delays.commit, seed, f"{name}/commit")
        perceive_delay = timer(delays.perceive, seed, f"{name}/perceive")
        act_delay = timer(delays.act, seed, f"{name}/act")
        self._faults = InjectedFaults(name, seed)
        self._perception = Perception(simulation, stage, perceive_delay, self._faults, beliefs or {}, self.reconsider)
        self._execution = Execution(self, environment, stage, act_delay, self._faults, self._think, self._give_up)
        simulation.register(name, self.describe)

    @property
    def beliefs(self) -> Beliefs:
        """The latest perceived value of each fact, read-only."""
        return self._perception.beliefs

    @property
    def plan(self) -> tuple[Step, ...]:
        """The steps that are left, the current one first."""
        return self._execution.remaining

    def notify(self, percept: Beliefs) -> None:
        """Send the agent some facts. It believes them once its delay to perceive has passed."""
        if not self._stopped:
            self._perception.send(percept)

    def reconsider(self) -> None:
        """Make the agent think again, as a percept would."""
        self._execution.informed = True
        if self._resting:
            self._resting = {name: until for name, until in self._resting.items() if until is not None}
        self._think()

    def inject(self, fault: Fault) -> None:
        self._faults.add(fault)

    def stop(self) -> None:
        """End the agent for good: its events leave the queue, and an action under way is abandoned."""
        self._stopped = True
        for stage in (self._considering, self._committing, self._waking):
            stage.cancel()
        self._perception.cancel()
        self._execution.halt()

    def describe(self) -> str:
        """What it is doing and what it believes, for the report of a stall or a storm."""
        step = self._execution.step
        if self._stopped:
            doing = "stopped"
        elif self.intention is None:
            doing = "intends nothing"
        elif step is None:
            doing = f"intends {self.intention}, has finished its plan and waits for news"
        elif self._execution.action is None:
            doing = f"intends {self.intention}, about to {step.name}"
        else:
            doing = f"intends {self.intention}, waits for the end of {step.name}"
        resting = f"; set aside after a failure: {', '.join(self._resting)}" if self._resting else ""
        facts = ", ".join(f"{name}={reprlib.repr(value)}" for name, value in self.beliefs.items())
        return f"{doing}{resting}; believes {facts or 'nothing'}"

    def _think(self) -> None:
        if self._committing.pending:
            self._choice_is_stale = True
        elif not self._considering.pending and not self._stopped:
            self._considering.start(self._consider_delay())

    def _consider(self) -> None:
        now = self.simulation.now
        self._weigh()
        held = self.intention
        choice = self._commitment.choose(self._utilities, held)
        wakes = [until for until in self._resting.values() if until is not None]
        if choice is not None and choice != held and now < self._free_at:
            self.simulation.note(f"{choice} must wait until {self._free_at}")
            wakes.append(self._free_at)
            choice = held if held is not None and self._utilities[held] > 0 else None
        if not wakes:
            self._waking.cancel()
        elif not self._waking.pending or self._waking.time != min(wakes):
            self._waking.start(min(wakes) - now)
        if choice != held or (held is not None and self._needs_a_plan()):
            self.simulation.note(f"chooses {choice or 'nothing'}")
            self._choice = choice
            self._committing.start(self._commit_delay())

    def _needs_a_plan(self) -> bool:
        # Planning before the outcome of the last plan has been perceived would do the same work twice.
        execution = self._execution
        return execution.step is None and execution.informed and self._perception.has_caught_up(execution.ended_at)

    def _commit(self) -> None:
        choice, held = self._choice, self.intention
        if self._choice_is_stale:
            # A plan is made from the beliefs of this instant, so the choice must still be right by them.
            self._choice_is_stale = False
            self._think()
            self._weigh()
            if not self._still_right(choice):
                self.simulation.note("thinks better of it")
                return
        if choice == held:
            self.simulation.note(f"plans {choice} again")
        elif held is None:
            self._change(choice, "idle")
        else:
            self._change(choice, "better" if self._utilities[held] > 0 else "unwanted")
        if choice is not None and not self._stopped:
            self._execution.begin(self._desires[choice].steps(self.beliefs))

    def _still_right(self, choice: str | None) -> bool:
        standing = 0.0 if self.intention is None else self._utilities[self.intention]
        if choice is None:
            return self.intention is not None and standing == 0
        if choice == self.intention:
            return standing > 0
        return self._commitment.prefers(self._utilities[choice], standing)

    def _weigh(self) -> None:
        if self._resting:
            now = self.simulation.now
            self._resting = {name: until for name, until in self._resting.items() if until is None or until > now}
        beliefs = self.beliefs
        self._utilities = {}
        for name, desire in self._desires.items():
            utility = 0.0 if name in self._resting else desire.utility(beliefs)
            self._utilities[name] = float(utility) if utility > 0 else 0.0

    def _give_up(self, rest: int | None) -> None:
        assert self.intention is not None
        self._resting[self.intention] = None if rest is None else self.simulation.now + rest
        self._change(None, "failed")
        self._think()

    def _change(self, adopted: str | None, reason: Reason) -> None:
        now = self.simulation.now
        step = self._execution.step
        change = Change(now, self.intention, adopted, reason, self._utilities, None if step is None else step.name)
        self.intention = adopted
        if adopted is not None:
            self._free_at = now + self._commitment.cooldown
        self.history.append(change)
        self.simulation.note(change)
        self._execution.halt()
        if self._on_change is not None:
            self._on_change(change)
