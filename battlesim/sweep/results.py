"""What a sweep found."""

import math
from typing import Any

import attrs

from battlesim.lab import Estimate

FORMAT = 1


@attrs.frozen(kw_only=True)
class Measured:
    """One point's figures. Those named in `shares` lie from 0 to 1, and `detail` is JSON-safe."""

    runs: int
    figures: dict[str, Estimate]
    shares: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    detail: dict[str, Any] = attrs.field(factory=dict, repr=False)

    def to_data(self) -> dict[str, Any]:
        figures = {name: figure.to_data() for name, figure in self.figures.items()}
        lists = {"shares": list(self.shares), "notes": list(self.notes)}
        return {"runs": self.runs, "figures": figures, **lists, "detail": self.detail}


@attrs.frozen(kw_only=True)
class Point(Measured):
    values: dict[str, Any]
    fingerprint: str  # of its whole configuration
    made_at: str = attrs.field(eq=False)
    reused: bool = attrs.field(eq=False)

    @classmethod
    def from_record(cls, record: dict[str, Any], values: dict[str, Any], *, reused: bool) -> "Point":
        result = record["result"]
        return cls(
            values=values,
            fingerprint=record["fingerprint"],
            made_at=record["made_at"],
            reused=reused,
            runs=result["runs"],
            figures={name: estimate_from(figure) for name, figure in result["figures"].items()},
            shares=tuple(result["shares"]),
            notes=tuple(result["notes"]),
            detail=result["detail"],
        )

    def to_data(self) -> dict[str, Any]:
        origin = {"fingerprint": self.fingerprint, "made_at": self.made_at, "reused": self.reused}
        return {"values": self.values, **origin, **Measured.to_data(self)}


@attrs.frozen(kw_only=True)
class Sweep:
    kind: str  # "fights", "queue" or "model"
    design: str  # "grid" or "hypercube"
    paths: tuple[str, ...]
    seed: str
    points: tuple[Point, ...]
    resumed: bool = attrs.field(default=False, eq=False)  # its reused points are from an interrupted run of own code

    def to_data(self) -> dict[str, Any]:
        head = {"format": FORMAT, "kind": self.kind, "design": self.design, "paths": list(self.paths)}
        return {**head, "seed": self.seed, "points": [point.to_data() for point in self.points]}


def estimate_from(data: dict[str, Any]) -> Estimate:
    value, low, high = data["value"], data["low"], data["high"]
    if low is None:
        low = math.inf if value is None else -math.inf
    return Estimate(math.inf if value is None else value, low, math.inf if high is None else high)
