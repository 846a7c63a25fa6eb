"""Drives the wheels of a manual car, through the clutch that its driver or an aid works."""

from rig.base.jit import clamp, inline, ramp
from vehicle.model import Model, full_torque_nm
from vehicle.parts.actuators import follow
from vehicle.parts.aids import NO_LIMIT
from vehicle.parts.engine import (
    OPEN_GRIP,
    EngineOutput,
    Shaft,
    Shafts,
    clutch_grip,
    run_engine,
    torque_nm,
)
from vehicle.parts.gearbox import NEUTRAL, overall_ratio
from vehicle.parts.manual import (
    ClutchReadings,
    Manual,
    firing_torque_nm,
    slip_clutch,
    throttle_off_load,
)
from vehicle.per_wheel import PerWheel
from vehicle.stages.drive import Drive, DriveInputs, gains_radps
from vehicle.stages.lever import is_worked_by_hand
from vehicle.stages.shifting import driven_spin_radps
from vehicle.stages.torque_split import axle_shafts, gearbox_shaft, wheel_torques_nm
from vehicle.stages.wheel import BrakedWheels, spin_after
from vehicle.state import Controls, State

_FULL_BLIP = 0.03  # the share of the redline that the revs lack when a blip takes full throttle
_RESTARTING_PEDAL = 0.9
_NO_READINGS = ClutchReadings()


@inline
def drive_by_hand(
    car: Model,
    manual: Manual | None,
    automatic: Drive,
    state: State,
    given: DriveInputs,
    wheels: BrakedWheels,
    shafts: Shafts,
    dt_s: float,
) -> tuple[Drive, ClutchReadings]:
    """Returns the drive that a manual car's driver gets, and else the `automatic` one."""
    if manual is None:
        return automatic, _NO_READINGS
    if not is_worked_by_hand(manual, given.controls):
        return automatic, _NO_READINGS
    engine, train, (controls, _, gear, _, _) = car.engine, car.detail.drivetrain, given
    geared_radps, radps = driven_spin_radps(car.detail, state) * gear.ratio, state.engine_radps
    if not state.lever.is_known:  # it starts at the speed of the gear that its lever is in
        radps = 0.0 if gear.number == NEUTRAL else geared_radps
        radps = clamp(radps, engine.idle_radps, engine.redline_radps)
    grip = _grip(car, controls, gear.number, gear.shift_left_s)

    throttle = given.demands.throttle if gear.shift_left_s == 0 else 0.0
    throttle = throttle_off_load(engine, manual, throttle, radps, geared_radps if grip > 0 else 0.0)
    if manual.auto_blip and gear.number != NEUTRAL and grip < OPEN_GRIP:
        throttle = max(throttle, ramp(geared_radps - radps, 0.0, _FULL_BLIP * engine.redline_radps))
    throttle *= 1 - given.out_of_fuel
    full_nm = full_torque_nm(engine, car.detail, max(radps, engine.idle_radps))
    wanted_nm = torque_nm(engine, full_nm, radps, throttle)
    asked_nm = follow(car.detail.actuators.torque, state.actuated.engine_nm, wanted_nm, 1.0, dt_s)
    wanted_nm = asked_nm if gear.shift_left_s == 0 else wanted_nm

    front, rear = axle_shafts(car.sides, shafts)
    shaft = gearbox_shaft(train, front, rear, engine.redline_radps)
    is_stalled = radps < manual.stall_radps or given.out_of_fuel > 0
    is_cranking = is_stalled and grip < OPEN_GRIP and _is_starting(controls)
    is_cranking &= radps < manual.stall_radps  # or it would spin a dry engine ever faster
    if manual.auto_clutch:
        shaft = shaft if grip > 0 else Shaft(*shaft[:3], NO_LIMIT, NO_LIMIT)
        made = run_engine(engine, wanted_nm, radps, True, grip, shaft, dt_s)
    else:
        capacity_nm = grip * engine.clutch_torque_nm
        made_nm, held_back = firing_torque_nm(
            engine, wanted_nm, full_nm, radps, capacity_nm, shaft, dt_s
        )
        if is_stalled:
            dead_nm = -manual.compression_nm - engine.braking_nm_per_radps * radps
            made_nm, held_back = manual.starter_nm if is_cranking else dead_nm, False
        friction_radps = abs(gear.ratio) * _of_driven(train.front_share, _friction_radps(wheels))
        made = slip_clutch(engine, made_nm, radps, capacity_nm, shaft, friction_radps, dt_s)
        made = EngineOutput(*made[:4], held_back)

    torques_nm = wheel_torques_nm(train, car.sides, made.shaft_nm, gear.ratio, wheels)
    after_radps = gear.ratio * _of_driven(train.front_share, _spins_after(wheels, torques_nm))
    slip_radps = (radps + made.radps - geared_radps - after_radps) / 2
    clutch_nm = made.shaft_nm / shaft.efficiency if made.shaft_nm > 0 else made.shaft_nm
    drive = Drive(
        gains_radps=gains_radps(wheels, torques_nm),
        engine_radps=made.radps,
        engine_torque_nm=made.torque_nm,
        held_back=made.held_back and throttle > 0,
        shaft_w=made.torque_nm * radps,
        most_w=full_nm * radps,
        asked_nm=asked_nm,
        motors_asked_nm=automatic.motors_asked_nm,
    )
    heat_w = max(clutch_nm * slip_radps, 0.0)
    return drive, ClutchReadings(
        clutch_nm, heat_w, 1.0 if is_stalled else 0.0, 1.0 if is_cranking else 0.0
    )


@inline
def engine_holding_n(car: Model, manual: Manual | None, state: State, controls: Controls) -> float:
    """Returns the force with which a dead engine holds a car that is parked in gear."""
    if manual is None:
        return 0.0
    if state.engine_radps >= manual.stall_radps:
        return 0.0
    capacity_nm = car.engine.clutch_torque_nm * _grip(car, controls, state.gear, state.shift_left_s)
    leverage_per_m = abs(overall_ratio(car.gearbox, state.gear)) * car.chassis.per_radius_m
    return min(manual.compression_nm, capacity_nm) * leverage_per_m


@inline
def _grip(car: Model, controls: Controls, gear: float, shift_left_s: float) -> float:
    """Returns the share of the clutch's torque that can pass between the engine and the wheels."""
    is_in_gear = gear != NEUTRAL and shift_left_s == 0
    return clutch_grip(car.engine, controls.clutch) if is_in_gear else 0.0


@inline
def _is_starting(controls: Controls) -> bool:
    """Says whether the starter is asked for. As in a car with stop-start, the pedal asks too."""
    return controls.starter > 0 or controls.clutch > _RESTARTING_PEDAL


@inline
def _of_driven(front_share: float, each: PerWheel) -> float:
    """Returns the mean over the wheels, in which each counts as it is driven."""
    return (front_share * (each[0] + each[1]) + (1 - front_share) * (each[2] + each[3])) / 2


@inline
def _friction_radps(wheels: BrakedWheels) -> PerWheel:
    a, b, c, d = wheels
    return PerWheel(a.friction_radps, b.friction_radps, c.friction_radps, d.friction_radps)


@inline
def _spins_after(wheels: BrakedWheels, torques_nm: PerWheel) -> PerWheel:
    return PerWheel(
        spin_after(wheels[0], torques_nm[0]),
        spin_after(wheels[1], torques_nm[1]),
        spin_after(wheels[2], torques_nm[2]),
        spin_after(wheels[3], torques_nm[3]),
    )
