"""The driver's controllers: which profile is in use, hot-plugging and force."""

import time
from collections.abc import Callable
from typing import NamedTuple

from calibration.binding import Binding, DriverInput, NamedProfile, missing
from calibration.device import Device
from calibration.force import ForceInput, ForceLaw, level_of
from calibration.library import bind_best, profiles_for, saved_profiles
from calibration.motor import Motor
from calibration.presets import presets_for, wrong_mode
from calibration.registry import DeviceRegistry
from rig.base.errors import InputError

_RETRY_PRESET_S = 0.2


class Status(NamedTuple):
    named: NamedProfile | None
    controls: str
    force: str
    unknown: str  # the name of a device that nothing describes


class Controllers:
    """Without `wanted`, the best profile or preset for what is attached is used."""

    def __init__(
        self, wanted: NamedProfile | None, notify: Callable[[str], None], force: bool = True
    ) -> None:
        self.registry, self._notify, self._force = DeviceRegistry(), notify, force
        self._wanted, self._complaints = wanted, set[str]()
        self._saved = [] if wanted else saved_profiles(self._complain)
        self._some_unread = bool(self._complaints)
        self.binding: Binding | None = None
        self.awaited: NamedProfile | None = None  # it was in use when a device was unplugged
        self.law: ForceLaw | None = None
        self._motor: Motor | None = None
        self._retry_s = 0.0
        self._lacking = ""
        if wanted and not missing(wanted.profile, self.registry.devices):
            Binding(wanted, self.registry.devices)  # a profile that was asked for must fit
        self._rebind()

    def poll(self) -> DriverInput:
        changed = self.registry.poll()
        if changed or (
            not self.binding and self.registry.devices and time.perf_counter() > self._retry_s
        ):
            self._rebind()
        if not self.binding:
            return DriverInput()
        driver_input = self.binding.read()
        if self._force and not self._motor and self.binding.wheel:
            self._attach_motor(self.binding.wheel)
        return driver_input

    def use(self, named: NamedProfile) -> None:
        """A profile that was just made or changed. It becomes the first to be tried."""
        self._wanted, self.awaited = self._wanted and named, None
        self._saved = [named, *(other for other in self._saved if other.path != named.path)]
        self._rebind()

    def stop_waiting(self) -> None:
        if self.awaited:
            self.awaited = None
            self._rebind()

    def status(self) -> Status:
        binding, devices = self.binding, self.registry.devices
        if binding:
            problem = self._motor.problem if self._motor else ""
            passed_over = "" if binding.named.path else self._lacking
            controls = binding.question or f"{passed_over} Using {binding.named}.".lstrip()
            return Status(binding.named, controls, problem and f"No force feedback: {problem}.", "")
        if awaited := self.awaited or self._wanted:
            names = " and ".join(map(str, missing(awaited.profile, devices))) or "its devices"
            return Status(None, f"Waiting for {names}, for {awaited}.", "", "")
        if not (devices := [device for device in devices if device.axes]):
            return Status(None, "No wheel found: drive with the arrow keys.", "", "")
        if self._lacking:
            return Status(None, f"{self._lacking} Plug it in, or run `rig calibrate`.", "", "")
        device = devices[0]
        if presets_for(device) and not any(device.moved):
            return Status(None, f"Turn the {device.name} to wake it, feet off the pedals.", "", "")
        text = wrong_mode(device) or f"{device.name} is not calibrated: run `rig calibrate`."
        return Status(None, text, "", device.name)

    @property
    def force_period_s(self) -> float:
        return 1 / self.binding.named.profile.preferences.force.rate_hz if self.binding else 1.0

    def push_force(self, feel: ForceInput, dt_s: float) -> float:
        """Returns the torque asked of the motor."""
        if not (self.binding and self._motor and self._motor.device is self.binding.wheel):
            return 0.0
        profile = self.binding.named.profile
        base, settings = profile.measured.base, profile.preferences.force
        self.law = self.law or ForceLaw(base, settings)
        self.law.update(feel, dt_s)
        if self._motor.rumbles:
            self._motor.push(self.law.rumble)
        elif profile.measured.steering.rotation_deg and not self._motor.problem:
            self._motor.push(level_of(self.law.torque_nm, base, settings))
            return self.law.torque_nm
        return 0.0

    def cut_force(self) -> None:
        self.law = None
        if self._motor:
            self._motor.release()

    def nudge(self, nudge: tuple[str, float] | None) -> None:
        """The wizard's gentle push, on a device that need not be bound."""
        device = next((one for one in self.registry.devices if nudge and one.key == nudge[0]), None)
        if nudge and device:
            self._attach_motor(device).push(nudge[1])
        else:
            self.cut_force()

    def close(self) -> None:
        self._drop_motor()
        self.registry.close()

    def _find_lacking(self) -> str:
        """Why an attached wheel's own profile is not in use."""
        for device in self.registry.devices:
            for named in profiles_for(device, self._saved):
                if absent := missing(named.profile, self.registry.devices):
                    return f"{absent[0]} is not attached, and {named} needs it."
        return ""

    def _rebind(self) -> None:
        devices, before = self.registry.devices, self.binding
        self._retry_s = time.perf_counter() + _RETRY_PRESET_S
        self._lacking = self._find_lacking()  # here, since `status` is asked between ticks
        if before and missing(before.named.profile, devices):
            self.awaited = before.named
        only = self.awaited or self._wanted
        try:
            if only:
                found = None if missing(only.profile, devices) else Binding(only, devices)
            else:
                found = bind_best(self._saved, devices, self._complain, self._some_unread)
        except InputError as error:
            found = None
            self._complain(str(error))
        intact = before and all(device in devices for device in before.devices.values())
        if found and before and intact and found.named == before.named:
            return
        if found or before:
            self.cut_force()
            if not (found and self._motor and self._motor.device is found.wheel):
                self._drop_motor()
        elif self._motor and self._motor.device not in devices:
            self._drop_motor()
        self.binding = found
        self.awaited = None if found else self.awaited

    def _attach_motor(self, device: Device) -> Motor:
        if not (self._motor and self._motor.device is device):
            self._drop_motor()
        self._motor = self._motor or Motor(device, self.registry.joystick_of(device))
        return self._motor

    def _drop_motor(self) -> None:
        if self._motor:
            self._motor.close()
        self._motor = None

    def _complain(self, text: str) -> None:
        if text not in self._complaints:
            self._complaints.add(text)
            self._notify(text)
