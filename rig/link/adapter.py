"""Puts a controller between the driver, whether a person or the autopilot, and the tick."""

from rig.base.records import overlay
from rig.link.controller import ControlLoop
from rig.link.transport import DriverControls
from rig.world.channels import Row
from rig.world.state import Entrant, Inputs, World


class ControllerAdapter:
    def __init__(self, loop: ControlLoop, world: World, autopilot: bool) -> None:
        self._loop, self._driver = loop, (0.0, 0.0, 0.0)
        self._pilot = overlay(Entrant, world.cars)[0].pilot if autopilot else None
        loop.begin(world.terrain.road, float(world.models[world.cars[0].model].chassis.lock_rad))

    def before_tick(self, tick: int, inputs: Inputs) -> None:
        """Takes the driver's controls from `inputs`, and leaves the car's in their place."""
        driver: DriverControls = inputs.steer_rad, inputs.throttle, inputs.brake
        if self._pilot:
            wish = self._pilot.controls
            driver = wish.steer_rad, wish.throttle, wish.brake
            inputs.paddle = int(wish.paddle)
            inputs.reverse = wish.reverse > 0
            inputs.reset = self._pilot.wants_reset
        self._driver = driver
        inputs.steer_rad, inputs.throttle, inputs.brake = self._loop.controls(tick, driver)

    def after_tick(self, row: Row) -> None:
        self._loop.report(row, self._driver)
