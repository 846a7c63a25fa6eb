"""A car's whole file: the vehicle, and how it looks and sounds."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from audio.spec import SoundSpec
from rig.base import folders
from rig.base.documents import AnyCase, Section, read_document, was_recorded
from rig.base.dotted import with_value
from rig.base.errors import notice
from rig.base.folders import expand
from rig.world.model_file import open_model
from rig.world.sound_files import find_sound, refuse_unknown_channels
from vehicle.curves.tyre_file import read_tyre_file
from vehicle.spec.car import VehicleSpec
from vehicle.stability import refuse_unstable

DEFAULT_CAR = "f2000"
_WEAK_BAR_SHARE = 0.04  # of its springs' stiffness in roll: real bars typed in N·m/deg give less
_notice_once = functools.cache(notice)  # a command may load its car several times


class LooksSpec(Section):
    model: str = ""  # a glTF file, which is drawn in place of the body
    turn_deg: Annotated[float, Field(ge=-360, le=360)] = 0.0  # if it faces the wrong way


class CarSpec(VehicleSpec):
    body: Annotated[Literal["formula", "saloon", "hatch", "student", "kart"], AnyCase] = "formula"
    looks: LooksSpec = LooksSpec()
    sound: SoundSpec = SoundSpec()

    @property
    def idle_keys(self) -> list[str]:
        """Adds its looks, and a turbo that its sound tells of too, so upgrading moves no hash."""
        is_heard = self.engine.turbo and self.sound.turbo > 0
        return [*super().idle_keys, "looks", *["engine.turbo"] * bool(is_heard)]

    @model_validator(mode="after")
    def _can_be_integrated(self, info: ValidationInfo) -> Self:
        if not was_recorded(info):
            refuse_unstable(self)
        return self

    @model_validator(mode="after")
    def _sounds_follow_channels(self) -> Self:
        refuse_unknown_channels(self.sound.files, "sound.files")
        return self


def aids_in_words(car: CarSpec) -> str:
    """Returns which aids are on and how gears are chosen, as a list within a sentence."""
    aids, gearbox = car.aids, car.gearbox
    states = {
        "ABS": aids.abs and aids.abs_level,
        "traction control": aids.traction_control and aids.traction_control_level,
        "overrun control": aids.overrun_control,
    } | ({"stability control": True} if aids.stability_control else {})
    shifting = "a lever" if gearbox.manual else "paddles" if gearbox.paddles else ""
    gears = f"gears shifted by {shifting}" if shifting else "automatic gears"
    listed = ", ".join(f"{name} {'on' if on else 'off'}" for name, on in states.items())
    return f"{listed}, and {gears if len(gearbox.ratios) > 1 else 'one gear'}"


def load_car(
    name_or_path: str | Path, overrides: Mapping[str, Any] | None = None, study: Path | None = None
) -> CarSpec:
    """Loads a car. A file that an override names is found from here, or from a `study` folder."""
    path = folders.find("cars", name_or_path, "--car")
    overridden = {key.lower() for key in overrides or ()}

    def with_tyre_files(data: dict[str, Any]) -> dict[str, Any]:
        """Puts a tyre file's coefficients in place of its path, so that runs stand alone."""
        for axle in ("front", "rear"):
            tyres = data.get("tyres")
            tyre = tyres.get(axle) if isinstance(tyres, dict) else None
            if isinstance(tyre, dict) and "file" in tyre:
                tyre, changed = dict(tyre), tyre.get("magic_formula", {})
                folder = Path() if f"tyres.{axle}.file" in overridden else path.parent
                read = read_tyre_file(folder / expand(str(tyre.pop("file"))))
                tyre["magic_formula"] = read | changed if isinstance(changed, dict) else changed
                data = with_value(data, f"tyres.{axle}", tyre)
        return data

    car = read_document(path, CarSpec, overrides, with_tyre_files)
    for doubt in doubtful_bars(car).values():
        _notice_once(doubt)
    if car.looks.model:
        folder = (study or Path()) if {"looks", "looks.model"} & overridden else path.parent
        model = (folder / expand(car.looks.model.replace("\\", "/"))).absolute()
        open_model(model)
        car = with_value(car, "looks.model", str(model))
    sounds = []
    for number, sound in enumerate(car.sound.files, 1):
        keys = {"sound", "sound.files", f"sound.files.{number}", f"sound.files.{number}.file"}
        folder = (study or Path()) if keys & overridden else path.parent
        sounds.append(find_sound(sound, folder, study))
    return with_value(car, "sound.files", tuple(sounds)) if sounds else car


def doubtful_bars(car: CarSpec) -> dict[str, str]:
    """Returns a warning for each key of a bar that looks to be in N·m/deg.

    It is no error, as the garage or a search may choose a bar so weak.
    """
    if not (springs := car.suspension) or not (track_m := car.chassis.track_width_m):
        return {}
    front, rear = (
        rate * track_m**2 / 2
        for rate in (springs.front_spring_n_per_m, springs.rear_spring_n_per_m)
    )
    by_key = {"front_anti_roll_nm_per_rad": front, "rear_anti_roll_nm_per_rad": rear}
    if springs.anti_roll_nm_per_rad is not None:  # the other two then only share it out
        by_key = {"anti_roll_nm_per_rad": front + rear}
    return {
        f"suspension.{key}": (
            f"suspension.{key} adds under {_WEAK_BAR_SHARE:.0%} to the springs' stiffness in "
            "roll, so it is nearly no bar. If it is in N·m/deg, multiply it by 57.3."
        )
        for key, springs_nm_per_rad in by_key.items()
        if 0 < getattr(springs, key) < _WEAK_BAR_SHARE * springs_nm_per_rad
    }
