"""When a car should stop, and for what: by its plan, or as its crew works it out.

A crew knows how fast its tyres and fuel have gone so far, and has a short forecast of rain. From
those it finds the quickest way to the flag, by dynamic programming over the laps that are left.
"""

import math
from typing import NamedTuple

from rig.base.jit import clamp, inline, subroutine
from rig.base.packing import load
from rig.base.records import Records
from rig.world.damage import FRONT, REAR, downforce_lost, repair_s
from rig.world.pit_state import HORIZON_LAPS, KEEP_TYRES, PitLayout, VscPhase
from rig.world.state import Driver, Entrant, Rules
from rig.world.weather import (
    CLEARED_BY_A_CAR,
    LAST_FILM,
    LINE_DRYING_S,
    WETTING_S,
    Weather,
    rain_at,
)
from vehicle.model import Model
from vehicle.parts.consumables import INTERMEDIATE, WET, Compound, compound_of
from vehicle.parts.tread import TyreCondition, tyre_grip_share
from vehicle.units import STEP_S
from vehicle.wear import compound_for, has_compound

# Shares of a lap's time, for all of each that is lost
_FOR_GRIP, _FOR_AN_AXLES_DOWNFORCE, _FOR_A_CORNER = 0.42, 0.15, 0.03
_FOR_RUNNING_ON_CANVAS = 1.0  # for each life that a tyre is past its end
_CHEAP_STOP_SHARE = 0.7  # of the usual loss, under a virtual safety car
_FOR_TRAFFIC_S = 3.0  # that a stop must gain, over what it loses on a clear road
_FORECAST_S = 200.0
_TOO_WET_SHARE = 0.08  # of a lap's time
_LEAST_EVIDENCE_LAPS = 0.4
_WATER_SPARES = 0.55  # of a lap's wear at a wetness of 1, as on road circuits
_FUEL_HOPE, _SPARE_FUEL_SHARE, SPARE_FUEL_LAPS = 1.04, 0.03, 0.3


class _Outlook(NamedTuple):
    """What a crew knows, as the car comes to the lane."""

    laps: int  # that are left after this one, within its horizon
    lap_s: float
    work_j_per_m2: float  # on its worst tyre, in a dry lap
    tank_laps: float


@subroutine
def advise(
    cars: Records[Entrant], index: int, model: Model, layout: PitLayout, rules: Rules, lap_m: float
) -> None:
    """Works out a car's next stop."""
    car = cars[index]
    pit, crew, advice = car.pit, car.pit.crew, car.pit.advice
    laps = _laps_left(cars, index, rules, lap_m)
    lap_kg = _lap_fuel_kg(car, lap_m)
    in_hand_kg = car.condition.fuel_kg - lap_kg * pit.to_entry_m / lap_m
    # The flag comes as far after the entry as the line does.
    to_go = laps + (1 - layout.entry_m / lap_m if 2 * layout.entry_m > lap_m else 0.0)
    short_kg = lap_kg * (to_go * (1 + _SPARE_FUEL_SHARE) + SPARE_FUEL_LAPS) - in_hand_kg
    advice.service.fuel_kg = short_kg if lap_kg * to_go > in_hand_kg else 0.0
    reserve_laps = (crew.box_m + 0.1 * lap_m) / lap_m
    fuel_laps = in_hand_kg / lap_kg - reserve_laps if advice.service.fuel_kg else math.inf

    _drop_plan_for_rain(car, model, rules.weather)
    advice.lap, advice.service.repairs = 0, True
    if crew.stints or not crew.chooses:
        _follow_plan(car, fuel_laps if crew.stints else math.inf)
    else:
        lap_s = layout.lap_s * rules.lap_scale
        tank_laps = crew.tank_kg / lap_kg if lap_kg else math.inf
        outlook = _Outlook(min(laps, HORIZON_LAPS), lap_s, _work(car, model, lap_m), tank_laps)
        _forecast(layout, rules, len(cars), outlook, crew.wetness_error)
        _plan_onward(car, model, layout, outlook)
        is_hopeful = fuel_laps > 2 and lap_kg * to_go < _FUEL_HOPE * in_hand_kg
        is_cheap = rules.safety_car.caution == VscPhase.OUT.value
        _choose(car, model, layout, outlook, math.inf if is_hopeful else fuel_laps, is_cheap)
    if laps <= 0 or rules.flag_is_out:
        advice.lap = 0


@inline
def note_water(car: Entrant, elapsed_s: float) -> None:
    """Counts the wear that water has spared a set of tyres."""
    car.pit.spared_m += _WATER_SPARES * car.wetness * car.state.body.vx_mps * elapsed_s


@inline
def _laps_left(cars: Records[Entrant], index: int, rules: Rules, lap_m: float) -> int:
    """Returns the laps after the next chance to stop. A lapped car has fewer."""
    if not rules.laps:
        return HORIZON_LAPS
    car, furthest_m = cars[index], -math.inf
    for other in range(len(cars)):
        furthest_m = max(furthest_m, cars[other].timing.progress_m)
    return rules.laps - car.pit.next_lap - int((furthest_m - car.timing.progress_m) / lap_m)


@inline
def _lap_fuel_kg(car: Entrant, lap_m: float) -> float:
    laps = car.timing.progress_m / lap_m
    return (
        (car.pit.filled_kg - car.condition.fuel_kg) / laps if laps > _LEAST_EVIDENCE_LAPS else 0.0
    )


@inline
def _worst_wear(car: Entrant) -> float:
    tyres = car.condition.tyres
    front = max(tyres.front_left.wear, tyres.front_right.wear)
    return max(front, tyres.rear_left.wear, tyres.rear_right.wear)


@inline
def _work(car: Entrant, model: Model, lap_m: float) -> float:
    """Returns a dry lap's sliding on the worst tyre. If a set is too new to tell, the last's."""
    pit, fitted = car.pit, compound_of(model.consumables, int(car.condition.compound))
    laps = (car.timing.progress_m - pit.tyres_fitted_m - pit.spared_m) / lap_m
    if laps > _LEAST_EVIDENCE_LAPS and 0 < _worst_wear(car) < 1:
        pit.lap_work_j_per_m2 = _worst_wear(car) / (laps * fitted.wear_m2_per_j)
    return pit.lap_work_j_per_m2 * (1 + pit.crew.wear_error)


@inline
def _drop_plan_for_rain(car: Entrant, model: Model, weather: Weather) -> None:
    """Stops suggesting a dry plan to a person once the road is wet. The autopilot keeps to it."""
    crew = car.pit.crew
    if crew.stints and crew.chooses and car.driver == Driver.INPUTS.value:
        is_dry_plan = True
        for stint in range(crew.stints):
            is_dry_plan &= crew.compounds[stint] < INTERMEDIATE
        if is_dry_plan and compound_for(model, weather.line_wetness) >= INTERMEDIATE:
            crew.stints = 0


@inline
def _follow_plan(car: Entrant, fuel_laps: float) -> None:
    """Advises the plan's next stop, or an earlier one for fuel alone."""
    pit, crew, advice = car.pit, car.pit.crew, car.pit.advice
    advice.service.compound = int(car.condition.compound)
    if pit.tyre_changes + 1 < crew.stints:
        advice.lap = crew.last_laps[pit.tyre_changes]
        advice.service.compound = crew.compounds[pit.tyre_changes + 1]
    if fuel_laps < 1 and not 0 < advice.lap <= pit.next_lap:
        advice.lap, advice.service.compound = pit.next_lap, KEEP_TYRES


@inline
def _forecast(layout: PitLayout, rules: Rules, cars: int, outlook: _Outlook, error: float) -> None:
    """Fills in the racing line's wetness on each lap. Rain goes on as the forecast leaves it."""
    weather, wetness = rules.weather, rules.weather.line_wetness
    wetted = 1 - math.exp(-outlook.lap_s / WETTING_S)
    dried = weather.drying_scale * (outlook.lap_s / LINE_DRYING_S + cars * CLEARED_BY_A_CAR)
    for lap in range(outlook.laps):
        rain = rain_at(weather, rules.tick * STEP_S + min((lap + 0.4) * outlook.lap_s, _FORECAST_S))
        after = max(wetness - (wetness - rain + LAST_FILM) * dried, rain)
        if rain > wetness:
            after = wetness + (rain - wetness) * wetted
        layout.wetness[lap] = min((wetness + after) / 2 * (1 + error), 1.0)
        wetness = after


@inline
def _lap_loss_s(compound: Compound, wear: float, wetness: float, lap_s: float) -> float:
    warm = TyreCondition(compound.best_temp_c, compound.best_temp_c, min(wear, 1.0), 0.0)
    share = _FOR_GRIP * (1 / tyre_grip_share(compound, warm, wetness) - 1)
    return lap_s * (share + _FOR_RUNNING_ON_CANVAS * max(wear - 1, 0.0))


@inline
def _as_judged(car: Entrant, model: Model, number: int) -> Compound:
    """Returns a compound, with the grip that this crew credits it with on a dry road."""
    compound, own = load(Compound, compound_of(model.consumables, number)), model.consumables.own
    life = own.wear_m2_per_j / compound.wear_m2_per_j if compound.wear_m2_per_j else 1.0
    grip = compound.grip * (1 + car.pit.crew.liking_for_life * math.log2(life))
    return Compound(compound.number, grip, *compound[2:])


@inline
def _stop_s(car: Entrant, layout: PitLayout) -> float:
    return layout.passing_loss_s + car.pit.crew.tyre_change_s + _FOR_TRAFFIC_S


@inline
def _plan_onward(car: Entrant, model: Model, layout: PitLayout, outlook: _Outlook) -> None:
    """Finds, for each lap, the best tyres to fit then, and the time lost from there to the flag."""
    laps, own = max(outlook.laps, 0), int(model.consumables.own.number)
    stop_s = _stop_s(car, layout)
    layout.onward_s[laps], layout.onward_compound[laps] = 0.0, int(car.condition.compound)
    for first in range(laps - 1, -1, -1):
        layout.onward_s[first] = math.inf
        for number in range(WET + 1):
            # Where nothing wears, the softest would always be best, and the race no contest.
            is_offered = number == own or number >= INTERMEDIATE or outlook.work_j_per_m2 > 0
            if not (has_compound(model, number) and is_offered):
                continue
            compound, lost_s, dry_laps = _as_judged(car, model, number), 0.0, 0.0
            lap_wear = outlook.work_j_per_m2 * compound.wear_m2_per_j
            for lap in range(first, first + int(clamp(outlook.tank_laps, 1.0, laps - first))):
                share = 1 - _WATER_SPARES * layout.wetness[lap]
                wear, dry_laps = (dry_laps + share / 2) * lap_wear, dry_laps + share
                lost_s += _lap_loss_s(compound, wear, layout.wetness[lap], outlook.lap_s)
                total_s = lost_s + (stop_s + layout.onward_s[lap + 1] if lap + 1 < laps else 0.0)
                if total_s < layout.onward_s[first]:
                    layout.onward_s[first], layout.onward_compound[first] = total_s, number


@inline
def _choose(
    car: Entrant,
    model: Model,
    layout: PitLayout,
    outlook: _Outlook,
    fuel_laps: float,
    is_cheap: bool,
) -> None:
    """Advises the best lap on which to give up the tyres and the damage that the car has now."""
    pit, advice, laps = car.pit, car.pit.advice, max(outlook.laps, 0)
    compound = _as_judged(car, model, int(car.condition.compound))
    lap_wear = outlook.work_j_per_m2 * compound.wear_m2_per_j
    damage_s, mending_s = _damage_s(car, outlook.lap_s), repair_s(car) - pit.crew.tyre_change_s
    stop_s = _stop_s(car, layout)
    best, best_s, lost_s, dry_laps = laps, math.inf, 0.0, 0.0
    for lap in range(int(clamp(fuel_laps, 0.0, laps)) + 1):
        total_s = lost_s
        if lap < laps:
            total_s += stop_s * (_CHEAP_STOP_SHARE if is_cheap and not lap else 1.0)
            total_s += layout.onward_s[lap] + clamp(mending_s, 0.0, damage_s * (laps - lap))
            share = 1 - _WATER_SPARES * layout.wetness[lap]
            wear, dry_laps = _worst_wear(car) + (dry_laps + share / 2) * lap_wear, dry_laps + share
            lost_s += _lap_loss_s(compound, wear, layout.wetness[lap], outlook.lap_s) + damage_s
        if total_s < best_s:
            best, best_s = lap, total_s
    if best < laps and _is_too_wet(car, model, layout, outlook):
        best = 0  # a lap's sure loss outweighs a guess at how long the next set must last
    advice.lap = max(pit.next_lap + best, 1) if best < laps else 0
    # For a stop that it does not advise, it has the tyres that would be best at once.
    lap = best if best < laps else 0
    advice.service.compound = layout.onward_compound[lap]
    advice.service.repairs = mending_s <= damage_s * (laps - lap)


@inline
def _is_too_wet(car: Entrant, model: Model, layout: PitLayout, outlook: _Outlook) -> bool:
    """Says whether a car on slicks would be far quicker on the treaded tyres that are due next."""
    fitted, due, wetness = int(car.condition.compound), layout.onward_compound[0], layout.wetness[0]
    gain_s = _lap_loss_s(_as_judged(car, model, fitted), 0.0, wetness, outlook.lap_s)
    gain_s -= _lap_loss_s(_as_judged(car, model, due), 0.0, wetness, outlook.lap_s)
    return fitted < INTERMEDIATE <= due and gain_s > _TOO_WET_SHARE * outlook.lap_s


@inline
def _damage_s(car: Entrant, lap_s: float) -> float:
    """Returns what a car's damage costs it on each lap."""
    damage = car.damage
    lost = max(downforce_lost(damage, FRONT), downforce_lost(damage, REAR))
    bent = damage.corners[0] + damage.corners[1] + damage.corners[2] + damage.corners[3]
    return lap_s * (_FOR_AN_AXLES_DOWNFORCE * lost + _FOR_A_CORNER * bent)
