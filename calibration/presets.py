"""Layouts of known wheels, so that they work when plugged in."""

import functools
import sys
from typing import Literal

from calibration.binding import NamedProfile
from calibration.device import Device
from calibration.profile import Base, Button, Identity, Measured, Pedal, Profile, Steering
from rig.base import folders
from rig.base.documents import Document, Section, read_document

_ROLE = "wheel"
_NOMINAL_NOISE = 0.005  # nothing was measured, so leave a count or so of slack at each end


class Preset(Section):
    name: str
    system: Literal["linux", "win32", "darwin"]
    usb_ids: tuple[str, ...]
    axes: tuple[int, int, int]  # steering, throttle, brake
    pedal_rest_full: tuple[float, float] | None = None
    rotation_deg: float | None = None
    peak_torque_nm: float | None = None
    buttons: dict[str, int] = {}  # noqa: RUF012 (pydantic copies it)


class WrongMode(Section):
    usb_id: str
    hint: str


class Catalogue(Document):
    presets: tuple[Preset, ...]
    wrong_modes: tuple[WrongMode, ...]


@functools.cache
def catalogue() -> Catalogue:
    return read_document(folders.shipped("wheels") / "presets.toml", Catalogue)


def presets_for(device: Device, system: str = sys.platform) -> list[Preset]:
    """More than one, where wheels that share an id differ in layout."""
    return [
        preset
        for preset in catalogue().presets
        if preset.system == system
        and device.usb_id in preset.usb_ids
        and max(preset.axes) < len(device.axes)
    ]


def wrong_mode(device: Device) -> str:
    return next((mode.hint for mode in catalogue().wrong_modes if mode.usb_id == device.usb_id), "")


def preset_profile(preset: Preset, device: Device) -> NamedProfile | None:
    """None while the preset waits to see at which end the pedals rest."""
    steering, *pedal_axes = preset.axes
    pedals = []
    for axis in pedal_axes:
        raw = device.axes[axis] or 0.0
        if preset.pedal_rest_full is None and not (device.moved[steering] and abs(raw) > 0.9):
            return None
        rest, full = preset.pedal_rest_full or (round(raw), -round(raw))
        pedals.append(Pedal(device=_ROLE, axis=axis, rest=rest, full=full, noise=_NOMINAL_NOISE))
    measured = Measured(
        devices={_ROLE: Identity.of(device)},
        steering=Steering(device=_ROLE, axis=steering, rotation_deg=preset.rotation_deg),
        throttle=pedals[0],
        brake=pedals[1],
        buttons={
            action: Button(device=_ROLE, button=button)
            for action, button in preset.buttons.items()
            if button < device.buttons
        },
        base=Base(peak_torque_nm=preset.peak_torque_nm),
    )
    return NamedProfile(preset.name, Profile(measured=measured))
