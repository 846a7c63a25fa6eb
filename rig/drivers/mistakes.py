"""A simulated rival's form and its mistakes. Its seed draws them, corner by corner."""

from enum import IntEnum

import numpy as np

from rig.base.jit import clamp, inline
from rig.drivers.lane_keeping import DECISION_S, cornering_of
from rig.drivers.style import no_mistake, style_at
from rig.world.state import Entrant, Lanes, Mistake, Rules, Style
from vehicle.units import STEP_S

_CLUMSY_LAUNCH_SHARE, _HESITANT_THROTTLE = 0.75, 0.2
_WIDE_M, _OFF_LINE_GRIP, _HESITATES_FOR_M = 2.5, 0.8, 45.0
_USUAL_RUN_M = 450.0  # from one apex to the next
_LOCK_UP_S, _LOCK_UP_EXCESS = 0.35, 0.5
_LOCKS_UNDER_MPS = 42.0  # as the downforce fades
_FORM, _FORM_LAPS = 0.012, 3  # its pace strays this far, and moves to a new level in so many laps
_PUSH, _MOST_BRAKING = 0.3, 1.05  # more braking in an attack; and its most, over the autopilot's


class Blunder(IntEnum):
    NONE = 0
    LATE_THROTTLE = 1
    MISSED_APEX = 2  # and so a late throttle
    LOCK_UP = 3  # and so both of those


@inline
def draw_luck(car: Entrant, lanes: Lanes) -> None:
    """Decides, as each apex goes by, whether a driver will be bold at the next, and will err."""
    habits, tactics = car.pilot.habits, car.pilot.tactics
    corner = lanes.stations[car.pilot.line_station].corner
    if corner == tactics.corner:
        return
    tactics.corner, tactics.apex_m, tactics.lock_up_s = corner, car.timing.progress_m, 0.0
    tactics.past_apex_blunder, tactics.attacked_corner = tactics.blunder, -1
    draw = 4 * (1000 * car.timing.lap + corner)
    tactics.is_bold = _chance(habits.seed, draw) < habits.aggression or not habits.seed
    tactics.blunder = Blunder.NONE.value
    # Most mistakes are made at the end of a long straight.
    risk = clamp(lanes.stations[car.pilot.line_station].to_apex_m / _USUAL_RUN_M, 0.2, 1.6)
    risk *= habits.error_share * (1 + habits.nerves * tactics.pressure)
    if _chance(habits.seed, draw + 1) < risk:
        tactics.blunder = 1 + int(3 * _chance(habits.seed, draw + 2))
        tactics.blunders += 1


@inline
def mistake(car: Entrant, lanes: Lanes, rules: Rules) -> Mistake:
    """Returns any present mistake: a poor start, a lock-up, a missed apex or a late throttle."""
    tactics, here = car.pilot.tactics, lanes.stations[car.pilot.line_station]
    if (rules.tick - rules.green_tick) * STEP_S < car.pilot.habits.launch_s:
        return Mistake(0.0, _CLUMSY_LAUNCH_SHARE, 0.0)
    if tactics.blunder >= Blunder.MISSED_APEX.value and _is_within(car, lanes, 1.8):
        can_lock = tactics.blunder == Blunder.LOCK_UP.value and tactics.lock_up_s < _LOCK_UP_S
        is_braking = car.readings.ax_mps2 < -5 and car.seen.speed_mps < _LOCKS_UNDER_MPS
        if can_lock and is_braking and (tactics.lock_up_s or cornering_of(car) < 0.7):
            tactics.lock_up_s += DECISION_S
            return Mistake(-here.inside * _WIDE_M, 1.0, _LOCK_UP_EXCESS)
        return Mistake(-here.inside * _WIDE_M, 1.0, 0.0)
    if tactics.past_apex_blunder and car.timing.progress_m < tactics.apex_m + _HESITATES_FOR_M:
        return Mistake(0.0, _HESITANT_THROTTLE, 0.0)
    return no_mistake()


@inline
def is_erring(car: Entrant) -> bool:
    """Returns whether a driver can be seen to run wide, or to be slow out of a corner."""
    slip = car.pilot.mistake
    return slip.wide_m != 0 or slip.throttle_share == _HESITANT_THROTTLE


@inline
def _is_within(car: Entrant, lanes: Lanes, seconds: float) -> bool:
    return lanes.stations[car.pilot.line_station].to_apex_m < seconds * car.seen.speed_mps


@inline
def racing_style(car: Entrant, lanes: Lanes) -> Style:
    """Returns a driver's style in its present form. To attack, it brakes later than it likes."""
    pilot = car.pilot
    cornering_lost, braking_lost, squeeze_s, looseness = style_at(pilot.habits, form_of(car))
    if pilot.tactics.passing_side or pilot.tactics.attacked_corner == pilot.tactics.corner:
        braking_lost = 1 - min((1 - braking_lost) * (1 + _PUSH), _MOST_BRAKING)
        cornering_lost, squeeze_s = max(cornering_lost - 0.04, 0.0), 0.7 * squeeze_s
    if pilot.tactics.blunder >= Blunder.MISSED_APEX.value and _is_within(car, lanes, 4.0):
        cornering_lost = 1 - (1 - cornering_lost) * _OFF_LINE_GRIP  # where it has to turn tighter
    return Style(cornering_lost, braking_lost, squeeze_s, looseness)


@inline
def form_of(car: Entrant) -> float:
    """Returns a driver's pace on this lap. A rival has good spells and bad ones."""
    habits, pace = car.pilot.habits, car.pilot.pace
    if not habits.seed or pace == 1:
        return pace
    spell, lap = divmod(car.timing.lap + habits.seed % _FORM_LAPS, _FORM_LAPS)
    was, will_be = _chance(habits.seed, 4 * spell + 3), _chance(habits.seed, 4 * spell + 7)
    luck = was + (will_be - was) * lap / _FORM_LAPS
    return min(pace + _FORM * (2 * luck - 1), 1.0)


@inline
def _chance(seed: int, draw: int) -> float:
    """Returns a seed's numbered draw, from 0 to 1, by SplitMix64."""
    bits = np.uint64(seed) + np.uint64(draw) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(bits >> np.uint64(40)) * 2.0**-24
