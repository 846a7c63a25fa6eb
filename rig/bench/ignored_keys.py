"""Which keys of a car make no difference to the step or to the ideal lap, and why.

A test changes every key of the schema, and holds these lists to what the step and the lap do.
"""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from rig.world.car import CarSpec
from vehicle.spec.tyres import CURVE_KEYS

# Patterns of keys, parted by spaces, and the reason that they share
_Rule = tuple[str, str]

ONLY_WITH_WEAR = "it tells only with --wear, in laps, or with --rain"
_LEFT_OUT_OF_STEP: list[_Rule] = [
    ("aero.drs.* engine.turbo", "only a circuit has DRS zones and an altitude"),
    ("chassis.width_m chassis.length_m", "the body's outline matters only to cones and edges"),
    ("gearbox.gentle_shift_rpm engine.battery_kwh", "it tells only over a longer drive"),
]
_LEFT_OUT_OF_IDEAL_LAP: list[_Rule] = [
    ("chassis.width_m chassis.length_m", "the body's outline only chooses the line"),
    (
        "chassis.yaw_inertia_kgm2 suspension.*_kgm2 suspension.*_damper_* tyres.*.*_relaxation_m",
        "the ideal lap leaves out transients",
    ),
    (
        "brakes.cold_friction brakes.*_c brakes.*_per_k*",
        "the ideal lap leaves out the brakes' temperature",
    ),
    ("aids.stability_control", "the ideal lap's driver is perfect, and turns that aid off"),
    ("engine.braking_fade_throttle", "the ideal lap's driver finds the best throttle anyway"),
    (
        "engine.regeneration_kw engine.motor_efficiency engine.battery_kwh",
        "the ideal lap counts no energy",
    ),
    ("actuators.*", "the ideal lap's driver acts early enough for any lag"),
    ("gearbox.gentle_shift_rpm", "the ideal lap is never driven gently"),
    ("aero.drs.lift_share", "the ideal lap closes the wing wherever it needs the grip"),
    ("gearbox.reverse_ratio", "the ideal lap never reverses"),
    ("chassis.steering_lock_deg", "the ideal lap takes the steering's lock to be enough"),
]


def why_ignored(car: CarSpec, key: str) -> str | None:
    """Returns the reason why no test of this car can depend on the key, if there is one."""
    return _first_reason(key, _ignored_rules(car))


def why_ignored_by_step(car: CarSpec, key: str) -> str | None:
    """Returns the reason why the car's motion on open asphalt cannot depend on the key, if any."""
    return why_ignored(car, key) or _first_reason(key, _LEFT_OUT_OF_STEP)


def why_ignored_by_ideal_lap(car: CarSpec, key: str) -> str | None:
    """Returns the reason why the ideal lap on a given line cannot depend on the key, if any."""
    return why_ignored(car, key) or _first_reason(key, _ideal_lap_rules(car))


def _ideal_lap_rules(car: CarSpec) -> Iterator[_Rule]:
    yield from _LEFT_OUT_OF_IDEAL_LAP
    if not car.engine.has_wheel_motors:  # where it lets one wheel wait for the others
        yield "aids.traction_control*", "the ideal lap's driver is perfect, and turns that aid down"
    axles = car.geometry.front, car.geometry.rear
    if car.chassis.front_roll_share is not None and not any(
        axle.toe_per_roll or axle.camber_per_roll for axle in axles
    ):
        reason = "chassis.front_roll_share sets the balance, and the ideal lap has no transients"
        yield "suspension.*anti_roll_*", reason
        if not car.aero.ride_height_table:
            yield "suspension.*_spring_*", reason


def _first_reason(key: str, rules: Iterable[_Rule]) -> str | None:
    for patterns, reason in rules:
        if any(fnmatchcase(key, pattern) for pattern in patterns.split()):
            return reason
    return None


def _ignored_rules(car: CarSpec) -> Iterator[_Rule]:
    yield "body looks.* sound.*", "it changes only how the car looks or sounds"
    yield "chassis.steering_ratio tyres.*_trail_m", "it changes only how the steering wheel feels"
    yield "gearbox.paddles aero.drs.automatic", "the bench works the gears and the DRS itself"
    yield "gearbox.manual aids.auto_* engine.clutch_bite_point", "the bench drives an automatic"
    yield "brakes.handbrake_force_n", "the bench never pulls the handbrake"
    yield from _wear_rules(car)
    if car.chassis.track_width_m is None:
        keys = "chassis.front_roll_share geometry.* tyres.*.camber_* differential.[fr]*"
        yield keys, "the car has no chassis.track_width_m"
    if not (car.chassis.cg_height_m or car.suspension):
        yield "chassis.front_roll_share", "chassis.cg_height_m is 0"
    if not car.suspension:
        yield "geometry.*_per_roll", "the car has no suspension, so it does not roll"
    if not car.aero.ride_height_table:
        yield "suspension.*_ride_height_m", "the car has no aero.ride_height_table"
    yield from _differential_rules(car)
    if not car.brakes.fade_per_100_c:
        yield "brakes.fade_temp_c", "brakes.fade_per_100_c is 0"
    if len(car.gearbox.ratios) == 1:
        yield "gearbox.shift_time_s gearbox.gentle_shift_rpm", "the car has one gear"
    if car.gearbox.drive != "all":
        yield "gearbox.front_torque_share", 'gearbox.drive is not "all"'
    for aid, setting in (
        ("abs", "abs_level"),
        ("traction_control", "traction_control_level"),
        ("overrun_control", "overrun_grip_share"),
    ):
        if not getattr(car.aids, aid):
            yield f"aids.{setting}", f"aids.{aid} is off"
    for axle in ("front", "rear"):
        if getattr(car.tyres, axle).magic_formula:
            names = *CURVE_KEYS, "longitudinal_friction", "reference_load_n", "*_slope", "camber_*"
            reason = f"a tyre file takes its place. Scale tyres.{axle}.magic_formula.lmux or lmuy"
            yield " ".join(f"tyres.{axle}.{name}" for name in names), reason
        geometry = getattr(car.geometry, axle)
        if not (geometry.camber_deg or geometry.camber_per_roll):
            yield f"tyres.{axle}.camber_*", f"geometry.{axle} gives the wheels no camber"
    yield from _engine_rules(car)
    yield from _aero_rules(car)


def _wear_rules(car: CarSpec) -> Iterator[_Rule]:
    yield "fuel.tank_kg fuel.*_per_* tyres.tread.*", ONLY_WITH_WEAR
    for ending in ("*_grip", "*_c", "life_*", "worn_*"):
        yield f"tyres.compounds.*.{ending}", ONLY_WITH_WEAR
    for name in set(car.tyres.listed_compounds) - {car.tyres.own_compound}:
        yield f"tyres.compounds.{name}.*", f'tyres.compound is not "{name}"'


def _differential_rules(car: CarSpec) -> Iterator[_Rule]:
    if car.engine.has_wheel_motors:
        yield "differential.*", "each wheel has a motor of its own"
    if car.gearbox.drive != "all":
        yield "differential.centre.*", 'gearbox.drive is not "all"'
    for place in ("front", "rear", "centre"):
        if car.differential_kind(place) != "limited-slip":
            keys = f"differential.{place}.preload_nm differential.{place}.*_locking"
            yield keys, f'differential.{place}.kind is not "limited-slip"'
        elif place != "centre" and car.gearbox.drive not in (place, "all"):
            yield f"differential.{place}.*_locking", f"the {place} wheels are not driven"


def _engine_rules(car: CarSpec) -> Iterator[_Rule]:
    if car.engine.torque_table_nm:
        yield "engine.torque_polynomial_nm*", "engine.torque_table_nm takes its place"
    if car.engine.is_electric:
        yield "engine.idle_rpm engine.clutch_*", "an electric motor has no clutch, and never idles"
        yield "engine.turbo", "an electric motor needs no air"
    else:
        yield (
            "engine.regeneration_kw engine.motor_* engine.battery_kwh",
            "the engine is not electric",
        )
    if not car.engine.has_wheel_motors:
        yield "engine.torque_vectoring", "the car has no motor at each wheel"


def _aero_rules(car: CarSpec) -> Iterator[_Rule]:
    liftless = set()
    for name, (element, scale) in car.aero.elements.items():
        words = name.replace("_", " ")
        factors = {
            f"aero.{name}.lift_coefficient": element.lift_coefficient,
            f"aero.{name}.area_m2": element.area_m2,
        }
        if element.polar and element.polar.factor and not element.more_drag_m2(scale):
            yield (
                f"aero.{name}.polar.factor",
                f"the {words} has just the lift that its polar counts",
            )
        if not all(factors.values()):
            liftless.add(name)
        for zero in (
            key for key, value in (factors | {"aero.wing_scale": scale}).items() if not value
        ):
            others = [f"aero.{name}.ahead_of_cg_m", *factors.keys() - {zero}]
            yield " ".join(others), f"the car's {words} makes no lift: {zero} is 0"
    if liftless >= {"front_wing", "rear_wing"}:
        yield "aero.wing_scale", "the car has no wings: their lift_coefficient or area_m2 is 0"
