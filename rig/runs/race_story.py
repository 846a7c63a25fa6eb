"""How a race went for each car: its place at the end of each lap, and its stints."""

from typing import NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.drivers.pit_plan import PlannedStint, short_plan_text
from rig.runs.recording import Recording
from vehicle.parts.consumables import COMPOUND_NAMES

_CHANNELS = "tick", "laps_done", "position", "pit_stops", "tyre_compound"


class CarStory(NamedTuple):
    places: list[int]  # on the grid, and then on the road as it ended each lap
    stints: list[PlannedStint]  # from stop to stop. Tyres that have no compound are named ""

    def as_json(self) -> dict[str, object]:
        return {"places": self.places, "stints": [stint._asdict() for stint in self.stints]}

    @property
    def stints_text(self) -> str:
        return short_plan_text(self.stints)


def race_story(run: Recording) -> list[CarStory]:
    """Returns each car's story, by its number. A run from before there were stops has none."""
    if not (len(run) and set(_CHANNELS) <= set(run.table.column_names)):
        return []
    grid, stints, ends = [], [], []
    for ticks, laps_done, position, stops, compound in zip(*map(run.of_each_car, _CHANNELS)):
        grid.append(int(position[0]))
        ends.append(ticks[1:][np.diff(laps_done) > 0])
        firsts = np.flatnonzero(np.diff(stops) > 0) + 1
        stints.append(_stints(ends[-1], ticks[firsts], compound[np.r_[0, firsts]]))
    places = [[place] for place in grid]
    for lap in range(max(map(len, ends), default=0)):
        order = sorted((own[lap], car) for car, own in enumerate(ends) if lap < len(own))
        for place, (_, car) in enumerate(order, 1):
            places[car].append(place)
    return list(map(CarStory, places, stints))


def _stints(end_ticks: Floats, stop_ticks: Floats, compounds: Floats) -> list[PlannedStint]:
    """Counts each stop to the nearest end of a lap, since a box may lie either side of the line."""
    in_laps = [np.abs(np.r_[0, end_ticks] - tick).argmin() for tick in stop_ticks]
    laps = np.diff([0, *in_laps, len(end_ticks)]).tolist()
    return [
        PlannedStint(COMPOUND_NAMES.get(number, ""), count)
        for number, count in zip(compounds.tolist(), laps)
    ]
