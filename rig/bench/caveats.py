"""What a car's file does not model, of the keys that someone has changed in it."""

from collections.abc import Iterable, Iterator

from rig.world.car import CarSpec
from vehicle.model import build_model
from vehicle.spec import CURVE_KEYS


def caveats(car: CarSpec, changed: Iterable[str]) -> list[str]:
    keys = {key.lower() for key in changed}
    return list(
        dict.fromkeys(
            [*(text for key in sorted(keys) for text in _of_key(car, key, keys)), *_tipping(car)]
        )
    )


def _of_key(car: CarSpec, key: str, keys: set[str]) -> Iterator[str]:
    tyres = {"front": car.tyres.front, "rear": car.tyres.rear}
    has_track = car.chassis.track_width_m is not None or "chassis.track_width_m" in keys
    if key in ("chassis.cg_height_m", "chassis.front_roll_share") and not has_track:
        yield f"{key} moves no load sideways, which hides its cost. Give chassis.track_width_m."
    elif key in (
        "chassis.cg_height_m",
        "chassis.front_roll_share",
        "chassis.track_width_m",
    ) and not any(
        one.load_exponent or one.friction_slope or one.magic_formula for one in tyres.values()
    ):
        yield (
            f"{key} costs no grip, since these tyres' friction is the same at any load. "
            "Give them a load_exponent."
        )
    if key in ("chassis.mass_kg", "chassis.cg_to_front_m", "chassis.cg_to_rear_m") and not all(
        one.reference_load_n or one.magic_formula for one in tyres.values()
    ):
        yield (
            f"{key} also changes the tyres, whose figures are at the static load. "
            "Give tyres.front.reference_load_n and tyres.rear.reference_load_n."
        )
    for name, (element, _) in car.aero.elements.items():
        lifts = key in (f"aero.{name}.lift_coefficient", f"aero.{name}.area_m2")
        scales = (
            key == "aero.wing_scale"
            and name != "underbody"
            and element.lift_coefficient * element.area_m2
        )
        if (lifts or scales) and not element.polar:
            yield f"{key} costs no drag. Give aero.{name}.polar."
    for axle, tyre in tyres.items():
        if tyre.magic_formula and key in (f"tyres.{axle}.{name}" for name in CURVE_KEYS):
            yield (
                f"{key} does nothing beside a tyre file. "
                f"Scale it by tyres.{axle}.magic_formula.lmux or lmuy."
            )
    if key.startswith("engine.torque_polynomial_nm") and car.engine.torque_table_nm:
        yield f"{key} does nothing beside engine.torque_table_nm."


def _tipping(car: CarSpec) -> Iterator[str]:
    model, chassis = build_model(car), car.chassis
    friction = min(model.front.capabilities.friction, model.rear.capabilities.friction)
    if chassis.track_width_m and chassis.cg_height_m * friction > chassis.half_track_m:
        at_g = chassis.half_track_m / chassis.cg_height_m
        yield f"The {car.name} may tip over at {at_g:.2f} g, before it slides."
