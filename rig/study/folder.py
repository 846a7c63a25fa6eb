"""A study on the disk: its protocol, its allocation, and a folder for each driver."""

import functools
import itertools
import random
import re
import shutil
from datetime import datetime
from pathlib import Path
from typing import Any

from audio.spec import CUES
from rig.base import folders
from rig.base.documents import read_document, read_json_document, write_document
from rig.base.errors import InputError, notice, suggest
from rig.base.files import write_atomically
from rig.base.fingerprints import Hashed, fingerprint
from rig.base.tables import read_table, write_table
from rig.runs.manifest import MANIFEST
from rig.study.progress import Progress
from rig.study.protocol import LEAST_PAIRS, Protocol, StudyAids, protocol_text
from rig.world.car import CarSpec, load_car
from rig.world.scenario import Scenario
from track.circuit import Circuit, load_circuit, track_text

PROTOCOL, _ALLOCATION, _PROGRESS = "protocol.toml", "allocation.csv", "driver.json"


def study_folder(name_or_path: str | Path) -> Path:
    """A bare name that is no folder here, or is a run's, lies among the user's own studies."""
    given = Path(name_or_path).expanduser()
    given = given.parent if given.name == PROTOCOL else given
    is_here = given.exists() and not (given / MANIFEST).exists()
    is_path = is_here or re.search(r"[/\\]", str(name_or_path))
    return given if is_path else folders.home() / "studies" / folders.slug(str(name_or_path))


class Study:
    def __init__(self, name_or_path: str | Path) -> None:
        self.folder = study_folder(name_or_path)
        if not (self.folder / PROTOCOL).is_file():
            raise InputError(
                name_or_path,
                f"is not a study: it has no {PROTOCOL}",
                "Make one with `rig study new`.",
            )
        self.protocol = read_document(self.folder / PROTOCOL, Protocol)

    @classmethod
    def create(
        cls, folder: Path, scenario: Scenario, alone: bool = False, **choices: Any
    ) -> "Study":
        """`choices` fill the template's blanks."""
        if any((folder / name).exists() for name in (PROTOCOL, "car.toml", "track.toml")):
            raise InputError(folder, "already holds a study, or its files", "Name another folder.")
        many = {"order": "abba", "rounds": 1, "laps": 3, "practice": 4, "ratings": True}
        one = {"order": "pairs", "rounds": LEAST_PAIRS, "laps": 1, "practice": 2, "ratings": False}
        common = {
            "title": folder.name,
            "seed": random.randrange(10**6),
            "cues": CUES,
            "times": True,
            **StudyAids().model_dump(),
        }
        given = {key: value for key, value in choices.items() if value is not None}
        text = protocol_text(
            **common | (one if alone else many) | given, opponents=scenario.opponents
        )
        write_document(folder / "car.toml", scenario.car)
        write_atomically(folder / "track.toml", track_text(scenario.circuit.spec))
        write_atomically(folder / PROTOCOL, text)
        return cls(folder)

    @functools.cached_property
    def car(self) -> CarSpec:
        return load_car(
            self._beside(self.protocol.car), {f"aids.{name}": on for name, on in self.protocol.aids}
        )

    @functools.cached_property
    def circuit(self) -> Circuit:
        return load_circuit(self._beside(self.protocol.track))

    @functools.cached_property
    def fingerprint(self) -> str:
        """Of all that shapes what a driver meets, and how it is scored."""
        parts = (
            Hashed("protocol", self.protocol, ("title", "seed", "track", "car")),
            Hashed("car", self.car, self.car.idle_keys),
            Hashed("track", self.circuit.spec, ()),
        )
        return fingerprint(parts, digits=12)

    def write_allocation(self, places: int) -> None:
        rows = ((place, self.protocol.sequence(place)) for place in range(1, places + 1))
        write_table(self.folder / _ALLOCATION, ("place", "sequence"), rows)

    def _refresh_allocation(self) -> None:
        """The protocol decides, and may have been edited since the list was written."""
        if (path := self.folder / _ALLOCATION).is_file():
            listed = read_table(path, ("sequence",)).cells["sequence"]
            if listed != [self.protocol.sequence(n + 1) for n in range(len(listed))]:
                notice(f"{path} differed from the protocol, and has been written again.")
                self.write_allocation(len(listed))

    def drivers(self) -> list[Progress]:
        paths = (self.folder / "drivers").glob(f"*/{_PROGRESS}")
        return sorted(
            (read_json_document(path, Progress) for path in paths), key=lambda one: one.place
        )

    def refuse_changes(self) -> None:
        for driver in self.drivers():
            if driver.protocol != self.fingerprint:
                problem = f"or its car or track has changed since driver {driver.code} began"
                raise InputError(
                    self.folder / PROTOCOL, problem, "Undo the change, or make a new study."
                )

    def enrol(self, code: str | None, simulated: bool, place: int | None = None) -> Progress:
        """Or finds a driver who has begun."""
        self.refuse_changes()
        drivers = self.drivers()
        if code is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,15}", code):
            hint = "Use up to 16 letters, digits and dashes, such as P07, and never a name."
            raise InputError(f"--driver {code}", "is not a code", hint)
        if any(driver.simulated != simulated for driver in drivers):
            raise InputError(
                self.folder,
                "cannot hold both people and the autopilot",
                "Try the autopilot on a copy.",
            )
        for known in drivers:
            if code and known.code.lower() == code.lower():
                return known
        if not code and (unfinished := [one.code for one in drivers if not one.finished]):
            hint = f"Give --driver {unfinished[0]} to resume, or a new code for someone else."
            raise InputError("--driver", f"is needed, as {unfinished[0]} has not finished", hint)
        taken = {one.place: one.code for one in drivers}
        if place in taken:
            raise InputError(f"--place {place}", f"is taken by {taken[place]}", "Give a free one.")
        place = place or next(n for n in itertools.count(1) if n not in taken)
        self._refresh_allocation()
        progress = Progress(
            code=code or "D" + "".join(random.choices("23456789ABCDEFGHJKMNPQRSTUVWXYZ", k=4)),
            place=place,
            sequence=self.protocol.sequence(place),
            protocol=self.fingerprint,
            enrolled=datetime.now().astimezone().isoformat(),
            simulated=simulated,
        )
        self.save(progress)
        return progress

    def save(self, progress: Progress) -> None:
        write_atomically(
            self.driver_folder(progress.code) / _PROGRESS, progress.model_dump_json(indent=1) + "\n"
        )

    def driver_folder(self, code: str) -> Path:
        return self.folder / "drivers" / code

    def find(self, code: str) -> Progress:
        known = {driver.code.lower(): driver for driver in self.drivers()}
        if code.lower() not in known:
            raise InputError(f"driver {code}", "is not in this study", suggest(code, known))
        return known[code.lower()]

    def withdraw(self, driver: Progress) -> None:
        """The study's report goes too, as it holds the driver's laps."""
        shutil.rmtree(self.driver_folder(driver.code))
        shutil.rmtree(self.folder / "report", ignore_errors=True)

    def _beside(self, name: str) -> str | Path:
        return self.folder / name if (self.folder / name).is_file() else name
