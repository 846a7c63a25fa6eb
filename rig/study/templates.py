"""Makes a study's folder from one of the questions that we ship."""

import contextlib
import json
import random
import string
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from audio.spec import DRY_CUES
from rig.base import folders, ownership
from rig.base.documents import check_document, to_toml
from rig.base.errors import InputError
from rig.base.files import write_atomically
from rig.planning.corner_table import corner_table
from rig.simulation.scenario import Scenario
from rig.study.design.conditions import StudyAids
from rig.study.design.power import Guesses, planned_drivers
from rig.study.design.protocol import LEAST_PAIRS, Protocol
from rig.study.design.words import WORDS
from rig.study.folder import ALLOCATION, PROTOCOL, TEXTS, Study
from rig.study.sounds import keep_copies, with_kept_sounds
from track.circuit import track_text

_OF_LAPS, _OF_REACTIONS = Guesses(0.5, 1.0, 0.4), Guesses(0.05, 0.12, 0.04)
_QUESTIONNAIRES = ("tlx", "sickness", "ratings")
_SLIDES_IN_A_LAP, _SLIDES_APART_M = 4, 200


class Template(NamedTuple):
    """One of the questions that we ship."""

    conditions: int
    outcome: str = "lap_time"
    guesses: Guesses = _OF_LAPS
    opponents: int = 0
    names_its_cues: bool = False
    is_task: bool = False  # it has its own instructions, and is no race
    unit: str = "s"
    practice_in: str = ""

    @property
    def track(self) -> str:
        return "motorway" if self.is_task else "highmoor"

    @property
    def car(self) -> str:
        return "saloon" if self.is_task else "f2000"


TEMPLATES = {
    "sound": Template(2),
    "cues": Template(3, names_its_cues=True),
    "force": Template(4),
    "stereo": Template(2),
    "delay": Template(3),
    "slide": Template(2, "grip-loss.reaction_time", _OF_REACTIONS),
    "rival": Template(2, "rival-alongside.reaction_time", Guesses(0.15, 0.4, 0.1), opponents=1),
    "detection": Template(2, "detection.reaction_time", _OF_REACTIONS),
    "speed-keeping": Template(
        2, "speed_error", Guesses(2, 4, 2), is_task=True, unit="km/h", practice_in="usual"
    ),
    "speed-production": Template(
        2, "speed_error", Guesses(4, 10, 4), is_task=True, unit="%", practice_in="on"
    ),
    "following": Template(2, "headway", Guesses(0.2, 0.3, 0.2), opponents=1, is_task=True),
    "take-over": Template(2, "take-over.reaction_time", Guesses(0.25, 0.5, 0.2), is_task=True),
}


def create_study(
    folder: Path,
    scenario: Scenario,
    question: str = "sound",
    alone: bool = False,
    guesses: Guesses | None = None,
    **choices: Any,
) -> Study:
    """Writes a study from a template, whose blanks `choices` fill.

    If it fails, it leaves nothing to block a retry.
    """
    template = TEMPLATES[question]
    blanks: dict[str, Any] = _blanks(question, alone) | {
        "title": folder.name,
        "opponents": max(scenario.opponents, template.opponents),
        "apexes_m": _slowest_apexes_m(scenario) if question == "slide" else [],
        **{key: value for key, value in choices.items() if value is not None},
    }
    guesses = guesses or template.guesses
    blanks |= {"effect": guesses.effect, "drivers": 1, "practice_laps": min(blanks["laps"], 2)}
    draft = tomllib.loads(_files(scenario, question, blanks)[PROTOCOL])
    protocol = check_document(draft, Protocol, folder / PROTOCOL)
    lap = (scenario.planned_s if protocol.events else 0.0), scenario.circuit.length_m
    drivers = blanks["drivers"] = 1 if alone else planned_drivers(protocol, guesses, *lap)
    files = _files(scenario, question, blanks)
    if (folder / PROTOCOL).exists():
        raise InputError(folder, "already holds a study", "Name another folder.")
    for name in (*files, ALLOCATION):
        ownership.refuse_input(folder / name)
    made_folders = [path for path in (folder / "questionnaires", folder) if not path.exists()]
    try:
        keep_copies([scenario.car], folder, every=True)
        for name, text in files.items():
            write_atomically(folder / name, text)
        study = Study(folder.absolute())
        study.refuse_faults()
        study.write_allocation(1 if alone else min(max(2 * drivers, 40), 10_000))
    except BaseException:
        with contextlib.suppress(OSError):
            for path in filter(ownership.is_own, (folder / name for name in (*files, ALLOCATION))):
                ownership.delete(path)
            for path in filter(Path.is_dir, made_folders):
                path.rmdir()
        raise
    return study


def _blanks(question: str, alone: bool) -> dict[str, Any]:
    count, asks_more = TEMPLATES[question].conditions, question != "sound" and not alone
    many = {
        "order": "abba" if count == 2 else "williams",
        "rounds": 1,
        "laps": 3,
        "practice": 6 if count == 2 else count,
    }
    one = {"order": "pairs", "rounds": LEAST_PAIRS, "laps": 1, "practice": 2}
    template, aids = TEMPLATES[question], StudyAids().model_dump()
    task = {"practice": 1 if template.practice_in else count, "practice_in": template.practice_in}
    task |= dict.fromkeys(aids, True)
    return (one if alone else many) | {
        "seed": random.randrange(10**6),
        "outcome": TEMPLATES[question].outcome,
        "groups": [],
        "between": "",
        "cues": DRY_CUES,
        "times": True,
        "pace": 0.7 if question == "rival" else 0.9,  # a rival cannot catch a quick driver
        "ratings": not (alone or asks_more),
        "consent": "" if alone else "consent.txt",
        "debrief": "" if alone else "debrief.txt",
        "before": ["sickness"] if asks_more else [],
        "after_block": ["sickness", "tlx"] if asks_more else [],
        **aids,
        **(task if template.is_task else {}),
    }


def _slowest_apexes_m(scenario: Scenario) -> list[int]:
    """Returns the slowest corners' apexes, far enough apart that no trial runs into the next."""
    chosen_m: list[int] = []
    for corner in sorted(corner_table(scenario.planner), key=lambda corner: corner.speed_mps):
        if all(abs(corner.apex_m - other_m) > _SLIDES_APART_M for other_m in chosen_m):
            chosen_m.append(int(corner.apex_m))
    return sorted(chosen_m[:_SLIDES_IN_A_LAP])


def _files(scenario: Scenario, question: str, blanks: dict[str, Any]) -> dict[str, str]:
    """Returns a new study's files. The protocol is last, as it is what makes a folder a study."""

    def shipped(name: str) -> str:
        return (folders.shipped("studies") / name).read_text("utf-8")

    values = {key: json.dumps(value, ensure_ascii=False) for key, value in blanks.items()}
    values["question"] = string.Template(shipped(f"templates/{question}.toml")).substitute(values)
    is_task = TEMPLATES[question].is_task
    texts = {kind: kind for kind in TEXTS} | ({"instructions": question} if is_task else {})
    questionnaires = (f"questionnaires/{name}.toml" for name in _QUESTIONNAIRES)
    return {
        "car.toml": to_toml(with_kept_sounds(scenario.car)),
        "track.toml": track_text(scenario.circuit.spec),
        **{
            f"{kind}.txt": shipped(f"texts/{texts[kind]}.txt")
            for kind in TEXTS
            if blanks.get(kind, True)
        },
        WORDS: shipped(WORDS),
        **{name: shipped(name) for name in questionnaires},
        PROTOCOL: string.Template(shipped(f"task_{PROTOCOL}" if is_task else PROTOCOL)).substitute(
            values
        ),
    }
