import re
from itertools import pairwise

import pytest

from battlesim.agents import DropPercepts
from battlesim.kernel import StallError, Trace


def test_deliveries_are_dropped_for_charging_exactly_when_the_battery_is_under_a_fifth(example):
    levels_seen = set()
    for seed in range(30):
        warehouse = example.Warehouse(seed, parcels=20)
        trace = Trace(warehouse.sim)
        warehouse.run()
        assert sorted(warehouse.delivered) == list(range(1, 21))
        for name in ("r1", "r2"):
            level, before = None, None
            for line in trace:
                if found := re.match(rf"{name} at (-?\d+)%", line.note):
                    level = int(found[1])
                elif (line.target, line.kind) == (name, "act") and level is not None:
                    assert level > 0
                    assert line.note.startswith("charge") == (level < 20)
                    if before.startswith("deliver"):
                        levels_seen.add(level)
                if (line.target, line.kind) == (name, "act"):
                    before = line.note
    assert {19, 20} <= levels_seen


def test_the_charger_takes_one_robot_at_a_time(example):
    warehouse = example.Warehouse(1, batteries=(19, 19))
    trace = Trace(warehouse.sim)
    warehouse.run()
    charged = [line.time for line in trace if line.kind == "charged"]
    assert min(later - earlier for earlier, later in pairwise(charged)) == 120


def test_a_dropped_delivery_goes_on_where_it_stopped(report):
    steps = {"r1": [], "r2": []}
    for line in report["trace"]:
        if line["kind"] == "act" and line["note"].startswith("deliver"):
            steps[line["target"]].append(line["note"].removeprefix("deliver: "))
    assert steps["r1"] + steps["r2"] == ["fetch", "load", "carry", "unload"] * 6
    assert [change["intention"] for change in report["intentions"]["r1"]][:3] == ["deliver", "charge", "deliver"]


def test_a_robot_whose_sensors_fail_stalls_the_warehouse_and_is_named(example):
    warehouse = example.Warehouse(1)
    warehouse.robots[1].inject(DropPercepts())
    with pytest.raises(StallError, match="r2: intends deliver, has finished its plan and waits for news"):
        warehouse.run()


def test_it_prints_the_trace(printed, report):
    header, *rows = printed().split("\n\n")[0].splitlines()
    assert header.split() == list(report["trace"][0])
    assert [int(row.split()[2]) for row in rows] == [line["time"] for line in report["trace"]]
