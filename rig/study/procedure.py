"""One driver's way through a study, as requests for the rig to carry out."""

import random
import statistics
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from audio.spec import Cue
from rig.base.errors import InputError
from rig.runs.headless import run_laps
from rig.runs.recording import Recording
from rig.study.folder import Study
from rig.study.measures import measure_laps
from rig.study.progress import Block, Progress
from rig.study.protocol import Condition
from rig.world.scenario import Scenario

T = TypeVar("T")

RATINGS = {
    "realism": ("How real did the driving feel?", "not at all", "completely"),
    "workload": ("How hard did you have to work?", "hardly", "very hard"),
    "sickness": ("How sick or dizzy do you feel?", "not at all", "very"),
}
_WORRYING_SICKNESS = 5


class Ask(NamedTuple):
    """Answered with an option's index."""

    title: str
    text: str
    options: tuple[str, ...]
    plays_from: str = ""  # "left" or "right", while it is asked
    sets_volume: bool = False


class Stint(NamedTuple):
    """Answered with the run's folder, and the rig's set-up while it was driven."""

    scenario: Scenario
    cues: tuple[Cue, ...]
    out: Path


Steps = Generator[Ask | Stint, Any, T]


class Procedure:
    def __init__(self, study: Study, progress: Progress) -> None:
        self.study, self.progress = study, progress

    def steps(self) -> Steps[None]:
        self._note_interruptions()
        if self.progress.finished:
            return
        if not self.progress.simulated:
            yield Ask(
                "Welcome",
                f"You are driver {self.progress.code}. You may stop at any "
                "time: pause, and choose Stop.",
                ("Go on",),
            )
            yield from self._check_sound()
        sequence = self.progress.sequence
        while not (self.progress.blocks_done or self._has_practised()):
            is_on = (len(self.progress.practice) % 2 == 0) == (sequence[0] == "A")
            yield from self._block(0, "on" if is_on else "off", "Practice")
        while not self.progress.finished:
            number = self.progress.blocks_done + 1
            condition: Condition = "on" if sequence[number - 1] == "A" else "off"
            yield from self._block(number, condition, f"Block {number} of {len(sequence)}")
            if self.study.protocol.design.ratings and not self.progress.simulated:
                yield from self._rate()

    def run_headless(self) -> None:
        """For the autopilot, which needs neither a picture nor a rest."""
        steps = self.steps()
        answer: object = None
        while (request := next_request(steps, answer)) is not None:
            answer = (
                0
                if isinstance(request, Ask)
                else (run_laps(request.scenario, request.out).folder, {})
            )

    def _check_sound(self) -> Steps[None]:
        sides = ("left", "right")
        todo = random.sample(sides, 2)
        while todo:
            heard = yield Ask(
                "Sound check",
                "Which side is the engine on?",
                ("Left", "Right", "I hear nothing"),
                todo[0],
            )
            if heard == sides.index(todo.pop(0)):
                continue
            yield Ask(
                "Sound check",
                "That is not where it was. Check the volume, and which "
                "way round the headphones are.",
                ("Try again",),
            )
            todo = random.sample(sides, 2)
        yield Ask(
            "Loudness",
            "Make it clear, but comfortable for a long time.",
            ("That is right",),
            "left",
            True,
        )

    def _has_practised(self) -> bool:
        """Practice comes in pairs of blocks, so that each condition gets as much."""
        design, practice = self.study.protocol.design, self.progress.practice
        if len(practice) >= design.most_practice_blocks:
            return True
        if not practice or len(practice) % 2:
            return False
        before_s, last_s = (
            statistics.median(lap.time_s for lap in block.laps[1:]) for block in practice[-2:]
        )
        return last_s > before_s * (1 - design.level_within_percent / 100)

    def _block(self, number: int, condition: Condition, title: str) -> Steps[None]:
        study, protocol, simulated = self.study, self.study.protocol, self.progress.simulated
        laps = protocol.design.laps_in_block + 1
        cues = getattr(protocol.conditions, condition)
        sound = "with sound" if cues else "without sound"
        words = (
            f"Take a break if you like. Next are {laps} laps, {sound}; the first is "
            "a warm-up. Be quick, and stay on the track."
        )
        yield Ask(title, words, ("I am ready",))
        scenario = Scenario(
            study.car,
            study.circuit,
            "practice",
            protocol.opponents,
            laps,
            seed=number,
            autopilot=simulated,
        )
        name = f"{len(self.progress.blocks) + 1:02}-block-{number}-{condition}"
        folder, setup = yield Stint(scenario, cues, study.driver_folder(self.progress.code) / name)
        measured = measure_laps(Recording(folder), needs_sound=bool(cues and setup))
        self._save(
            *self.progress.blocks,
            Block(number=number, audio=condition, run=folder.name, laps=measured, setup=setup),
        )

    def _rate(self) -> Steps[None]:
        ratings = {}
        for name, (question, least, most) in RATINGS.items():
            ratings[name] = 1 + (yield Ask(name, question, (f"1  {least}", *"23456", f"7  {most}")))
            *earlier, last = self.progress.blocks
            self._save(*earlier, last.model_copy(update={"ratings": dict(ratings)}))
        if ratings["sickness"] >= _WORRYING_SICKNESS:
            yield Ask(
                "Please rest",
                "Stop now unless you feel well again. You can resume another day.",
                ("I feel well",),
            )

    def _note_interruptions(self) -> None:
        """A block that was cut short is driven again, but its laps were still practice."""
        known = {block.run for block in self.progress.blocks}
        for folder in sorted(self.study.driver_folder(self.progress.code).glob("*-block-*-o*")):
            if folder.name not in known:
                _, _, number, condition, *_ = folder.name.split("-")
                try:
                    laps = measure_laps(Recording(folder), needs_sound=False)
                except InputError:  # it was cut short before it had begun
                    laps = ()
                cut = {
                    "number": number,
                    "audio": condition,
                    "run": folder.name,
                    "interrupted": True,
                }
                self._save(*self.progress.blocks, Block.model_validate(cut | {"laps": laps}))

    def _save(self, *blocks: Block) -> None:
        self.progress = self.progress.model_copy(update={"blocks": blocks})
        self.study.save(self.progress)


def next_request(steps: Steps[None], answer: object) -> Ask | Stint | None:
    try:
        return steps.send(answer)
    except StopIteration:
        return None
