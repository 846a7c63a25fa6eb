"""The tests that have pass criteria, scenarios and their faults, and controllers on the bench."""

import csv
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from rig.base.errors import InputError
from rig.base.records import zeros
from rig.bench.catalogue import find_manoeuvre
from rig.bench.results import Tested as Results
from rig.bench.sine_with_dwell import _run, amplitudes_deg, steering_share
from rig.bench.solo import Harness, SoloCar
from rig.bench.trial import Trial, TrialConditions
from rig.world.car import load_car
from rig.world.state import Inputs
from tests.rig.link.files import ABS, ECHO, VECTORING, loop_of, stability_fmu
from tests.rig.link.peers import example
from tests.support import ROOT, write

UNAIDED = {"aids.abs": False, "aids.stability_control": False}
STOP = "[manoeuvre]\nspeed_mps = 20\nseconds = 5\nbrake = [[0.1, 0], [0.2, 1]]\n"
FRONT_LEFT = 'channel = "wheel_speed_front_left_mps"'


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])


def figures(test, loop=None, changes=UNAIDED, car="hatch"):
    spec = load_car(car, changes)
    manoeuvre = find_manoeuvre(test, spec)
    return Results(manoeuvre, [manoeuvre.run_one(spec, None, loop)]).figures()


@pytest.mark.parametrize(
    ("a_deg", "first", "last_three"),
    [(20, 30, [250, 260, 270]), (44, 66, [242, 264, 286]), (50, 75, [250, 275, 300])],
)
def test_the_amplitudes_are_the_regulations(a_deg, first, last_three):
    sizes = amplitudes_deg(a_deg)
    assert (sizes[0], sizes[-3:]) == (first, last_three)


def test_the_steering_dwells_for_half_a_second_at_its_second_peak():
    time_s = np.arange(-100, 3000) / 1000
    share = steering_share(time_s)
    assert time_s[share.argmax()] == pytest.approx(0.25 / 0.7, abs=1e-3)
    assert time_s[share < -1 + 1e-12][[0, -1]] == pytest.approx([1.072, 1.571])
    assert time_s[np.abs(share) > 1e-9][[0, -1]] == pytest.approx([0.001, 1.928])


def test_a_and_the_displacement_agree_with_the_steady_gain_and_the_path():
    car = load_car("hatch")
    step = figures("step-steer", changes={})
    # A ramp lags the steady state, and at 80 km/h the same turn takes more steering than at 100.
    steady_deg = 14 * step["steer_deg"] * 0.3 * 9.81 / step["lateral_mps2"]
    assert 1.1 < figures("sine-with-dwell", changes={})["a_deg"] / steady_deg < 1.6
    solo, inputs = SoloCar(car, 80 / 3.6, Harness(), ["y_m"]), zeros(Inputs, 1200)
    inputs["steer_rad"] = np.radians(50) / 14 * steering_share(np.arange(1200) / 1000)
    solo.drive(inputs, 1200)
    left, right = (_run(Trial.of(car, TrialConditions()), car, 80 / 3.6, deg) for deg in (50, -50))
    assert left.displacement_m == pytest.approx(solo.log()["y_m"][1093], rel=0.03)
    assert left[:5] == pytest.approx(right[:5], abs=1e-6)


@pytest.mark.slow
@pytest.mark.linux
def test_the_hatch_fails_sine_with_dwell_with_no_control_and_passes_with_the_example(rig):
    flags = "--car", "hatch", "--controller", stability_fmu(), "--json"
    result = rig("bench", "sine-with-dwell", "split-launch", *flags).json
    assert [test["passes"] for test in result["tests"].values()] == [1, 1]
    assert [test["passes"] for test in result["without"]["tests"].values()] == [0, 0]
    assert result["without"]["tests"]["sine-with-dwell"]["yaw_after_1_s_percent"] > 35
    assert result["controller"]["sine-with-dwell"]["stability_control_s"] == 0
    assert result["controller"]["split-launch"]["traction_control_s"] == 0


@pytest.mark.slow
def test_the_example_abs_passes_and_an_echo_fails_in_the_report_for_ci(rig):
    def report(controller, *tests, status):
        flags = "--car", "hatch", "--controller", controller, "--junit", "ci.xml", "--out", "out"
        rig("bench", *tests, *flags, status=status)
        return ElementTree.parse("ci.xml").getroot()

    tests = "braking", "split-braking", "grip-change", ROOT / "examples" / "ice_patch.toml"
    passed = report(ABS, *tests, status=0)
    assert (passed.get("tests"), passed.get("failures"), passed.get("errors")) == ("18", "0", "0")
    assert "Hatch without it" in Path("out/report.html").read_text("utf-8")
    failed = report(write("echo.py", ECHO), *tests, status=1)
    assert all(int(suite.get("failures")) for suite in failed)
    assert failed[0].find("*/failure").get("message").startswith("longest_lock_s is 4.")


@pytest.mark.parametrize("flags", [("--car", "nothing"), ("--speed-mps", 999)])
def test_a_refused_command_leaves_no_older_verdicts_for_ci(rig, flags):
    rig("bench", "gears", "--junit", "ci.xml")
    assert Path("ci.xml").exists()
    rig("bench", "gears", *flags, "--junit", "ci.xml", status=2)
    assert not [*Path().glob("*.xml")]
    limits = write("limits.toml", "")
    rig("bench", "gears", *flags, "--limits", limits, "--junit", limits, status=2)
    assert Path(limits).exists()


@pytest.mark.slow
def test_a_test_that_was_not_the_controllers_doing_does_not_pass(rig):
    def report(text, *arguments):
        flags = "--car", "hatch", "--controller", write("unit.py", text), "--junit", "ci.xml"
        rig("bench", *arguments, *flags, status=1)
        return ElementTree.parse("ci.xml").getroot()

    coast = write("coast.toml", "[manoeuvre]\nspeed_mps = 20\nseconds = 2")
    late = write(
        "late.toml", f'test = "sprint"\n[[faults]]\nkind = "dead"\n{FRONT_LEFT}\nfrom_s = 300'
    )
    tired = "def step(time_s): return 'no' if time_s > 1.5 else {}"
    lossy = report("def step(): pass", coast, "--controller-loss", 0.995)
    assert "the failsafe had the car" in lossy.find(".//error").get("message")
    assert "returned 'no' at 1.501 s" in report(tired, coast).find(".//error").get("message")
    never, beyond = report(ECHO, late, "step-steer", "--speed-mps", 140)
    assert "begins at 300 s" in never.find(".//error").get("message")
    assert never.find(".//skipped/..").get("name").endswith("wheel_speed_front_left_mps is dead")
    assert "beyond the car" in beyond.find(".//error").get("message")


def test_a_controller_over_udp_is_tested_too_and_the_aid_stays_on_only_if_asked(rig, start):
    flags = "grip-change", "--controller", example("abs_controller.py", start), "--json"
    result = rig("bench", *flags, "--car", "hatch").json
    assert (result["passed"], result["controller"]["grip-change"]["abs_s"]) == (True, 0)
    flags = "--controller", write("echo.py", ECHO), "--controller-replaces", "none", "--json"
    assert rig("bench", "braking", *flags).json["controller"]["braking"]["abs_s"] > 1


def test_the_example_vectoring_passes_its_launch_and_quickens_the_step_steer():
    unaided = {"engine.torque_vectoring": 0, "aids.traction_control": False}
    loop = loop_of(VECTORING)
    for test, figure, sign in (("split-launch", "passes", 1), ("step-steer", "yaw_response_s", -1)):
        with_it, without = (figures(test, one, unaided, "fs-electric") for one in (loop, None))
        assert sign * with_it[figure] > sign * without[figure]


@pytest.mark.parametrize("test", ["sprint", "step-steer", "brake-in-corner", "examples/turn.csv"])
def test_a_controller_that_does_nothing_leaves_the_fleets_figures(test):
    test = ROOT / test if "/" in test else test
    idle = loop_of(write("idle.py", "def step(): pass"))
    assert figures(test, idle, {}) == pytest.approx(figures(test, None, {}), rel=2e-3, abs=1e-6)


def test_each_sensors_fault_is_what_the_controller_reads():
    spy = "read = []\ndef step(time_s, vx_mps): read.append((time_s, vx_mps))"

    def read_mps(fault=""):
        faults = fault and f'[[faults]]\nchannel = "vx_mps"\nfrom_s = 1\nto_s = 2\n{fault}'
        figures(write("s.toml", STOP + faults), loop_of(write("spy.py", spy)))
        return np.array(sys.modules["rig_controller"].read)[:, 1]

    true = read_mps()
    for fault, during in (
        ('kind = "dead"', 0),
        ('kind = "stuck"', true[1000]),
        ('kind = "offset"\nby = -3', true[1000:2000] - 3),
        ('kind = "late"\ndelay_s = 0.05', true[950:1950]),
    ):
        expected = true.copy()
        expected[1000:2000] = during
        assert np.array_equal(read_mps(fault), expected), fault


def test_each_fault_changes_a_stop_as_it_should():
    loop = loop_of(ABS)

    def stop(fault):
        text = f"{STOP}keep_straight = true\n" + (fault and f"[[faults]]\n{fault}")
        return figures(write("s.toml", text), loop)

    sound = stop("")
    assert (sound["longest_lock_s"], sound["peak_drift_m"]) == (0, 0)
    # A wheel that seems to roll on is locked, and one that seems locked is not braked.
    for fault in ('kind = "stuck"', 'kind = "offset"\nby = 20'):
        assert stop(f"{FRONT_LEFT}\n{fault}")["longest_lock_s"] > 0.5
    dead = stop(f'{FRONT_LEFT}\nkind = "dead"')
    assert dead["longest_lock_s"] == 0
    assert dead["stopping_distance_m"] > 1.3 * sound["stopping_distance_m"]
    late = [stop(f'{FRONT_LEFT}\nkind = "late"\ndelay_s = {s}') for s in (0.1, 0.2)]
    distances_m = [one["stopping_distance_m"] for one in (sound, *late)]
    assert distances_m == sorted(set(distances_m))
    weak = stop('channel = "brake_front_left"\nkind = "weak"\nstrength = 0.3')
    assert weak["stopping_distance_m"] > 1.1 * sound["stopping_distance_m"]
    assert weak["peak_steering_wheel_deg"] > 10


def test_a_weak_actuator_gives_its_share_with_no_controller_too():
    def run(pedal, value, *weak):
        text = f"[manoeuvre]\nspeed_mps = 5\nseconds = 1\n{pedal} = {value}\n"
        text += "".join(
            f'[[faults]]\nkind = "weak"\nchannel = "{n}"\nstrength = 0.5\n' for n in weak
        )
        return figures(write("s.toml", text), None, {"engine.braking_nm_per_rps": 0}, "fs-electric")

    wheels = "front_left", "front_right", "rear_left", "rear_right"
    for pedal in ("steer_rad", "throttle", "brake"):
        halved = run(pedal, 0.05)["end_speed_kph"]
        assert run(pedal, 0.1, pedal)["end_speed_kph"] == pytest.approx(halved)
    each = run("brake", 0.1, *(f"brake_{wheel}" for wheel in wheels))
    assert each == pytest.approx(run("brake", 0.05))
    each = run("throttle", 0.4, *(f"motor_{wheel}" for wheel in wheels))
    assert each["end_speed_kph"] == pytest.approx(run("throttle", 0.2)["end_speed_kph"], rel=0.01)


def test_a_scenarios_road_sets_the_stop_and_it_can_put_faults_into_a_standard_test():
    wet = figures(write("wet.toml", f'[[road]]\ngrip = "Wet"\n{STOP}'), changes={})
    dry = figures(write("dry.toml", STOP), changes={})
    assert dry["peak_longitudinal_g"] * 0.6 == pytest.approx(wet["peak_longitudinal_g"], rel=0.06)
    text = f'test = "split-braking"\n[[faults]]\nkind = "stuck"\n{FRONT_LEFT}\n'
    assert figures(write("stuck.toml", text), loop_of(ABS))["passes"] == 0
    lenient = f'keep_criteria = false\n{text}[[limits]]\nfigure = "distance_m"\nmost = 40'
    assert figures(write("lenient.toml", lenient), loop_of(ABS))["passes"] == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f'{STOP}[[faults]]\nkind = "dead"\nchannel = "yaw_rate"', "line 7.*'yaw_rate_radps'"),
        (f'{STOP}[[faults]]\nkind = "late"\n{FRONT_LEFT}', "delay_s: is missing"),
        (f'{STOP}[[faults]]\nkind = "weak"\nstrength = 0.5\n{FRONT_LEFT}', "is not an actuator"),
        (f'{STOP}[[limits]]\nfigure = "stoping_distance_m"\nmost = 1', "'stopping_distance_m'"),
        (f'{STOP}[[road]]\ngrip = "icy"', "one of: .*ice"),
        (f"{STOP}throttle = [[1, 0], [0, 1]]", "should not go back"),
        (f"{STOP}[[road]]\nleft_grip = 0.2", "has no chassis.track_width_m"),
        (f'{STOP}[[faults]]\nkind = "dead"\n{FRONT_LEFT}\nfrom_s = 1500', "the run lasts 5 s"),
        (f'{STOP}[[faults]]\nkind = "weak"\nstrength = 0\nchannel = "motor_rear_left"', "no motor"),
        ('test = "aero"', "is not a test that can have a controller"),
        ("", "manoeuvre: is missing"),
    ],
)
def test_a_mistake_in_a_scenario_is_named(text, words):
    with pytest.raises(InputError, match=words):
        figures(write("wrong.toml", text), car="f2000")


def test_a_sweep_varies_a_controllers_parameters_and_outlives_its_crash(rig):
    text = """import os
def step(time_s, pedal=0.0, spare=1.0):
    if pedal > 0.45 and time_s > 1:
        os._exit(3)
    return {"brake": pedal}
"""
    limit = '[[limits]]\nfigure = "end_speed_kph"\nmost = 10'
    flags = "--controller", write("steady.py", text), "--workers", 1, "--json"
    vary = "--vary", "controller.pedal=0.5:0.1:3"
    result = rig("sweep", write("s.toml", STOP + limit), "--car", "hatch", *flags, *vary).json
    crashed, firm, gentle = csv.DictReader(
        Path(result["table"]).read_text("utf-8-sig").splitlines()
    )
    assert crashed["status"].endswith("ended its process at 1.001 s.")
    assert [float(row["passes"]) for row in (crashed, firm, gentle)] == [0, 1, 0]
    assert (result["ok"], result["failed"]) == (2, 1)
