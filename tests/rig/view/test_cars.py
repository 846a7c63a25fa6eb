"""The cars' bodies, and what moves and shines on them in real frames."""

import os
import subprocess
import sys

import numpy as np
import pytest

from rig.view.scene.bodies.panel import Panel, from_the_side, oblong
from rig.view.scene.bodies.shapes import Level, fin
from rig.view.scene.car_bodies import camera_mounts, car_vertices
from rig.view.scene.car_parts import NORMAL, PAINT, PATTERN, POSITION, ROLE, Pattern, Role
from rig.world.car import load_car
from tests.rig.view.test_frames import STRICT, changed
from tests.support import ROOT
from tests.vehicle.proving_ground import CARS


def area_m2(part):
    a, b, c = (part[corner::3, POSITION] for corner in range(3))
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def first_hit(vertices, eye_m, way):
    """Returns the first corner of the nearest triangle along a ray, if it meets any."""
    fixed = vertices[(vertices[:, ROLE] != Role.HEAD) & (vertices[:, ROLE] < Role.STEERING_WHEEL)]
    a, b, c = (fixed[corner::3, POSITION].astype(float) for corner in range(3))
    systems = np.stack([b - a, c - a, np.broadcast_to(np.negative(way), a.shape)], axis=2)
    (solvable,) = (np.abs(np.linalg.det(systems)) > 1e-12).nonzero()
    u, v, along_m = np.linalg.solve(systems[solvable], (eye_m - a[solvable])[..., None])[..., 0].T
    along_m[(u < 0) | (v < 0) | (u + v > 1) | (along_m < 0)] = np.inf
    return fixed[3 * solvable[along_m.argmin()]] if np.isfinite(along_m.min()) else None


def test_a_cut_takes_just_its_outline_and_loses_nothing():
    panel = Panel(fin(1, oblong((-1, 1), (-1, 1)), PAINT), Level.CLOSE)
    inside, border = panel.cut(from_the_side(0, [(-0.2, -0.3), (0.4, -0.3), (-0.2, 0.5)]))
    assert (area_m2(inside), area_m2(panel.uncut)) == pytest.approx((0.24, 3.76))
    lengths_m = np.linalg.norm(border[:, 1, POSITION] - border[:, 0, POSITION], axis=1)
    assert lengths_m.sum() == pytest.approx(0.6 + 0.8 + 1)


@pytest.mark.parametrize("name", CARS)
def test_each_body_fills_the_box_that_collides_and_its_driver_sees_the_road(name):
    car = load_car(name)
    chassis, eye_m = car.chassis, camera_mounts(car).eye_m
    for level, most in zip(Level, (900, 4200, 40_000)):
        vertices = car_vertices(car, level)
        assert len(vertices) <= 3 * most
        assert np.linalg.norm(vertices[:, NORMAL], axis=1).min() > 1e-3
        fixed_m = vertices[vertices[:, ROLE] < Role.STEERING_WHEEL, POSITION]
        assert np.ptp(fixed_m[:, 0]) == pytest.approx(chassis.length_m, abs=1e-3)
        assert fixed_m[:, 2].min() == pytest.approx(0, abs=1e-3)
        if level:
            ahead = first_hit(vertices, eye_m, (1, 0.06, -0.05))
            above = first_hit(vertices, eye_m, (0.1, 0.01, 1))
            if car.body in ("saloon", "hatch"):
                assert (ahead[PATTERN], above[PATTERN]) == (Pattern.WINDOW, Pattern.NONE)
            else:
                assert ahead is above is None
            has_halo = first_hit(vertices, eye_m, (1, 0.001, 0)) is not None and ahead is None
            assert has_halo == (name == "f2023")


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cars")
    env = os.environ | STRICT | {"PYTHONPATH": str(ROOT), "RIG_HOME": str(folder)}
    command = [sys.executable, "-m", "tests.rig.view.car_frames"]
    done = subprocess.run(command, cwd=folder, env=env, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 0, done.stderr
    frames = {name: frame.astype(int) for name, frame in np.load(folder / "frames.npz").items()}
    return frames, done.stderr


@pytest.fixture
def frames(rendered):
    return rendered[0]


def new_colour(frames, name, before):
    """Returns the mean colour of what has changed, which must be more than a speck."""
    differs = changed(frames[name], frames[before])
    assert differs.sum() > 15
    return frames[name][differs].mean(axis=0)


def test_lamps_light(frames):
    red, green, _ = new_colour(frames, "braking", "tail")
    assert (red > 230, green < 110) == (True, True)
    assert new_colour(frames, "reversing", "tail").min() > 230


def test_dials_work_unless_they_are_off_and_hands_turn_unless_they_are_hidden(frames):
    assert changed(frames["seat"], frames["faster"])[105:160, 115:160].sum() > 15
    assert not changed(frames["no dials"], frames["no dials, faster"]).any()
    hands = changed(frames["seat"], frames["no hands"])
    turned = changed(frames["steered"], frames["no hands, steered"])
    assert min(hands[:, :160].sum(), hands[:, 160:].sum()) > 40
    assert turned.nonzero()[0].min() < hands.nonzero()[0].min() - 20  # the right hand has risen


def test_tyres_show_their_compound_and_each_wheel_moves_by_itself(frames):
    assert new_colour(frames, "soft", "side").argmax() == 0
    assert new_colour(frames, "wet", "side").argmax() == 2
    spinning, bump = (changed(frames[name], frames["side"]) for name in ("spinning", "bump"))
    assert spinning.sum() == spinning[:, 160:].sum() > 30
    assert bump[:, :160].sum() > 1.5 * bump[:, 160:].sum() > 0
    flap = changed(frames["open wing"], frames["wing"])
    assert flap.sum() == flap[:90].sum() > 60


def test_a_model_is_drawn_upright_and_the_body_stands_in_for_one_that_has_gone(rendered):
    frames, errors = rendered
    (_, _, upper_blue), (red, green, lower_blue) = frames["model"][[68, 90], 160]
    assert min(upper_blue, red, green) > 2 * lower_blue + 50
    for name, same in (("model's seat", "seat"), ("lost model", "tail")):
        assert not changed(frames[name], frames[same]).any()
    assert "drawn without its own model" in errors
