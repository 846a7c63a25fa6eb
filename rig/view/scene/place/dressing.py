"""Puts everything on a site, in the order in which things claim its ground."""

from collections import defaultdict

from rig.base.records import Floats
from rig.simulation.scenario import Scenario
from rig.view.scene.place import furniture, greenery, land, pits, retaining, stands, town
from rig.view.scene.place.barriers import build_barriers
from rig.view.scene.place.buildings import look
from rig.view.scene.place.site import FAR_M, Site
from rig.view.scene.place.wear import wear_apron, wear_road
from rig.view.scene.road_marks import lane_marks, painted_marks, patch_triangles
from rig.view.scene.road_mesh import Ribbon, road_triangles
from track.scenery.kinds import KINDS
from track.scenery.objects import Placed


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
    if theme.paved_m and not (theme.walls or len(site.land.triangles)):
        wear_apron(site)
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
