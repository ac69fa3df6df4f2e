"""Keeps heavy live battles away from the workers that ordinary ones need on time."""

from collections.abc import Callable
from typing import TypeVar

from battlesim.content.load import Content
from battlesim.server.failures import Failure
from battlesim.server.workers.jobs import TOO_HEAVY, Inputs, Order
from battlesim.server.workers.pool import Edition, Pool

T = TypeVar("T")
Given = TypeVar("Given", Order, Inputs)


class Lane:
    """One battle's workers. It has the light ones until its fight outgrows them, and the heavy ones from then on."""

    def __init__(self, light: Pool, heavy: Pool) -> None:
        self._light = light
        self._heavy = heavy
        self._is_heavy = False

    async def run(self, edition: Edition, job: Callable[[Content, Given], T], given: Given) -> T:
        if not self._is_heavy:
            try:
                # A fight is concluded only after it has been filmed to its end, so by then its weight is known.
                bounded = given._replace(light=True) if isinstance(given, Order) else given
                return await self._light.run(edition, job, bounded)
            except Failure as failure:
                if failure.code != TOO_HEAVY:
                    raise
            self._is_heavy = True
        return await self._heavy.run(edition, job, given)
