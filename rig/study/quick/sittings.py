"""A driver's sittings on the disk, and what is measured in their laps."""

import itertools
import math
import random
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from audio.spec import CUES, DRY_CUES, AudioSettings
from rig.base import folders
from rig.base.documents import Document, Positive, Section, read_json_document
from rig.base.errors import InputError, notice
from rig.base.files import unwritable, write_atomically
from rig.base.records import Records
from rig.base.version import VERSION
from rig.runs.bests import best_path
from rig.runs.in_use import is_being_recorded
from rig.runs.recording import Recording
from rig.simulation.scenario import Scenario
from rig.study.design.protocol import Penalties
from rig.study.progress import StoredLap
from rig.study.session.measures import apexes_m, measure_laps
from rig.world.channels import Row
from vehicle.units import STEP_S

WARM_UP_LAPS = 1  # from a standing start, and with sound
_MOST_WRONG_SHARE = 0.05  # of a lap, with sound where there should be none or the other way about
_SPUN_RAD, _MOVING_MPS = math.radians(60), 3.0
_AT_THE_LIMIT = 0.99  # of the redline


class QuickLap(Section):
    time_s: Positive  # with a study's penalties
    has_mishap: bool = False  # a spin, an off-track or a reset
    corners_s: tuple[float, ...] = ()
    braking_m: tuple[float | None, ...] = ()  # before each apex
    lock_ups: int = 0
    wheelspins: int = 0
    beyond_grip_s: float = 0.0
    shifts: int = 0
    upshift_rpm: float | None = None
    at_redline_s: float = 0.0


class LapPair(Section):
    on: QuickLap
    off: QuickLap


class Sitting(Document):
    """One drive of the quick test. It is saved as it begins, so that a crash loses no lap."""

    run: str
    seed: int
    version: str
    pairs: tuple[LapPair, ...] | None = None  # until its run has been measured
    lost_pairs: Annotated[int, Field(ge=0)] = 0


def has_sound(seed: int, lap: int) -> bool:
    """Tells whether a lap, from 1, is heard. A coin of its own orders each pair."""
    pair, is_second = divmod(lap - WARM_UP_LAPS - 1, 2)
    return pair < 0 or (random.Random(f"{seed} {pair}").random() < 0.5) != bool(is_second)


class Series:
    """The sittings that add up: those since a fresh start with one track, car, aids and cues."""

    def __init__(self, scenario: Scenario, audio: AudioSettings) -> None:
        if not scenario.circuit.ends.is_loop:
            problem = "has two ends, and the quick test drives on without stopping"
            raise InputError(scenario.circuit.source, problem, "Choose a circuit.")
        for flag, is_given, hint in (
            ("--shower", scenario.shower, "Use --rain, which is steady."),
            ("--plan", scenario.plan, "Use --tyres."),
            ("--wear", scenario.wear, "Leave it out."),
        ):
            if is_given:
                problem = "would change the grip between the laps that the quick test compares"
                raise InputError(flag, problem, hint)
        cues = CUES if scenario.rain else DRY_CUES
        muted = [name for name, cue in audio.cues if name in cues and not (cue.on and cue.level)]
        if not audio.gain or {*cues} <= {*muted, "rivals"}:
            problem = "would compare silence with silence"
            raise InputError(
                "the quick test", problem, "Turn up the volume and the cues, under Sound."
            )
        self.scenario = scenario
        self.is_simulated = scenario.autopilot or scenario.controlled
        name = best_path(scenario).stem + "".join(f"-no-{cue}" for cue in muted)
        name += "-simulated" if self.is_simulated else ""
        self._every = folders.home() / "quick-tests" / name

    @property
    def folder(self) -> Path:
        return self._every / str(self._number)

    @property
    def _number(self) -> int:
        return max((int(p.name) for p in self._every.glob("*") if p.name.isdecimal()), default=1)

    def start_afresh(self) -> None:
        """Begins another series. The earlier one stays on the disk."""
        try:
            (self._every / str(self._number + 1)).mkdir(parents=True)
        except OSError as error:
            raise unwritable(self._every, error) from None

    def next_seed(self, chosen: int | None = None) -> int:
        """Returns the next sitting's seed. Even from one `chosen` seed, each has its own."""
        dice = random.Random(None if chosen is None else f"{chosen} {len(self._paths())}")
        return int(dice.random() * 2**31)

    def begin(self, run: Path, seed: int) -> None:
        path = self.folder / f"{datetime.now():%Y%m%d-%H%M%S}-{seed}.json"
        _save(path, Sitting(run=str(run), seed=seed, version=VERSION))

    def sittings(self, ended: Path | None = None) -> list[Sitting]:
        """Returns the sittings, once any new ones are measured.

        One that is still being recorded is passed over, unless it is the run that has `ended`.
        """
        found = []
        for path in self._paths():
            sitting = read_json_document(path, Sitting)
            if sitting.pairs is None:
                if (run := Path(sitting.run)) != ended and is_being_recorded(run):
                    continue
                _save(path, sitting := self._measured(sitting))
            found.append(sitting)
        return found

    def _paths(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*.json") if folders.KEPT not in path.name)

    def _measured(self, sitting: Sitting) -> Sitting:
        try:
            run = Recording(sitting.run)
            is_its_own = run.manifest.get("quick_test_seed") == sitting.seed
            laps = list(self._laps(run, sitting.seed)) if is_its_own and len(run) else []
        except InputError as error:
            notice(f"A sitting that was cut short is not counted. {error}")
            laps = []
        whole = [dict(two) for two in zip(laps[::2], laps[1::2])]
        pairs = tuple(
            LapPair(on=on, off=off) for one in whole if (on := one[True]) and (off := one[False])
        )
        return sitting.model_copy(update={"pairs": pairs, "lost_pairs": len(whole) - len(pairs)})

    def _laps(self, run: Recording, seed: int) -> Iterator[tuple[bool, QuickLap | None]]:
        """Yields whether each counted lap was to be heard, and the lap unless it was disturbed."""
        every = zip(run.laps, measure_laps(run, False, apexes_m(self.scenario)))
        for lap, measured in itertools.islice(every, WARM_UP_LAPS, None):
            rows, is_heard = run.rows_of(lap), has_sound(seed, lap.lap)
            is_wrong = (rows["audio_on"] != is_heard).mean() > _MOST_WRONG_SHARE
            is_disturbed = is_wrong or measured.fault or measured.pauses
            yield is_heard, None if is_disturbed else self._lap(measured, rows)

    def _lap(self, measured: StoredLap, rows: Records[Row]) -> QuickLap:
        price, rpm = Penalties(), rows["engine_rpm"]
        sideways = np.abs(np.arctan2(rows["vy_mps"], rows["vx_mps"])) > _SPUN_RAD
        has_spun = (sideways & (np.hypot(rows["vx_mps"], rows["vy_mps"]) > _MOVING_MPS)).any()
        in_gear = np.flatnonzero(rows["gear"] > 0)  # a lever goes through neutral
        steps = np.diff(rows["gear"][in_gear])
        upshifts_rpm = rpm[in_gear[:-1][steps > 0]]
        at_redline = rpm > _AT_THE_LIMIT * self.scenario.car.engine.redline_rpm
        penalty_s = measured.off_tracks * price.off_track_s + measured.resets * price.reset_s
        return QuickLap(
            time_s=measured.time_s + penalty_s,
            has_mishap=bool(has_spun or measured.off_tracks or measured.resets),
            corners_s=tuple(corner.time_s for corner in measured.corners),
            braking_m=tuple(corner.braking_m for corner in measured.corners),
            lock_ups=measured.lock_ups,
            wheelspins=measured.wheelspins,
            beyond_grip_s=measured.beyond_grip_s or 0.0,
            shifts=int(np.count_nonzero(steps)),
            upshift_rpm=round(float(upshifts_rpm.mean())) if len(upshifts_rpm) else None,
            at_redline_s=round(int(at_redline.sum()) * STEP_S, 3),
        )


def _save(path: Path, sitting: Sitting) -> None:
    write_atomically(path, sitting.model_dump_json() + "\n", updates=True)
