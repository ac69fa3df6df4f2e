"""How long each stage of an agent's thinking takes."""

from collections.abc import Callable
from math import floor, inf

import attrs

from battlesim.kernel import Seed, Stream
from battlesim.kernel.jobs import check_whole

Delay = int | Callable[[Stream], float]


@attrs.frozen(kw_only=True)
class Delays:
    """The wait before each stage: a whole number, or a function that draws one from a stream, rounded half up."""

    perceive: Delay = 0
    consider: Delay = 0
    commit: Delay = 0
    act: Delay = 0

    def __attrs_post_init__(self) -> None:
        for stage, delay in attrs.asdict(self, recurse=False).items():
            if not callable(delay):
                check_whole(stage, delay, 0)


def timer(delay: Delay, seed: Seed | None, name: str) -> Callable[[], int]:
    """A function that gives the next wait. Each has a stream of its own, so changing one moves no other's draws."""
    if isinstance(delay, int):
        return lambda: delay
    if seed is None:
        raise ValueError(f"{name}: a drawn delay needs the agent to have a seed")
    stream = seed.stream(f"agent/{name}")

    def draw() -> int:
        length = delay(stream)
        if not 0 <= length < inf:
            raise ValueError(f"{name}: a delay is finite and 0 or more, not {length!r}")
        return floor(length + 0.5)

    return draw
