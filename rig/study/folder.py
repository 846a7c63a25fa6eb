"""A study on the disk: its protocol, the files that this names, and its allocation."""

import functools
import itertools
import json
import random
import re
from datetime import datetime
from pathlib import Path

import filelock

from rig.base import folders, ownership
from rig.base.documents import Section, read_document
from rig.base.dotted import flattened
from rig.base.errors import InputError, notice, suggest
from rig.base.files import read_text
from rig.base.fingerprints import Hashed, fingerprint
from rig.base.tables import read_table, write_table
from rig.runs.manifest import MANIFEST
from rig.study.design.outcomes import outcomes_of, own_names_taken
from rig.study.design.protocol import Protocol, is_on_off
from rig.study.design.questionnaires import Questionnaire
from rig.study.design.tasks import MPS_PER
from rig.study.design.words import WORDS, Words
from rig.study.lettering import refuse_missing_letters
from rig.study.progress import Progress
from rig.study.roster import ENROLLING_TAKES_S, Roster
from rig.study.sounds import keep_copies, warn_of_silent_starts, with_sounds
from rig.world.car import CarSpec, load_car
from track.circuit import Circuit, load_circuit

PROTOCOL, ALLOCATION = "protocol.toml", "allocation.csv"
TEXTS = ("consent", "instructions", "debrief")
_TOO_FAST = 1.3  # times the speed asked for, which an open road must have room for


def study_folder(name_or_path: str | Path) -> Path:
    """Returns a study's folder. A bare name means one of the user's own, unless it is here."""
    given = folders.expand(name_or_path)
    given = given.parent if given.name == PROTOCOL else given
    is_here = given.exists() and not (given / MANIFEST).exists()
    is_path = is_here or re.search(r"[/\\]", str(name_or_path))
    return given if is_path else folders.home() / "studies" / folders.slug(str(name_or_path))


class _OnAndOff(Section):
    """The conditions as format 1 held them, which stored fingerprints depend on."""

    on: tuple[str, ...]
    off: tuple[str, ...]


class Study(Roster):
    """A study's folder, with its files read as they are needed."""

    def __init__(self, name_or_path: str | Path) -> None:
        super().__init__(study_folder(name_or_path))
        if not (self.folder / PROTOCOL).is_file():
            problem = f"is not a study: it has no {PROTOCOL}"
            raise InputError(name_or_path, problem, "Make one with `rig study new`.")
        self.protocol = read_document(self.folder / PROTOCOL, Protocol)
        self._sitting: filelock.BaseFileLock | None = None

    @functools.cached_property
    def car(self) -> CarSpec:
        aids = {f"aids.{name}": on for name, on in self.protocol.aids}
        return load_car(self._beside(self.protocol.car), aids, self.folder)

    @functools.cached_property
    def cars(self) -> dict[str, CarSpec]:
        """Returns each condition's car, which carries the sounds that the condition plays."""
        cars = dict.fromkeys(self.protocol.named_conditions, self.car)
        for name, condition in self.protocol.named_conditions.items():
            aids = condition.aids.model_dump(exclude_unset=True)
            if aids or condition.car or condition.set:
                changes = flattened({"aids": self.protocol.aids.model_dump() | aids})
                path = self._beside(condition.car or self.protocol.car)
                try:
                    cars[name] = load_car(path, changes | flattened(condition.set), self.folder)
                except InputError as error:
                    key = error.place.removeprefix("--")  # a condition's `set` is no flag
                    place = f"{self.folder / PROTOCOL}, condition {name}, {key}"
                    raise InputError(place, error.problem, error.hint) from None
            cars[name] = with_sounds(cars[name], self.protocol, name, self.folder)
        return cars

    @functools.cached_property
    def circuit(self) -> Circuit:
        return load_circuit(self._beside(self.protocol.track))

    @functools.cached_property
    def texts(self) -> dict[str, str]:
        """Returns the texts that the protocol names."""
        names = {kind: getattr(self.protocol.participant, kind) for kind in TEXTS}
        return {
            kind: read_text(self.folder / name, 1).strip() for kind, name in names.items() if name
        }

    @functools.cached_property
    def words(self) -> Words:
        name = self.protocol.participant.words
        return read_document(self.folder / name, Words) if name else Words()

    @functools.cached_property
    def questionnaires(self) -> dict[str, Questionnaire]:
        """Returns the questionnaires by name. The one with no name holds `design.ratings`."""
        asked = self.protocol.participant
        shipped = folders.shipped("studies") / "questionnaires"
        places = shipped, self.folder / "questionnaires"
        files = {path.stem.lower(): path for at in places for path in sorted(at.glob("*.toml"))}
        ratings = self.folder / asked.ratings if asked.ratings else shipped / "ratings.toml"
        paths = {"": ratings} if self.protocol.design.ratings else {}
        for name in (*asked.before, *asked.after_block, *asked.after):
            if name not in files:
                problem = f"names '{name:.40}', and there is no questionnaires/{name:.40}.toml"
                raise InputError(
                    f"{self.folder / PROTOCOL}, participant", problem, suggest(name, files)
                )
            paths[name] = files[name]
        return {name: read_document(path, Questionnaire) for name, path in paths.items()}

    @functools.cached_property
    def fingerprint(self) -> str:
        """Returns a hash of all that shapes what a driver meets, and how it is scored.

        The seed is locked apart from it, so that rigs with different seeds can be reported as one.
        """
        protocol, named = self.protocol, self.protocol.named_conditions
        conditions: object = json.dumps([(name, one.given) for name, one in named.items()])
        if is_on_off(named) and all(set(one.given) <= {"cues"} for one in named.values()):
            conditions = _OnAndOff(on=named["on"].cues, off=named["off"].cues)
        contents = {kind: text.split() for kind, text in self.texts.items()} | {
            name: one.model_dump(exclude_defaults=True, exclude={"format"})
            for name, one in self.questionnaires.items()
            if name or protocol.participant.ratings
        }
        if protocol.participant.words:  # a later release may add words, which the file will lack
            contents[WORDS] = self.words.model_dump(exclude_unset=True, exclude={"format"})
        participant = (
            (protocol.participant, json.dumps(contents)) if contents else protocol.participant
        )
        hashed = protocol.model_copy(update={"conditions": conditions, "participant": participant})
        cars = self.car, *(car for car in self.cars.values() if car is not self.car)
        parts = (
            Hashed("protocol", hashed, ("title", "seed", "track", "car", "factors")),
            *(Hashed("car", car, (*car.idle_keys, "sound.files.file")) for car in cars),
            Hashed("track", self.circuit.spec, ("widths_are_guessed",)),
        )
        return fingerprint(parts, digits=12)

    def write_allocation(self, places: int) -> None:
        protocol = self.protocol
        width = 3 if protocol.design.groups else 2
        rows = (
            (n, protocol.sequence(n), protocol.allotment(n).group) for n in range(1, places + 1)
        )
        header = ("place", "sequence", "group")[:width]
        write_table(self.folder / ALLOCATION, header, (row[:width] for row in rows))

    def refuse_changes(self) -> None:
        """Raises `InputError` if the study has changed since any driver began."""
        path, hint = self.folder / PROTOCOL, "Undo the change, or make a new study."
        for driver in self.drivers():
            if driver.protocol != self.fingerprint:
                problem = f"or a file that it names has changed since driver {driver.code} began"
                raise InputError(path, problem, hint)
            if driver.seed not in (None, self.protocol.seed):
                since = f"since driver {driver.code} began, when `seed` was {driver.seed}"
                raise InputError(path, f"has changed {since}", hint)

    def refuse_faults(self) -> None:
        """Raises `InputError` for faults that would show only once drivers had been through it."""
        protocol, path = self.protocol, self.folder / PROTOCOL
        if alike := protocol.alike_conditions(bool(protocol.opponents)):
            problem = "{} and {} differ only in the rivals' sound, and there are none".format(
                *alike
            )
            raise InputError(path, problem, "Add opponents, or let another cue be heard.")
        outcomes = outcomes_of(protocol, self.questionnaires)
        if (outcome := protocol.analysis.outcome) not in outcomes:
            problem = f"'{outcome:.40}' is not measured in this study"
            raise InputError(f"{path}, analysis.outcome", problem, suggest(outcome, outcomes))
        if outcomes[outcome].spans_laps and protocol.design.laps_in_block < 2:
            problem = f"{outcome} needs two or more laps in a block"
            raise InputError(f"{path}, analysis.outcome", problem, "Raise design.laps_in_block.")
        for number, event in enumerate(protocol.events, 1):
            if max(event.at_m, default=0) >= (lap_m := self.circuit.length_m):
                hint = f"Use 0 to {lap_m:.0f}."
                raise InputError(f"{path}, events #{number}.at_m", "is beyond the lap's end", hint)
        if taken := own_names_taken(protocol, self.questionnaires):
            problem = f"'{min(taken)}' is the name of one of the rig's outcomes"
            raise InputError(f"{path}, outcomes", problem, "Choose another.")
        self._refuse_idle_stop_rules()
        self._refuse_short_road()
        self._refuse_missing_letters()
        warn_of_silent_starts(protocol, self.folder)

    def _refuse_idle_stop_rules(self) -> None:
        for name, questionnaire in self.questionnaires.items():
            if not (rule := questionnaire.stop):
                continue
            file = f"questionnaires/{name}.toml" if name else self.protocol.participant.ratings
            highest = questionnaire.highest(rule.score)
            for key, limit in (("rest_at", rule.rest_at), ("stop_at", rule.stop_at)):
                if limit is not None and limit > highest:
                    problem = f"would never be reached, as {rule.score} ends at {highest:g}"
                    raise InputError(f"{self.folder / file}, stop.{key}", problem, "Lower it.")

    def _refuse_missing_letters(self) -> None:
        protocol, files = self.protocol, self.protocol.participant
        shown = {getattr(files, kind): [text] for kind, text in self.texts.items()}
        shown[files.words] = self.words.phrases
        shown[PROTOCOL] = [one.says for one in protocol.named_conditions.values()]
        for step in protocol.steps:
            shown[PROTOCOL] += step.ask.phrases if step.ask else [step.text]
        for name, questionnaire in self.questionnaires.items():
            phrases = [phrase for item in questionnaire.items for phrase in item.phrases]
            shown[f"questionnaires/{name}.toml" if name else files.ratings] = phrases
        for name, phrases in shown.items():
            refuse_missing_letters(self.folder / name, phrases)

    def _refuse_short_road(self) -> None:
        protocol, road_m = self.protocol, self.circuit.length_m
        for name in protocol.named_conditions if not self.circuit.ends.is_loop else ():
            steps = protocol.steps_in(name)
            speeds_mps = [one.speed_mps or 0.0 for one in steps]
            if protocol.lead and protocol.task:
                speeds_mps.append(protocol.lead.top_speed * MPS_PER[protocol.task.units])
            top_mps = _TOO_FAST * max(speeds_mps, default=0.0)
            needed_m = sum(one.step.metres or (one.step.seconds or 0) * top_mps for one in steps)
            if needed_m > road_m:
                problem = f"may take {needed_m:,.0f} m, and the road has {road_m:,.0f}"
                hint = f"Shorten it, or lengthen the road in {protocol.track}."
                raise InputError(f"{self.folder / PROTOCOL}, block", problem, hint)

    def enrol(
        self, code: str | None, simulated: bool, place: int | None = None, group: str = ""
    ) -> Progress:
        """Enrols a driver, or finds one who has begun, and holds them until `leave`."""
        if code is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,15}", code):
            hint = "Use up to 16 letters, digits and dashes, such as P07, and never a name."
            raise InputError(f"--driver {code}", "is not a code", hint)
        self.leave()
        _ = self.fingerprint  # slow, so before the lock
        with self._lock("roster", ENROLLING_TAKES_S):
            self.refuse_changes()
            keep_copies(self.cars.values(), self.folder)
            drivers = self.drivers()
            if any(driver.simulated != simulated for driver in drivers):
                problem = "cannot hold both people and the autopilot"
                raise InputError(self.folder, problem, "Try the autopilot on a copy.")
            known = next((one for one in drivers if one.code.lower() == (code or "").lower()), None)
            self._check_group(group, known.place if known else place)
            progress = known or self._newcomer(drivers, code, simulated, place, group)
            self._sitting = self.sitting_of(progress)
            if not known:
                self.save(progress)
        return progress

    def leave(self) -> None:
        if self._sitting:
            self._sitting.release()
            self._sitting = None

    def _check_group(self, group: str, place: int | None) -> None:
        """Raises `InputError` unless the driver's group is known, and fits any place of theirs."""
        groups, flag = self.protocol.design.groups, f"--group {group}".strip()
        if group and group not in groups:
            hint = suggest(group, groups) if groups else "List them as design.groups."
            raise InputError(flag, "is not a group of this study", hint)
        if groups and not (group or place):
            raise InputError(flag, "is needed for a new driver", f"Give {' or '.join(groups)}.")
        if group and place and (own := self.protocol.allotment(place).group) != group:
            raise InputError(
                flag, f"is not that of place {place}, which is {own}", "Leave one out."
            )

    def _newcomer(
        self,
        drivers: list[Progress],
        code: str | None,
        simulated: bool,
        place: int | None,
        group: str,
    ) -> Progress:
        if not drivers:
            self.refuse_faults()
        if not code and (unfinished := [one.code for one in drivers if not one.finished]):
            hint = f"Give --driver {unfinished[0]} to resume, or a new code for someone else."
            raise InputError("--driver", f"is needed, as {unfinished[0]} has not finished", hint)
        taken = {one.place: one.code for one in drivers}
        if place in taken:
            raise InputError(f"--place {place}", f"is taken by {taken[place]}", "Give a free one.")
        free = (n for n in itertools.count(1) if n not in taken)
        place = place or next(n for n in free if self.protocol.allotment(n).group == group)
        self._refresh_allocation(drivers)
        while not code:
            code = "D" + "".join(random.choices("23456789ABCDEFGHJKMNPQRSTUVWXYZ", k=4))
            code = None if self.driver_folder(code).exists() else code
        if (self.driver_folder(code) / "driver.json").exists():
            problem = "holds a copy of another driver, or one who has withdrawn"
            raise InputError(self.driver_folder(code), problem, "Delete it, or give another code.")
        return Progress(
            code=code,
            place=place,
            sequence=self.protocol.sequence(place),
            protocol=self.fingerprint,
            enrolled=datetime.now().astimezone().isoformat(),
            simulated=simulated,
            seed=self.protocol.seed,
        )

    def _refresh_allocation(self, drivers: list[Progress]) -> None:
        """Writes the list of places again if the protocol, which decides, has been edited since."""
        if not (path := self.folder / ALLOCATION).is_file():
            return
        cells = read_table(path, ("sequence",), ("group",)).cells
        listed = list(zip(cells["sequence"], cells.get("group", itertools.repeat(""))))
        places, protocol = range(1, len(listed) + 1), self.protocol
        if listed == [(protocol.sequence(n), protocol.allotment(n).group) for n in places]:
            return
        # Drivers of format 1 did not store the seed, so only their orders can show a change.
        moved = (one for one in drivers if one.sequence != self.protocol.sequence(one.place))
        if self.protocol.design.order != "pairs" and (driver := next(moved, None)):
            problem = f"has changed since driver {driver.code} began, and would give another order"
            raise InputError(f"{self.folder / PROTOCOL}, seed", problem, "Undo the change.")
        ownership.discard(path)
        notice(f"{path} differed from the protocol, and has been written again.")
        self.write_allocation(len(listed))

    def _beside(self, name: str) -> str | Path:
        return self.folder / name if (self.folder / name).is_file() else name
