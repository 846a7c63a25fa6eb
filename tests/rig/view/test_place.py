"""What is built round a circuit, before any of it reaches OpenGL."""

import os
from functools import partial

import numpy as np
import pytest

from rig.base import folders
from rig.base.records import zeros
from rig.simulation.scenario import Scenario
from rig.view.scene import textures
from rig.view.scene.array_cache import cached_array
from rig.view.scene.place.crews import Crews
from rig.view.scene.place.dressing import dressed
from rig.view.scene.place.site import Site
from rig.world.car import load_car
from rig.world.channels import CarSample
from track.circuit import build_circuit, load_circuit
from track.path import beside, search_tree
from track.scenery.kinds import KINDS
from track.spec import TrackSpec
from track.stations import heights_beside
from track.themes import THEMES

ORIGIN = np.zeros(2)


def triangles_of(circuit, fine=True):
    site = dressed(Scenario(load_car("f2000"), circuit), ORIGIN, fine)
    made = np.concatenate([part for part, _ in site.solid + site.cut_outs] + site.marks)
    assert np.isfinite(made).all()
    return made


def has(triangles, texture):
    return triangles[:, 0, 5] == textures.LAYERS[texture]


def in_the_way(triangles, road, sides_m):
    """Counts the points of triangles that are at a driver's height, between two offsets."""
    shares = np.array([(0, 0, 1), (0.34, 0.33, 0.33), (0.8, 0.1, 0.1)])
    points = (shares @ triangles[..., :3]).reshape(-1, 3)
    apart_m, station = search_tree(beside(road)).query(points[:, :2], distance_upper_bound=25)
    points, station = points[np.isfinite(apart_m)], station[np.isfinite(apart_m)]
    near = road[station]
    heading = near["cos_heading"] + 1j * near["sin_heading"]
    offset = (points[:, :2] - beside(near)) @ [1, 1j] / heading
    up_m, (left_m, right_m) = points[:, 2] - heights_beside(near, offset.imag), sides_m[station].T
    is_over = (right_m < offset.imag) & (offset.imag < left_m) & (np.abs(offset.real) < 1)
    return int((is_over & (up_m > 0.4) & (up_m < 2)).sum())


@pytest.mark.parametrize("theme", THEMES)
def test_nothing_is_drawn_on_the_road_or_in_the_pit_lane_and_no_horizon_is_bare(theme):
    circuit = load_circuit("oval", theme).with_pit_lane()
    made, road = triangles_of(circuit), circuit.road
    assert in_the_way(made, road, (road["edge_m"] - 0.2) * (1, -1)) == 0
    assert in_the_way(made, road, road["pit_m"] - (0.2, -0.2)) == 0
    assert in_the_way(made, road, (road["run_off_m"] + 12) * (1, -1)) > 0 or theme == "airfield"
    for corners in (made, triangles_of(circuit, fine=False)):
        seen = corners[..., :3].reshape(-1, 3) - (*beside(road).mean(axis=0), road[0].height_m + 1)
        risen = seen[seen[:, 2] > 0.005 * np.hypot(*seen[:, :2].T)]
        assert np.histogram(np.arctan2(risen[:, 1], risen[:, 0]), 18, (-np.pi, np.pi))[0].all()


def test_a_street_under_another_is_walled_and_not_buried():
    """The two legs of a hairpin run so close that their verges overlap, one far above the other."""
    turn = np.linspace(-np.pi / 2, np.pi / 2, 12)
    leg = np.arange(0, 200, 4.0)
    x_m = np.concatenate([leg, 200 + 6.5 * np.cos(turn), leg[::-1]])
    y_m = np.concatenate([0 * leg - 6.5, 6.5 * np.sin(turn), 0 * leg + 6.5])
    heights_m = 0.04 * np.cumsum(np.hypot(np.diff(x_m, prepend=0), np.diff(y_m, prepend=-6.5)))
    points = np.column_stack([x_m, y_m, 0 * x_m + 5, 0 * x_m + 5, heights_m]).tolist()
    spec = TrackSpec(
        format=3, name="Hill", open=True, centre_line_m=points, scenery={"theme": "street"}
    )
    circuit = build_circuit(spec, "hill")
    made, road = triangles_of(circuit), circuit.road
    road = road[(road["x_m"] > 20) & (road["x_m"] < 170)]
    assert in_the_way(made, road, (road["edge_m"] - 0.2) * (1, -1)) == 0
    walls = made[has(made, "masonry") & (np.abs(made[..., 1]).max(axis=1) < 2)]
    assert np.ptp(walls[..., 2], axis=1).max() > 12


@pytest.mark.parametrize("fine", [False, True])
def test_every_kind_is_drawn_at_any_size_where_a_file_lists_it(fine):
    spec = load_circuit("oval").spec.model_dump(exclude_defaults=True)
    kinds = [kind for kind in KINDS if KINDS[kind].solid]
    objects = [
        {"kind": kind, "at_m": 110 * number, "left_m": left_m, "size_m": size_m}
        for number, kind in enumerate(kinds)
        for left_m, size_m in ((-150, None), (-40, (0.5, 0.5, 0.5)))
    ]
    spec |= {"format": 3, "scenery": {"automatic": False, "objects": objects}}
    circuit = build_circuit(TrackSpec(**spec), "listed")
    made = triangles_of(circuit, fine)
    search = search_tree(made[made[..., 2].max(axis=1) > 0.1][..., :2].reshape(-1, 2))
    for one in circuit.scenery:
        assert search.query(one[1:3])[0] < max(one.size_m) + 0.5, one
    assert not has(made, "bush").any()


def test_a_crew_comes_out_only_for_its_own_car_in_the_lane():
    circuit = load_circuit("highmoor").with_pit_lane()
    lane, cars = circuit.pit_lane, zeros(CarSample, 2)
    crews, box = Crews(Site(circuit, ORIGIN, False), lane), lane.boxes[1]

    def walks_m(past_box, left_m):
        at = circuit.road[np.full(2, box.station + past_box) % len(circuit.road)]
        cars["x_m"], cars["y_m"] = beside(at, np.array([0, left_m])).T
        return crews.walks_m(cars)

    fast_m = box.left_m - 5.5 * lane.sign
    assert walks_m(0, 0) == walks_m(-170, fast_m) == walks_m(90, fast_m) == {}
    assert walks_m(0, box.left_m) == walks_m(-30, fast_m) == {1: 0}
    assert walks_m(-130, fast_m)[1] > walks_m(-70, fast_m)[1] > 0


def test_textures_are_painted_once_and_again_if_the_cache_is_damaged(monkeypatch, tmp_path):
    painted = []

    def paint():
        painted.append(True)
        return textures.ground.kerb()

    monkeypatch.setattr(textures, "TEXTURES", {"kerb": textures.Texture(paint)})
    monkeypatch.setattr(folders, "cache", lambda: tmp_path)
    first = textures.paint_all(False)
    assert np.array_equal(first, textures.paint_all(False))
    assert len(painted) == 1
    [path] = tmp_path.glob("textures/*")
    for kept in (1000, 0):
        path.write_bytes(path.read_bytes()[:kept])
        assert np.array_equal(first, textures.paint_all(False))
    assert len(painted) == 3
    assert list(tmp_path.glob("textures/*")) == [path]


def test_the_cache_keeps_only_the_last_two_versions_of_an_array(monkeypatch, tmp_path):
    monkeypatch.setattr(folders, "cache", lambda: tmp_path)
    source = tmp_path / "code.py"
    for version, name in enumerate(("very-low", "low", "low", "low", "low")):
        source.write_text(str(version))
        cached_array("textures", name, [source], partial(np.array, [version]))
        for path in tmp_path.glob("textures/*"):
            os.utime(path, (0, np.load(path)[0]))
    assert sorted(np.load(path)[0] for path in tmp_path.glob("textures/*")) == [0, 3, 4]
