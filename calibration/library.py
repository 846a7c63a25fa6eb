"""The user's saved profiles, and choosing one for what is attached."""

from collections.abc import Callable, Sequence
from pathlib import Path

from calibration.binding import Binding, Choice, candidates, missing
from calibration.device import Device
from calibration.presets import as_choice, presets_for
from calibration.profile import Base, Profile
from rig.base import folders
from rig.base.documents import read_document, write_document
from rig.base.errors import InputError

_HEADING = """An Apex Rig profile. `rig calibrate` writes [measured], where readings
run from -1 to 1. [preferences] is yours, and is kept when you calibrate again."""


def load_profile(name_or_path: str | Path, flag: str = "--profile") -> Choice:
    path = folders.find("profiles", name_or_path, flag)
    return Choice(path.stem, read_document(path, Profile), path)


def saved_profiles(complain: Callable[[str], None]) -> list[Choice]:
    """Newest first. One that cannot be read is reported and passed over."""
    choices = []
    for path in sorted(folders.catalogue("profiles").values(), key=lambda p: -p.stat().st_mtime):
        try:
            choices.append(load_profile(path))
        except InputError as error:
            complain(str(error))
    return choices


def profile_path(name: str) -> Path:
    return folders.home() / "profiles" / f"{folders.slug(name)}.toml"


def save_profile(path: Path, profile: Profile) -> Choice:
    write_document(path, profile, _HEADING)
    return Choice(path.stem, profile, path)


def unused_profile_path(name: str) -> Path:
    paths = (profile_path(name if n == 1 else f"{name:.50} {n}") for n in range(1, 10_000))
    return next(path for path in paths if not path.exists())


def bind_best(
    saved: Sequence[Choice],
    devices: Sequence[Device],
    complain: Callable[[str], None],
    some_unread: bool = False,
) -> Binding | None:
    """The newest saved profile whose devices are all there; or else a preset, a wheel's first."""
    presets = [
        _with_safe_base(choice, profiles_for(device, saved), some_unread)
        for device in sorted(devices, key=lambda device: (device.is_gamepad, device.usb_id))
        for preset in presets_for(device)
        if (choice := as_choice(preset, device))
    ]
    for choice in [*saved, *presets]:
        if not missing(choice.profile, devices):
            try:
                return Binding(choice, devices)
            except InputError as error:
                complain(str(error))
    return None


def profiles_for(wheel: Device, saved: Sequence[Choice]) -> list[Choice]:
    """Those that steer with it."""
    measures = (choice.profile.measured for choice in saved)
    identities = (measured.devices[measured.steering.device] for measured in measures)
    return [choice for choice, identity in zip(saved, identities) if candidates(identity, [wheel])]


def _with_safe_base(preset: Choice, own: Sequence[Choice], some_unread: bool) -> Choice:
    """A strong base may pose as a weak wheel, and only its profile would say so."""
    if not (own or some_unread):
        return preset
    base = Base() if some_unread else own[0].profile.measured.base
    measured = preset.profile.measured.model_copy(update={"base": base})
    return preset._replace(profile=Profile(measured=measured))
