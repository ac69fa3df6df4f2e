"""Keeps heavy live battles away from the workers that ordinary ones need on time."""

from collections.abc import Callable
from typing import TypeVar

from battlesim.content.load import Content
from battlesim.server.failures import Failure
from battlesim.server.workers.jobs import TOO_HEAVY, BattleInputs, SegmentJob
from battlesim.server.workers.pool import PickledContent, WorkerPool

T = TypeVar("T")
Given = TypeVar("Given", SegmentJob, BattleInputs)


class BattleWorkers:
    """One battle's workers. It has the light ones until its fight outgrows them, and the heavy ones from then on."""

    def __init__(self, light: WorkerPool, heavy: WorkerPool) -> None:
        self._light = light
        self._heavy = heavy
        self._is_heavy = False

    async def run(self, pickled: PickledContent, job: Callable[[Content, Given], T], given: Given) -> T:
        if not self._is_heavy:
            try:
                # The result is asked for only after the final segment, so by then it is known if a fight is heavy.
                limited = given._replace(light=True) if isinstance(given, SegmentJob) else given
                return await self._light.run(pickled, job, limited)
            except Failure as failure:
                if failure.code != TOO_HEAVY:
                    raise
            self._is_heavy = True
        return await self._heavy.run(pickled, job, given)
