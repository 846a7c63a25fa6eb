"""Controllers that are FMUs or Python files."""

import sys
import zipfile

import numpy as np
import pytest

from rig.base.errors import InputError
from rig.link.file_transports import LiveFileTransport
from rig.link.transport import ControllerError
from rig.link.variable_map import Wire
from rig.runs.headless import run_open_loop
from rig.runs.recording import Recording
from rig.simulation.open_loop import Script
from rig.world.car import load_car
from tests.rig.link.files import ABS, ECHO, UNIT_MAP, loop_of, program, spec_of, unit_fmu
from tests.rig.link.peers import example
from tests.rig.link.test_controller import STOP
from tests.support import KART_TRACK, ROOT, SMALL_VIEW, wait_for, write

SEGFAULT, ENDLESS_LOOP, ERROR, NOT_A_NUMBER = 1, 2, 3, 4


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])


def unit_flags(mishap):
    named = "--controller", unit_fmu(), "--controller-map", write("map.toml", UNIT_MAP)
    return *named, "--controller-set", "enabled=true", "--controller-set", f"mishap={mishap}"


def stop(loop):
    car = load_car("f2000")
    script = Script.read(ROOT / "examples" / "stop.csv", car)
    return Recording(run_open_loop(car, script, 40, None, loop).folder)


@pytest.mark.slow
def test_a_file_meets_the_same_rate_delay_loss_and_noise_as_udp_and_replays(rig, start):
    link = "--controller-hz", 200, "--controller-delay-ms", 8, "--controller-loss", 0.2
    by_file, by_udp = (
        rig(*STOP, "--controller", one, *link).json
        for one in (ABS, example("abs_controller.py", start))
    )
    assert by_file["controller"] == by_udp["controller"] | {"stale": 0}
    assert by_file["controller"]["lost"] == pytest.approx(200, rel=0.2)
    ours, theirs = (Recording(one["run"]) for one in (by_file, by_udp))
    assert ours.channel("x_m")[-1] == pytest.approx(theirs.channel("x_m")[-1], rel=0.01)
    assert ours.manifest["controller"]["file"] == "abs_controller.py"
    assert rig("replay", by_file["run"], "--verify", "--json").json["verified"]

    copier = write("copier.py", "def step(vx_mps): return {'brake_rear_left': 0.5 + vx_mps / 1e3}")
    run = stop(loop_of(copier, noise=2.0))
    heard_mps = (run.channel("brake_rear_left")[1:] - 0.5) * 1e3
    assert np.std(heard_mps - run.channel("vx_mps")[:-1]) == pytest.approx(0.2, rel=0.05)


def test_a_run_says_how_long_the_cars_own_aids_acted_and_what_was_clipped():
    echo = loop_of(write("echo.py", ECHO))
    ticks = stop(echo).channel("abs_active").sum()
    assert echo.summary()["abs_s"] == ticks / 1000 > 1
    assert echo.summary()["clipped"] == echo.summary()["stability_control_s"] == 0
    greedy = "def step(time_s): return {'brake': 1.5 if 1 <= time_s < 2 else 0.1}"
    loop = loop_of(write("greedy.py", greedy), every_ticks=10)
    assert stop(loop).channel("brake").max() == 1
    assert loop.summary()["clipped"] == 100


def test_each_run_starts_a_python_file_and_its_neighbours_afresh():
    write("unit/tally.py", "from parts.store import calls")
    write("unit/parts/__init__.py", ""), write("unit/parts/store.py", "calls = []")
    text = """import tally
class Controller:
    def __init__(self, Gain=1, name="any"):
        self.gain, self.calls = Gain, []
    def step(self, *, bias=0.5, vx_mps):
        self.calls.append(1), tally.calls.append(1)
        return {"added_steer_rad": len(self.calls * self.gain + tally.calls) + bias * vx_mps}
"""
    loaded = program(spec_of(write("unit/main.py", text), {"gain": 3.0}))
    assert loaded.description[:2] == (("vx_mps",), {"Gain": 3, "bias": 0.5})
    for _ in range(2):
        loaded.begin()
        commands = [loaded.step(tick, (2.0,)) for tick in range(2)]
        assert [(one.adds, one.controls[0]) for one in commands] == [(7, 5), (7, 9)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = 1\ndef step(:", "line 2: SyntaxError"),
        ("import nothing_such", "line 1: ModuleNotFoundError"),
        ("def control(vx_mps): pass", "has no controller"),
        ("def step(vx): pass", "Did you mean 'vx_mps'"),
        ("def step(): return {'brake_front_lft': 1}", "Did you mean 'brake_front_left'"),
        ("def step(): return 0.5", "Return numbers by their names"),
        ("def step(): return {'brake': 1, 'added_brake': 1}", "gives both"),
    ],
)
def test_a_mistake_in_a_python_file_is_named(text, words):
    with pytest.raises(InputError, match=words):
        program(spec_of(write("wrong.py", text))).step(0, ())


@pytest.mark.linux
def test_an_fmus_variables_are_found_by_name_map_and_unit_and_it_keeps_time():
    spec = spec_of(unit_fmu(), {"gain": 2.0, "enabled": 1.0}, UNIT_MAP, every_ticks=5)
    loaded = program(spec)
    inputs = dict(gear=3, wheel_speed_front_left_mps=20, wheel_speed_front_right_mps=10)  # noqa: C408
    values = tuple(inputs[name] for name in loaded.description.inputs)
    for _ in range(2):  # its variables are static, and must start afresh too
        loaded.begin()
        assert loaded.step(0, values).wheels[0] == pytest.approx((2 * 36 + 3) / 200)
        assert loaded.step(20, values).controls == (0, 5e-4, 0)  # three states were lost
    for parameters, wires, words in (
        ({}, UNIT_MAP, "no channels: enabled"),
        ({"enabled": 1.0, "gian": 1.0}, UNIT_MAP, "no parameter 'gian'.*Gain"),
        ({"enabled": 1.0}, UNIT_MAP.replace(", scale = 200", ""), "in bar"),
        ({"enabled": 1.0}, UNIT_MAP.replace("[2]", "[3]"), "is not among the inputs"),
    ):
        with pytest.raises(InputError, match=words):
            program(spec_of("unit.fmu", parameters, wires))
    failing = program(spec_of("unit.fmu", {"enabled": 1.0, "mishap": ERROR}, UNIT_MAP))
    with pytest.raises(ControllerError, match=r"at 0\.600 s: fmi3DoStep gave fmiError"):
        failing.step(600, values)


@pytest.mark.parametrize(
    ("channel", "unit", "scale"),
    [
        ("slip_ratio_rear_left", "%", 100),
        ("slip_ratio_rear_left", "-", 1),
        ("load_rear_left_n", "N", 1),
        ("load_rear_left_n", "kN", None),
        ("clutch_torque_nm", "N.m", 1),
        ("curvature_per_m", "1/m", 1),
        ("curvature_per_m", "km", None),
        ("ay_mps2", "m/s^2", 1),
        ("vx_mps", "m/s", 1),
        ("time_s", "ms", 1000),
    ],
)
def test_a_declared_unit_is_converted_or_refused_and_never_ignored(channel, unit, scale):
    loaded = program(spec_of(write("echo.py", ECHO)))
    loaded._code.units["x"] = unit
    if scale:
        assert loaded._scale(channel, Wire(variable="x")) == pytest.approx(scale)
    else:
        with pytest.raises(InputError, match=f"in {unit}, but"):
            loaded._scale(channel, Wire(variable="x"))


@pytest.mark.linux
def test_what_is_no_fmu_for_this_system_is_refused():
    with zipfile.ZipFile(unit_fmu()) as whole, zipfile.ZipFile("bare.fmu", "w") as bare:
        bare.writestr("modelDescription.xml", whole.read("modelDescription.xml"))
    for path, words in (("bare.fmu", "has no binary"), (write("text.fmu", "?"), "is not an FMU")):
        with pytest.raises(InputError, match=words):
            program(spec_of(path))


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize(
    ("mishap", "words"),
    [(SEGFAULT, "crashed (Segmentation fault)"), (ENDLESS_LOOP, "hung for 1 s")],
)
def test_a_crash_or_a_hang_ends_a_headless_run_and_keeps_every_tick(
    rig, monkeypatch, mishap, words
):
    monkeypatch.setattr("rig.link.host.PATIENCE_S", 1.0)
    monkeypatch.setattr("rig.link.host._LOADING_PATIENCES", 60)
    result = rig(*STOP, *unit_flags(mishap), "--out", "run", status=1)
    assert f"{words} at 0.500 s" in result.err
    assert len(Recording("run")) == 501
    assert rig("replay", "run", "--verify", "--json").json["verified"]


def test_answers_that_are_not_finite_bring_the_failsafe_and_printing_spoils_no_json(rig):
    text = "def step(time_s):\n print('x')\n return {'brake': float('nan') if time_s >= 0.5 else 0}"
    result = rig(*STOP, "--controller", write("nan.py", text)).json
    assert result["controller"]["non_finite"] == 4500
    assert Recording(result["run"]).channel("brake")[[601, 602]].tolist() == [0, 1]


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize("mishap", [SEGFAULT, ENDLESS_LOOP])
def test_in_real_time_a_crash_or_a_hang_only_brings_the_failsafe(start, mishap):
    drive = start(
        *("drive", *SMALL_VIEW, "--autopilot", "--track", write("k.toml", KART_TRACK)),
        *(*unit_flags(mishap), "--seconds", 2, "--out", "run", "--json"),
    )
    counts, run = drive.finish()["controller"], Recording("run")
    assert len(run) == 2000
    assert counts["answered"] > 0
    assert counts["silent_ticks"] > 1300
    assert run.channel("brake")[-1] >= 0.4
    assert drive.err.count("crashed") == (mishap == SEGFAULT)


def test_a_restart_replaces_a_controller_that_is_stuck_and_a_slow_one_catches_up():
    text = "def step(time_s):\n while time_s: pass\n return {'brake': 0.25}"
    link = LiveFileTransport(spec_of(write("stuck.py", text)), print)
    try:
        link.begin()
        link.send(1, (0.001,), False)
        link.begin()
        link.send(0, (0.0,), False)
        assert wait_for(link.receive)[0].controls == (0, 0, 0.25)
        link.send(1, (0.0,), False)
        link.send(2, (0.0,), False)  # while it is busy
        assert wait_for(link.receive)[0].tick == 1
        link.send(3, (0.0,), False)
        assert wait_for(link.receive)[0].tick == 3
    finally:
        link.close(None)
