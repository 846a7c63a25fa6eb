"""A profile's file: what was measured of the devices, and apart from it, what the driver likes."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from calibration.actions import BUTTON_ACTIONS
from calibration.device import Device
from calibration.pedals import GATES, HELD_BUTTONS, PEDALS
from rig.base.documents import AnyCase, ConflictError, Document, Fraction, Section
from rig.base.errors import suggest
from rig.base.upgrades import only_adds_keys

Reading = Annotated[float, Field(ge=-1, le=1)]
Role = Annotated[str, AnyCase]  # a key of `devices`
Index = Annotated[int, Field(ge=0)]
Noise = Annotated[float, Field(ge=0, le=2)]
LEAST_PEAK_NM, MOST_PEAK_NM = 0.5, 50.0
STRONGEST_PEAK_NM = 35.0  # what a base is taken to have until its peak is confirmed
SAFE_CAP_NM = 3.0
LEAST_TRAVEL = 0.05
_KERNELS_FUZZ = 2 / 256  # Linux hides noise within this, and can leave a reading as far out


class Identity(Section):
    usb_id: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{4}:[0-9a-fA-F]{4}$")]
    name: str = ""
    serial: str = ""

    @classmethod
    def of(cls, device: Device) -> Self:
        return cls(usb_id=device.usb_id, name=device.name, serial=device.serial)

    def matches(self, device: Device) -> bool:
        """Compares USB ids, and serial numbers if both are given. Names differ between systems."""
        other_serial = device.serial and self.serial and device.serial != self.serial
        return device.usb_id == self.usb_id.lower() and not other_serial

    def __str__(self) -> str:
        return self.name or self.usb_id


class Steering(Section):
    device: Role
    axis: Index
    left: Reading = -1.0
    centre: Reading = 0.0
    right: Reading = 1.0
    rotation_deg: Annotated[float, Field(ge=30, le=4000)] | None = None  # none for a stick
    noise: Noise = 0.0

    @model_validator(mode="after")
    def _has_travel(self) -> Self:
        if (self.centre - self.left) * (self.right - self.centre) < LEAST_TRAVEL**2:
            hint = "Run `rig calibrate` again."
            raise ConflictError("centre", "does not lie between left and right", hint)
        return self


class Pedal(Section):
    device: Role
    axis: Index
    rest: Reading
    full: Reading
    noise: Noise = 0.0

    @model_validator(mode="after")
    def _has_travel(self) -> Self:
        if abs(self.full - self.rest) < LEAST_TRAVEL:
            raise ConflictError("full", "is too near rest", "Run `rig calibrate` again.")
        return self

    def travel(self, raw: float) -> float:
        return (raw - self.rest) / (self.full - self.rest)

    @property
    def suggested_dead_zone(self) -> float:
        return min(max(1.5 * self.noise, _KERNELS_FUZZ) / abs(self.full - self.rest), 0.2)


class Button(Section):
    device: Role
    button: Index


class Base(Section):
    """The steering device's motor. In a file it is only a note: `calibration.bases` decides."""

    peak_torque_nm: Annotated[float, Field(ge=LEAST_PEAK_NM, le=MOST_PEAK_NM)] | None = None
    reversed: bool = False  # a positive level turns it to the right

    @property
    def assumed_peak_nm(self) -> float:
        return self.peak_torque_nm or STRONGEST_PEAK_NM

    @property
    def highest_cap_nm(self) -> float:
        """Returns the most that may be asked of it. A raised cap needs a confirmed peak."""
        return self.peak_torque_nm or SAFE_CAP_NM


class Measured(Section):
    system: Annotated[str, AnyCase] | None = None  # as `sys.platform` names it
    devices: dict[str, Identity]
    steering: Steering
    throttle: Pedal
    brake: Pedal
    clutch: Pedal | None = None
    handbrake: Pedal | None = None
    buttons: dict[str, Button] = Field(default_factory=dict)
    base: Base = Base()

    @property
    def wheel(self) -> Identity:
        return self.devices[self.steering.device]

    @property
    def has_lever(self) -> bool:
        return any(gate in self.buttons for gate in GATES)

    def pedals(self) -> dict[str, Pedal]:
        return {name: pedal for name in PEDALS if (pedal := getattr(self, name))}

    def axes(self) -> dict[str, Steering | Pedal]:
        return {"steering": self.steering, **self.pedals()}

    def controls(self) -> dict[str, Steering | Pedal | Button]:
        return self.axes() | {f"buttons.{action}": at for action, at in self.buttons.items()}

    @model_validator(mode="after")
    def _names_what_exists(self) -> Self:
        known = *BUTTON_ACTIONS, *HELD_BUTTONS
        if unknown := self.buttons.keys() - known:
            action = min(unknown)
            hint = suggest(action, known)
            raise ConflictError(f"buttons.{action}", "is not an action", hint)
        for key, control in self.controls().items():
            if control.device not in self.devices:
                problem = f"'{control.device}' is not among the devices"
                raise ConflictError(f"{key}.device", problem, suggest(control.device, self.devices))
        return self


class PedalPreferences(Section):
    """A pedal's response. Where a dead zone or saturation is left out, its noise sets it."""

    dead_zone: Annotated[float, Field(ge=0, le=0.25)] | None = None
    saturation: Annotated[float, Field(ge=0.3, le=1)] | None = None
    curve: Annotated[float, Field(ge=0.3, le=3)] = 1.0


class SteeringPreferences(Section):
    ratio: Annotated[float, Field(ge=2, le=40)] | None = None  # left out, the car's own
    dead_zone: Annotated[float, Field(ge=0, le=0.25)] | None = None
    curve: Annotated[float, Field(ge=0.3, le=3)] | None = None


class ForcePreferences(Section):
    gain: Annotated[float, Field(ge=0, le=2)] = 1.0
    cap_nm: Annotated[float, Field(ge=0, le=MOST_PEAK_NM)] = SAFE_CAP_NM
    minimum: Annotated[float, Field(ge=0, le=0.3)] = 0.0
    smoothing_ms: Annotated[float, Field(ge=0, le=50)] = 4.0
    damping: Fraction = 0.2
    road: Fraction = 0.5
    kerbs: Fraction = 0.5
    impacts: Fraction = 0.7
    scrub: Fraction = 0.5
    brakes: Fraction = 0.5
    correction: bool = True  # of the motor's dead band and curve, once they are measured
    rev_lights: bool = True
    invert: bool = False
    rate_hz: Annotated[float, Field(ge=50, le=1000)] = 200.0


class Preferences(Section):
    steering: SteeringPreferences = SteeringPreferences()
    throttle: PedalPreferences = PedalPreferences()
    brake: PedalPreferences = PedalPreferences()
    clutch: PedalPreferences = PedalPreferences()
    handbrake: PedalPreferences = PedalPreferences()
    force: ForcePreferences = ForcePreferences()


class Profile(Document):
    """A profile's file. Formats 2 and 3 only added keys."""

    UPGRADES = (only_adds_keys, only_adds_keys)

    measured: Measured
    preferences: Preferences = Preferences()

    @property
    def cap_nm(self) -> float:
        """Returns the limit on torque that is in force."""
        return min(self.preferences.force.cap_nm, self.measured.base.highest_cap_nm)
