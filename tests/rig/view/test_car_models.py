"""A user's own glTF model of a car."""

import json
import math
import os
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from rig.base.errors import InputError
from rig.runs.bests import best_path
from rig.view.scene.bodies.imported import read_model, within_budget
from rig.view.scene.car_parts import AMOUNT, FINISH, JOINT, PATTERN, POSITION, ROLE, Pattern, Role
from rig.world.car import load_car
from tests.rig.simulation.driving import scenario
from tests.rig.view.models import write_model
from tests.support import ROOT

CHASSIS = load_car("saloon").chassis
SCALE, MIDDLE_M = CHASSIS.length_m / 8, (CHASSIS.cg_to_front_m - CHASSIS.cg_to_rear_m) / 2


def read(change=lambda tree: None, name="van.gltf", turn_rad=0.0):
    return read_model(write_model(Path("models", name), change), CHASSIS, turn_rad).vertices


def setting(*keys, to):
    def change(tree):
        for key in keys[:-1]:
            tree = tree[key]
        tree[keys[-1]] = to

    return change


def yawed(angle_rad):
    return [0, math.sin(angle_rad / 2), 0, math.cos(angle_rad / 2)]


@pytest.mark.parametrize("name", ["van.gltf", "van.glb"])
@pytest.mark.parametrize("quarters", range(4))
def test_a_model_is_turned_and_scaled_to_the_car_and_its_wheels_get_hubs(name, quarters):
    vertices = read(setting("nodes", 0, "rotation", to=yawed(quarters * math.pi / 2)), name)
    low_m, high_m = vertices[:, POSITION].min(axis=0), vertices[:, POSITION].max(axis=0)
    assert low_m == pytest.approx(SCALE * np.array([-4, -1.7, 0]) + (MIDDLE_M, 0, 0), abs=1e-3)
    assert high_m == pytest.approx(SCALE * np.array([4, 1.7, 3.5]) + (MIDDLE_M, 0, 0), abs=1e-3)
    hubs_m = np.unique(vertices[vertices[:, ROLE] == Role.FRONT_WHEEL, JOINT].round(4), axis=0)
    expected_m = [(2.5 * SCALE + MIDDLE_M, y * SCALE, 0.6 * SCALE) for y in (-1.5, 1.5)]
    assert hubs_m == pytest.approx(np.array(expected_m), abs=1e-3)
    glass = vertices[vertices[:, PATTERN] == Pattern.WINDOW]
    assert (len(glass), glass[:, 0].min() > 1, glass[0, AMOUNT]) == (36, True, pytest.approx(0.3))
    assert vertices[vertices[:, ROLE] > 0][0, FINISH][:3] == pytest.approx(0.2 ** (1 / 2.2))


def test_a_model_can_be_turned_round_and_a_wheel_posed_with_lock_is_straightened():
    turned = read(turn_rad=math.pi)
    assert turned[turned[:, PATTERN] == Pattern.WINDOW, 0].max() < -1
    posed = read(setting("nodes", 3, "rotation", to=yawed(math.radians(115))))
    wheel = posed[(posed[:, ROLE] == Role.FRONT_WHEEL) & (posed[:, 1] > 0)]
    assert np.ptp(wheel[:, 1]) == pytest.approx(0.4 * SCALE, abs=0.005)


@pytest.mark.parametrize("name", ["SteeringWheel", "wheel_arch", "WheelFrontLBrakePad", "trim"])
def test_what_only_sounds_like_a_wheel_stays_still(name):
    assert (read(setting("nodes", 3, "name", to=name))[:, ROLE] > 0).sum() == 3 * 128 * 3


def test_wheels_are_told_by_their_mesh_too_and_never_by_the_whole_cars_name():
    def rename(tree):
        tree["nodes"][0]["name"], tree["meshes"][2]["name"] = "Four-wheel drive", "Tyres"
        for node in tree["nodes"][3:]:
            del node["name"]

    assert np.bincount(read(rename)[:, ROLE].astype(int)).tolist() == [72, 768, 768]


def test_the_floor_of_the_studio_that_a_model_stood_in_is_left_out():
    def add_floor(tree):
        tree["nodes"][0]["children"].append(len(tree["nodes"]))
        tree["nodes"].append({"mesh": 0, "scale": [40, 0.1, 40]})

    assert np.array_equal(read(add_floor), read())


def test_a_fine_model_is_made_coarser_for_afar_and_keeps_its_shape():
    trimesh.creation.icosphere(5).export("ball.glb")
    ball = read_model(Path("ball.glb"), CHASSIS, 0).vertices
    coarse = within_budget(ball, 1500)
    assert 700 < len(coarse) / 3 <= 1500
    radii_m = np.linalg.norm(coarse[:, POSITION] - ball[:, POSITION].mean(axis=0), axis=1)
    assert radii_m == pytest.approx(CHASSIS.length_m / 2, rel=0.02)


@pytest.mark.parametrize("kind", ["buffers", "images"])
@pytest.mark.parametrize(
    "uri",
    [
        "../secret",
        "..%2Fsecret",
        "..\\secret",
        "a/../../secret",
        pytest.param("link", marks=pytest.mark.linux),
        pytest.param("linked/secret", marks=pytest.mark.linux),
        "{}/secret",
        "file://{}/secret",
        "C:/secret",
        "https://example.invalid/secret",
    ],
)
def test_nothing_outside_its_folder_is_read(kind, uri):
    Path("secret").write_bytes(
        write_model(Path("models/van.gltf")).with_suffix(".bin").read_bytes()
    )
    Path("models/link").symlink_to("../secret")
    Path("models/linked").symlink_to("..")
    with pytest.raises(InputError, match="outside its folder"):
        read(setting(kind, 0, "uri", to=uri.format(Path.cwd())))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (setting("accessors", 0, "count", to=10**12), "over the limit of 500,000"),
        (setting("accessors", 1, "count", to=10**12), "values, over the limit"),
        (setting("nodes", to=[{"mesh": 2}] * 4000), "512,000 triangles"),
        (setting("nodes", to=[{}] * 5001), "5,001 parts"),
        (setting("nodes", to=[*({"children": [n + 1]} for n in range(99)), {}]), "100 levels"),
        (setting("nodes", 0, "rotation", to=[0.5**0.5, 0, 0, 0.5**0.5]), "taller than it is long"),
        (setting("nodes", 1, "children", to=[0]), "is damaged"),
        (setting("nodes", 0, "scale", to=[0, 0, 0]), "is damaged"),
        (setting("nodes", 1, "translation", to=[0, math.nan, 0]), "is damaged"),
        (setting("bufferViews", 0, "byteOffset", to=10**6), "is damaged"),
        (setting("asset", "version", to="1.0"), "is of glTF 1.0"),
        (setting("extensionsRequired", to=["KHR_draco_mesh_compression"]), "without compression"),
        (setting("scenes", to=[{}]), "nothing to draw"),
        (setting("images", 0, "uri", to="gone.png"), "'gone.png', which is missing"),
        (setting("images", 0, "uri", to="van.bin"), "no PNG, JPEG or WebP"),
        (setting("images", 0, "uri", to="vast.png"), "up to 8192 pixels"),
        (setting("buffers", 0, "uri", to="vast.bin"), "over the limit of 100 MB"),
    ],
)
def test_a_damaged_or_huge_model_gets_a_clear_message(change, words):
    Path("models").mkdir()
    Image.new("1", (8193, 1)).save("models/vast.png")
    Path("models/vast.bin").touch()
    os.truncate("models/vast.bin", 2 * 10**8)
    with pytest.raises(InputError, match=words):
        read(change)


def test_any_value_may_be_wrong_and_any_file_cut_short():
    def places(tree):
        for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield (key,)
            if isinstance(value, dict | list):
                yield from ((key, *rest) for rest in places(value))

    rng, refused = np.random.default_rng(3), 0
    keys = list(places(json.loads(write_model(Path("van.gltf")).read_bytes())))
    for number in rng.choice(len(keys), 60, replace=False):
        wrong = [None, -1, 99, "x", [], {}, 1e300][number % 7]
        try:
            assert np.isfinite(read(setting(*keys[number], to=wrong))).all()
        except InputError:
            refused += 1
    assert refused > 30
    whole = write_model(Path("van.glb")).read_bytes()
    for length in (0, 3, 15, 100, len(whole) - 1):
        Path("van.glb").write_bytes(whole[:length])
        with pytest.raises(InputError, match="is damaged"):
            load_car("saloon", {"looks.model": "van.glb"})


def test_a_model_is_found_beside_the_cars_file_and_moves_no_best_lap():
    model = write_model(Path("garage/van.glb"))
    text = (ROOT / "config" / "cars" / "saloon.toml").read_text("utf-8")
    Path("garage/van.toml").write_text(f'{text}\n[looks]\nmodel = "van.glb"\n', "utf-8")
    assert load_car("garage/van.toml").looks.model == str(model.absolute())
    assert best_path(scenario("oval", "garage/van.toml")) == best_path(scenario("oval", "saloon"))
