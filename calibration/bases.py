"""Each wheel base's peak torque and direction.

They are kept with the device and not with a profile, so that no preset, import or change of layout
can put a weak wheel's figures on a strong base.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from calibration.binding import NamedProfile
from calibration.device import Device
from calibration.presets import presets_for
from calibration.profile import Base, Identity
from rig.base import folders
from rig.base.documents import Document, Section, read_document, write_document

_HEADING = "What `rig calibrate` found of each wheel's motor. It outranks presets and profiles."


class KnownBase(Section):
    device: Identity
    system: str  # drivers differ in which way they turn a wheel
    base: Base


class KnownBases(Document):
    bases: tuple[KnownBase, ...] = ()


def _path() -> Path:
    return folders.home() / "bases.toml"


def known_bases() -> tuple[KnownBase, ...]:
    return read_document(_path(), KnownBases).bases if _path().is_file() else ()


def remember_base(device: Identity, base: Base) -> None:
    newest = KnownBase(device=device, system=sys.platform, base=base)
    others = (one for one in known_bases() if (one.device, one.system) != (device, sys.platform))
    write_document(_path(), KnownBases(bases=(newest, *others)), _HEADING)


def keep_base_of(named: NamedProfile) -> None:
    """Before a profile is deleted, since an older one may hold the only record of its base."""
    measured = named.profile.measured
    wheel = measured.devices[measured.steering.device]
    is_known = any(one.device.usb_id == wheel.usb_id for one in known_bases())
    if measured.base.peak_torque_nm and measured.system is None and not is_known:
        remember_base(wheel, measured.base)


def base_of(
    wheel: Device, known: Sequence[KnownBase], profiles: Sequence[NamedProfile], some_unread: bool
) -> Base:
    """From its calibration, or else its profiles, or else its preset.

    Where those of one rank disagree the strongest is believed, since that gives the least force.
    """
    own = [one for one in known if one.device.matches(wheel)]
    if here := [one for one in own if one.system == sys.platform]:
        exact = [one for one in here if one.device.serial == wheel.serial]
        return _strongest([one.base for one in exact or here])
    if own:
        return Base(peak_torque_nm=_strongest([one.base for one in own]).peak_torque_nm)
    measures = (named.profile.measured for named in profiles)
    stated = [one.base for one in measures if one.devices[one.steering.device].matches(wheel)]
    if some_unread:  # a strong base may pose as a weak wheel, and that file may be what says so
        stated.append(Base(reversed=_strongest(stated).reversed))
    nominal = [Base(peak_torque_nm=preset.peak_torque_nm) for preset in presets_for(wheel)]
    return _strongest(stated or nominal)


def _strongest(bases: Sequence[Base]) -> Base:
    return max(bases, key=lambda base: base.assumed_peak_nm, default=Base())
