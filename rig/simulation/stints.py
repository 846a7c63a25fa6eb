"""Laps that the autopilot drives alone through the real tick, from any fuel and tyres."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from rig.base.records import zeros
from rig.simulation.filling import ageing_on, ready_car
from rig.simulation.scenario import Scenario
from rig.simulation.tick import advance
from rig.world.ring_buffer import RingBuffer, ring_buffer_in
from rig.world.state import Inputs, World
from vehicle.condition import Ageing, grip_share
from vehicle.parts.consumables import COMPOUNDS
from vehicle.per_wheel import WHEELS, PerWheel

_SLOWEST_LAP_SHARE = 4.0  # of the planned lap, after which it is given up
_NEW = PerWheel()


class StintLap(NamedTuple):
    """A lap's time, and the car at its end."""

    time_s: float
    valid: bool
    fuel_kg: float
    wear: PerWheel
    core_c: PerWheel
    grip: float


class StintDriver:
    """A driver of flying laps of a scenario's circuit, in its car, wear and steady weather."""

    def __init__(self, scenario: Scenario) -> None:
        alone = Scenario(scenario.car, scenario.circuit, autopilot=True, own_line=scenario.line)
        self._scenario = replace(alone, mode=scenario.mode, wear=scenario.wear, rain=scenario.rain)
        self._ring: RingBuffer = ring_buffer_in()
        condition = scenario.world().cars[0].condition
        self.start_fuel_kg = float(condition.fuel_kg)  # that the scenario's own car is given
        self._burn_scale = float(condition.ageing.burn_scale)

    def laps(
        self,
        compound: str | None = None,
        fuel_kg: float | None = None,
        wear: PerWheel = _NEW,
        burns: bool = True,
    ) -> Iterator[StintLap]:
        """Yields lap after lap on tyres from their blankets, until the car stops."""
        return self.drive(self.world(compound, fuel_kg, wear, burns))

    def drive(self, world: World) -> Iterator[StintLap]:
        """Yields a world's laps. Between two, `refit` and `set_state` may change the car."""
        car, rules, lap_m = world.cars[0], world.rules[0], self._scenario.circuit.length_m
        most_ticks = round(1000 * _SLOWEST_LAP_SHARE * self._scenario.planned_s)
        while True:
            done, rules.stop_progress_m = car.timing.laps_done, (car.timing.laps_done + 1) * lap_m
            rules.stop_progress_m -= 1.0  # while the lap's validity is still known
            advance(world, zeros(Inputs, 1), most_ticks, self._ring, False)
            valid, rules.stop_progress_m = bool(car.timing.valid), rules.stop_progress_m + 1.5
            advance(world, zeros(Inputs, 1), most_ticks // 100, self._ring, False)
            if car.timing.laps_done == done:
                return
            tyres = [getattr(car.condition.tyres, wheel) for wheel in WHEELS]
            yield StintLap(
                time_s=float(car.timing.last_lap_s),
                valid=valid,
                fuel_kg=float(car.condition.fuel_kg),
                wear=PerWheel(*(float(tyre.wear) for tyre in tyres)),
                core_c=PerWheel(*(float(tyre.core_c) for tyre in tyres)),
                grip=float(grip_share(car.condition)),
            )

    def world(
        self,
        compound: str | None = None,
        fuel_kg: float | None = None,
        wear: PerWheel = _NEW,
        burns: bool = True,
    ) -> World:
        """Returns a world whose car runs up to the line. Unless it `burns`, its fuel stays."""
        scenario, world = self._scenario, self._scenario.world()
        burn_scale = self._burn_scale if burns else 0.0
        ageing = ageing_on(scenario.circuit.spec, scenario.car, scenario.wear, burn_scale)
        fuel_kg = self.start_fuel_kg if fuel_kg is None else fuel_kg
        ready_car(world, 0, ageing, fuel_kg, COMPOUNDS[compound] if compound else 0)
        self.set_state(world, fuel_kg, wear)
        return world

    @staticmethod
    def refit(world: World, compound: str) -> None:
        """Fits a new set of tyres, from their blankets."""
        condition = world.cars[0].condition
        ageing = Ageing(*condition.ageing.tolist())  # type: ignore[attr-defined]
        ready_car(world, 0, ageing, condition.fuel_kg, COMPOUNDS[compound])

    @staticmethod
    def set_state(world: World, fuel_kg: float, wear: PerWheel) -> None:
        """Sets the fuel and the tyres' wear, which take effect within ten ticks."""
        condition = world.cars[0].condition
        condition.fuel_kg = fuel_kg
        for wheel, worn in zip(WHEELS, wear):
            getattr(condition.tyres, wheel).wear = worn
