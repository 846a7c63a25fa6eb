"""Flags that several commands share."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rig.base.errors import InputError, suggest
from rig.world.modes import EASIEST, HARDEST, MOST_OPPONENTS, MOST_WEAR, MOST_WIND_MPS, Mode

_MOST_PIXELS = 8192 * 8192


def number(low: float, high: float, text: str, *names: str) -> Any:
    return typer.Option(*names, min=low, max=high, help=text, metavar="N")


def option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=True)


def switch(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


Kerbs = Annotated[bool, switch("--kerbs", "Let the line use the kerbs.")]
Json = Annotated[bool, switch("--json", "Print one JSON object, and nothing else.")]
Run = Annotated[
    str, typer.Argument(metavar="RUN", help="A run's folder, or its name in `rig runs`.")
]
Out = Annotated[Path | None, option("FOLDER", "Where to write; by default, in your own folder.")]

Track = Annotated[str, option("NAME|FILE", "See `rig track list`; or any file that it can import.")]
Theme = Annotated[
    str | None,
    option("NAME", "The scenery: parkland, forest, desert, street, city, airfield or motorway."),
]
Car = Annotated[str, option("NAME|FILE", "f2000, f2023, saloon, hatch, fs-electric, or a file.")]
SetUp = Annotated[
    str | None, option("NAME|FILE", "A set-up from the garage or `optimise`.", "--setup")
]
RivalCars = Annotated[
    list[str] | None, option("NAME|FILE", "What rivals drive, in turn. Repeats.", "--rival-car")
]
Workers = Annotated[int | None, number(1, 1024, "Threads; by default, one for each core.")]
Cluster = Annotated[str | None, option("ADDRESS", "Run on this Dask scheduler.")]
Set = Annotated[
    list[str] | None, option("KEY=VALUE", "Override a key of the car. Repeats.", "--set")
]
Channels = Annotated[
    list[str] | None,
    option("NAME=[-]COLUMN[:UNIT]", "Say what a log's column is. Repeats.", "--channel"),
]
Opponents = Annotated[int, number(0, MOST_OPPONENTS, "Simulated rivals.")]
Difficulty = Annotated[
    float | None,
    number(EASIEST, HARDEST, "The rivals' pace, as a percentage of a very good lap's."),
]
Grid = Annotated[int | None, number(1, MOST_OPPONENTS + 1, "Your place on it; by default, last.")]
Wear = Annotated[
    float | None, number(0, MOST_WEAR, "Scales the use of tyres and fuel: 1 in a race, and else 0.")
]
Rain = Annotated[float, number(0, 1, "How hard it rains, on a road that is already that wet.")]
Showers = Annotated[
    str | None, option("START:END[:RAIN]", "In seconds, with commas between; or changeable.")
]
WindSpeed = Annotated[float, number(0, MOST_WIND_MPS, "The wind's mean speed.")]
WindFrom = Annotated[float, number(0, 360, "Where the wind comes from: 0 is north, and 90 east.")]
Gusts = Annotated[float, number(0, 0.5, "The spread of the wind's speed, as a share of its mean.")]
Plan = Annotated[
    str | None, option("STINTS", "Each stint's compound and laps, such as MEDIUM:20,HARD:37.")
]
Tyres = Annotated[
    Literal["soft", "medium", "hard", "intermediate", "wet"] | None,
    typer.Option(case_sensitive=False, help="To start on; by default, to suit the road."),
]
Resume = Annotated[
    str | None, option("RUN|last", "Carry on with an unfinished race, in its own folder.")
]
Laps = Annotated[int | None, number(1, 10_000, "End after this many timed laps.")]
Seconds = Annotated[float | None, number(0.001, 1_000_000, "End after this much driving.")]
Seed = Annotated[int, number(0, 2**63 - 1, "Decides whatever is random.")]
RaceMode = Annotated[
    Mode, typer.Option(help="A race has lights and results; a time trial, a ghost.")
]

Audio = Annotated[Literal["on", "off"] | None, typer.Option(help="By default, as last chosen.")]
Shakers = Annotated[
    str | None, option("DEVICE", "Play bass shakers on this sound device; or `spare`, or `off`.")
]
Profile = Annotated[
    str | None, option("NAME|FILE", "By default, the one that fits what is attached.")
]
Offscreen = Annotated[bool, switch("--offscreen", "Draw, but show no window.")]
Size = Annotated[str, option("WxH", "Of the picture.")]
Quality = Annotated[
    Literal["low", "high"] | None, typer.Option(help="By default, low without a GPU.")
]
Camera = Annotated[
    Literal["cockpit", "chase", "trackside", "airbox", "tv"] | None,
    typer.Option(help="The view. tv cuts between cameras."),
]
TimeOfDay = Annotated[
    Literal["morning", "noon", "afternoon", "evening", "dusk"] | None,
    typer.Option(help="The light. By default, as last chosen."),
]
Vr = Annotated[bool, switch("--vr", "Show it in an OpenXR headset.")]
Stereo = Annotated[bool, switch("--stereo", "Draw the left eye's picture beside the right's.")]
Screenshot = Annotated[Path | None, option("FILE", "Save the last frame, as .png or .jpg.")]


def parse_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", text.strip().lower())
    if not found or not all(64 <= int(side) <= 16384 for side in found.groups()):
        hint = "Write WIDTHxHEIGHT, each from 64 to 16384, such as 1280x720."
        raise InputError(f"--size {text}", "is not a size", hint)
    if int(found[1]) * int(found[2]) > _MOST_PIXELS:
        hint = f"Keep to {_MOST_PIXELS / 1e6:.0f} million, as in 8192x8192 or 16384x4096."
        raise InputError(f"--size {text}", "has too many pixels", hint)
    return int(found[1]), int(found[2])


def check_choices(flag: str, words: list[str] | None, choices: Collection[str], kind: str) -> None:
    if unknown := [word for word in words or () if word not in choices]:
        raise InputError(f"{flag} {unknown[0]}", f"is not a {kind}", suggest(unknown[0], choices))


def check_suffix(path: Path | None, *suffixes: str) -> None:
    if path and path.suffix.lower() not in suffixes:
        raise InputError(
            path, "is not a format that we write", f"End it in {' or '.join(suffixes)}."
        )
