import itertools
import math

import numpy as np
import pytest
from PIL import Image

from rig.lab import ripcord
from rig.lab.jump import Jump
from rig.lab.jump_spec import load_jump

G = 9.8


def shoot(rig, *flags):
    return rig("lab", "projectile", "--headless", "--json", *flags).json


@pytest.mark.parametrize(("speed_mps", "angle_deg"), [(0.2, 10), (20, 45), (900, 80)])
def test_a_projectile_is_accurate_by_default(rig, speed_mps, angle_deg):
    up_mps = speed_mps * math.sin(math.radians(angle_deg))
    result = shoot(rig, "--speed-mps", speed_mps, "--angle-deg", angle_deg)
    exact = {
        "range_m": speed_mps**2 * math.sin(math.radians(2 * angle_deg)) / G,
        "apex_m": up_mps**2 / 2 / G,
        "time_s": 2 * up_mps / G,
    }
    assert result == pytest.approx(exact, rel=1e-3)


def test_quadratic_drag_straight_up_reaches_its_closed_form(rig):
    result = shoot(rig, "--speed-mps", 50, "--angle-deg", 90, "--quadratic-drag", 0.02, "--path")
    assert result["apex_m"] == pytest.approx(math.log(1 + 0.02 * 2500 / G) / 0.04, rel=1e-3)
    assert result["path"][-1] == pytest.approx([result["time_s"], result["range_m"], 0])


def test_the_published_table_and_its_one_difference(rig):
    rows = shoot(rig, "--table")["table"]
    assert [round(row["euler_m"], 1) for row in rows[:5]] == [21.6, 36.7, 41.9, 36.0, 20.7]
    assert [round(row["semi_implicit_m"], 1) for row in rows[5:]] == [27.0, 28.9, 28.5, 26.8, 23.3]


@pytest.mark.parametrize(
    ("mass_kg", "drag", "seconds"), [(60, 0.21, 15), (0.01, 2, 3), (100, 0.2, 0.05), (80, 0.3, 900)]
)
def test_free_fall_matches_its_closed_form(rig, mass_kg, drag, seconds):
    result = rig(
        "lab",
        "skydive",
        "--headless",
        "--mass-kg",
        mass_kg,
        "--drag-kg-per-m",
        drag,
        "--seconds",
        seconds,
        "--json",
    ).json
    x = seconds * math.sqrt(G * drag / mass_kg)
    exact = {
        "fallen_m": mass_kg / drag * (np.logaddexp(x, -x) - math.log(2)),
        "speed_mps": math.sqrt(mass_kg * G / drag) * math.tanh(x),
    }
    assert result == pytest.approx(exact, rel=1e-3)


@pytest.mark.parametrize(
    ("flags", "events"),
    [
        ((), "exit, main pulled, main open, soft landing"),
        (("--pull-m", 0), "exit, automatic opener fired, reserve open, soft landing"),
        (("--pull-m", 0, "--no-opener"), "exit, fatal landing"),
    ],
)
def test_how_a_jump_ends(rig, flags, events):
    assert (
        ", ".join(
            one["event"]
            for one in rig("lab", "skydive", "--headless", *flags, "--json").json["events"]
        )
        == events
    )


def test_a_failed_main_is_cut_away_and_openings_vary_by_seed():
    spec, opened_s = load_jump(), set()
    spec = spec.model_copy(update={"main": spec.main.model_copy(update={"failure_chance": 1})})
    for seed in (0, 1, 1):
        jump = Jump(spec, spec.divers[0], seed, static_line=True)
        while jump.time_s < 12:
            jump.fly_by_the_book()
        assert [words for *_, words in jump.events[2:]] == [
            "main failed",
            "main cut away",
            "reserve pulled",
            "reserve open",
        ]
        opened_s.add(jump.events[2][0])
    assert len(opened_s) == 2


def test_body_position_sets_terminal_speed_and_the_wind_carries_the_diver():
    spec, speeds_mps = load_jump(), []
    for lean in (-1, 0, 1):
        jump = Jump(spec, spec.divers[0])
        jump.pull()
        jump.lean = lean
        while jump.time_s < 30:
            jump.step()
        speeds_mps.append(-jump.velocity_mps[2])
        assert lean > 0 or jump.velocity_mps[:2] == pytest.approx(jump.wind_mps()[:2], abs=1.2)
    assert speeds_mps[1] == pytest.approx(math.sqrt(80 * G / 0.27), rel=1e-3)
    assert all(faster > 1.3 * slower for slower, faster in itertools.pairwise(speeds_mps))


def test_into_wind_slow_fallers_should_leave_first(rig):
    found = rig("lab", "skydive", "--exit-order", "--json").json["separations"]
    apart_m = {tuple(one["order"]): one["at_opening_m"] for one in found if one["wind_share"] == 1}
    assert max(apart_m, key=apart_m.get) == ("baggy suit", "belly", "head-down")


def test_the_ripcord_game_caps_drag_and_keeps_only_a_better_safe_time(rig):
    best = rig("lab", "skydive", "--ripcord", "--headless", "--json").json
    game = ripcord.Ripcord()
    while game.altitude_m > best["pull_m"]:
        game.step()
    # At 2 g of drag it slows at 1 g down to 6 m/s, and then nears 3 m/s exponentially.
    assert best["pull_m"] == pytest.approx(
        (game.down_mps**2 - 36) / 2 / G + 3 / G * (3 * math.log(30) + 2.9), abs=0.2
    )
    records_s = [ripcord.keep_record(ripcord.play(pull_m)) for pull_m in (60, 130, 120, 140)]
    assert records_s[0] is None
    assert records_s[1] > records_s[2] == records_s[3] > best["time_s"]


def test_the_sky_is_drawn_offscreen(start):
    view = "--offscreen", "--size", "160x90"
    start("lab", "skydive", *view, "--seconds", 0.2, "--screenshot", "sky.png").finish()
    red, green, blue = np.array(Image.open("sky.png"), float)[50:80, 35:60].mean(axis=(0, 1))
    assert green > max(red, blue)


def test_a_landing_is_scored_by_its_distance_from_the_target_and_its_softness(rig):
    steered = rig("lab", "skydive", "--headless", "--json").json
    assert steered["miss_m"] < 40
    assert steered["score"] == round(100 * 0.5 ** (steered["miss_m"] / 50))
    spec = load_jump()
    jump, scores = Jump(spec, spec.divers[0]), []
    jump.place_m = np.array([30.0, -40.0, 0])
    for jump.landing_mps in (3, 8, 20):
        scores.append(jump.score)
    assert scores == [50, 25, 0]
