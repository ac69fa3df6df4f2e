"""What the server keeps of each battle: its setup, its inputs, how much has been sent, and at last its result."""

import json
from typing import Final, NamedTuple, Protocol, Self

import attrs
import msgpack

from battlesim.combat.inputs import Input
from battlesim.content.load import Content
from battlesim.live.schedule import Schedule

OPEN: Final = "open"
FINISHED: Final = "finished"
FAILED: Final = "failed"


class BattleSetup(NamedTuple):
    """A live battle as it was opened."""

    request: bytes  # JSON, with its seed and pins
    schedule: Schedule
    wait_for: tuple[int, ...] | None
    wait_s: float
    controls: tuple[int, ...]

    def options_json(self) -> str:
        """Everything but the request."""
        options = {"wait_for": self.wait_for, "wait_s": self.wait_s, "controls": self.controls}
        return json.dumps(attrs.asdict(self.schedule) | options)

    @classmethod
    def read(cls, request: bytes, options_json: str) -> Self:
        options = json.loads(options_json)
        schedule = Schedule(options.pop("segment_ms"), options.pop("push_at"))
        return cls(request, schedule, **options)


@attrs.define
class Progress:
    segments: int  # how many have been sent
    segments_crc: int
    position_ms: int
    speed: int


class StoredBattle(NamedTuple):
    fingerprint: str
    token_hashes: list[str]  # side 0's, side 1's, the spectators'
    state: str
    message: str
    progress: Progress


class StoredContent(NamedTuple):
    fingerprint: str
    game_json: str
    extension_names: list[str]


class Archive(NamedTuple):
    """The frames of a finished battle, for clients that come late. They need no content."""

    segment_ms: int
    opening: list[bytes]  # the header and the casts
    segments: list[bytes]
    end: bytes
    starts_ms: list[int]  # of the segments

    @classmethod
    def read(cls, packed: bytes) -> Self:
        fields = msgpack.unpackb(packed)
        if len(fields) == 4:  # from version 1 of the database, in which all segments had one length
            fields.append([index * fields[0] for index in range(len(fields[2]))])
        return cls(*fields)


class Storage(Protocol):
    """A write is atomic, and durable when it returns. Any method may raise `Failure` with the code `storage_failed`."""

    async def start(self, content: Content) -> list[StoredContent]:
        """Keep this content, and make failed battles open again. Gives each other content that a battle needs."""

    async def close(self) -> None:
        """Wait for the writes that have begun."""

    async def add(self, id: str, stored: StoredBattle, setup: BattleSetup) -> None: ...

    async def open_ids(self) -> list[str]: ...

    async def battle(self, id: str) -> StoredBattle | None: ...

    async def setup(self, id: str) -> BattleSetup: ...

    async def log(self, id: str) -> list[Input]:
        """The accepted inputs, in order."""

    async def result(self, id: str) -> object:
        """What `save_end` was given, unpacked. None if the battle has not finished."""

    async def archive(self, id: str) -> Archive | None: ...

    async def save_progress(self, id: str, progress: Progress) -> None: ...

    async def save_input(self, id: str, progress: Progress, number: int, input: Input) -> None:
        """`number` is the input's place in the log, from 1."""

    async def save_new_rules(self, id: str, progress: Progress, request: bytes) -> None:
        """An open battle goes on under corrected rules, whose segments take the place of those that were sent."""

    async def save_end(self, id: str, progress: Progress, result: bytes, archive: Archive) -> None:
        """`result` is msgpack."""

    async def save_failure(self, id: str, message: str) -> None:
        """Mark an open battle as failed. It keeps the time of its first failure, or restarts would keep it for ever."""

    async def remove_ended_before(self, unix_s: float, current_fingerprint: str) -> None:
        """Inputs and results go with their battle, and content with the last battle that needs it."""
