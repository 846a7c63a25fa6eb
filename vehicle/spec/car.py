"""The whole vehicle, and the checks between its tables."""

import math
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from rig.base.documents import (
    ConflictError,
    Document,
    was_recorded,
)
from rig.base.upgrades import only_adds_keys
from vehicle.spec.aero import AeroSpec
from vehicle.spec.chassis import ChassisSpec, GeometrySpec, SuspensionSpec
from vehicle.spec.controls import ActuatorsSpec, AidsSpec, BrakesSpec
from vehicle.spec.powertrain import DifferentialSpec, DifferentialsSpec, EngineSpec, GearboxSpec
from vehicle.spec.tyres import TyresSpec
from vehicle.spec.wear import FuelSpec
from vehicle.units import GRAVITY_MPS2

_MOST_SAG_M = 1.0  # a ride of 0.5 Hz; a softer body soon reaches the end of its travel
_LEAST_DAMPING = 0.005  # of critical, where real cars have 0.1 to 2


def _give_the_turbo_that_is_heard(data: dict[str, Any]) -> dict[str, Any]:
    """Upgrades a car of format 2, in which only the sound told of a turbo."""
    engine, sound = data.get("engine"), data.get("sound")
    if isinstance(engine, dict) and isinstance(sound, dict) and sound.get("turbo"):
        return data | {"engine": {"turbo": True} | engine}
    return data


class VehicleSpec(Document):
    UPGRADES = only_adds_keys, _give_the_turbo_that_is_heard

    name: str
    chassis: ChassisSpec
    engine: EngineSpec
    gearbox: GearboxSpec
    aero: AeroSpec
    tyres: TyresSpec
    brakes: BrakesSpec
    aids: AidsSpec = Field(default_factory=AidsSpec)
    suspension: SuspensionSpec | None = None
    geometry: GeometrySpec = GeometrySpec()
    differential: DifferentialsSpec = DifferentialsSpec()
    actuators: ActuatorsSpec = ActuatorsSpec()
    fuel: FuelSpec = FuelSpec()

    @model_validator(mode="after")
    def _has_what_its_parts_need(self) -> Self:
        differential, engine, springs = self.differential, self.engine, self.suspension
        needs_sides = {
            "A suspension": springs,
            "The wheels' geometry": self.geometry != GeometrySpec(),
            "An axle's differential": {differential.front, differential.rear}
            != {DifferentialSpec()},
            "A motor at each wheel": engine.has_wheel_motors,
        }
        part = next((part for part, is_there in needs_sides.items() if is_there), None)
        if part and self.chassis.track_width_m is None:
            raise ConflictError("chassis.track_width_m", "is missing", f"{part} needs it.")
        if engine.is_electric and len(self.gearbox.ratios) > 1:
            raise ConflictError("gearbox.ratios", "are too many for a motor", "Give it one gear.")
        if engine.is_electric and self.gearbox.manual:
            hint = "Leave it out, or use a car with an engine, such as hatch."
            raise ConflictError("gearbox.manual", "needs a clutch, and a motor has none", hint)
        heights_m = (springs.front_ride_height_m, springs.rear_ride_height_m) if springs else [None]
        if self.aero.ride_height_table and None in heights_m:
            hint = "Give suspension.front_ride_height_m and rear_ride_height_m."
            raise ConflictError("aero.ride_height_table", "has no ride heights to follow", hint)
        return self

    @model_validator(mode="after")
    def _stands_on_its_springs(self, info: ValidationInfo) -> Self:
        if self.suspension is None or was_recorded(info):
            return self
        for axle, load_n in zip(("front", "rear"), self.chassis.static_loads_n):
            key = f"{axle}_spring_n_per_m"
            n_per_m = getattr(self.suspension, key)
            if (sag_m := load_n / 2 / n_per_m) > _MOST_SAG_M:
                problem = f"{n_per_m:g} is so soft that the car would sink {sag_m:,.1f} m"
                hint = "Stiffen it. If it is in N/mm, multiply it by 1000."
                raise ConflictError(f"suspension.{key}", problem, hint)
            key = f"{axle}_damper_ns_per_m"
            ns_per_m = getattr(self.suspension, key)
            if ns_per_m < _LEAST_DAMPING * 2 * math.sqrt(n_per_m * load_n / 2 / GRAVITY_MPS2):
                problem = f"{ns_per_m:g} is so weak that the car would bounce on and on"
                hint = "Stiffen it. If it is in N·s/mm, multiply it by 1000."
                raise ConflictError(f"suspension.{key}", problem, hint)
        return self

    @property
    def start_fuel_kg(self) -> float:
        return 0.0 if self.fuel.start_kg is None else self.fuel.start_kg

    @property
    def burns_fuel(self) -> bool:
        return self.fuel.g_per_kwh > 0 and not self.engine.is_electric

    def fuelled(self) -> Self:
        """Returns the car with the fuel that it is given counted in its chassis' mass."""
        if self.fuel.start_kg is None:
            return self
        mass_kg = self.chassis.mass_kg + self.fuel.start_kg
        return self.model_copy(
            update={"chassis": self.chassis.model_copy(update={"mass_kg": mass_kg})}
        )

    def as_automatic(self) -> Self:
        """Returns the car with no clutch pedal or lever, as every simulated driver has it."""
        gearbox = self.gearbox.model_copy(update={"manual": False})
        return self.model_copy(update={"gearbox": gearbox})

    def differential_kind(self, place: Literal["front", "rear", "centre"]) -> str:
        """Returns the kind at a place. Unless one is given, only a driven axle has a clutch."""
        drive, given = self.gearbox.drive, getattr(self.differential, place).kind
        if self.engine.has_wheel_motors or (place == "centre" and drive != "all"):
            return "open"
        return given or (
            "limited-slip" if place != "centre" and drive in (place, "all") else "open"
        )

    @property
    def front_roll_share(self) -> float:
        """The front axle's share of the stiffness in roll."""
        if self.chassis.front_roll_share is not None:
            return self.chassis.front_roll_share
        if self.suspension is None:
            return 0.5
        front, rear = self.suspension.roll_nm_per_rad(2 * self.chassis.half_track_m)
        return front / (front + rear)

    @property
    def idle_keys(self) -> list[str]:
        """The keys that change nothing in this car."""
        elements = self.aero.elements.items()
        keys = [f"aero.{name}.polar" for name, (one, by) in elements if not one.more_drag_m2(by)]
        bars = self.suspension.model_dump().items() if self.suspension else ()
        if not any(stiffness for name, stiffness in bars if "anti_roll" in name):
            keys.append("suspension.anti_roll_nm_per_rad")
        if not self.gearbox.manual:
            keys += "aids.auto_clutch", "aids.auto_blip"
        return keys + self.wear_keys

    @property
    def wear_keys(self) -> list[str]:
        """The keys that change nothing in this car without wear or rain."""
        keys = ["fuel.tank_kg", "fuel.g_per_kwh", "fuel.idle_kg_per_h", "tyres.tread"]
        if not self.fuel.start_kg:
            keys.append("fuel")
        return [*keys, "tyres.compounds", "tyres.compound"] if self.tyres.own_grip == 1 else keys
