"""Comparing two variants of a model that ran on the same seeds."""

import math
from collections.abc import Sequence
from typing import Literal

import attrs

from battlesim.lab.estimates import Estimate, mean_of


@attrs.frozen
class Comparison:
    """`difference` is `new` less `old`, seed by seed."""

    new: Estimate
    old: Estimate
    difference: Estimate

    @property
    def verdict(self) -> Literal["higher", "lower", "identical", "unclear"]:
        """Where `new` stands. "identical" says that no pair differed, not that none ever could."""
        if self.difference.low > 0:
            return "higher"
        if self.difference.high < 0:
            return "lower"
        return "identical" if self.difference.half_width == 0 else "unclear"

    @property
    def narrowing(self) -> float:
        """How many times wider the interval would be with unrelated seeds. Its square is the saving in runs."""
        unpaired = math.hypot(self.new.half_width, self.old.half_width)
        paired = self.difference.half_width
        if paired == unpaired:
            return 1.0
        return unpaired / paired if paired > 0 else math.inf

    def to_data(self) -> dict[str, object]:
        """For JSON, where null stands for infinity."""
        return {
            "new": self.new.to_data(),
            "old": self.old.to_data(),
            "difference": self.difference.to_data(),
            "verdict": self.verdict,
            "narrowing": self.narrowing if math.isfinite(self.narrowing) else None,
        }


def compare_paired(new: Sequence[float], old: Sequence[float]) -> Comparison:
    """Compare samples of which `new[i]` and `old[i]` came from one seed. Identical samples give exactly zero."""
    if len(new) != len(old):
        raise ValueError(f"a paired comparison needs as many new samples as old, not {len(new)} and {len(old)}")
    # As floats, since numpy's booleans cannot be subtracted and its unsigned numbers wrap.
    ours, theirs = [float(sample) for sample in new], [float(sample) for sample in old]
    if not all(map(math.isfinite, ours + theirs)):
        raise ValueError("a sample is not finite")
    differences = [one - other for one, other in zip(ours, theirs, strict=True)]
    difference = mean_of(differences) if any(differences) or not differences else Estimate(0.0, 0.0, 0.0)
    return Comparison(mean_of(ours), mean_of(theirs), difference)
