"""What the menus remember."""

import math
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from audio.spec import AudioSettings, keep_loudness
from rig.base import folders
from rig.base.documents import Document, Fraction, Section, read_document, write_document
from rig.base.upgrades import only_adds_keys
from rig.link.spec import TelemetrySettings
from rig.world.modes import EASIEST, HARDEST, MOST_OPPONENTS, MOST_WEAR, MOST_WIND_MPS, Mode
from vehicle.spec.wear import CompoundName

Quality = Literal["auto", "low", "high"]
TimeOfDay = Literal["morning", "noon", "afternoon", "evening", "dusk"]
FIRST_TRACK = "kestrel"  # the menu's; the commands keep the one that scripts rely on
QUICK_TRACK = "paddock"  # the quick test's, which needs short laps
DrivingCamera = Literal["cockpit", "chase", "trackside", "airbox"]
CameraName = Literal[DrivingCamera, "tv"]


def is_fine(quality: str, is_software: bool) -> bool:
    """Tells whether a choice of quality comes to high, on a window that may draw in software."""
    return quality == "high" or (quality == "auto" and not is_software)


class DrivingSettings(Section):
    """What is chosen for driving from the menu. Flags, not these, set up `rig drive`."""

    track: str = FIRST_TRACK
    car: str = "f2000"
    mode: Mode = "practice"
    opponents: Annotated[int, Field(ge=0, le=MOST_OPPONENTS)] = 0
    race_laps: Annotated[int, Field(ge=1, le=200)] = 3
    difficulty: Annotated[int, Field(ge=EASIEST, le=HARDEST)] | None = None  # else as suggested
    grid: Annotated[int, Field(ge=0, le=MOST_OPPONENTS + 1)] = 0  # 0 lets qualifying decide
    wear: Annotated[float, Field(ge=0, le=MOST_WEAR)] | Literal["scaled"] = 1.0  # in a race
    tyres: Literal["", CompoundName] = ""  # to start a race on; by default, to suit the road
    rain: Fraction = 0.0
    shower: str = ""  # as `--shower` takes it
    wind_mps: Annotated[float, Field(ge=0, le=MOST_WIND_MPS)] = 0.0
    wind_from_deg: Annotated[float, Field(ge=0, le=360)] = 270.0
    abs: bool = True
    traction_control: bool = True
    overrun_control: bool = True
    paddles: bool = False
    manual: bool = False  # a clutch pedal and a lever, in any car that has an engine
    auto_clutch: bool = False
    auto_blip: bool = False
    set_up: str = ""  # used where this car and track have one of that name
    rival_car: str = ""  # by default, the same as the driver's

    @property
    def aids(self) -> dict[str, bool]:
        """Returns the aids and the way of shifting, by the keys of a car's file."""
        names = ("abs", "traction_control", "overrun_control")
        return {f"aids.{n}": getattr(self, n) for n in names} | {"gearbox.paddles": self.paddles}


class DisplaySettings(Section):
    quality: Quality = "auto"
    time_of_day: TimeOfDay = "afternoon"
    full_screen: bool = False
    camera: CameraName = "cockpit"
    units: Literal["km/h", "mph"] = "km/h"
    true_to_life: bool = False  # take the field of view from the screen's size and distance
    field_of_view_deg: Annotated[float, Field(ge=15, le=90)] = 50.0  # from top to bottom
    screen_width_cm: Annotated[float, Field(ge=20, le=400)] = 60.0
    eye_distance_cm: Annotated[float, Field(ge=20, le=400)] = 60.0
    seat_forward_cm: Annotated[float, Field(ge=-15, le=15)] = 0.0
    seat_up_cm: Annotated[float, Field(ge=-10, le=10)] = 0.0
    steering_wheel: bool = True
    hands: bool = True
    dials: bool = True
    racing_line: Literal["off", "braking", "whole"] = "off"
    three_screens: bool = False
    side_screen_angle_deg: Annotated[float, Field(ge=0, le=90)] = 45.0
    level_horizon: bool = False  # the view does not pitch or roll with the car
    stereo: Literal["off", "viewer", "screen"] = "off"  # a screen stretches each half to its width
    eyes_apart_mm: Annotated[float, Field(ge=0, le=80)] = 63.0  # a headset's own, unless this is 0

    def camera_after(self, names: tuple[CameraName, ...]) -> CameraName:
        """Returns the camera that follows the present one, among those."""
        return names[(names.index(self.camera) + 1) % len(names) if self.camera in names else 0]

    @property
    def is_television(self) -> bool:
        return self.camera in ("trackside", "tv")

    @property
    def per_mps(self) -> float:
        """Returns how many of its `units` there are in 1 m/s."""
        return 3.6 if self.units == "km/h" else 3600 / 1609.344

    def vertical_view_deg(self, size: tuple[int, int]) -> float:
        if not self.true_to_life:
            return self.field_of_view_deg
        height_cm = self.screen_width_cm * size[1] / size[0] * (3 if self.three_screens else 1)
        return 2 * math.degrees(math.atan(height_cm / 2 / self.eye_distance_cm))


class HudSettings(Section):
    """Which parts of the HUD are shown. A study's protocol switches them too."""

    speed_and_gear: bool = True
    shift_lights: bool = True
    pedals: bool = True
    lap_times: bool = True
    delta: bool = True
    sectors: bool = True
    map: bool = True
    position: bool = True
    grip: bool = True
    force: bool = True
    gaps: bool = True
    radar: bool = True
    mirror: bool = True
    flags: bool = True
    tyres_and_fuel: bool = True
    pit_stops: bool = True
    weather: bool = True
    timing_overlay: bool = False


class Settings(Document):
    """All that the menus remember: `settings.toml`."""

    UPGRADES = (only_adds_keys, only_adds_keys, keep_loudness)

    driving: DrivingSettings = DrivingSettings()
    display: DisplaySettings = DisplaySettings()
    hud: HudSettings = HudSettings()
    audio: AudioSettings = AudioSettings()
    telemetry: TelemetrySettings = TelemetrySettings()


def _path() -> Path:
    return folders.home() / "settings.toml"


def load_settings() -> Settings:
    return read_document(_path(), Settings) if _path().is_file() else Settings()


def save_settings(settings: Settings) -> None:
    write_document(_path(), settings, "Apex Rig's menus write this file.")
