"""A race's model, from the autopilot's laps in the car itself."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.interpolate import PchipInterpolator

from rig.base.errors import InputError
from rig.base.records import Floats
from rig.drivers.pit_calls import SPARE_FUEL_LAPS
from rig.simulation.pit_loss import PitLoss, pit_loss
from rig.simulation.scenario import Scenario
from rig.strategy.probing import Prober, StintProbe
from rig.strategy.race_model import RaceModel, TyreCurve
from rig.world.pit_stops import FUELLING_KG_PER_S
from vehicle.parts.consumables import COMPOUNDS, compound_of, grip_on_water

_WORTH_TRYING = 0.9  # of the best compound's grip
_HOPELESS_S = 5.0  # lost in a lap on worn-out tyres, which no good plan goes on with


def model_from_car(scenario: Scenario) -> RaceModel:
    """Returns a race on the tyres of the scenario's plan, or else on all that suit its weather."""
    laps, compounds = scenario.laps, _compounds(scenario)
    assert laps
    if not scenario.circuit.pit_lane:
        problem = "has no pit lane, so there are no stops to plan"
        raise InputError(scenario.circuit.spec.name, problem, "Choose a loop with room for one.")
    prober, crew = Prober(scenario, compounds[0]), scenario.world().cars[0].pit.crew
    start_kg, tank_kg = prober.start_fuel_kg, float(crew.tank_kg)
    loads_kg = _fuel_kg(laps, start_kg, prober.first_lap_kg, tank_kg)[0]
    least_kg, most_kg = max(loads_kg.min(), prober.first_lap_kg), loads_kg.max()
    middle_kg, hopeless_s = (least_kg + most_kg) / 2, math.inf if scenario.plan else _HOPELESS_S
    with ThreadPoolExecutor() as pool:
        stop = pool.submit(pit_loss, scenario)
        stints = [pool.submit(prober.stint, one, middle_kg, laps, hopeless_s) for one in compounds]
        fuel = prober.fuel(compounds[0], least_kg, most_kg)
        loss, probes = stop.result(), [one.result() for one in stints]
    assert loss

    loads_kg, added_kg = _fuel_kg(laps, start_kg, fuel.lap_kg, tank_kg)
    is_run = np.triu(np.ones((laps, laps), bool))
    ages = np.cumsum(is_run * np.exp(fuel.wear_share_per_kg * (loads_kg - middle_kg)), axis=1)
    if probes[0].first_wear.all():  # a standing start takes its own share of the first set
        ages[0] += (prober.first_lap.wear / probes[0].first_wear).max() - ages[0, 0]
    laps_s = np.array([_laps_s(probe, ages) for probe in probes])
    laps_s *= np.exp(fuel.time_share_per_kg * (loads_kg - middle_kg))
    laps_s[:, 0, 0] += prober.first_lap.time_s - laps_s[0, 0, 0]
    laps_s += _fuel_stops_s(added_kg, loss, crew.tyre_change_s)
    # At a planned stop, the tank goes from where one stint leaves it to where the next finds it.
    filled_kg = np.diag(loads_kg)[1:] - loads_kg[:, :-1] + fuel.lap_kg
    fuelling_s = np.zeros((laps + 1, laps + 1))
    fuelling_s[:-1, 1:-1] = np.maximum(filled_kg / FUELLING_KG_PER_S - crew.tyre_change_s, 0)
    return RaceModel(
        compounds=tuple(compounds),
        laps_s=laps_s,
        in_lap_loss_s=loss.in_lap_s,
        out_lap_loss_s=loss.out_lap_s,
        tyres={name: _curve(probe, laps) for name, probe in zip(compounds, probes)},
        needs_two_compounds=False,
        fuelling_s=fuelling_s,
        warnings=_fuel_warnings(laps, start_kg, fuel.lap_kg),
    )


def _compounds(scenario: Scenario) -> Sequence[str]:
    if scenario.stints:
        return list(dict.fromkeys(stint.compound for stint in scenario.stints))
    names = [name.upper() for name in scenario.car.tyres.listed_compounds]
    if not names:
        hint = "Give its file [tyres.compounds], or use --timing."
        raise InputError(f"The {scenario.car.name}", "has no compounds to choose between", hint)
    parts = scenario.model.consumables
    grips = [grip_on_water(compound_of(parts, COMPOUNDS[name]), scenario.rain) for name in names]
    return [name for name, grip in zip(names, grips) if grip > _WORTH_TRYING * max(grips)]


def _fuel_kg(laps: int, start_kg: float, lap_kg: float, tank_kg: float) -> tuple[Floats, Floats]:
    """Returns the fuel in the middle of each lap, and any that an unplanned stop adds before it.

    Both are by the lap on which the stint began, and the lap. A car that cannot reach the flag is
    filled at each stop, as far as it needs.
    """
    done = np.arange(laps)
    level_kg = start_kg - lap_kg * done
    if start_kg < lap_kg * laps:
        level_kg[1:] = np.minimum(lap_kg * (laps - done[1:] + SPARE_FUEL_LAPS), tank_kg)
    loads_kg, added_kg, now_kg = np.zeros((laps, laps)), np.zeros((laps, laps)), level_kg.copy()
    for lap in range(laps):
        is_dry = (done < lap) & (now_kg < lap_kg * (1 + 0.1 * (lap < laps - 1)))
        added_kg[:, lap] = np.where(is_dry, level_kg[lap] - now_kg, 0)
        now_kg = np.where(done >= lap, level_kg[lap], now_kg + added_kg[:, lap])
        loads_kg[:, lap] = now_kg - lap_kg / 2
        now_kg = now_kg - lap_kg
    return loads_kg, added_kg


def _fuel_stops_s(added_kg: Floats, loss: PitLoss, tyre_change_s: float) -> Floats:
    """Returns what stops for fuel alone add to the laps that follow them."""
    return (added_kg > 0) * (loss.total_s - tyre_change_s) + added_kg / FUELLING_KG_PER_S


def _fuel_warnings(laps: int, start_kg: float, lap_kg: float) -> tuple[str, ...]:
    if start_kg >= lap_kg * laps:
        return ()
    return (
        f"The race needs {lap_kg * laps:.0f} kg of fuel, and the car starts with {start_kg:.0f}. "
        "Each stop refuels it, and a stint that outlasts the tank has one more stop in it.",
    )


def _laps_s(probe: StintProbe, ages: Floats) -> Floats:
    if len(probe.ages) == 1:
        return np.full(ages.shape, probe.laps_s[0])
    return PchipInterpolator(probe.ages, probe.laps_s)(np.clip(ages, 1, probe.ages[-1]))


def _curve(probe: StintProbe, laps: int) -> TyreCurve:
    laps_s = _laps_s(probe, np.arange(laps) + 1.0)
    return TyreCurve(laps_s, probe.life_laps, probe.ages, probe.laps_s)
