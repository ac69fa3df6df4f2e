"""Two robots deliver parcels and share one charger. Each drops a delivery to charge when its battery is under 20%."""

import argparse
import json
from collections import deque

from battlesim.agents import Action, Agent, Beliefs, Delays, Desire, Environment
from battlesim.kernel import Seed, Simulation, Trace
from battlesim.kernel.distributions import whole

LOW_PERCENT = 20
CHARGE_S = 120
DELIVERY = ("fetch", "load", "carry", "unload")


def rest_of_delivery(beliefs: Beliefs) -> tuple[str, ...]:
    return DELIVERY[beliefs["steps_done"] :]


DESIRES = [
    Desire("deliver", lambda beliefs: 1 if beliefs["parcel"] else 0, rest_of_delivery),
    Desire("charge", lambda beliefs: 10 if beliefs["battery"] < LOW_PERCENT else 0, ["dock", "recharge"]),
]
# In seconds. A robot has made up its mind within 4, so it never starts a step that it would have to break off.
DELAYS = Delays(perceive=lambda stream: whole(stream, 1, 2), consider=1, commit=1, act=4)


class Warehouse(Environment):
    def __init__(self, seed: int | str, parcels: int = 6, batteries: tuple[int, int] = (45, 40)) -> None:
        self.sim = Simulation()
        self.work = Seed(seed).stream("work")
        self.parcels = parcels
        self.shelf = deque(range(1, parcels + 1))
        self.delivered: list[int] = []
        self.charger: deque[Action] = deque()  # the first is charging, and any other waits
        self.robots = [Agent(self.sim, name, DESIRES, self, delays=DELAYS, seed=Seed(seed)) for name in ("r1", "r2")]
        self.states = {}
        for robot, battery in zip(self.robots, batteries, strict=True):
            self.states[robot.name] = {"battery": battery, **self.next_parcel()}
            robot.notify(self.states[robot.name])

    def next_parcel(self) -> dict[str, int | None]:
        return {"parcel": self.shelf.popleft() if self.shelf else None, "steps_done": 0}

    def act(self, action: Action) -> None:
        if action.step.name == "recharge":
            self.charger.append(action)
            if len(self.charger) == 1:
                self.sim.after(CHARGE_S, self.charged)
            else:
                self.sim.note("waits for the charger")
        else:
            effort = whole(self.work, 2, 7)
            self.sim.after(5 * effort, self.worked, action, effort)

    def worked(self, action: Action, drain_percent: int) -> None:
        state = self.states[action.agent.name]
        state["battery"] -= drain_percent
        if action.step.name == "unload":
            self.delivered.append(state["parcel"])
            state.update(self.next_parcel())
        elif action.step.name in DELIVERY:
            state["steps_done"] += 1
        self.report(action)

    def charged(self) -> None:
        action = self.charger.popleft()
        self.states[action.agent.name]["battery"] = 100
        self.report(action)
        if self.charger:
            self.sim.after(CHARGE_S, self.charged)

    def report(self, action: Action) -> None:
        state = self.states[action.agent.name]
        self.sim.note(f"{action.agent.name} at {state['battery']}% after {action.step.name}")
        action.agent.notify(state)
        action.done()

    def run(self) -> None:
        self.sim.run(done=lambda: len(self.delivered) == self.parcels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--json", action="store_true", help="print the result and the trace as JSON")
    options = parser.parse_args()
    warehouse = Warehouse(options.seed)
    trace = Trace(warehouse.sim)
    warehouse.run()
    if options.json:
        result = {
            "delivered": warehouse.delivered,
            "duration_s": warehouse.sim.now,
            "intentions": {
                robot.name: [{"time_s": change.time, "intention": change.adopted} for change in robot.history]
                for robot in warehouse.robots
            },
            "trace": [line._asdict() for line in trace],
        }
        print(json.dumps(result, indent=2))
    else:
        print(f"{trace}\n\n{len(warehouse.delivered)} parcels delivered in {warehouse.sim.now} s")


if __name__ == "__main__":
    main()
