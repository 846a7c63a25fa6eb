"""The rows that choose a race's wear and the tyres to start on."""

from collections.abc import Iterator

from rig.simulation.scenario import Scenario
from rig.view.menu import Item
from rig.view.menu_items import Editor

_WEARS = {0: "off", 1: "as in life", "scaled": "scaled to the race"} | {
    scale: f"{scale} times" for scale in (2, 3, 5, 10, 20)
}


def tyre_items(edit: Editor, scenario: Scenario) -> Iterator[Item]:
    hint = "Of tyres and fuel. Scaled, a short race uses as much as a Grand Prix."
    if scenario.wear not in (0, 1):
        hint += f" They now go {scenario.wear:g} times as fast."
    yield edit.choice("Wear", "driving.wear", _WEARS, hint)
    if names := scenario.car.tyres.listed_compounds:
        options = {"": "to suit the road"} | {name: name for name in names}
        hint = "Softer tyres are quicker, and wear sooner."
        yield edit.choice("Starting tyres", "driving.tyres", options, hint)
