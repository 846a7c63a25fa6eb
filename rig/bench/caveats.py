"""What a car's file does not model, of the keys that someone has changed in it."""

from collections.abc import Collection, Iterator

from rig.bench.ignored_keys import why_ignored, why_ignored_by_ideal_lap, why_ignored_by_step
from rig.world.car import CarSpec, doubtful_bars
from vehicle.model import build_model

_LAPS = {"lap", "ideal-lap"}
_BY_STEERING_WHEEL = {"sine-with-dwell", "split-braking", "split-launch"}


def caveats(
    car: CarSpec,
    changed: Collection[str],
    varied: Collection[str] = (),
    tests: Collection[str] = (),
) -> list[str]:
    """Returns a warning for each key that `tests` ignore, or whose cost the car's file leaves out.

    Whether a `varied` key has an effect is for its sweep to show.
    """
    laps, others = {*tests} & _LAPS, {*tests} - _LAPS - {"endurance"}
    texts = [text for key in varied for text in _missing_costs(car, key)]
    texts += [doubt for key, doubt in doubtful_bars(car).items() if key in varied]
    for key in map(str.lower, changed):
        if key == "chassis.steering_ratio" and any(map(_goes_by_steering_wheel, tests)):
            continue
        if reason := why_ignored(car, key):
            texts.append(f"{key} has no effect, since {reason}.")
        elif laps and (reason := why_ignored_by_ideal_lap(car, key)):
            texts.append(f"{key} has no effect on a line's ideal lap, since {reason}.")
        elif others and (reason := why_ignored_by_step(car, key)):
            texts.append(f"{key} has no effect on how the car moves in manoeuvres, since {reason}.")
        else:
            texts += _missing_costs(car, key)
    if car.gearbox.manual and "gearbox.manual" not in map(str.lower, changed):
        texts.append(f"The {car.name} is a manual, but the bench drives it as an automatic.")
    return list(dict.fromkeys([*texts, *_tipping(car)]))


def _goes_by_steering_wheel(test: str) -> bool:
    return test in _BY_STEERING_WHEEL or test.lower().endswith(".toml")


def _missing_costs(car: CarSpec, key: str) -> Iterator[str]:
    tyres = car.tyres.front, car.tyres.rear
    if key in ("chassis.cg_height_m", "chassis.front_roll_share", "chassis.track_width_m"):
        if car.chassis.track_width_m is None:
            yield f"{key} moves no load sideways, which hides its cost. Give chassis.track_width_m."
        elif not any(one.load_exponent or one.friction_slope or one.magic_formula for one in tyres):
            yield (
                f"{key} costs no grip, since these tyres' friction is the same at any load. "
                "Give them a load_exponent."
            )
    if key == "engine.battery_kwh":
        yield f"{key} costs no mass. Change chassis.mass_kg with it."
    moves_load = key in ("chassis.mass_kg", "chassis.cg_to_front_m", "chassis.cg_to_rear_m")
    if moves_load and not all(one.reference_load_n or one.magic_formula for one in tyres):
        yield (
            f"{key} also changes the tyres, whose figures are at the static load. "
            "Give tyres.front.reference_load_n and tyres.rear.reference_load_n."
        )
    for name, (element, _) in car.aero.elements.items():
        keys = [f"aero.{name}.lift_coefficient", f"aero.{name}.area_m2"]
        if name != "underbody" and element.lift_coefficient * element.area_m2:
            keys.append("aero.wing_scale")
        if key in keys and not element.polar:
            yield f"{key} costs no drag. Give aero.{name}.polar."


def _tipping(car: CarSpec) -> Iterator[str]:
    model, chassis = build_model(car), car.chassis
    friction = min(model.front.capabilities.friction, model.rear.capabilities.friction)
    if chassis.track_width_m and chassis.cg_height_m * friction > chassis.half_track_m:
        at_g = chassis.half_track_m / chassis.cg_height_m
        yield f"The {car.name} may tip over at {at_g:.2f} g, before it slides."
