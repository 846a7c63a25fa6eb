"""A profile, joined to the devices that are attached now."""

import sys
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from calibration.actions import MENU_ACTIONS
from calibration.device import HAT_DIRECTIONS, Device
from calibration.pedals import GATES, HELD_BUTTONS, NEEDED_AXES, PEDALS, REVERSE_GATE
from calibration.profile import Base, Button, Identity, Pedal, Profile, Steering
from calibration.shaping import hand_rad, pedal_shape, shape, stick_share
from rig.base.dotted import with_value
from rig.base.errors import InputError

_HALF_WAY = 0.02  # a reading this near zero may only mean that the device has said nothing yet
_TELLING_MOVEMENT = 0.2
_SYSTEM_NAMES = {"linux": "Linux", "win32": "Windows", "darwin": "macOS"}


class NamedProfile(NamedTuple):
    """A profile, and where it came from."""

    name: str
    profile: Profile
    path: Path | None = None  # none for a preset

    def __str__(self) -> str:
        return f"the {self.name} preset" if self.path is None else f"profile '{self.name}'"


class DriverInput(NamedTuple):
    """What the driver's hands and feet are doing."""

    hand_rad: float = 0.0  # a wheel's angle
    stick: float = 0.0
    pedals: Mapping[str, float] = dict.fromkeys(PEDALS, 0.0)
    held: Collection[str] = ()  # those of `HELD_BUTTONS` that are down

    @property
    def gear_lever(self) -> int:
        """Returns the lever's gear. In reverse, some hold the button of the gate beside it too."""
        if REVERSE_GATE in self.held:
            return GATES[REVERSE_GATE]
        gears = [GATES[name] for name in self.held if name in GATES]
        return gears[0] if len(gears) == 1 else 0


def candidates(identity: Identity, devices: Sequence[Device]) -> list[Device]:
    """Returns the devices that may be it. Names differ between systems, so they only break ties."""
    same = [device for device in devices if identity.matches(device)]
    return [device for device in same if device.name == identity.name.strip()] or same


def published_rotation_deg(wheel: Device, steering: Steering) -> float | None:
    """Returns the angle between the steering's ends, if the driver publishes its whole range."""
    share = abs(steering.left - steering.right) / 2
    return wheel.rotation_deg and round(wheel.rotation_deg * share, 1)


def missing(profile: Profile, devices: Sequence[Device]) -> list[Identity]:
    """Returns the absent devices that the car cannot be driven without."""
    wanted = (profile.measured.devices[role] for role in sorted(_needed_roles(profile)))
    return [one for one, count in Counter(wanted).items() if len(candidates(one, devices)) < count]


def _needed_roles(profile: Profile) -> set[str]:
    return {profile.measured.axes()[name].device for name in NEEDED_AXES}


class Binding:
    """A profile on its devices, of which none is `missing`. Alike ones wait to be told apart."""

    def __init__(self, named: NamedProfile, devices: Sequence[Device]) -> None:
        self.named, self._measured = named, named.profile.measured
        self._undecided: dict[str, list[Device]] = {}
        self.lost: list[Identity] = []  # those not attached, which the car can be driven without
        needed_roles = _needed_roles(named.profile)
        counts = Counter(self._measured.devices.values())
        for role, identity in self._measured.devices.items():
            alike = candidates(identity, devices)
            if role in needed_roles or len(alike) >= counts[identity]:
                self._undecided[role] = alike
            else:
                self.lost.append(identity)
        self.devices: dict[str, Device] = {}
        self._bases: Mapping[Device, Base] = {}
        self._check_system()
        self._check_controls()
        self._before = {device: (device.axes.copy(), device.presses.copy()) for device in devices}
        self._presses: dict[str, int] = {}
        self._bind_decided()
        self._pedals = self._measured.pedals()
        buttons = self._measured.buttons.items()
        self._held_buttons = {name: at for name, at in buttons if name in HELD_BUTTONS}
        self._shapes = {
            name: pedal_shape(pedal, getattr(named.profile.preferences, name))
            for name, pedal in self._pedals.items()
        }

    def adopt(self, before: "Binding | None", bases: Mapping[Device, Base]) -> None:
        """Takes on what is known of the bases, and keeps alike devices told apart."""
        if before and before.named.profile.measured.devices == self._measured.devices:
            for role, device in before.devices.items():
                if device in self._undecided.get(role, ()):
                    self._undecided[role] = [device]
            self._bind_decided()
        self._bases = bases
        self._fit_to_wheel()

    @property
    def wheel(self) -> Device | None:
        return self.devices.get(self._measured.steering.device)

    @property
    def question(self) -> str:
        """Returns what the driver must do before alike devices can be told apart, if anything."""
        if not self._undecided:
            return ""
        name, _ = self._asked()
        return f"Two devices are alike. Move the {name.replace('buttons.', 'button for ')}."

    def raw(self, control: Steering | Pedal) -> float | None:
        device = self.devices.get(control.device)
        return device.axes[control.axis] if device else None

    def is_down(self, control: Button) -> bool:
        device = self.devices.get(control.device)
        return bool(device and control.button in device.held)

    def read(self) -> DriverInput:
        if self._undecided:
            self._listen_for_answer()
            return DriverInput()
        steering = self._measured.steering
        raw = self.raw(steering)
        if raw is None or (abs(raw) > 0.99 and not self._has_moved(steering)):
            raw = steering.centre
        pedals = dict.fromkeys(PEDALS, 0.0)
        for name, pedal in self._pedals.items():
            pedals[name] = shape(self._travel(pedal), *self._shapes[name])
        stick = 0.0 if steering.rotation_deg else stick_share(steering, raw)
        return DriverInput(hand_rad(steering, raw), stick, pedals, self._down(self._held_buttons))

    def held(self) -> set[str]:
        """Returns the actions whose buttons are down now."""
        return self._down(self._measured.buttons)

    def pressed(self) -> list[str]:
        """Returns the actions, and the hat's directions, pressed since the last call.

        A direction works the menus, unless its action has a use there too.
        """
        counts = {
            action: device.presses[at.button]
            for action, at in self._measured.buttons.items()
            if action not in self._held_buttons and (device := self.devices.get(at.device))
        }
        if (wheel := self.wheel) and wheel.hats:
            taken = {
                at.button
                for action, at in self._measured.buttons.items()
                if action in MENU_ACTIONS and self.devices.get(at.device) is wheel
            }
            for button, direction in enumerate(HAT_DIRECTIONS, wheel.buttons):
                if button not in taken:
                    counts[direction] = wheel.presses[button]
        before, self._presses = self._presses, counts
        return [action for action, count in counts.items() if count > before.get(action, count)]

    def _down(self, buttons: Mapping[str, Button]) -> set[str]:
        return {name for name, at in buttons.items() if self.is_down(at)}

    def _has_moved(self, control: Steering | Pedal) -> bool:
        return self.devices[control.device].moved[control.axis]

    def _travel(self, pedal: Pedal) -> float:
        """Returns how far a pedal is pressed; 0 while its reading may be no true report.

        Until a device first reports, its axes read half way, or all read their minimum.
        """
        raw = self.raw(pedal)
        if raw is None:
            return 0.0
        if self._has_moved(pedal):
            return pedal.travel(raw)
        is_awake = abs(raw) >= _HALF_WAY and any(
            (reading := self.raw(other)) is not None and other.travel(reading) <= 0.1
            for other in self._pedals.values()
            if other is not pedal and other.device == pedal.device
        )
        return pedal.travel(raw) if is_awake else 0.0

    def _asked(self) -> tuple[str, Steering | Pedal | Button]:
        return next(
            item for item in self._measured.controls().items() if item[1].device in self._undecided
        )

    def _listen_for_answer(self) -> None:
        _, control = self._asked()
        for device in self._undecided[control.device]:
            axes, presses = self._before[device]
            if isinstance(control, Button):
                answered = device.presses[control.button] > presses[control.button]
            else:
                now, then = device.axes[control.axis], axes[control.axis]
                axes[control.axis] = now if then is None else then
                answered = abs((now or 0) - (axes[control.axis] or 0)) > _TELLING_MOVEMENT
            if answered:
                self._undecided[control.device] = [device]
                self._bind_decided()
                self._fit_to_wheel()
                return

    def _fit_to_wheel(self) -> None:
        """Puts the wheel's own motor and rotation in the profile, in place of the file's."""
        wheel, steering = self.wheel, self._measured.steering
        base = self._bases.get(wheel, Base()) if wheel else Base()
        profile = with_value(self.named.profile, "measured.base", base)
        if wheel and steering.rotation_deg and (degrees := published_rotation_deg(wheel, steering)):
            profile = with_value(profile, "measured.steering.rotation_deg", degrees)
        self.named, self._measured = self.named._replace(profile=profile), profile.measured

    def _bind_decided(self) -> None:
        """Binds each role that has one candidate left, which may leave one for another."""
        used = {control.device for control in self._measured.controls().values()}
        self._undecided = {role: alike for role, alike in self._undecided.items() if role in used}
        while role := next(
            (role for role, alike in self._undecided.items() if len(alike) == 1), None
        ):
            self.devices[role] = taken = self._undecided.pop(role)[0]
            for alike in self._undecided.values():
                if taken in alike and len(alike) > 1:
                    alike.remove(taken)

    def _check_system(self) -> None:
        """Refuses another system's profile. Format 1 is from Linux, unless its names match."""
        measured, system = self._measured, self._measured.system
        if system is None:
            names = (
                (measured.devices[role].name, alike[0].name)
                for role, alike in self._undecided.items()
            )
            system = sys.platform if all(then in ("", now) for then, now in names) else "linux"
        if system != sys.platform:
            name = _SYSTEM_NAMES.get(system, system)
            problem = f"was calibrated on {name}, which numbers axes differently"
            raise InputError(self.named.path or self.named, problem, "Run `rig calibrate` here.")

    def _check_controls(self) -> None:
        for name, control in self._measured.controls().items():
            if control.device not in self._undecided:
                continue
            is_button = isinstance(control, Button)
            kind, kinds = ("button", "buttons") if is_button else ("axis", "axes")
            index = getattr(control, kind)
            alike = self._undecided[control.device]
            counts = [len(device.presses if is_button else device.axes) for device in alike]
            if index >= max(counts):
                place = f"{self.named.path or self.named}, measured.{name}.{kind}"
                problem = f"is {index}, but {alike[0].name} has {max(counts)} {kinds}, from 0"
                raise InputError(place, problem, "Run `rig calibrate` to measure it again.")
            alike[:] = [device for device, count in zip(alike, counts) if index < count]
