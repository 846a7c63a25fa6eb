"""What one driver has done so far: `driver.json`."""

from typing import Any

from pydantic import Field

from rig.base.documents import Document, Section
from rig.study.protocol import Condition


class MeasuredLap(Section):
    time_s: float
    off_tracks: int = 0
    resets: int = 0
    lock_ups: int = 0
    wheelspins: int = 0
    steering_reversals: int = 0
    fault: str = ""  # of the equipment


class Block(Section):
    number: int  # 0 for practice
    audio: Condition
    run: str
    interrupted: bool = False
    laps: tuple[MeasuredLap, ...]  # the first is never counted
    setup: dict[str, Any] = Field(default_factory=dict)
    ratings: dict[str, int] = Field(default_factory=dict)


class Progress(Document):
    code: str
    place: int
    sequence: str
    protocol: str  # its fingerprint
    enrolled: str
    simulated: bool
    blocks: tuple[Block, ...] = ()

    @property
    def practice(self) -> list[Block]:
        return [block for block in self.blocks if not (block.number or block.interrupted)]

    @property
    def blocks_done(self) -> int:
        return sum(bool(block.number) and not block.interrupted for block in self.blocks)

    @property
    def finished(self) -> bool:
        return self.blocks_done == len(self.sequence)
