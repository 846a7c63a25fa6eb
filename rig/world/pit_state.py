"""What a tick keeps of the pit lane, of each car's stops, and of the virtual safety car."""

from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from rig.base.records import Floats, Records, zeros
from track.racing_line import LineStation

MOST_STINTS = 16  # of a plan
HORIZON_LAPS = 80  # over which a crew plans
KEEP_TYRES = -1  # in place of a compound's number


class PitButton(IntEnum):
    """The bits of `Inputs.pit_buttons`."""

    BOX = 1
    TYRES = 2
    FUEL = 4
    REPAIR = 8


class Refuel(IntEnum):
    AS_NEEDED = 0
    FULL = 1
    NONE = 2


class Service:
    """What a crew does at a stop."""

    compound: int
    fuel_kg: float
    repairs: bool


class StopAdvice:
    """A car's next stop, as its plan or its crew has it."""

    lap: int  # at whose end it comes in; 0 for no stop
    service: Service


class PitChoices:
    """Where the driver has overruled the advice, until the next stop."""

    call: int  # 1 to come in, −1 to stay out, and 0 as advised
    has_chosen_tyres: bool
    compound: int
    refuel: int
    overrules_repairs: bool


class Crew:
    """What is fixed about a car's stops."""

    box_m: float  # from the lane's entry
    box_left_m: float
    tyre_change_s: float
    tank_kg: float
    chooses: bool  # when to stop, where there is no plan
    # Its errors of judgement, as shares, which are why crews differ
    wear_error: float
    wetness_error: float
    liking_for_life: float  # the grip that it would give for a tyre that lasts twice as long
    stints: int  # of its plan; 0 with none
    compounds: Annotated[Floats, f"({MOST_STINTS},)i8"]
    last_laps: Annotated[Floats, f"({MOST_STINTS},)i8"]


class PitState:
    crew: Crew
    advice: StopAdvice
    choices: PitChoices
    ready: Service
    is_called: bool
    next_lap: int  # which ends at the lane that it will next come to, or is in
    advised_for_lap: int
    is_on_asphalt: bool  # of the lane, or of the roads to and from it
    is_in_lane: bool  # behind the pit wall
    along_m: float  # from the lane's entry; negative on the way to it
    to_entry_m: float
    was_expected: bool  # as it came in
    is_served: bool  # since it came in
    has_sped: bool  # and been penalised for it
    service_s: float  # that is left
    held_s: float  # by other cars in the lane
    stops: int
    tyre_changes: int
    tyres_fitted_lap: int
    tyres_fitted_m: float  # its progress then
    spared_m: float  # of the distance since, by which water has made it gentler than dry running
    lap_work_j_per_m2: float  # of its worst tyre in the dry, as the crew last measured it
    filled_kg: float  # all the fuel that it has been given
    # The limiter, which works the pedals over the driver's feet
    is_limited: bool
    most_throttle: float
    least_brake: float
    least_clutch: float
    # The autopilot's way through
    is_on_route: bool
    route_station: int
    aside_m: float  # to the left of the route, where it means to be


class PitLayout:
    """The lane. Each distance but the first is along the road from its entry."""

    entry_m: float
    approach_m: float  # negative: where the route leaves the racing line
    wall_m: tuple[float, float]
    limit_m: tuple[float, float]
    exit_m: float
    merged_m: float  # where the route is the racing line again
    limit_mps: float
    passing_loss_s: float  # roughly, of a stop that takes no time
    lap_s: float
    # Room for a crew's sums, by the laps from now
    wetness: Annotated[Floats, f"({HORIZON_LAPS},)f8"]
    onward_s: Annotated[Floats, f"({HORIZON_LAPS + 1},)f8"]
    onward_compound: Annotated[Floats, f"({HORIZON_LAPS + 1},)i8"]


class Pits(NamedTuple):
    """All are empty in a world without stops."""

    layout: Records[PitLayout]  # just one
    route: Records[LineStation]  # a whole lap, by way of the fast lane
    planned_mps: Floats  # [model, station], before the speed limit
    squared_shares: Floats  # float32, of those: [model, station, case]


def no_pits() -> Pits:
    no_shares = np.zeros((0, 0, 0), np.float32)
    return Pits(zeros(PitLayout, 0), zeros(LineStation, 0), np.zeros((0, 0)), no_shares)


class VscPhase(IntEnum):
    NONE = 0
    OUT = 1
    ENDING = 2


class SafetyCar:
    is_on_call: bool
    caution: int
    began_tick: int
    ends_tick: int  # unless a car is still stopped


class UnderCaution:
    """One car's part in a virtual safety car."""

    stopped_s: float
    is_cleared: bool  # by the marshals, until it gets going
    delta_s: float  # by which it is slower than it must be
    ideal_s: float  # the ideal lap's time to where it was last seen
    leads_driver: bool  # so the driver may not pass it
