"""When an agent changes its mind, and the record of why."""

from collections.abc import Mapping
from math import inf
from typing import Literal

import attrs

from battlesim.kernel.jobs import check_whole

# 55 * 1.1 is slightly over 60.5 in binary, and 60.5 is still better than 55 by a tenth.
_NOISE = 1e-12

Reason = Literal["idle", "better", "unwanted", "failed"]


@attrs.frozen(kw_only=True)
class Commitment:
    """A rival must beat the intention by the share `threshold`, and wait `cooldown` after the last adoption."""

    threshold: float = 0.2
    cooldown: int = 0

    def __attrs_post_init__(self) -> None:
        if not 0 <= self.threshold < inf:
            raise ValueError(f"threshold is a share of 0 or more, such as 0.2, not {self.threshold!r}")
        check_whole("cooldown", self.cooldown, 0)

    def prefers(self, rival: float, held: float) -> bool:
        """Whether a rival's utility is enough to displace the one held."""
        return rival > held and rival >= held * (1 + self.threshold) * (1 - _NOISE)

    def choose(self, utilities: Mapping[str, float], held: str | None) -> str | None:
        """What to intend, ignoring the cooldown. Of equal desires the first wins."""
        best = max(utilities, key=utilities.__getitem__, default=None)
        standing = 0.0 if held is None else utilities[held]
        if best is not None and self.prefers(utilities[best], standing):
            return best
        return held if standing > 0 else None


@attrs.frozen
class Change:
    """One change of intention. `utilities` holds every desire's, as the agent saw them; 0 is no option."""

    time: int
    dropped: str | None
    adopted: str | None
    reason: Reason
    utilities: Mapping[str, float]
    step: str | None = None  # of the dropped plan, where it was cut short

    def __str__(self) -> str:
        adopted = "" if self.adopted is None else f"{self.adopted} ({self.utilities[self.adopted]:g})"
        if self.dropped is None:
            return f"takes up {adopted}"
        dropped = self.dropped if self.step is None else f"{self.dropped} at {self.step}"
        if self.reason == "better":
            return f"drops {dropped} ({self.utilities[self.dropped]:g}) for {adopted}"
        why = "which failed" if self.reason == "failed" else "no longer wanted"
        return f"drops {dropped}, {why}" + (f", for {adopted}" if adopted else "")
