import math

import numpy as np
import pytest

from rig.base.documents import check_document
from rig.base.errors import InputError
from rig.runs.stored_circuit import read_circuit, write_circuit
from tests.rig.simulation.driving import circuit
from tests.support import SAMPLES
from track.circuit import build_circuit, load_circuit
from track.importing.pits import pit_lane_keys
from track.path import beside
from track.pit_lane import BOXES
from track.road import Clearance
from track.scenery.objects import on_the_road
from track.spec import TrackSpec
from track.stations import side_of
from track.surfaces import ASPHALT, GRASS
from track.terrain import build_terrain, ground_at

OVAL = [{"straight_m": 700}, {"radius_m": 80, "left_deg": 180}] * 2


def oval(**keys):
    spec = check_document({"name": "Test", "segments": OVAL} | keys, TrackSpec, "test")
    return build_circuit(spec, "test").with_pit_lane()


def check_lane(plain):
    built = plain.with_pit_lane()
    road, lane = built.road, built.pit_lane
    assert plain.pit_lane is None
    assert all((road[name] == plain.road[name]).all() for name in ("x_m", "edge_m", "height_m"))
    assert set(lane.limited) < set(lane.walled) < set(lane.stations)
    assert len({box.station for box in lane.boxes} & set(lane.limited)) == BOXES
    assert not road["overpass_m"][lane.stations].any()

    terrain, stations = build_terrain(built.spec, road), road[lane.stations]
    middle_m = (lane.near_m(stations) + lane.far_m(stations)) / 2
    for station, left_m in list(zip(lane.stations, middle_m))[2:-2:7]:
        assert ground_at(terrain, station, 0.0, left_m).surface == ASPHALT
    nearest = Clearance(road).nearest(beside(stations, lane.far_m(stations)))[1]
    assert np.abs(built.ends.gap(nearest, lane.stations, len(road))).max() < 20

    # Nothing solid stands on the lane but its wall, which is by its side.
    taken = road.copy()
    taken["kerb_m"][lane.stations, side_of(lane.sign)] = np.abs(lane.far_m(stations)) - 0.3
    for placed in np.array(built.scenery, object)[on_the_road(built.scenery, Clearance(taken))]:
        [apart_m], [station] = Clearance(road).nearest(np.array([placed[1:3]], float))
        assert (placed[0], station in lane.walled) == ("wall", True)
        assert apart_m < abs(lane.near_m(road[station : station + 1])[0]) - 0.5
    return built


@pytest.mark.parametrize("track", ["oval", "kestrel", "paddock", SAMPLES / "1/tracks/eight.toml"])
def test_a_lane_is_paved_and_clear_and_leaves_the_track_as_it_was(track):
    check_lane(circuit(track))


@pytest.mark.parametrize("name", ["tum/Suzuka.csv", "tum/Norisring.csv", "geojson/mc-1929.geojson"])
def test_real_circuits_that_cross_or_are_cramped_get_one(circuits, name):
    check_lane(load_circuit(circuits / name))


def test_monzas_lane_comes_from_its_map(circuits):
    lane = check_lane(load_circuit(circuits / "osm/monza-overpass.json")).pit_lane
    assert (lane.sign, len(lane.stations)) == (-1, pytest.approx(740, abs=30))


def test_a_map_that_marks_no_start_gets_one_by_its_pits(rig, circuits):
    def lane(*flags):
        imola = circuits / "osm/imola-raceway.geojson"
        rig("track", "import", imola, "--name", "imola", "--replace", *flags)
        return load_circuit("imola").spec.pit_lane

    moved, kept = lane(), lane("--start-m", 0)
    assert 200 < moved.exit_m < moved.entry_m < 4700
    assert kept.entry_m < kept.exit_m


def test_a_maps_lines_give_the_side_and_the_ends():
    angles = np.linspace(0, math.tau, 400, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    keys = pit_lane_keys(300 * ring, [320 * ring[380:], 320 * ring[:41], 900 * ring[100:200]])
    assert keys == {
        "side": "right",
        "entry_m": pytest.approx(0.95 * 300 * math.tau, abs=3),
        "exit_m": pytest.approx(0.1 * 300 * math.tau, abs=3),
    }
    assert pit_lane_keys(300 * ring, [320 * ring[:9]]) is None


def test_a_track_can_say_where_its_lane_is():
    built = oval(pit_lane={"side": "Right", "entry_m": 960, "exit_m": 1640, "speed_limit_kph": 50})
    lane = built.pit_lane
    assert (lane.sign, lane.limit_mps) == (-1, pytest.approx(50 / 3.6))
    assert lane.stations[[0, -1]] == pytest.approx([960, 1640], abs=2)
    terrain = build_terrain(built.spec, built.road)
    assert ground_at(terrain, 1300, 0.0, -7.5).surface == GRASS  # under the wall


def test_a_lane_that_cannot_be_where_it_is_asked_for_goes_elsewhere(capfd):
    assert len(oval(pit_lane={"entry_m": 100, "exit_m": 150}).pit_lane.limited) > 300
    assert "no room for a pit lane" in capfd.readouterr().err
    with pytest.raises(InputError, match="exit_m"):
        oval(pit_lane={"entry_m": 100})


def test_it_keeps_clear_of_the_tracks_own_buildings():
    stand = {"kind": "grandstand", "at_m": 350, "left_m": 20}
    built = oval(scenery={"automatic": False, "objects": [stand]})
    assert built.scenery[0].kind == "grandstand"
    assert built.pit_lane.sign == -1 or 350 not in built.pit_lane.stations


def test_there_is_none_among_cones_on_an_open_road_or_if_it_is_not_wanted():
    assert oval(scenery={"theme": "airfield"}).pit_lane is None
    assert oval(pit_lane={"enabled": False}).pit_lane is None
    assert oval(open=True, segments=OVAL[:2]).pit_lane is None


def test_a_stored_circuit_keeps_its_lane_and_never_gains_one(tmp_path):
    for original in (circuit("oval"), circuit("oval").with_pit_lane()):
        write_circuit(path := tmp_path / f"{len(original.scenery)}.npz", original)
        read = read_circuit(path, original.spec).with_pit_lane()
        assert (read.road["pit_m"] == original.road["pit_m"]).all()
        assert read.scenery == [one._replace(size_m=list(one.size_m)) for one in original.scenery]
