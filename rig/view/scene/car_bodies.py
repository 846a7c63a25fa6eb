"""Fits a body, which is modelled at its own size, to a car's file."""

import math
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.base.errors import InputError, notice
from rig.base.records import Floats
from rig.view.scene.array_cache import cached_array
from rig.view.scene.bodies.body import BodyStyle
from rig.view.scene.bodies.formula import OF_2000, OF_2023
from rig.view.scene.bodies.imported import read_model, within_budget
from rig.view.scene.bodies.road import HATCH, SALOON
from rig.view.scene.bodies.shapes import Level, moved
from rig.view.scene.bodies.small import KART, STUDENT
from rig.view.scene.bodies.wheels import wheel
from rig.view.scene.cameras import Mounts
from rig.view.scene.car_parts import JOINT, NORMAL, POSITION, ROLE, Part, Role, jointed, mirrored
from rig.world.car import CarSpec
from rig.world.model_file import MOST_TRIANGLES
from vehicle.spec.chassis import ChassisSpec

_BODIES = {"formula": OF_2000, "saloon": SALOON, "hatch": HATCH, "student": STUDENT, "kart": KART}
_MOST_TRIANGLES = 1500, 12_000, MOST_TRIANGLES  # of a user's model, at each level
_HERE = Path(__file__)
_SOURCES = _HERE, _HERE.with_name("car_parts.py"), *sorted(_HERE.parent.glob("bodies/*.py"))
_MODERN_FROM_WHEELBASE_M = 3.45


class FittedBody(NamedTuple):
    """A body, with the stretch and shift that put its axles on a car's."""

    body: BodyStyle
    stretch: Floats
    shift_m: Floats

    def place(self, points_m: Floats | tuple[float, ...]) -> Floats:
        return points_m * self.stretch + self.shift_m


def fitted_body(car: CarSpec) -> FittedBody:
    body, chassis = _BODIES[car.body], car.chassis
    if body is OF_2000 and chassis.wheelbase_m >= _MODERN_FROM_WHEELBASE_M:
        body = OF_2023
    lengthwise = chassis.wheelbase_m / (body.axles_m[0] - body.axles_m[1])
    upwards = car.tyres.rolling_radius_m / body.wheels.radius_m
    stretch = np.array([lengthwise, chassis.width_m / body.width_m, upwards])
    shift_m = chassis.cg_to_front_m - body.axles_m[0] * lengthwise
    return FittedBody(body, stretch, np.array([shift_m, 0, 0]))


def camera_mounts(car: CarSpec) -> Mounts:
    fitted = fitted_body(car)
    places_m = fitted.body.eye_m, fitted.body.airbox_m
    return Mounts(*(tuple(fitted.place(at_m).tolist()) for at_m in places_m))


def _fit_overhangs(x_m: Part, drawn_m: Part, chassis: ChassisSpec) -> Floats:
    """Stretches the ends to the collision box, so that cars touch just as they are seen to."""
    front_m, rear_m = chassis.cg_to_front_m, -chassis.cg_to_rear_m
    overhang_m = max((chassis.length_m - chassis.wheelbase_m) / 2, 0.01)
    from_m = min(drawn_m.min(), rear_m - 0.01), rear_m, front_m, max(drawn_m.max(), front_m + 0.01)
    return np.interp(x_m, from_m, (rear_m - overhang_m, rear_m, front_m, front_m + overhang_m))


def _tear_off(part: Part, axles_m: tuple[float, float]) -> Part:
    """Marks a part to come off in a crash, if it is all beyond an axle."""
    if part[0, ROLE] == Role.BODY.value:
        if part[:, 0].min() > axles_m[0] + 0.1:
            return jointed(part, Role.FRONT_PART)
        if part[:, 0].max() < axles_m[1] - 0.1:
            return jointed(part, Role.REAR_PART)
    return part


def _crumple(vertices: Part, axles_m: tuple[float, float]) -> None:
    """Says how far a crash moves what is left of the body beyond each axle."""
    x_m = vertices[:, 0]
    beyond_m = np.maximum(x_m - axles_m[0] - 0.2, 0) + np.minimum(x_m - axles_m[1] + 0.2, 0)
    (bent,) = ((vertices[:, ROLE] == Role.BODY.value) & (beyond_m != 0)).nonzero()
    creases = np.sin(vertices[bent, POSITION] @ [[13, 17], [9, 15], [21, 7]]) * 0.12
    beyond_m = beyond_m[bent, None]
    vertices[bent, JOINT] = np.hstack([-0.55 * beyond_m, creases * np.abs(beyond_m)])


def own_model(car: CarSpec, levels: list[Level]) -> tuple[list[Part], NDArray[np.uint8]] | None:
    """Returns the car's own model at each level, and its textures, if it has one that opens."""
    if not car.looks.model:
        return None
    chassis = car.chassis
    try:
        model = read_model(Path(car.looks.model), chassis, math.radians(car.looks.turn_deg))
    except InputError as error:
        notice(f"The car is drawn without its own model. {error}")
        return None
    _crumple(model.vertices, (chassis.cg_to_front_m, -chassis.cg_to_rear_m))
    return [within_budget(model.vertices, _MOST_TRIANGLES[level]) for level in levels], model.skins


def _modelled(body: BodyStyle, level: Level) -> Part:
    """Joins a body's parts. The cockpit's are listed last and drawn first, as they hide most."""
    parts = reversed(body.parts(level))
    vertices = np.concatenate([_tear_off(part, body.axles_m) for part in parts])
    _crumple(vertices, body.axles_m)
    return vertices


def car_vertices(car: CarSpec, level: Level) -> Part:
    fitted, chassis, radius_m = fitted_body(car), car.chassis, car.tyres.rolling_radius_m
    body = fitted.body
    name = f"{body.name}-{level.name.lower()}"
    vertices = np.array(cached_array("bodies", name, _SOURCES, partial(_modelled, body, level)))
    is_fixed = vertices[:, ROLE] < Role.STEERING_WHEEL.value
    is_flap = vertices[:, ROLE] == Role.FLAP.value
    places_m = fitted.place(vertices[is_fixed, POSITION])
    hinges_m = fitted.place(vertices[is_flap, JOINT])
    for points_m in (hinges_m, places_m):
        points_m[:, 0] = _fit_overhangs(points_m[:, 0], places_m[:, 0], chassis)
    vertices[is_fixed, POSITION], vertices[is_flap, JOINT] = places_m, hinges_m
    vertices[:, NORMAL] /= fitted.stretch
    axles = (chassis.cg_to_front_m, Role.FRONT_WHEEL), (-chassis.cg_to_rear_m, Role.REAR_WHEEL)
    wheels = []
    for (x_m, role), width_m in zip(axles, np.multiply(body.wheels.widths_m, fitted.stretch[1])):
        hub_m = x_m, (chassis.width_m - width_m) / 2 + 0.006, radius_m
        wheels.append(
            jointed(moved(wheel(body.wheels, radius_m, width_m, level), hub_m), role, hub_m)
        )
    return np.concatenate([vertices, mirrored(*wheels)])
