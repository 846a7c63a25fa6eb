"""The garage: a car's set-up for one track, and what it does to the ideal lap."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from rig.base.dotted import value_at
from rig.base.errors import InputError
from rig.runs.laps import lap_clock
from rig.view.canvas import GREEN, GREY, RED, Canvas
from rig.view.context import Context
from rig.view.menu import ASIDE, Item, Page
from rig.view.menu_items import Editor
from rig.view.menus.scenarios import car_from, circuit_named
from rig.world.car import CarSpec
from rig.world.scenario import Scenario
from rig.world.set_ups import read_set_up, save_set_up, set_ups_of, unused_name


class Knob(NamedTuple):
    label: str
    key: str
    span: tuple[float, float, float]
    pattern: str
    hint: str


def knobs_of(car: CarSpec) -> list[Knob]:
    """Those that do something on this car."""
    gearing, front_wing = car.gearbox.differential_ratio, car.aero.front_wing
    lift = front_wing.lift_coefficient
    has_wings = any(one.lift_coefficient * one.area_m2 for one in (front_wing, car.aero.rear_wing))
    every = (
        (
            has_wings,
            Knob(
                "Wings",
                "aero.wing_scale",
                (0.2, 2.5, 0.05),
                "{:.0%}",
                "More wing corners and brakes harder, and is slower on the straights.",
            ),
        ),
        (
            lift * front_wing.area_m2 < 0,
            Knob(
                "Front wing's lift",
                "aero.front_wing.lift_coefficient",
                (1.6 * lift, 0.4 * lift, 0.02),
                "{:.2f}",
                "Further below zero turns in better in fast corners, and loosens the tail.",
            ),
        ),
        (
            car.chassis.track_width_m,
            Knob(
                "Roll balance",
                "chassis.front_roll_share",
                (0.2, 0.8, 0.01),
                "{:.0%} front",
                "A stiffer front understeers, and a stiffer rear oversteers.",
            ),
        ),
        (
            True,
            Knob(
                "Brake bias",
                "brakes.front_bias",
                (0, 1, 0.01),
                "{:.0%} front",
                "Forwards is stable but pushes wide. Backwards turns in, and may spin.",
            ),
        ),
        (
            True,
            Knob(
                "Final drive",
                "gearbox.differential_ratio",
                (0.6 * gearing, 1.5 * gearing, 0.02),
                "{:.2f}:1",
                "Higher pulls harder, and reaches the redline at a lower top speed.",
            ),
        ),
        (
            True,
            Knob(
                "ABS level",
                "aids.abs_level",
                (0, 1, 0.05),
                "{:.0%}",
                "Lower lets the wheels slip further under braking.",
            ),
        ),
        (
            True,
            Knob(
                "Traction control level",
                "aids.traction_control_level",
                (0, 1, 0.05),
                "{:.0%}",
                "Lower gives more drive out of corners, and more chance of a spin.",
            ),
        ),
    )
    return [knob for fitted, knob in every if fitted]


def garage_page(app: Context, on_change: Callable[[], object]) -> Page:
    standard = Scenario(
        car_from(app.settings.driving, {}), circuit_named(app.settings.driving.track)
    )
    names, problem = (standard.car.name, standard.circuit.spec.name), [""]

    @functools.lru_cache(maxsize=1)
    def changes(name: str) -> dict[str, Any]:
        return read_set_up(name, *names) if name in set_ups_of(*names) else {}

    @functools.lru_cache(maxsize=1)
    def tuned(name: str) -> tuple[CarSpec, float]:
        try:
            car = car_from(app.settings.driving, changes(name))
        except InputError as error:
            car, problem[0] = standard.car, str(error)
        return car, standard.ideal_lap_of(car).time_s

    def keep(name: str, values: dict[str, Any]) -> None:
        try:
            car_from(app.settings.driving, values)
            save_set_up(name, *names, values)
        except InputError as error:
            problem[0] = str(error)
            return
        problem[0] = ""
        changes.cache_clear()
        tuned.cache_clear()
        on_change()
        app.change("driving.set_up", name)

    def change(key: str, value: Any) -> None:
        """The standard car is never changed, so its first change begins a set-up."""
        name = app.settings.driving.set_up
        is_own = name in set_ups_of(*names)
        keep(name if is_own else unused_name("set-up", *names), changes(name) | {key: value})

    def items() -> list[Item]:
        name = app.settings.driving.set_up
        car, known = tuned(name)[0], {"": "standard"} | {one: one for one in set_ups_of(*names)}
        edit, choose = Editor(car, change), Editor(app.settings, app.change)
        knobs = [
            edit.number(*knob, automatic=0.5 if value_at(car, knob.key) is None else 0)
            for knob in knobs_of(standard.car)
        ]
        return [
            choose.choice(
                "Set-up", "driving.set_up", known, "Each change is saved in it at once."
            )._replace(value=known.get(name, "standard")),
            *knobs,
            edit.switch(
                "Stability control", "aids.stability_control", "Brakes one wheel to catch a slide."
            ),
            Item("Copy this set-up", lambda: keep(unused_name("set-up", *names), changes(name))),
            Item("Back", app.menus.back),
        ]

    def aside(canvas: Canvas) -> None:
        ideal_s = tuned(app.settings.driving.set_up)[1]
        gain_s, width = ideal_s - standard.ideal_lap_s(), canvas.width - ASIDE - 40
        canvas.text(ASIDE, 40, f"{names[0]} at {names[1]}", 22, GREY)
        canvas.text(ASIDE, 100, "IDEAL LAP", 18, GREY)
        canvas.text(ASIDE, 122, lap_clock(ideal_s), 62, heavy=True)
        if abs(gain_s) > 5e-4:
            canvas.text(
                ASIDE,
                196,
                f"{gain_s:+.3f} s against the standard car",
                26,
                RED if gain_s > 0 else GREEN,
            )
        canvas.text(
            ASIDE,
            250,
            "The ideal lap is a perfect driver's, who needs no aids.",
            18,
            GREY,
            wrap=width,
        )
        canvas.text(ASIDE, 310, problem[0], 22, RED, wrap=width)

    return Page("Garage", items, aside=aside)
