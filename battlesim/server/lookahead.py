"""A battle's segments, made ahead of time in worker processes.

They are what the fight gives if no more inputs come. An input discards them from the one in which it lands.
"""

import asyncio
import sys

from battlesim.combat.inputs import Input
from battlesim.live.state import LiveState, Segment
from battlesim.server import settings
from battlesim.server.failures import Failure
from battlesim.server.storage.sqlite import Progress
from battlesim.server.workers import jobs
from battlesim.server.workers.jobs import Footage, Inputs, Order, Plan
from battlesim.server.workers.pool import Edition
from battlesim.server.workers.routing import Lane


class Feed:
    def __init__(self, lane: Lane, edition: Edition, plan: Plan, broadcast: LiveState, footage: Footage) -> None:
        self.broadcast = broadcast
        self.sent_crc = jobs.crc_of(broadcast.segments)
        self._lane = lane
        self._edition = edition
        self.request = plan.request
        self._segments = footage.segments  # from the first, so with those that are out
        self._fault = footage.fault
        self._stale_from_ms = sys.maxsize  # the earliest time that an input has changed since the running job began
        self._one_job = asyncio.Lock()

    @classmethod
    async def start(cls, lane: Lane, edition: Edition, plan: Plan, progress: Progress, log: list[Input]) -> "Feed":
        """Take up a new battle, or one that a restart interrupted.

        One that began under earlier rules goes on under today's, and its `request` is then no longer the plan's.
        """
        sent = progress.segments
        inputs = Inputs(plan.request, log)
        order = Order(inputs, plan.schedule.segment_ms, 0, sent + 1, sent, progress.segments_crc)
        rules, header, footage, repinned = await lane.run(edition, jobs.stage, order)
        if repinned is not None:
            plan = plan._replace(request=repinned)
            # If the fight is over by now, its final segment is the next to be sent.
            if footage.segments and footage.segments[-1].ending is not None:
                sent = min(sent, len(footage.segments) - 1)
        broadcast = LiveState(edition.content, rules, plan.schedule, header)
        broadcast.resume(footage.segments[:sent], log)
        return cls(lane, edition, plan, broadcast, footage)

    def discard_from(self, lands_at_ms: int) -> None:
        self._stale_from_ms = min(self._stale_from_ms, lands_at_ms)
        self._fault = ""
        # The final segment goes too: it can end at the very time at which the input lands.
        while self._segments and (self._segments[-1].end_ms > lands_at_ms or self._has_end()):
            self._segments.pop()

    async def prepare(self, *, to_the_end: bool = False) -> None:
        """Have the next segment made, or all that are left. An input that comes meanwhile may undo this."""
        async with self._one_job:
            sent, first = len(self.broadcast.segments), len(self._segments)
            needed = settings.SEGMENTS + 1 if to_the_end else sent + 1
            if first >= needed or self._has_end() or self._fault:
                return
            self._stale_from_ms = sys.maxsize
            order = Order(self._inputs(), self.broadcast.segment_ms, first, needed, sent, self.sent_crc)
            footage = await self._lane.run(self._edition, jobs.film, order)
            if len(self._segments) == first:
                self._segments += footage.segments
                self._fault = footage.fault
                if self._stale_from_ms != sys.maxsize:
                    self.discard_from(self._stale_from_ms)

    async def advance(self, *, to_the_end: bool) -> list[Segment]:
        """Publish the next segment, or all that are left. No input may be taken while this runs."""
        await self.prepare(to_the_end=to_the_end)
        sent, made = len(self.broadcast.segments), len(self._segments)
        if self._fault and (to_the_end or made == sent):
            raise Failure("fight_failed", self._fault)
        due = self._segments[sent : made if to_the_end else sent + 1]
        self.sent_crc = jobs.crc_of(due, self.sent_crc)
        return [self.broadcast.publish(segment) for segment in due]

    async def result(self) -> bytes:
        return await self._lane.run(self._edition, jobs.conclude, self._inputs())

    def _inputs(self) -> Inputs:
        return Inputs(self.request, list(self.broadcast.log))

    def _has_end(self) -> bool:
        return bool(self._segments) and self._segments[-1].ending is not None
