"""What is published and recorded. The ring, recordings, exports and docs all derive from this.

A row holds the state at its time, the controls applied from then, and the forces that they cause.
To add a channel, declare it at the end of `Row`, and write it in `rig.world.publish`.
"""

import functools
import typing
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from track.surfaces import SURFACES

TICKS_PER_SAMPLE = 10
CONE_PENALTY_S = 2.0  # which `lap_time_s` includes for each of `cones_hit`
FURTHEST_GAP_M, LONGEST_HEADWAY_S = 999.0, 99.0
NO_CAR_AHEAD = {  # the greatest value of each channel, which it also has when it has no other
    "gap_m": FURTHEST_GAP_M,
    "headway_s": LONGEST_HEADWAY_S,
    "time_to_collision_s": LONGEST_HEADWAY_S,
}

EVERY_CAR = object()  # rivals record it too
BLENDED = object()  # a frame between two ticks interpolates it


class Formerly(NamedTuple):
    """What stands in for a channel when an older run is replayed: another channel, or a value."""

    source: str | float


_SURFACES = ", ".join(f"{number} {surface.name}" for number, surface in enumerate(SURFACES))


class Row:
    """The driver's car, on every tick."""

    # fmt: off
    time_s: Annotated[float, "f8",
        "Time since the run began, without pauses", BLENDED]
    x_m: Annotated[float, "f8",
        "Position of the centre of gravity along the track file's x axis, which is east on a map",
        EVERY_CAR, BLENDED]
    y_m: Annotated[float, "f8",
        "Position of the centre of gravity along the track file's y axis, which is north on a map",
        EVERY_CAR, BLENDED]
    yaw_rad: Annotated[float, "f4",
        "Heading, anticlockwise from the track's x axis. It keeps counting past a whole turn",
        EVERY_CAR, BLENDED]
    vx_mps: Annotated[float, "f4",
        "Velocity of the centre of gravity along the car; negative when it goes backwards",
        EVERY_CAR]
    vy_mps: Annotated[float, "f4",
        "Velocity of the centre of gravity across the car; positive to its left", EVERY_CAR]
    yaw_rate_radps: Annotated[float, "f4",
        "How fast the heading changes; positive in a left turn", EVERY_CAR]
    ax_mps2: Annotated[float, "f4",
        "Acceleration along the car, positive forwards. It leaves out gravity and impacts"]
    ay_mps2: Annotated[float, "f4",
        "Acceleration across the car, positive to its left. It leaves out gravity and impacts"]
    steer_rad: Annotated[float, "f8",
        "Input: the angle of the front road wheels; positive to the left, and 0 straight ahead",
        EVERY_CAR, BLENDED]
    throttle: Annotated[float, "f8",
        "Input: the accelerator, from 0 (released) to 1 (full), before any aid", EVERY_CAR]
    brake: Annotated[float, "f8",
        "Input: the brake pedal, from 0 (released) to 1 (full), before any aid", EVERY_CAR]
    gear: Annotated[int, "i1",
        "The gear that is selected, from 1; 0 in neutral, and −1 in reverse", EVERY_CAR]
    engine_rpm: Annotated[float, "f4",
        "Speed of the crankshaft, or of an electric car's motor", EVERY_CAR]
    slip_ratio_front: Annotated[float, "f4",
        "The front tread's speed less the road's, over the road's: 0 rolling, −1 locked, and"
        " positive in wheelspin"]
    slip_ratio_rear: Annotated[float, "f4",
        "The rear tread's speed less the road's, over the road's: 0 rolling, −1 locked, and"
        " positive in wheelspin"]
    slip_angle_front_rad: Annotated[float, "f4",
        "Angle from where the front wheels point to where they move, positive to the left; so it"
        " is negative in a left turn"]
    slip_angle_rear_rad: Annotated[float, "f4",
        "Angle from where the rear wheels point to where they move, positive to the left; so it"
        " is negative in a left turn"]
    load_front_n: Annotated[float, "f4",
        "Force that presses both front tyres on to the road, with downforce"]
    load_rear_n: Annotated[float, "f4",
        "Force that presses both rear tyres on to the road, with downforce"]
    brake_temp_front_c: Annotated[float, "f4",
        "Temperature of the front discs, which sets their friction"]
    brake_temp_rear_c: Annotated[float, "f4",
        "Temperature of the rear discs, which sets their friction"]
    lap: Annotated[int, "i4",
        "The lap being driven; 0 until the line is crossed, and past an open road's finish"]
    distance_m: Annotated[float, "f4",
        "Distance along the centre line from this lap's start; negative on an open road's grid"]
    tick: Annotated[int, "i8",
        "The row's number, from 0; each is a millisecond", EVERY_CAR]
    paddle: Annotated[int, "i1",
        "Input: +1 on the tick that asks for an upshift, −1 for a downshift, and else 0"]
    reverse: Annotated[int, "i1",
        "Input: 1 while reverse is asked for"]
    reset: Annotated[int, "i1",
        "Input: 1 on the tick that puts the car back on the track"]
    stalled: Annotated[int, "i1",
        "Input: 1 on the first tick after a stall or a lost controller"]
    left_m: Annotated[float, "f4",
        "Distance of the centre of gravity from the centre line; positive to the left"]
    height_m: Annotated[float, "f4",
        "Height of the road under the centre of gravity, from the track file's datum, without"
        " bumps", EVERY_CAR, BLENDED]
    roll_rad: Annotated[float, "f4",
        "Angle of a rollover after a crash, positive left side up; 0 on its wheels. For lean, see"
        " body_roll_rad", EVERY_CAR, BLENDED]
    wheel_speed_front_mps: Annotated[float, "f4",
        "The front wheels' spin times their radius; 0 when they are locked"]
    wheel_speed_rear_mps: Annotated[float, "f4",
        "The rear wheels' spin times their radius; 0 when they are locked"]
    combined_slip_front: Annotated[float, "f4",
        "Front slip in any direction: 0 rolling, 1 at peak grip, and more in a slide", EVERY_CAR]
    combined_slip_rear: Annotated[float, "f4",
        "Rear slip in any direction: 0 rolling, 1 at peak grip, and more in a slide", EVERY_CAR]
    surface_front: Annotated[int, "i1",
        f"Surface under the front axle's middle: {_SURFACES}", EVERY_CAR]
    surface_rear: Annotated[int, "i1",
        "Surface under the rear axle's middle, numbered as surface_front is", EVERY_CAR]
    aligning_torque_nm: Annotated[float, "f4",
        "Both front tyres' torque about the steering axis, positive to the left; so it is"
        " negative in a left turn"]
    engine_torque_nm: Annotated[float, "f4",
        "Torque at the crankshaft or the motor; negative on the overrun", EVERY_CAR]
    shifting: Annotated[int, "i1",
        "1 while the clutch is open for a shift"]
    abs_active: Annotated[int, "i1",
        "1 while ABS holds back either axle's brakes"]
    power_held_back: Annotated[int, "i1",
        "1 while traction control or the rev limiter cuts the torque"]
    lap_time_s: Annotated[float, "f4",
        "Time since the start line was last crossed, and 2 s for each cone; 0 before the first lap"]
    lap_valid: Annotated[int, "i1",
        "1 until the whole car leaves the track or is reset, and then 0 until the next lap"]
    sector_1_s: Annotated[float, "f4",
        "Time taken over this lap's first sector; 0 until it is done"]
    sector_2_s: Annotated[float, "f4",
        "Time taken over this lap's second sector; 0 until it is done"]
    laps_done: Annotated[int, "i4",
        "The number of laps driven all the way round, valid or not", EVERY_CAR]
    last_lap_s: Annotated[float, "f4",
        "Time of the last whole lap; 0 until there is one"]
    position: Annotated[int, "i1",
        "Place in the field, with penalties; 1 in the lead, or alone", EVERY_CAR]
    impacts: Annotated[int, "i4",
        "The number of times that the car has hit scenery or another car", EVERY_CAR]
    impact_mps: Annotated[float, "f4",
        "Closing speed of the last impact; 0 until there is one", EVERY_CAR]
    impact_bearing_rad: Annotated[float, "f4",
        "Where the last impact came from: 0 ahead, and positive to the car's left"]
    impact_material: Annotated[int, "i1",
        "What the car last hit: 0 nothing, 1 metal, 2 concrete, 3 wood, 4 a car", EVERY_CAR]
    scrape_mps: Annotated[float, "f4",
        "Speed of sliding along a wall or a car; it fades to 0 once they part"]
    jumps: Annotated[int, "i4",
        "How often the car has been put back on the track. Do not interpolate across a change",
        EVERY_CAR]
    audio_on: Annotated[int, "i1",
        "1 while sound is switched on and has a device"]
    audio_faults: Annotated[int, "i4",
        "How often the sound has run dry or lost its device so far"]
    force_nm: Annotated[float, "f4",
        "Torque last asked of the wheel's motor, to the left; a bound if its peak is unconfirmed"]
    late_us: Annotated[float, "f4",
        "How long after its due time the tick began; 0 in a headless run"]
    state_hash: Annotated[int, "u4",
        "A hash of every car's state, which replay --verify compares"]
    pitch_rad: Annotated[float, "f4",
        "The body's angle to the horizontal, with the road's slope; positive nose down",
        EVERY_CAR, BLENDED, Formerly(0)]
    body_roll_rad: Annotated[float, "f4",
        "The body's lean to the horizontal, with the road's banking; positive left side up",
        EVERY_CAR, BLENDED, Formerly(0)]
    pitch_rate_radps: Annotated[float, "f4",
        "How fast the body pitches; positive as the nose goes down", Formerly(0)]
    roll_rate_radps: Annotated[float, "f4",
        "How fast the body leans; positive as the left side goes up. It leaves out a rollover",
        Formerly(0)]
    climb_mps: Annotated[float, "f4",
        "Vertical velocity of the body; positive upwards", Formerly(0)]
    az_mps2: Annotated[float, "f4",
        "Upward acceleration as a sensor in the car would read it; 9.81 at rest on the level",
        Formerly(9.81)]
    surface_front_left: Annotated[int, "i1",
        "Surface under the front left wheel, numbered as surface_front is",
        EVERY_CAR, Formerly("surface_front")]
    surface_front_right: Annotated[int, "i1",
        "Surface under the front right wheel, numbered as surface_front is",
        EVERY_CAR, Formerly("surface_front")]
    surface_rear_left: Annotated[int, "i1",
        "Surface under the rear left wheel, numbered as surface_front is",
        EVERY_CAR, Formerly("surface_rear")]
    surface_rear_right: Annotated[int, "i1",
        "Surface under the rear right wheel, numbered as surface_front is",
        EVERY_CAR, Formerly("surface_rear")]
    load_front_left_n: Annotated[float, "f4",
        "The front left tyre's part of its axle's load; half, if the car has no track width",
        Formerly(0)]
    load_front_right_n: Annotated[float, "f4",
        "The front right tyre's part of its axle's load; half, if the car has no track width",
        Formerly(0)]
    load_rear_left_n: Annotated[float, "f4",
        "The rear left tyre's part of its axle's load; half, if the car has no track width",
        Formerly(0)]
    load_rear_right_n: Annotated[float, "f4",
        "The rear right tyre's part of its axle's load; half, if the car has no track width",
        Formerly(0)]
    fx_front_n: Annotated[float, "f4",
        "Both front tyres' force along their wheels; positive driving, and negative braking",
        Formerly(0)]
    fy_front_n: Annotated[float, "f4",
        "Both front tyres' force across their wheels; positive to the left, as in a left turn",
        Formerly(0)]
    fx_rear_n: Annotated[float, "f4",
        "Both rear tyres' force along their wheels; positive driving, and negative braking",
        Formerly(0)]
    fy_rear_n: Annotated[float, "f4",
        "Both rear tyres' force across their wheels; positive to the left, as in a left turn",
        Formerly(0)]
    tipping: Annotated[int, "i1",
        "1 while both inner wheels carry no load, so that a real car would tip", Formerly(0)]
    stability_active: Annotated[int, "i1",
        "1 while stability control brakes a wheel and eases the throttle", Formerly(0)]
    drs: Annotated[int, "i1",
        "1 while the rear wing is open", EVERY_CAR, Formerly(0)]
    energy_j: Annotated[float, "f8",
        "Energy used so far: the work at the crankshaft, or what a battery gave less what it got"
        " back", Formerly(0)]
    drs_button: Annotated[int, "i1",
        "Input: 1 while the driver asks for the rear wing to open", Formerly(0)]
    brake_bias_shift: Annotated[float, "f8",
        "Input: what is added to the front's share of the braking; 0 is the car's own bias",
        Formerly(0)]
    traction_control_shift: Annotated[float, "f8",
        "Input: what is added to traction control's level; 0 is the car's own", Formerly(0)]
    grip_loss_front: Annotated[float, "f8",
        "Input: the share of the front tyres' grip that a study takes away; usually 0", Formerly(0)]
    grip_loss_rear: Annotated[float, "f8",
        "Input: the share of the rear tyres' grip that a study takes away; usually 0", Formerly(0)]
    rival_order: Annotated[int, "i1",
        "Input: what a study tells the first rival: 0 race, 1 lead, 2 brake, 3 or 4 draw"
        " alongside on the left or right, 5 follow, 6 drive at lead_order_mps", Formerly(0)]
    clock_s: Annotated[float, "f8",
        "The computer's monotonic clock at the tick; 0 in a headless run", Formerly(0)]
    resumed: Annotated[int, "i1",
        "1 on the first tick after any pause", Formerly(0)]
    stimulus: Annotated[int, "i1",
        "1 while the detection task's stimulus is on", Formerly(0)]
    response: Annotated[int, "i1",
        "1 on the tick of a press of the response button", Formerly(0)]
    event: Annotated[int, "i4",
        "The number of a study's timed event in its protocol, from 1, while a trial lasts; else 0",
        Formerly(0)]
    behind_s: Annotated[float, "f4",
        "Estimated time behind the leader, with penalties; 0 in the lead", EVERY_CAR, Formerly(0)]
    penalty_s: Annotated[float, "f4",
        "Time added so far for cones and, in a race, for a jumped start and for track limits",
        EVERY_CAR, Formerly(0)]
    jumped_start: Annotated[int, "i1",
        "1 once the car has moved before the lights went out", Formerly(0)]
    excursions: Annotated[int, "i4",
        "How often the car has broken track limits in this race", Formerly(0)]
    flag: Annotated[int, "i1",
        "The flag shown to the driver: 0 none, 1 yellow, 2 blue, 3 chequered", Formerly(0)]
    slipstream: Annotated[float, "f4",
        "The share of its drag that cars ahead spare the car; 0 in clear air", Formerly(0)]
    broken: Annotated[int, "i1",
        "The sum of the parts lost in crashes: 1 the front, 2 the rear, 4 the wheels; 0 after a"
        " reset, but for a Grand Prix's wings", EVERY_CAR, Formerly(0)]
    wheel_speed_front_left_mps: Annotated[float, "f4",
        "The front left wheel's spin times its radius", Formerly("wheel_speed_front_mps")]
    wheel_speed_front_right_mps: Annotated[float, "f4",
        "The front right wheel's spin times its radius", Formerly("wheel_speed_front_mps")]
    wheel_speed_rear_left_mps: Annotated[float, "f4",
        "The rear left wheel's spin times its radius", Formerly("wheel_speed_rear_mps")]
    wheel_speed_rear_right_mps: Annotated[float, "f4",
        "The rear right wheel's spin times its radius", Formerly("wheel_speed_rear_mps")]
    slip_ratio_front_left: Annotated[float, "f4",
        "The front left tyre's own slip ratio", Formerly("slip_ratio_front")]
    slip_ratio_front_right: Annotated[float, "f4",
        "The front right tyre's own slip ratio", Formerly("slip_ratio_front")]
    slip_ratio_rear_left: Annotated[float, "f4",
        "The rear left tyre's own slip ratio", Formerly("slip_ratio_rear")]
    slip_ratio_rear_right: Annotated[float, "f4",
        "The rear right tyre's own slip ratio", Formerly("slip_ratio_rear")]
    slip_angle_front_left_rad: Annotated[float, "f4",
        "The front left tyre's own slip angle", Formerly("slip_angle_front_rad")]
    slip_angle_front_right_rad: Annotated[float, "f4",
        "The front right tyre's own slip angle", Formerly("slip_angle_front_rad")]
    slip_angle_rear_left_rad: Annotated[float, "f4",
        "The rear left tyre's own slip angle", Formerly("slip_angle_rear_rad")]
    slip_angle_rear_right_rad: Annotated[float, "f4",
        "The rear right tyre's own slip angle", Formerly("slip_angle_rear_rad")]
    fx_front_left_n: Annotated[float, "f4",
        "The front left tyre's force along its wheel", Formerly(0)]
    fx_front_right_n: Annotated[float, "f4",
        "The front right tyre's force along its wheel", Formerly(0)]
    fx_rear_left_n: Annotated[float, "f4",
        "The rear left tyre's force along its wheel", Formerly(0)]
    fx_rear_right_n: Annotated[float, "f4",
        "The rear right tyre's force along its wheel", Formerly(0)]
    fy_front_left_n: Annotated[float, "f4",
        "The front left tyre's force across its wheel", Formerly(0)]
    fy_front_right_n: Annotated[float, "f4",
        "The front right tyre's force across its wheel", Formerly(0)]
    fy_rear_left_n: Annotated[float, "f4",
        "The rear left tyre's force across its wheel", Formerly(0)]
    fy_rear_right_n: Annotated[float, "f4",
        "The rear right tyre's force across its wheel", Formerly(0)]
    brake_temp_front_left_c: Annotated[float, "f4",
        "Temperature of the front left disc", Formerly("brake_temp_front_c")]
    brake_temp_front_right_c: Annotated[float, "f4",
        "Temperature of the front right disc", Formerly("brake_temp_front_c")]
    brake_temp_rear_left_c: Annotated[float, "f4",
        "Temperature of the rear left disc", Formerly("brake_temp_rear_c")]
    brake_temp_rear_right_c: Annotated[float, "f4",
        "Temperature of the rear right disc", Formerly("brake_temp_rear_c")]
    brake_front_left: Annotated[float, "f8",
        "Input: what is added to the brake pedal at the front left wheel, from 0 to 1", Formerly(0)]
    brake_front_right: Annotated[float, "f8",
        "Input: what is added to the brake pedal at the front right wheel, from 0 to 1",
        Formerly(0)]
    brake_rear_left: Annotated[float, "f8",
        "Input: what is added to the brake pedal at the rear left wheel, from 0 to 1", Formerly(0)]
    brake_rear_right: Annotated[float, "f8",
        "Input: what is added to the brake pedal at the rear right wheel, from 0 to 1", Formerly(0)]
    motor_front_left: Annotated[float, "f8",
        "Input: what is added to the throttle at the front left wheel's motor, from −1 to 1",
        Formerly(0)]
    motor_front_right: Annotated[float, "f8",
        "Input: what is added to the throttle at the front right wheel's motor, from −1 to 1",
        Formerly(0)]
    motor_rear_left: Annotated[float, "f8",
        "Input: what is added to the throttle at the rear left wheel's motor, from −1 to 1",
        Formerly(0)]
    motor_rear_right: Annotated[float, "f8",
        "Input: what is added to the throttle at the rear right wheel's motor, from −1 to 1",
        Formerly(0)]
    road_wheel_rad: Annotated[float, "f4",
        "The angle that the steering has reached: steer_rad, after any lag", Formerly("steer_rad")]
    cones_hit: Annotated[int, "i4",
        "How many cones the car has felled since the lap began", EVERY_CAR, Formerly(0)]
    fallen_cone: Annotated[int, "i4",
        "The cone that any car fells on this tick, counted from 1 along the x axis; usually 0",
        Formerly(0)]
    sound: Annotated[int, "i1",
        "The number in its protocol, from 1, of the sound that a study's trial starts; usually 0",
        Formerly(0)]
    step: Annotated[int, "i4",
        "The step that a study's block has reached, from 1; 0 in a block of laps", Formerly(0)]
    autopilot: Annotated[int, "i1",
        "Input: 1 while a study has handed the car to the autopilot, whose controls are then"
        " recorded", Formerly(0)]
    cruise_mps: Annotated[float, "f8",
        "Input: the speed that a study sets for the car's autopilot; 0 for none", Formerly(0)]
    lead_order_mps: Annotated[float, "f8",
        "Input: the speed that a study sets for its lead car, which answers in 0.5 s", Formerly(0)]
    lead_speed_mps: Annotated[float, "f4",
        "Speed of the nearest car ahead in the same lane; 0 with none", Formerly(0)]
    gap_m: Annotated[float, "f4",
        "Distance along the road to that car, from bumper to bumper; at most 999, as with none",
        Formerly(FURTHEST_GAP_M)]
    headway_s: Annotated[float, "f4",
        "That gap over the driver's speed, which is also called the time gap; at most 99, as with"
        " no car ahead", Formerly(LONGEST_HEADWAY_S)]
    time_to_collision_s: Annotated[float, "f4",
        "That gap over the speed at which it closes; at most 99, as when it is not closing",
        Formerly(LONGEST_HEADWAY_S)]
    clutch: Annotated[float, "f8",
        "Input: the clutch pedal, from 0 (released) to 1 (pressed), before any aid", Formerly(0)]
    handbrake: Annotated[float, "f8",
        "Input: the handbrake, from 0 (released) to 1 (pulled)", Formerly(0)]
    gear_lever: Annotated[int, "i1",
        "Input: the gear in which a manual car's lever is held; 0 is neutral, and −1 reverse",
        Formerly(0)]
    starter: Annotated[int, "i1",
        "Input: 1 while the starter's button asks for a stalled engine to be started", Formerly(0)]
    grinding: Annotated[int, "i1",
        "1 while a manual gearbox refuses the gear that is asked for", Formerly(0)]
    engine_stalled: Annotated[int, "i1",
        "1 while a manual car's engine turns too slowly to fire", Formerly(0)]
    cranking: Annotated[int, "i1",
        "1 while the starter turns a stalled engine", Formerly(0)]
    clutch_torque_nm: Annotated[float, "f4",
        "Torque that a manual car's clutch passes to its gearbox; 0 in an automatic", Formerly(0)]
    clutch_heat_w: Annotated[float, "f4",
        "Power that a manual car's slipping clutch turns into heat; 0 in an automatic", Formerly(0)]
    compression_front_left_m: Annotated[float, "f4",
        "How far the front left wheel has risen towards the body, from where it rests",
        Formerly(0)]
    compression_front_right_m: Annotated[float, "f4",
        "How far the front right wheel has risen towards the body, from where it rests",
        Formerly(0)]
    compression_rear_left_m: Annotated[float, "f4",
        "How far the rear left wheel has risen towards the body, from where it rests",
        Formerly(0)]
    compression_rear_right_m: Annotated[float, "f4",
        "How far the rear right wheel has risen towards the body, from where it rests",
        Formerly(0)]
    rain: Annotated[float, "f4",
        "How hard it rains, from 0 to 1", Formerly(0)]
    wetness: Annotated[float, "f4",
        "Water on the road under the car, from 0 to 1; steady rain holds it at the rain's figure",
        EVERY_CAR, Formerly(0)]
    wetness_line: Annotated[float, "f4",
        "Wetness of the racing line, level with the car", Formerly(0)]
    wetness_off_line: Annotated[float, "f4",
        "Wetness of the rest of the road, level with the car", Formerly(0)]
    wind_east_mps: Annotated[float, "f4",
        "The air's velocity along the track's x axis, with its gusts", Formerly(0)]
    wind_north_mps: Annotated[float, "f4",
        "The air's velocity along the track's y axis, with its gusts", Formerly(0)]
    dirty_air: Annotated[float, "f4",
        "The share of its downforce that a wake takes from the car in a Grand Prix", Formerly(0)]
    damage_front_wing: Annotated[float, "f4",
        "The share of the front wing that is lost in a Grand Prix", Formerly(0)]
    damage_rear_wing: Annotated[float, "f4",
        "The share of the rear wing that is lost in a Grand Prix", Formerly(0)]
    damage_front_left: Annotated[float, "f4",
        "How far the front left corner is bent in a Grand Prix, from 0 to 1", Formerly(0)]
    damage_front_right: Annotated[float, "f4",
        "How far the front right corner is bent in a Grand Prix, from 0 to 1", Formerly(0)]
    damage_rear_left: Annotated[float, "f4",
        "How far the rear left corner is bent in a Grand Prix, from 0 to 1", Formerly(0)]
    damage_rear_right: Annotated[float, "f4",
        "How far the rear right corner is bent in a Grand Prix, from 0 to 1", Formerly(0)]
    fuel_kg: Annotated[float, "f8",
        "Fuel in the tank, which is carried on top of the car's mass", Formerly(0)]
    tyre_compound: Annotated[int, "i1",
        "The tyres: 1 soft, 2 medium, 3 hard, 4 intermediate, 5 wet, or 0 if the car lists none",
        EVERY_CAR, Formerly(0)]
    tyre_grip: Annotated[float, "f4",
        "The weaker axle's grip after heat, wear and water; 1 on the car's own fresh, dry tyres",
        Formerly(1)]
    tyre_temp_front_left_c: Annotated[float, "f4",
        "Temperature of the front left tyre's surface", Formerly(0)]
    tyre_temp_front_right_c: Annotated[float, "f4",
        "Temperature of the front right tyre's surface", Formerly(0)]
    tyre_temp_rear_left_c: Annotated[float, "f4",
        "Temperature of the rear left tyre's surface", Formerly(0)]
    tyre_temp_rear_right_c: Annotated[float, "f4",
        "Temperature of the rear right tyre's surface", Formerly(0)]
    tyre_core_temp_front_left_c: Annotated[float, "f4",
        "Temperature of the front left tyre's core", Formerly(0)]
    tyre_core_temp_front_right_c: Annotated[float, "f4",
        "Temperature of the front right tyre's core", Formerly(0)]
    tyre_core_temp_rear_left_c: Annotated[float, "f4",
        "Temperature of the rear left tyre's core", Formerly(0)]
    tyre_core_temp_rear_right_c: Annotated[float, "f4",
        "Temperature of the rear right tyre's core", Formerly(0)]
    tyre_wear_front_left: Annotated[float, "f4",
        "The front left tyre's wear, from 0 (new) to 1 (worn out)", Formerly(0)]
    tyre_wear_front_right: Annotated[float, "f4",
        "The front right tyre's wear, from 0 (new) to 1 (worn out)", Formerly(0)]
    tyre_wear_rear_left: Annotated[float, "f4",
        "The rear left tyre's wear, from 0 (new) to 1 (worn out)", Formerly(0)]
    tyre_wear_rear_right: Annotated[float, "f4",
        "The rear right tyre's wear, from 0 (new) to 1 (worn out)", Formerly(0)]
    flat_spot_front_left: Annotated[float, "f4",
        "The front left tyre's flat spot, from 0 (none) to 1", Formerly(0)]
    flat_spot_front_right: Annotated[float, "f4",
        "The front right tyre's flat spot, from 0 (none) to 1", Formerly(0)]
    flat_spot_rear_left: Annotated[float, "f4",
        "The rear left tyre's flat spot, from 0 (none) to 1", Formerly(0)]
    flat_spot_rear_right: Annotated[float, "f4",
        "The rear right tyre's flat spot, from 0 (none) to 1", Formerly(0)]
    head_x_m: Annotated[float, "f4",
        "How far a headset is ahead of its centred place; 0 without one", Formerly(0)]
    head_y_m: Annotated[float, "f4",
        "How far it is to the left", Formerly(0)]
    head_z_m: Annotated[float, "f4",
        "How far it is above", Formerly(0)]
    head_yaw_rad: Annotated[float, "f4",
        "How far it is turned to the left", Formerly(0)]
    head_pitch_rad: Annotated[float, "f4",
        "How far it is tipped down", Formerly(0)]
    head_roll_rad: Annotated[float, "f4",
        "How far its left side is raised", Formerly(0)]
    in_pit_lane: Annotated[int, "i1",
        "1 while the car is behind the pit wall", EVERY_CAR, Formerly(0)]
    pit_stops: Annotated[int, "i2",
        "How many stops the car has made", EVERY_CAR, Formerly(0)]
    pit_service_s: Annotated[float, "f4",
        "For how much longer the crew will work on the car; else 0", EVERY_CAR, Formerly(0)]
    pit_buttons: Annotated[int, "i1",
        "Input: on the tick of a press, the sum of 1 box, 2 tyres, 4 fuel and 8 repair",
        Formerly(0)]
    pit_limiter: Annotated[int, "i1",
        "1 while the pit limiter holds a person's speed", Formerly(0)]
    pit_called: Annotated[int, "i1",
        "1 while the crew expects the car at the next entry", Formerly(0)]
    pit_lap: Annotated[int, "i2",
        "The lap after which the plan or the crew suggests a stop; 0 for none", Formerly(0)]
    pit_compound: Annotated[int, "i1",
        "The tyres that are ready, as in tyre_compound; −1 for no change", Formerly(0)]
    pit_fuel_kg: Annotated[float, "f4",
        "The fuel that is ready", Formerly(0)]
    pit_repair: Annotated[int, "i1",
        "1 if the next stop will mend damage", Formerly(0)]
    pit_entry_m: Annotated[float, "f4",
        "Distance to the pit entry; 0 on the way in", Formerly(0)]
    pit_box_m: Annotated[float, "f4",
        "Distance to the car's box, in the lane and before its stop; else 0", Formerly(0)]
    vsc: Annotated[int, "i1",
        "The virtual safety car: 0 none, 1 out, 2 ending", Formerly(0)]
    vsc_delta_s: Annotated[float, "f4",
        "Time in hand under it, which must stay positive; else 0", Formerly(0)]
    # fmt: on


def _hints(declaration: type) -> dict[str, Any]:
    return typing.get_type_hints(declaration, include_extras=True)


def marked(mark: object) -> tuple[str, ...]:
    return tuple(name for name, hint in _hints(Row).items() if mark in hint.__metadata__)


if TYPE_CHECKING:
    _OfEveryCar = Row
else:
    _shared = {name: hint for name, hint in _hints(Row).items() if EVERY_CAR in hint.__metadata__}
    _OfEveryCar = type("_OfEveryCar", (), {"__annotations__": _shared})


class CarSample(_OfEveryCar):
    """Any car, on every tenth tick: the channels that are marked `EVERY_CAR`, and these."""

    car: Annotated[int, "i1", "The car's number; 0 is the driver's"]
    best_lap_s: Annotated[float, "f4", "Its best valid lap; 0 until there is one"]
    finish_s: Annotated[float, "f8", "When it finished its last lap; 0 until then"]


_UNITS = {
    "s": "s", "us": "µs", "m": "m", "mps": "m/s", "mps2": "m/s²", "rad": "rad", "radps": "rad/s",
    "rpm": "rpm", "n": "N", "nm": "N·m", "c": "°C", "j": "J", "w": "W", "kg": "kg",
}  # fmt: skip


def unit_of(channel: str) -> str:
    return _UNITS.get(channel.rpartition("_")[2], "")


def meanings(declaration: type) -> dict[str, str]:
    return {name: hint.__metadata__[1] for name, hint in _hints(declaration).items()}


@functools.cache
def stand_ins() -> dict[str, str | float]:
    marks = ((name, mark) for name, hint in _hints(Row).items() for mark in hint.__metadata__)
    return {name: mark.source for name, mark in marks if isinstance(mark, Formerly)}
