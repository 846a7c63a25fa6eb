"""Feeds whichever outputs the settings ask for, at their rate."""

import math
import pkgutil
import time
from typing import TYPE_CHECKING

from rig.link.outputs import OUTPUTS
from rig.link.sink import CarInfo, Sink, Update
from rig.link.spec import TelemetrySettings, resolve_peer
from rig.world.channels import Row
from vehicle.units import GRAVITY_MPS2, RADPS_PER_RPM

if TYPE_CHECKING:  # the process that sends telemetry needs no compiler
    from rig.simulation.scenario import Scenario

_TO_REST_S = 1.5  # it must be over before the rig's supervisor loses patience
_PACKETS_AT_REST = 3  # in case the last is lost


def car_info_of(scenario: "Scenario") -> CarInfo:
    from rig.world.ride import RIDE_RADPS
    from vehicle.model import full_torque_nm

    car, model, start = scenario.car, scenario.model, scenario.circuit.road[0]
    front_n, rear_n = (axle_n / 2 for axle_n in car.chassis.static_loads_n)
    front_m = rear_m = GRAVITY_MPS2 / RIDE_RADPS**2
    if springs := car.suspension:
        front_m = front_n / springs.front_spring_n_per_m
        rear_m = rear_n / springs.rear_spring_n_per_m
    speeds_rpm = tuple(car.engine.redline_rpm * step / 50 for step in range(1, 51))
    torques_nm = (
        full_torque_nm(model.engine, model.detail, rpm * RADPS_PER_RPM) for rpm in speeds_rpm
    )
    has_fuel = car.start_fuel_kg or (scenario.wear and car.burns_fuel)
    return CarInfo(
        name=car.name,
        redline_rpm=car.engine.redline_rpm,
        abs=car.aids.abs,
        traction_control=car.aids.traction_control,
        start_m=(float(start.x_m), float(start.y_m)),
        idle_rpm=model.engine.idle_radps / RADPS_PER_RPM,
        full_torque=(speeds_rpm, tuple(max(nm, 0.0) for nm in torques_nm)),
        gears=len(car.gearbox.ratios),
        lock_rad=model.chassis.lock_rad,
        wheel_radius_m=model.chassis.wheel_radius_m,
        wheelbase_m=car.chassis.wheelbase_m,
        track_width_m=2 * car.chassis.half_track_m,
        resting_n=(rear_n, rear_n, front_n, front_n),
        sag_m=(rear_m, rear_m, front_m, front_m),
        lap_m=scenario.circuit.length_m,
        laps=scenario.laps or 0,
        tank_kg=max(car.fuel.tank_kg, car.start_fuel_kg) if has_fuel else 0.0,
    )


class Telemetry:
    def __init__(self, settings: TelemetrySettings) -> None:
        self._period_s, self.due_s, self._now_s = 1 / settings.rate_hz, 0.0, 0.0
        self._sinks: list[Sink] = [
            pkgutil.resolve_name(OUTPUTS[name].sink)(resolve_peer(text, f"--{name}"), settings)
            for name, text in settings.addresses().items()
        ]
        self.car = CarInfo()
        self._last: Update | None = None
        self._awake = 0.0  # from 0 at rest to 1

    def is_due(self, now_s: float) -> bool:
        if not self._sinks or now_s < self.due_s:
            return False
        self._now_s = now_s
        self.due_s = max(self.due_s + self._period_s, now_s + self._period_s / 2)
        return True

    def send(self, row: Row, moving: bool) -> None:
        """Sends a row. Every output eases to rest while it is not `moving`, and back after."""
        if self._last:  # a packet that is late must not make up for it with a leap
            step = min(self._now_s - self._last.now_s, 2 * self._period_s) / _TO_REST_S
            self._awake = min(max(self._awake + (step if moving else -step), 0.0), 1.0)
        else:
            self._awake = float(moving)
        strength = (1 - math.cos(math.pi * self._awake)) / 2
        self._last = Update(row, self.car, moving, self._now_s, strength)
        for sink in self._sinks:
            sink.send(self._last)

    def close(self) -> None:
        """Eases every output to rest first, since a platform may hold whatever it was last sent."""
        self._period_s, wake_s = min(self._period_s, _TO_REST_S / 30), time.monotonic()
        at_rest = 0
        while self._last and at_rest < _PACKETS_AT_REST:
            wake_s, self._now_s = wake_s + self._period_s, self._now_s + self._period_s
            time.sleep(max(wake_s - time.monotonic(), 0.0))
            self.send(self._last.row, moving=False)
            at_rest += not self._awake
        for sink in self._sinks:
            sink.close()
