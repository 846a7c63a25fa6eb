"""Pit crews. Where one stands follows from where its car is, so a replay shows the same."""

import numpy as np

from rig.base.records import Floats, Records
from rig.view.scene.gl import Mesh
from rig.view.scene.outdoors import Outdoors
from rig.view.scene.place.figures import CROUCHING, DARK, STANDING, figure, rods, striding
from rig.view.scene.place.pits import foot_of, team_colours
from rig.view.scene.place.site import Site
from rig.view.scene.scenery_mesh import copies
from rig.view.scene.triangles import WIDTHS, Triangles
from rig.world.channels import CarSample
from track.path import beside, search_tree
from track.pit_lane import PitLane

_WALK_M, _STRIDE_M = 7.0, 0.9
_PAST_BOX_M, _IN_GARAGE = (-150, -45, 8, 75), (1, 0, 0, 1)  # as its car comes, stops and goes
_AXLE_M, _BESIDE_M = 1.6, 1.65


class Crews:
    def __init__(self, site: Site, lane: PitLane) -> None:
        self._lane, self._fine, self._at = lane, site.fine, site.road[lane.stations]
        self._search = search_tree(beside(self._at))
        self._places = beside(self._at) @ [1, 1j]
        self._headings = self._at["cos_heading"] + 1j * self._at["sin_heading"]
        self._near_m = lane.sign * lane.near_m(self._at)
        self._reach_m = np.abs(lane.far_m(self._at)).max() + 1
        self._boxes = [foot_of(site, box.station, box.left_m) for box in lane.boxes]
        self._box_at = [(box.station - lane.stations[0]) % len(site.road) for box in lane.boxes]
        self._meshes: dict[tuple[int, int], Mesh] = {}  # by car and swing, built when first needed
        self._out: list[tuple[Mesh, complex]] = []

    def update(self, cars: Records[CarSample]) -> None:
        self._out = []
        for car, back_m in self.walks_m(cars).items():
            swing = (-1) ** int(back_m / _STRIDE_M) if back_m else 0
            shift = back_m * self._lane.sign * 1j * np.exp(1j * self._boxes[car][1])
            self._out.append((self._mesh(car, swing), shift))

    def walks_m(self, cars: Records[CarSample]) -> dict[int, float]:
        """Returns how far from its box each crew is, by the number of its car, if it is out."""
        places, walks_m = np.column_stack([cars["x_m"], cars["y_m"]])[: len(self._boxes)], {}
        apart_m, nearest = self._search.query(places, distance_upper_bound=self._reach_m)
        near = np.flatnonzero(np.isfinite(apart_m))
        indices = nearest[near]
        offsets = (places[near] @ [1, 1j] - self._places[indices]) / self._headings[indices]
        is_in_lane = self._lane.sign * offsets.imag > self._near_m[indices]
        for car, along_m in zip(near[is_in_lane].tolist(), (indices + offsets.real)[is_in_lane]):
            share = float(np.interp(along_m - self._box_at[car], _PAST_BOX_M, _IN_GARAGE))
            if share < 1:
                walks_m[car] = share * _WALK_M
        return walks_m

    def draw(self, outdoors: Outdoors) -> None:
        for mesh, shift in self._out:
            outdoors.set("shift", shift.real, shift.imag)
            mesh.draw()
            outdoors.set("shift", 0, 0)

    def delete(self) -> None:
        for mesh in self._meshes.values():
            mesh.delete()

    def _mesh(self, car: int, swing: int) -> Mesh:
        if (car, swing) not in self._meshes:
            foot, yaw_rad = self._boxes[car]
            crew = _crew(car, swing, self._lane.sign, 9 if self._fine else 6)
            grade = self._at[self._box_at[car]].grade
            self._meshes[car, swing] = Mesh(copies(crew, foot, yaw_rad, slope=grade), WIDTHS)
        return self._meshes[car, swing]


def _crew(car: int, swing: int, sign: int, sides: int) -> Triangles:
    """Builds a crew round a box: a gun and a tyre at each wheel, and a jack at each end."""
    paint, trim = team_colours(car)

    def person(at_work: Floats) -> Triangles:
        return figure(striding(swing) if swing else at_work, paint, DARK, trim, sides)

    gun = rods((0.42, 0, 0.5), (0.72, 0, 0.42), (0.06, 0.03), (0.7, 0.7, 0.72), sides, 1)
    hoop = np.exp(1j * np.linspace(0, 2 * np.pi, 11))
    hoop = np.column_stack([0.5 + 0 * hoop.real, 0.22 * hoop.real, 0.7 + 0.22 * hoop.imag])
    tyre = rods(hoop[:-1], hoop[1:], 0.12, DARK, 5, 1)
    jack = rods((0.1, 0, 0.95), (1, 0, 0.1), 0.035, trim, 4)
    gunner = person(CROUCHING) if swing else np.concatenate([person(CROUCHING), gun])
    carrier, jacker = (np.concatenate([person(STANDING), tool]) for tool in (tyre, jack))
    wheels = np.array([(x * _AXLE_M, y * _BESIDE_M, 0) for x in (1, -1) for y in (1, -1)])
    inwards_rad = -np.sign(wheels[:, 1]) * np.pi / 2
    ends = [(4.1, 1.5 * sign, 0), (-4.1, 1.9 * sign, 0)]  # out of the car's way
    return np.concatenate([
        copies(gunner, wheels, inwards_rad),
        copies(carrier, wheels * (1.6, 1.2, 1), inwards_rad),
        copies(jacker, ends, (np.pi + 0.7 * sign, -0.9 * sign)),
    ])  # fmt: skip
