"""Everything of a circuit that is drawn but the cars and the cones."""

import numpy as np

from rig.base.records import Floats, Records
from rig.simulation.scenario import Scenario
from rig.view.scene.cameras import View
from rig.view.scene.chunks import Chunks
from rig.view.scene.gl import Mesh
from rig.view.scene.outdoors import Outdoors
from rig.view.scene.place import land
from rig.view.scene.place.crews import Crews
from rig.view.scene.place.dressing import dressed
from rig.view.scene.triangles import WIDTHS, Triangles
from rig.world.channels import CarSample

_MARKS_M = 450


class Venue:
    """Each way of drawing it is one call, with whatever program is in use."""

    def __init__(self, scenario: Scenario, origin: Floats, outdoors: Outdoors, fine: bool) -> None:
        site, self._outdoors = dressed(scenario, origin, fine), outdoors
        self._solid, self.cut_outs = _chunked(site.solid), _chunked(site.cut_outs)
        self.marks = Chunks(np.concatenate(site.marks), _MARKS_M)
        lane = scenario.circuit.pit_lane
        self._crews = Crews(site, lane) if lane else None
        lawn, self._lawn_step_m = land.lawn_triangles(site)
        self._lawn = None if len(site.land.triangles) else Mesh(lawn, WIDTHS)

    def update(self, cars: Records[CarSample]) -> None:
        if self._crews:
            self._crews.update(cars)

    def draw_solids(self, view: View) -> None:
        self._solid.draw(view)

    def draw_crews(self) -> None:
        if self._crews:
            self._crews.draw(self._outdoors)

    def draw_lawn(self, view: View) -> None:
        """Draws level ground, which follows the camera."""
        if self._lawn:
            self._outdoors.set("shift", *(at - at % self._lawn_step_m for at in view.eye[:2]))
            self._lawn.draw()
            self._outdoors.set("shift", 0, 0)

    def delete(self) -> None:
        for owner in (self._solid, self.cut_outs, self.marks, self._crews, self._lawn):
            if owner:
                owner.delete()


def _chunked(pile: list[tuple[Triangles, Floats]]) -> Chunks:
    triangles, sight_m = map(np.concatenate, zip(*pile))
    pile.clear()  # a long circuit's is large, and is about to be copied again
    return Chunks(triangles, sight_m)
