"""Everything of a circuit that is drawn but the cars and the cones."""

from collections import defaultdict

import numpy as np

from rig.base.records import Floats, Records
from rig.simulation.scenario import Scenario
from rig.view.scene.cameras import View
from rig.view.scene.chunks import Chunks
from rig.view.scene.gl import Mesh
from rig.view.scene.outdoors import Outdoors
from rig.view.scene.place import furniture, greenery, land, pits, retaining, stands, town
from rig.view.scene.place.barriers import build_barriers
from rig.view.scene.place.buildings import look
from rig.view.scene.place.crews import Crews
from rig.view.scene.place.site import FAR_M, Site
from rig.view.scene.place.wear import wear_road
from rig.view.scene.road_marks import lane_marks, painted_marks, patch_triangles
from rig.view.scene.road_mesh import Ribbon, road_triangles
from rig.view.scene.textures import TEXTURES
from rig.view.scene.triangles import WIDTHS
from rig.world.channels import CarSample
from track.scenery.kinds import KINDS
from track.scenery.objects import Placed

_HAS_HOLES = np.array([texture.finish.has_holes for texture in TEXTURES.values()])
_MARKS_M = 450


class Place:
    """Each way of drawing it is one call, with whatever program is in use."""

    def __init__(self, scenario: Scenario, origin: Floats, outdoors: Outdoors, fine: bool) -> None:
        site, self._outdoors = dressed(scenario, origin, fine), outdoors
        triangles, sight_m = map(np.concatenate, zip(*site.solid))
        site.solid.clear()
        has_holes = _HAS_HOLES[triangles[:, 0, 5].astype(int)]
        self._solid, self.cut_outs = (
            Chunks(triangles[kept], sight_m[kept]) for kept in (~has_holes, has_holes)
        )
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


def dressed(scenario: Scenario, origin: Floats, fine: bool) -> Site:
    """Builds a circuit's triangles."""
    circuit, road, theme = scenario.circuit, scenario.circuit.road, scenario.circuit.spec.theme
    site, ribbon = Site(circuit, origin, fine), Ribbon(road, scenario.line, origin)
    site.add(road_triangles(ribbon, fine), FAR_M)
    land.lay_land(site)
    _build_scenery(site)
    if len(site.land.triangles):
        retaining.wall_between_levels(site)
        if theme.walls:
            retaining.cut_terraces(site)
    if site.is_dressed:
        _furnish(site)
    greenery.plant_woods(site)
    if fine:
        wear_road(site, ribbon)
    site.marks.append(patch_triangles(road, circuit.spec.patches, origin))
    if theme.lane_m:
        site.marks.append(lane_marks(road, theme.lane_m, origin))
    else:
        site.marks.append(painted_marks(road, scenario.car.chassis.length_m, origin))
    if circuit.pit_lane:
        pits.paint_lane(site, ribbon, circuit.pit_lane)
    return site


def _build_scenery(site: Site) -> None:
    """Adds what cars can hit."""
    kinds: dict[str, list[Placed]] = defaultdict(list)
    for one in site.circuit.scenery:
        length, width, height = one.size_m  # a run stores it as a list, which cannot be a key
        kinds[one.kind].append(one._replace(size_m=(length, width, height)))
    barriers = kinds.pop("barrier", []) + kinds.pop("wall", [])
    if (lane := site.circuit.pit_lane) and (garages := kinds.pop("garage", [])):
        pits.build_garages(site, lane, garages)
        barriers = pits.outside(garages, barriers)
    build_barriers(site, barriers)
    stands.build_stands(site, kinds.pop("grandstand", []))
    greenery.plant_trees(site, [one for kind in greenery.SPECIES for one in kinds.pop(kind, [])])
    rest = [one for kind, own in kinds.items() if KINDS[kind].solid for one in own]
    site.build(rest, lambda one: look(one, site.fine))


def _furnish(site: Site) -> None:
    """Adds what is only seen. Low quality has none but the airfield's sheds."""
    theme = site.theme
    if theme.paved_m and not theme.walls:
        furniture.build_sheds(site)
    if not (site.fine and "barriers" in theme.scenery):
        return
    furniture.post_marshals(site)
    if theme.walls or theme.verge == "sand":
        furniture.raise_lamps(site)
    if theme.walls:
        town.build_blocks(site)
        town.plant_streets(site)
    else:
        furniture.raise_billboards(site)
        stands.gather_at_corners(site)
        greenery.plant_undergrowth(site)
