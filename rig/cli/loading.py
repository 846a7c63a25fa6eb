"""Loads the cars, scenarios and settings that flags describe."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rig.base.errors import InputError, notice
from rig.cli.flag_groups import ScenarioFlags
from rig.cli.flags import check_suffix, parse_size
from rig.cli.links import TelemetryFlags

if TYPE_CHECKING:
    from rig.settings import Settings
    from rig.simulation.scenario import Scenario
    from rig.view.launch import Screen
    from rig.world.car import CarSpec


def car_from(car: str, assignments: list[str] | None) -> CarSpec:
    from rig.base.documents import parse_assignments
    from rig.world.car import load_car

    return load_car(car, parse_assignments(assignments or []))


def channel_map(channels: list[str] | None) -> dict[str, str]:
    columns = {}
    for text in channels or ():
        name, equals, column = text.partition("=")
        if not equals:
            hint = "Write such as speed_mps=V:km/h."
            raise InputError(f"--channel {text}", "is not a mapping", hint)
        columns[name.strip().lower()] = column.strip()
    return columns


def changed_keys(assignments: list[str] | None) -> list[str]:
    return [assignment.partition("=")[0].strip() for assignment in assignments or ()]


def set_up_car(
    car: str, assignments: list[str] | None, set_up: str | None, track_name: str
) -> CarSpec:
    """Loads a car with a set-up, and with `--set` on top of that."""
    from rig.base.documents import parse_assignments
    from rig.world.car import load_car
    from rig.world.set_ups import read_set_up

    changes = read_set_up(set_up, load_car(car).name, track_name) if set_up else {}
    return load_car(car, changes | parse_assignments(assignments or []))


def scenario_from(
    track: str,
    car: str,
    assignments: list[str] | None,
    theme: str | None = None,
    set_up: str | None = None,
    rival_cars: list[str] | None = None,
    **rules: Any,
) -> Scenario:
    from rig.simulation.scenario import Scenario
    from track.circuit import load_circuit

    circuit = load_circuit(track, theme)
    rivals = tuple(car_from(one, None) for one in rival_cars or ())
    scenario = Scenario(
        set_up_car(car, assignments, set_up, circuit.spec.name), circuit, rival_cars=rivals, **rules
    )
    scenario.check()
    return scenario


def driven_scenario(
    given: ScenarioFlags, laps: int | None, autopilot: bool, controlled: bool
) -> Scenario:
    from rig.drivers.pit_plan import parse_plan, plan_laps
    from rig.simulation.filling import check_wear

    cars = given.opponents + 1
    if given.opponents and given.mode == "time-trial":
        notice("A time trial is usually driven alone. These rivals drive as they do in practice.")
    if given.rival_cars and not given.opponents:
        raise InputError("--rival-car", "has nobody to drive it", "Add --opponents.")
    if given.difficulty is not None and not (given.opponents and math.isfinite(given.difficulty)):
        raise InputError("--difficulty", "needs rivals, and a number", "Add --opponents.")
    if given.grid and given.grid > cars:
        problem = f"is beyond a grid of {cars}"
        raise InputError(f"--grid {given.grid}", problem, "Lower it, or raise --opponents.")
    if given.plan is not None and not given.laps:
        laps = plan_laps(parse_plan(given.plan))
    is_race = given.mode == "race"
    wear = float(is_race or bool(given.plan)) if given.wear is None else given.wear
    scenario = scenario_from(
        **vars(replace(given, laps=laps, wear=wear)),
        autopilot=autopilot,
        controlled=controlled,
        grand_prix=is_race,
    )
    check_wear(given.wear or 0.0, scenario.specs)
    if autopilot and scenario.car.gearbox.manual:
        notice("The autopilot drives this manual car as an automatic.")
    if given.laps and scenario.laps != given.laps:
        notice("A race on an open road is one lap, from the start to the finish.")
    return scenario


def refuse_beside_resume(given: ScenarioFlags, **others: object) -> None:
    """Refuses flags that would change a race that is resumed."""
    names = {"assignments": "set", "set_up": "setup", "rival_cars": "rival_car"}
    usual = vars(ScenarioFlags())
    changed = {name: value != usual[name] for name, value in vars(given).items()} | others
    if name := next(filter(changed.get, changed), None):
        flag = f"--{names.get(name, name).replace('_', '-')}"
        raise InputError(flag, "does not go with --resume", "The race keeps its own settings.")


def screen_from(
    size: str, offscreen: bool, screenshot: Path | None = None, vr: bool = False
) -> Screen:
    from rig.view.launch import Screen

    check_suffix(screenshot, ".png", ".jpg")
    if vr and offscreen:
        raise InputError("--vr", "needs a window, in real time", "For a file, use --stereo.")
    return Screen(parse_size(size), offscreen, screenshot, vr)


def _shaker_keys(flag: str | None) -> dict[str, object]:
    if flag is None:
        return {}
    from audio.output import find_device

    word = flag.strip().lower()
    if word == "off":
        return {"audio.shakers.on": False}
    device = "" if word == "spare" else find_device(flag.strip(), "--shakers")
    return {"audio.shakers.on": True, "audio.shakers.device": device}


def settings_from(
    audio: str | None = None,
    quality: str | None = None,
    camera: str | None = None,
    telemetry: TelemetryFlags | None = None,
    shakers: str | None = None,
    stereo: bool = False,
    vr: bool = False,
    time_of_day: str | None = None,
) -> Settings:
    """Returns the saved settings, with whatever the flags set in their place."""
    from rig.base.dotted import with_value
    from rig.link.spec import checked_outsim_opts, resolve_peer
    from rig.settings import load_settings

    settings, telemetry = load_settings(), telemetry or TelemetryFlags()
    for key, value in {
        "audio.on": audio and audio == "on",
        **_shaker_keys(shakers),
        "display.quality": quality,
        "display.camera": camera,
        "display.time_of_day": time_of_day,
        "display.stereo": "viewer" if stereo and settings.display.stereo == "off" else None,
        "audio.headphones": vr or None,
        "telemetry.rate_hz": telemetry.rate_hz,
        "telemetry.outsim_opts": telemetry.outsim_opts,
        **{f"telemetry.{name}": text for name, text in telemetry.addresses.items()},
    }.items():
        settings = settings if value is None else with_value(settings, key, value)
    if (options := telemetry.outsim_opts) is not None:
        try:
            checked_outsim_opts(options)
        except ValueError as error:
            raise InputError(f"--outsim-opts {options}", "will not do", f"{error}.") from None
        if not settings.telemetry.outsim:
            raise InputError("--outsim", "is missing", "Give OutSim's HOST:PORT too.")
    for name, text in settings.telemetry.addresses().items():
        by_flag = telemetry.addresses.get(name)
        resolve_peer(text, f"--{name}" if by_flag else f"settings.toml, telemetry.{name} =")
    return settings
