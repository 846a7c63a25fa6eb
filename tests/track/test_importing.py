"""Circuits in every form that people bring, made from one true shape."""

import json
import math

import numpy as np
import pytest
from PIL import Image

from rig.base.documents import check_document
from rig.base.errors import InputError
from rig.simulation.scenario import Scenario
from rig.world.car import load_car
from tests.rig.simulation.driving import scenario, to_the_end
from tests.support import write
from track.circuit import build_circuit, load_circuit, track_text
from track.ends import LOOP
from track.importing import Choices, import_track
from track.importing.easing import LEAST_ROOM_M, room_beside_m
from track.path import beside, search_tree
from track.spec import TrackSpec

ANGLES = np.linspace(0, math.tau, 400, endpoint=False)
RADII = 200 + 50 * np.cos(2 * ANGLES) + 30 * np.sin(3 * ANGLES)
LAP = LOOP.resample(np.column_stack([RADII * np.cos(ANGLES), RADII * np.sin(ANGLES)]), 5)
LAP_M = LOOP.steps_m(LAP).sum()
HEIGHTS_M = 300 + 12 * np.sin(np.linspace(0, math.tau, len(LAP), endpoint=False))
SMALL_CAR = {"chassis.width_m": 0.9, "chassis.steering_lock_deg": 45}


def dice():
    return np.random.default_rng(3)


def degrees(points):
    return (np.array(points)[:, :2] / (78_847, 111_132) + (9, 45)).round(8).tolist()


def table(header, *columns, name="lap.csv", mark=","):
    rows = (mark.join(map(str, row)) for row in np.column_stack(columns).tolist())
    return write(name, "\n".join([header, *rows]))


def gpx(*parts, heights=None):
    def point(number, lon, lat):
        height = "" if heights is None else f"<ele>{heights[number]}</ele>"
        return f'<trkpt lon="{lon}" lat="{lat}">{height}</trkpt>'

    segments = ("".join(point(n, *at) for n, at in enumerate(part)) for part in parts)
    return write(
        "lap.gpx", f"<gpx><trk><trkseg>{'</trkseg><trkseg>'.join(segments)}</trkseg></trk></gpx>"
    )


def geojson(*ways):
    features = [
        {
            "type": "Feature",
            "properties": {"highway": "raceway", **tags},
            "geometry": {"type": "LineString", "coordinates": degrees(points)},
        }
        for points, tags in ways
    ]
    return write("site.geojson", json.dumps({"type": "FeatureCollection", "features": features}))


def pieces():
    """The lap as six ways, shuffled, and some of them backwards."""
    closed, cuts = np.vstack([LAP, LAP[:1]]), [0, 40, 41, 100, 170, 250, len(LAP)]
    ways = [closed[a : b + 1][:: -1 if a in (40, 170) else 1] for a, b in zip(cuts, cuts[1:])]  # noqa: RUF007
    return [ways[number] for number in (3, 0, 5, 1, 4, 2)]


def pit_lane():
    share = np.sin(np.linspace(0, math.pi, 41))[:, None]
    return LAP[:41] * (1 + 0.12 * share)


def imported(rig, *flags, length_m=LAP_M, rel=0.005):
    result = rig("track", "import", *flags, "--replace", "--json")
    circuit = load_circuit(result.json["file"])
    assert circuit.length_m == pytest.approx(length_m, rel=rel)
    return circuit, result.err


def test_a_session_with_parking_a_pit_lane_noise_and_stray_fixes(rig):
    parked = pit_lane()[20] + dice().normal(0, 1.5, (300, 2))
    laps = np.vstack(
        [pit_lane()[20:], LAP[41:], LAP, LAP, pit_lane(), LAP[41:], LAP, pit_lane()[:20]]
    )
    fixes = degrees(np.vstack([parked, laps + dice().normal(0, 0.4, laps.shape), parked]))
    fixes[500], fixes[900], fixes[1200] = [0, 0], ["", ""], [9.01, 45.003]
    circuit, said = imported(rig, gpx(fixes), "--map", "map.png")
    assert all(
        words in said for words in ("dropped 2 points", "stray", "combined 4 laps", "left out")
    )
    turning_rad = np.abs(circuit.road["curvature_per_m"]).sum()
    assert turning_rad == pytest.approx(np.abs(LOOP.turns_rad(LAP)).sum(), rel=0.15)
    assert np.array(Image.open("map.png")).std() > 10


def test_a_table_that_begins_with_a_parked_car(rig):
    imported(
        rig, table("x,y", np.vstack([LAP[0] + dice().normal(0, 0.3, (200, 2)), LAP])), rel=0.01
    )


@pytest.mark.parametrize("count", [1, 6])
def test_a_leap_aside_is_dropped_from_a_single_lap(rig, count):
    points = LAP.copy()
    points[80 : 80 + count] += (60, 45)
    assert f"dropped {count} stray" in imported(rig, table("x,y", points))[1]


def test_repeated_segments_count_once(rig):
    imported(rig, gpx(*map(degrees, (LAP[:200], LAP[100:200], [*LAP[150:], LAP[0]]))))


def test_ways_are_joined_in_any_order_and_the_pit_lane_is_left_out(rig):
    ways = [(way, {"name": "Pit Straight"}) for way in pieces()]
    path = geojson(
        *ways, (pit_lane(), {"name": "Pit Lane"}), (LAP[::30] * 2, {"highway": "service"})
    )
    circuit, said = imported(rig, path)
    assert ("pit lane" in said, circuit.road["curvature_per_m"].sum() > 6) == (True, True)


def test_ways_are_still_joined_when_a_point_is_empty(rig):
    path = geojson(*((way, {}) for way in pieces()))
    data = json.loads(path.read_text())
    data["features"][0]["geometry"]["coordinates"][9][0] = None
    assert "dropped 1 point" in imported(rig, write(path, json.dumps(data)))[1]


def test_a_site_with_two_layouts_lists_them(rig):
    link = LAP[[100, 101, 102, 103]].tolist() + np.linspace(LAP[104], LAP[216], 20)[1:-1].tolist()
    link = LOOP.resample(np.vstack([LAP[:104], link[4:], LAP[217:]]), 20)
    link = link[search_tree(LAP).query(link)[0] > 8]
    path = geojson(
        *((way, {}) for way in pieces()), ([LAP[100], *link, LAP[220]], {"name": "Club link"})
    )
    assert "Club link" in rig("track", "import", path, status=2).err
    imported(rig, path, "--circuit", 1)
    assert (
        rig("track", "import", path, "--circuit", "club", "--replace", "--json").json["length_m"]
        < 0.9 * LAP_M
    )


def test_raceways_with_a_gap_are_not_offered_as_circuits(rig):
    path = geojson(*((way, {}) for way in pieces()[1:]))
    assert "5 raceways do not join into a lap" in rig("track", "import", path, status=2).err


@pytest.mark.parametrize("has_geometry", [True, False])
def test_overpass_json(rig, has_geometry):
    nodes, ways = {}, []
    for number, way in enumerate([*pieces(), pit_lane()]):
        places = [tuple(at) for at in degrees(way)]
        shape = {"nodes": [nodes.setdefault(at, len(nodes)) for at in places]}
        shape |= {"geometry": [{"lon": x, "lat": y} for x, y in places]} if has_geometry else {}
        tags = {"highway": "raceway", "name": ("Ring", None, 1)[number % 3]}
        tags |= {"raceway": "pit_lane"} if number == 6 else {}
        ways.append({"type": "way", "id": number, "tags": tags, **shape})
    ways += [{"type": "node", "id": n, "lon": x, "lat": y} for (x, y), n in nodes.items()]
    imported(rig, write("overpass.json", json.dumps({"elements": ways})))


def test_kml_vbo_and_tables_of_positions(rig):
    lon, lat = np.transpose(degrees(LAP))
    line = " ".join(f"{x},{y},0" for x, y in degrees(LAP))
    rows = "\n".join(f"{y * 60:+.5f} 0 {-x * 60:+.5f}" for x, y in degrees(LAP))
    for path in (
        write(
            "a.kml",
            f"<kml><Placemark><LineString><coordinates>{line}</coordinates></LineString></Placemark></kml>",
        ),
        write("a.vbo", f"[column names]\nlat time long\n[data]\n{rows}"),
        table(
            "Session,1\nGPS Latitude,GPS Longitude,Speed,Speed\ndeg,deg,m/s,m/s", lat, lon, lat, lat
        ),
    ):
        circuit, said = imported(rig, path)
        assert circuit.road["curvature_per_m"].sum() > 6  # not its mirror image
    assert "ignored the columns Speed" in said


def test_noisy_heights_are_smoothed_and_give_the_altitude(rig):
    noisy_m = HEIGHTS_M + dice().normal(0, 1.5, len(LAP))
    circuit, _ = imported(rig, gpx(degrees(LAP), heights=noisy_m))
    assert np.ptp(circuit.road["height_m"]) == pytest.approx(24, abs=2)
    assert np.abs(circuit.road["grade"]).max() < 0.08
    assert circuit.spec.altitude_m == pytest.approx(300, abs=1)


def test_heights_and_banking_by_column_or_by_edges_and_reversed(rig):
    ahead = np.roll(LAP, -1, axis=0) - np.roll(LAP, 1, axis=0)
    left = 4 * ahead[:, ::-1] * (-1, 1) / np.hypot(*ahead.T)[:, None]
    edges = "left_x,left_y,left_z,right_x,right_y,right_z"
    for path, flags, bank_tan in (
        (
            table(edges, LAP + left, HEIGHTS_M + 0.8, LAP - left, HEIGHTS_M - 0.8, name="e.csv"),
            (),
            0.2,
        ),
        (
            table("x_m,y_m,z_m,width,banking_deg", LAP, HEIGHTS_M, [(8, 11.31)] * len(LAP)),
            ["--reverse"],
            -0.2,
        ),
    ):
        circuit, _ = imported(rig, path, *flags)
        assert circuit.road["bank_tan"] == pytest.approx(bank_tan, abs=1e-3)
        info = rig("track", "info", circuit.source, "--json").json
        assert (info["climb_m"], info["least_width_m"]) == pytest.approx((24, 8), rel=0.01)


def test_cones_in_any_order_on_a_skid_pad_of_fifty_metres(rig):
    cones = [
        f"{colour},{radius_m * math.cos(a)},{radius_m * math.sin(a)}"
        for colour, radius_m, count in (("blue", 9.75, 19), ("yellow", 6.25, 16))
        for a in np.linspace(0, math.tau, count, endpoint=False)
    ]
    path = write("pad.csv", "\n".join(["cone_type,X,Y", *dice().permutation(cones)]))
    circuit, _ = imported(rig, path, length_m=math.tau * 8, rel=0.02)
    assert circuit.road["edge_m"].sum(axis=1) == pytest.approx(3.5, abs=0.15)
    assert (circuit.road["curvature_per_m"] < 0).all()  # blue is on the left
    assert sum(one.kind.startswith("cone") for one in circuit.scenery) == 35
    plan = Scenario(load_car("f2000", SMALL_CAR), circuit, laps=2, autopilot=True)
    assert 3 < to_the_end(plan).cars[0].timing.best_lap_s < 8


def test_a_driven_line_is_kept_and_a_road_is_laid_around_it(rig):
    line = beside(scenario("highmoor").line)
    circuit, _ = imported(
        rig, table("x,y", line[::4]), "--driven-line", length_m=len(line), rel=0.015
    )
    plan = Scenario(load_car("f2000"), circuit, laps=1, autopilot=True)
    assert search_tree(LOOP.resample(line, 0.1)).query(beside(plan.line))[0].max() < 0.2
    assert search_tree(line).query(beside(circuit.road))[0].max() > 2
    assert to_the_end(plan).cars[0].timing.best_lap_s < 1.15 * plan.planner.ideal_lap_s()


@pytest.mark.parametrize(
    ("header", "choices", "are_guessed", "keeps_to_line"),
    [
        ("x,y,width_m", Choices(), False, False),
        ("x,y,other", Choices(width_m=9), False, False),
        ("x,y,other", Choices(), True, False),
        ("x,y,other", Choices(width_m=9, driven_line=True), True, True),
        ("x_m,y_m,time_s", Choices(), True, True),
        ("x_m,y_m,time_s", Choices(width_m=9), False, False),
    ],
)
def test_a_track_knows_whether_its_widths_are_guessed(header, choices, are_guessed, keeps_to_line):
    rising = np.linspace(8, 30, len(LAP))
    path = write("t.toml", track_text(import_track(table(header, LAP, rising), choices).spec))
    spec = load_circuit(path).spec
    assert (spec.widths_are_guessed, spec.keeps_to_driven_line) == (are_guessed, keeps_to_line)


def test_a_gpx_track_is_a_driven_line_only_if_it_has_times():
    path = gpx(degrees(LAP))
    assert not import_track(path).spec.keeps_to_driven_line
    write(path, path.read_text().replace("</trkpt>", "<time>2024-05-01T10:00:00Z</time></trkpt>"))
    assert import_track(path).spec.keeps_to_driven_line


@pytest.mark.parametrize(
    ("widths_m", "is_driven", "are_guessed"),
    [((5, 5), True, True), ((6, 6), False, True), ((5, 5), False, False), ((4, 6), True, False)],
)
def test_an_earlier_releases_guess_of_widths_is_recognised(widths_m, is_driven, are_guessed):
    stored = {"format": 2, "name": "Old", "centre_line_m": [[*at, *widths_m] for at in LAP]}
    stored["driven_line_m"] = LAP.tolist() if is_driven else []
    assert check_document(stored, TrackSpec, "").widths_are_guessed == are_guessed


@pytest.mark.parametrize("laps", [1, 2])
def test_a_lap_that_ends_beside_its_start_has_no_chicane_there(laps):
    angles = np.linspace(0, laps * math.tau, laps * 500 + 1)
    places = (300 + 3 * angles / math.tau) * np.exp(1j * angles)
    spec = import_track(table("x,y", places.real, places.imag), Choices(driven_line=True)).spec
    line = Scenario(load_car("f2000"), build_circuit(spec, "spiral")).line
    assert line["curvature_per_m"] == pytest.approx(1 / 303, rel=0.15)


def test_a_centre_line_is_given_more_room_than_a_racing_line(circuits):
    for name in ("Spa", "Spielberg", "Suzuka"):
        centre, racing = (
            room_beside_m(
                np.loadtxt(circuits / folder / f"{name}.csv", delimiter=",")[::3, :2], LOOP
            )
            for folder in ("tum", "tum-racelines")
        )
        assert racing == LEAST_ROOM_M < centre


@pytest.mark.parametrize(
    ("name", "width_m", "words"),
    [
        *((name, 12, "") for name in ("control.gpx", "repeated-segments.gpx", "ring.kml")),
        *((name, 12, "") for name in ("ways.geojson", "ways-unordered.geojson", "latlon.csv")),
        *((f"{name}.gpx", 12, "dropped 1") for name in ("zero-fix", "empty-fix", "spike")),
        ("pit-start.gpx", 12, "left out"),
        ("cones.csv", 5.2, ""),
    ],
)
def test_faults_that_users_of_other_programs_report(rig, circuits, name, width_m, words):
    circuit, said = imported(rig, circuits.parent / "cases" / name, length_m=977)
    assert np.median(circuit.road["edge_m"].sum(axis=1)) == pytest.approx(width_m, abs=0.15)
    assert words in said


def test_reported_faults_of_tables(rig, circuits):
    cases = circuits.parent / "cases"
    imported(rig, cases / "jitter.csv", length_m=math.tau * 200, rel=0.01)
    assert load_circuit(cases / "side-widths.csv").road["edge_m"].sum(axis=1) == pytest.approx(4)
    assert "thousands" in rig("track", "import", cases / "thousands-tab.csv", status=2).err


@pytest.mark.parametrize(("way", "scale"), [(1, 1), (-1, 10)])
def test_heights_are_draped_from_a_lap_with_other_axes_and_another_start(rig, way, scale):
    turned = (LAP @ [1, 1j]) * np.exp(2.1j) * 0.995 + 5000
    log = np.roll(np.column_stack([turned.real, turned.imag, HEIGHTS_M]), 77, axis=0)[::way] * scale
    flat = table("x,y", LAP)
    circuit, _ = imported(rig, flat, "--heights", table("x,y,z", log, name="log.csv"))
    true_m = HEIGHTS_M[search_tree(LAP).query(beside(circuit.road))[1]]
    assert circuit.road["height_m"] == pytest.approx(true_m, abs=0.4)
    other = table("x,y,z", LAP * (1, 0.6), HEIGHTS_M, name="other.csv")
    assert (
        "not a lap of this circuit"
        in rig("track", "import", flat, "--heights", other, status=2).err
    )


@pytest.mark.parametrize(
    "sides", ["right_width,left_width", "Width Right (m),Width Left (m)", "w_right,w_left"]
)
def test_the_usual_names_of_widths(rig, sides):
    circuit, said = imported(rig, table(f"x,y,{sides},camber", LAP, [(2, 3, 0)] * len(LAP)))
    assert circuit.road[0].edge_m == pytest.approx((3, 2))
    assert "ignored the columns camber" in said


def test_a_doubtful_scale_is_queried_and_a_stated_unit_is_used(rig):
    def said(*arguments, status=2, **options):
        return rig("track", "import", table(*arguments, **options), "--replace", status=status).err

    assert "degrees" in said("x,y", degrees(LAP))
    assert "--scale 0.3048" in said("x,y,width", LAP / 0.3048, [40] * len(LAP))
    assert "--scale 0.1" in said("x,y", LAP * 10, status=0)
    grouped = [[f"{value:,.0f}" for value in point] for point in (LAP * 5).tolist()]
    assert "thousands" in said("x\ty", grouped, mark="\t")
    imported(rig, table("x (ft),y (ft)", LAP / 0.3048))


def test_an_overlap_and_a_loop_in_a_long_road_are_refused(rig):
    there = np.column_stack([np.arange(0, 900, 5), np.zeros(180)])
    turn = 3 * np.column_stack([np.sin(np.arange(1, 6) / 2), -np.cos(np.arange(1, 6) / 2)]) + (
        900,
        3,
    )
    back = table("x,y,width", np.vstack([there, turn, there[::-1] + np.array([0, 6])]), [12] * 365)
    assert "on top of itself" in rig("track", "import", back, status=2).err
    away = LAP[20] + np.arange(1, 900)[:, None] * (2.0, 4.0)
    assert (
        "a loop of only"
        in rig("track", "import", table("x,y", np.vstack([LAP, LAP[:21], away])), status=2).err
    )


def test_half_a_million_points_import_and_then_open(rig):
    assert "thinned" in imported(rig, table("x,y", LOOP.resample(LAP, LAP_M / 480_000).round(4)))[1]


@pytest.mark.parametrize(
    ("name", "length_m", "choices"),
    [
        ("geojson/mc-1929.geojson", 3337, {}),
        ("geojson/jp-1962.geojson", 5807, {}),
        ("geojson/f1-circuits.geojson", 5891, {"circuit": "silverstone"}),
        ("gpx/nordschleife.gpx", 20_832, {}),
        ("f1tenth/Monza_centerline.csv", 446, {}),
        ("f1tenth/Monza_centerline.csv", 5793, {"scale": 13, "width_m": 12}),
        ("formula-student/fsds_default_cones.csv", 385, {}),
        ("formula-student/fsds_default_center_line.csv", 385, {}),
        ("osm/spa-ways.geojson", 7004, {}),
        ("osm/imola-raceway.geojson", 4909, {}),
        ("osm/monza-overpass.json", 5793, {}),
        ("tum-racelines/Suzuka.csv", 5807, {"driven_line": True}),
        ("../measured/f1-2023/Suzuka.csv", 5807, {"driven_line": True}),
        ("../measured/f1-2023/Monaco.csv", 3337, {"driven_line": True}),
        ("../measured/loggers/racebox.vbo", 1170, {}),
        ("../measured/loggers/racechrono.csv", 2030, {"driven_line": True}),
    ],
)
def test_real_files_have_their_true_length_and_are_lapped(circuits, name, length_m, choices):
    circuit = build_circuit(import_track(circuits / name, Choices(**choices)).spec, name)
    assert circuit.length_m == pytest.approx(length_m, rel=0.02)
    car = load_car("f2000", SMALL_CAR if length_m < 500 or "Monaco" in name else {})
    driver = to_the_end(Scenario(car, circuit, laps=1, autopilot=True)).cars[0]
    assert (0 < driver.timing.best_lap_s < length_m / 8, driver.jumps) == (True, 0)


def test_a_length_in_an_unknown_unit_is_refused():
    path = write("yards.csv", "x,y\nyd,yd\n0,0\n300,0\n300,300\n0,300")
    with pytest.raises(InputError, match="is in 'yd'"):
        import_track(path)


def test_a_lap_brings_its_start_line_and_drs_zones_with_its_heights(rig):
    turned, count = (LAP @ [1, 1j]) * np.exp(2.1j), len(LAP)
    is_open = (np.arange(count) > 0.55 * count) & (np.arange(count) < 0.8 * count)
    lap = np.column_stack([turned.real, turned.imag, HEIGHTS_M, is_open])
    rows = np.arange(4 * count)
    numbers = (rows - count // 4) // count + 1  # its line is a quarter of the way round
    log = np.column_stack([rows / 10, np.tile(lap, (4, 1)), numbers])
    logged = table("time_s,x_m,y_m,z_m,drs,lap", log, name="log.csv")
    circuit, _ = imported(rig, table("x,y", LAP), "--heights", logged)
    assert beside(circuit.road)[0] == pytest.approx(LAP[count // 4], abs=4)
    at_lap = search_tree(beside(circuit.road)).query(LAP)[1]
    assert (circuit.road["allows_drs"][at_lap] == is_open).mean() > 0.97
