"""Everything that a tick reads and changes."""

from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.base.records import Floats, Records, zeros
from rig.world.pit_state import Pits, PitState, SafetyCar, UnderCaution, no_pits
from rig.world.ride import AxleRide, Shape
from rig.world.weather import Weather
from track.racing_line import LineStation
from track.scenery.cones import Cone
from track.scenery.solids import Solid, Solids
from track.stations import RoadStation
from track.terrain import Patch, SurfaceGrip, Terrain
from vehicle.condition import CarCondition
from vehicle.model import Model
from vehicle.road_contact import RoadContact
from vehicle.state import Controls, Readings, State


class Inputs:
    """What the world is told on a tick. All of it is recorded."""

    steer_rad: float
    throttle: float
    brake: float
    paddle: int
    reverse: bool
    reset: bool
    stalled: bool
    drs_button: bool
    brake_bias_shift: float
    traction_control_shift: float
    brake_front_left: float
    brake_front_right: float
    brake_rear_left: float
    brake_rear_right: float
    motor_front_left: float
    motor_front_right: float
    motor_rear_left: float
    motor_rear_right: float
    clutch: float
    handbrake: float
    gear_lever: int
    starter: bool
    grip_loss_front: float
    grip_loss_rear: float
    rival_order: int
    lead_order_mps: float
    autopilot: bool
    cruise_mps: float
    pit_buttons: int
    # Notes for the recording, which change nothing in the world
    audio_on: bool
    audio_faults: int
    force_nm: float
    late_us: float
    clock_s: float
    resumed: bool
    stimulus: bool
    response: bool
    event: int
    step: int
    sound: int
    head_x_m: float
    head_y_m: float
    head_z_m: float
    head_yaw_rad: float
    head_pitch_rad: float
    head_roll_rad: float


class RivalOrder(IntEnum):
    """What a study tells the first rival. Under most orders it keeps station on the driver."""

    NONE = 0  # it races
    LEAD = 1  # about a second ahead
    BRAKE = 2  # hard, for as long as the order stands
    ALONGSIDE_LEFT = 3
    ALONGSIDE_RIGHT = 4
    FOLLOW = 5  # about a second behind
    PACE = 6  # in its lane at `lead_order_mps`, whatever the driver does


class Timing:
    lap: int  # 0 until it crosses the start line, and again past an open road's finish
    laps_done: int
    started_s: float
    covered_m: float  # how far round the car has come without missing any part
    valid: bool
    sector_ends_s: tuple[float, float]  # from the start of the lap
    last_lap_s: float
    best_lap_s: float
    progress_m: float  # from the start line, over all laps
    finish_s: float
    cones_hit: int  # since the lap began
    start_m: float  # where an open road's clock starts: 0, or sooner for a car further down a grid
    is_past_finish: bool  # of an open road, until it is back at the start


class Damage(IntEnum):
    NONE = 0
    STOPPING = 1
    ROLLED = 2


class Broken(IntEnum):
    """The parts that a crash has torn off. What they cost is in `CarDamage`."""

    FRONT = 1
    REAR = 2
    WHEELS = 4


class Crash:
    damage: int
    roll_rad: float
    impacts: int
    since_impact_ticks: int
    impact_mps: float
    bearing_rad: float
    material: int
    scrape_mps: float
    broken: int  # the sum of its `Broken` parts
    ghost_ticks: int  # after a reset, other cars pass through it


class CarDamage:
    """What stays broken until a pit stop. Each part runs from 0, when whole, to 1."""

    counts: bool  # only in a Grand Prix
    wings: Annotated[Floats, "(2,)f8"]  # the front, then the rear
    corners: Annotated[Floats, "(4,)f8"]  # in the order of the wheels
    wing_shares: Annotated[Floats, "(2,2)f8"]  # [wing, axle], of that axle's downforce


class Habits:
    """What makes one simulated rival unlike another. The autopilot's are all 0."""

    seed: int
    error_share: float  # of the corners at which it makes a small mistake
    launch_s: float  # for which its start is clumsy
    defends: bool
    # From −1 for a strength to 1 for a weakness
    in_corners: float
    on_brakes: float
    on_throttle: float
    aggression: float  # the share of its chances to attack that it takes
    nerves: float  # how many times as often again it errs under full pressure


class Style(NamedTuple):
    """How a driver falls short of the autopilot, whose style is all 0."""

    cornering_lost: float  # shares of the grip that the autopilot would use
    braking_lost: float
    squeeze_s: float  # that it takes to open the throttle out of a slow corner
    looseness: float  # the share of the way from the racing line to the middle of the road


class Feel(NamedTuple):
    """What a driver feels of its car, as multiples of a fresh, dry one's at the same speed."""

    mass: float
    front_load: float
    front_friction: float
    rear_friction: float
    grip: float  # the acceleration that it counts on


class PlanChoice:
    """A driver's place in the table of `rig.drivers.speed_plan`."""

    is_adapted: bool
    case: int
    to_less_grip: float  # shares of the way to the next cases
    to_more_braking: float


class Tactics:
    """Sides are +1 for the left and −1 for the right."""

    wanted_side: int
    wanted_lane_m: float
    passing_side: int
    passing_s: float  # how long it has been trying; negative while it waits to try again
    defending_side: int
    defended_corner: int
    is_held_up: bool
    attacked_corner: int  # into which it means to out-brake the car ahead
    headway_s: float
    pressure: float  # from 0 to 1, as another car stays close behind
    corner: int  # the next, for which it has drawn its luck
    is_bold: bool  # there
    blunder: int  # there
    past_apex_blunder: int  # at the corner before
    blunders: int  # so far
    apex_m: float  # its progress at the corner before
    lock_up_s: float
    queueing_s: float  # until it counts as stopped of its own accord


class Traffic(NamedTuple):
    """What the other cars leave a driver."""

    most_mps2: float
    pace_share: float
    low_m: float  # the bounds of its `lane_m`
    high_m: float
    wish_m: float
    verge_share: float  # of the verges, that it may use


class Mistake(NamedTuple):
    """What a mistake does to a driver's course and throttle."""

    wide_m: float  # to the left of its course
    throttle_share: float
    over_braking: float  # a share of what its front tyres can take, by which it brakes too hard


class AutopilotState:
    """What a simulated driver remembers between decisions."""

    pace: float  # about the share of the autopilot's speed at which it takes a slow corner
    cruise_mps: float  # a set speed, or 0 for none
    habits: Habits
    style: Style
    feel: Feel
    plan: PlanChoice
    tactics: Tactics
    line_station: int
    line_m: float
    left_of_line_m: float
    side: float  # 0 on the racing line, 1 in the left lane and −1 in the right
    lane_m: float  # how far to the left of that it means to be
    traction_control_shift: float
    best_progress_m: float
    waiting_s: float  # since it last made progress
    wants_reset: bool
    traffic: Traffic
    mistake: Mistake
    controls: Controls


class Seen:
    """What other drivers see of a car, along and across the racing line."""

    speed_mps: float
    least_mps: float  # to which it can be expected to slow
    pace: float  # its driver's, in its present form and on its present tyres
    half_length_m: float
    half_width_m: float
    soon_left_m: float  # where it will be in half a second
    is_hazard: bool  # stopped or spinning, on the road or beside it


class CarAhead:
    """The nearest car ahead in the driver's lane."""

    is_seen: bool
    gap_m: float
    speed_mps: float


class Flag(IntEnum):
    NONE = 0
    YELLOW = 1
    BLUE = 2
    CHEQUERED = 3


class RaceStatus:
    release_tick: int  # it is held on the grid until then
    is_staged: bool  # it waits at an open road's start, until its driver sets off
    grid_m: tuple[float, float]  # its place on the grid, along the road and to the left
    jumped_start: bool
    back_on_track_tick: int  # an excursion that begins before then is part of the last
    excursions: int
    penalty_s: float
    flag: int
    ahead_s: float  # orders the field: how far it has come, as a time, less its penalties
    position: int
    behind_s: float  # the leader


class Ride:
    """How the body follows the road."""

    shape: Shape
    lift_tan: float  # the slope of an overpass that the car does not feel
    front: AxleRide
    rear: AxleRide


class Driver(IntEnum):
    INPUTS = 0  # a person, a script or an external controller
    AUTOPILOT = 1


class Entrant:
    model: int  # an index into the world's models
    driver: int
    is_handed_over: bool  # by the inputs, to the autopilot
    state: State
    next_state: State  # after this tick's step
    controls: Controls
    held_controls: Controls  # which act in their place while it is on the grid or wrecked
    condition: CarCondition
    readings: Readings
    was_reset: bool
    jumps: int
    station: int
    distance_m: float
    left_m: float
    height_m: float
    overpass_m: float  # tells the branches of a crossing apart
    road: RoadContact
    ride: Ride
    surface_front: int  # under the middle of the axle
    surface_rear: int
    wheel_surfaces: tuple[int, int, int, int]
    timing: Timing
    crash: Crash
    damage: CarDamage
    wetness: float  # of the road under it
    dirty_air: float  # the share of its downforce that a wake takes
    most_over_edge_m: float  # that its side has been over an edge or a cone, since it was set
    pilot: AutopilotState
    seen: Seen
    ahead: CarAhead
    standing: RaceStatus
    pit: PitState
    caution: UnderCaution


class Rules:
    tick: int  # the next to be made
    last_tick: int
    green_tick: int  # the lights go out
    laps: int  # 0 for no limit
    wait_for_field: bool  # go on until the rivals have finished too
    has_stewards: bool  # penalties, blue flags and the chequered flag
    flag_is_out: bool  # the leader has finished
    lap_scale: float  # the field's lap over the ideal one
    over: bool
    stop_progress_m: float  # `advance` returns once the driver is this far on
    kerbs_are_road: bool
    fallen_cone: int  # the number of the one that falls on this tick, or 0
    sector_ends_m: tuple[float, float]
    has_dirty_air: bool
    weather: Weather
    safety_car: SafetyCar


class LaneStation:
    """The two lanes beside a station of the racing line: first the left, then the right."""

    left_m: tuple[float, float]
    slope: tuple[float, float]
    curvature_per_m: tuple[float, float]
    verge_m: tuple[float, float]  # beyond each edge, that a car may use to get by a stopped one
    corner: int  # counts up at each apex
    inside: int  # the side to which the next corner turns
    to_apex_m: float


class Lanes(NamedTuple):
    """What cars need in order to race. A car alone has at most the racing line's shares."""

    stations: Records[LaneStation]
    planned_mps: Floats  # [model, lane, station]
    ideal_s: Floats  # the ideal lap's time at each station of the road, and at its end
    squared_shares: Floats  # float32, of planned speeds: [model, course, station, case]


def no_lanes() -> Lanes:
    no_shares = np.zeros((0, 0, 0, 0), np.float32)
    return Lanes(zeros(LaneStation, 0), np.zeros((0, 2, 0)), np.zeros(0), no_shares)


class World(NamedTuple):
    rules: Records[Rules]  # just one
    models: Records[Model]
    kinds: NDArray[np.int64]  # which compilation of the step each model needs
    cars: Records[Entrant]  # the driver's is the first
    terrain: Terrain
    line: Records[LineStation]
    planned_mps: Floats  # for each model, at each station of the line
    lanes: Lanes
    solids: Solids
    cones: Records[Cone]
    pits: Pits


def empty_world() -> World:
    """Returns a world with no road, and no model for its car. The tick can be compiled for it."""
    none, rules = np.zeros(0, np.int32), zeros(Rules, 1)
    rules[0].last_tick, rules[0].stop_progress_m = -1, np.inf
    return World(
        rules=rules,
        models=zeros(Model, 0),
        kinds=np.zeros(0, np.int64),
        cars=zeros(Entrant, 1),
        terrain=Terrain(zeros(RoadStation, 0), zeros(SurfaceGrip, 0), zeros(Patch, 0), True, True),
        line=zeros(LineStation, 0),
        planned_mps=np.zeros((1, 0)),
        lanes=no_lanes(),
        solids=Solids(zeros(Solid, 0), none, none),
        cones=zeros(Cone, 0),
        pits=no_pits(),
    )
