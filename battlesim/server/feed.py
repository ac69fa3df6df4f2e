"""A battle's segments, made ahead of time in worker processes.

They are what the fight gives if nobody casts again. A cast discards them from the one in which it lands.
"""

import asyncio
import sys

from battlesim.live.inputs import Entry
from battlesim.live.state import Ending, LiveState, Segment
from battlesim.server import jobs, settings
from battlesim.server.failures import Failure
from battlesim.server.jobs import Footage, Inputs, Order, Plan
from battlesim.server.lane import Lane
from battlesim.server.pool import Edition
from battlesim.server.store import Progress


class Feed:
    def __init__(self, lane: Lane, edition: Edition, plan: Plan, broadcast: LiveState, footage: Footage) -> None:
        self.broadcast = broadcast
        self.sent_crc = jobs.crc_of(broadcast.segments)
        self._lane = lane
        self._edition = edition
        self.request = plan.request
        self._segments = footage.segments  # from the first, so with those that are out
        self._ending: Ending | None = footage.ending
        self._fault = footage.fault
        self._stale_from = sys.maxsize  # the first index that a cast has changed since the running job began
        self._one_job = asyncio.Lock()

    @classmethod
    async def start(cls, lane: Lane, edition: Edition, plan: Plan, progress: Progress, casts: list[Entry]) -> "Feed":
        """Take up a new battle, or one that a restart interrupted.

        One that began under earlier rules goes on under today's, and its `request` is then no longer the plan's.
        """
        sent = progress.segments
        inputs = Inputs(plan.request, casts, progress.surrender)
        order = Order(inputs, plan.schedule.segment_ms, 0, sent + 1, sent, progress.segments_crc)
        terms, header, footage, repinned = await lane.run(edition, jobs.stage, order)
        if repinned is not None:
            plan = plan._replace(request=repinned)
            if footage.ending is not None:  # if the fight is over by now, its final segment is the next to go out
                sent = min(sent, len(footage.segments) - 1)
        broadcast = LiveState(rulebook_of(edition.content), terms, plan.schedule, header, progress.surrender)
        broadcast.resume(footage.segments[:sent], None, casts)
        return cls(lane, edition, plan, broadcast, footage)

    def discard_from(self, lands_at_ms: int) -> None:
        index = lands_at_ms // self.broadcast.segment_ms
        self._stale_from = min(self._stale_from, index)
        if index < len(self._segments) or self._ending is None:
            del self._segments[index:]
            self._ending, self._fault = None, ""

    async def prepare(self, *, to_the_end: bool = False) -> None:
        """Have the next segment made, or all that are left. A cast that comes meanwhile may undo this."""
        async with self._one_job:
            sent, first = len(self.broadcast.segments), len(self._segments)
            needed = settings.SEGMENTS + 1 if to_the_end else sent + 1
            if first >= needed or self._ending is not None or self._fault:
                return
            self._stale_from = sys.maxsize
            order = Order(self._inputs(), self.broadcast.segment_ms, first, needed, sent, self.sent_crc)
            footage = await self._lane.run(self._edition, jobs.film, order)
            if self._stale_from > first:
                self._segments += footage.segments
                self._ending, self._fault = footage.ending, footage.fault
                if self._stale_from != sys.maxsize:
                    self.discard_from(self._stale_from * self.broadcast.segment_ms)

    async def advance(self, *, to_the_end: bool) -> list[Segment]:
        """Publish the next segment, or all that are left. No cast may be taken while this runs."""
        await self.prepare(to_the_end=to_the_end)
        sent, made = len(self.broadcast.segments), len(self._segments)
        if self._fault and (to_the_end or made == sent):
            raise Failure("fight_failed", self._fault)
        published = [
            self.broadcast.publish(self._segments[index], self._ending if index == made - 1 else None)
            for index in range(sent, made if to_the_end else sent + 1)
        ]
        self.sent_crc = jobs.crc_of([segment.data for segment in published], self.sent_crc)
        return published

    async def result(self) -> bytes:
        return await self._lane.run(self._edition, jobs.conclude, self._inputs())

    def _inputs(self) -> Inputs:
        return Inputs(self.request, list(self.broadcast.desk.live), self.broadcast.desk.surrender)
