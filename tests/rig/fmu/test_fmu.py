"""A car's FMU in other people's importers, beside the rig's own tick."""

import math
import sys
import zipfile
from pathlib import Path

import fmpy
import numpy as np
import pytest
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu

from rig.world.car import load_car
from tests.rig.fmu.hosts import Host, random_inputs, rigs_rows, spec_of, unlike_the_rig, unpacked
from tests.support import ROOT, Process

SHIPPED = sorted(path.stem for path in (ROOT / "config" / "cars").glob("*.toml"))
both_versions = pytest.mark.parametrize("fmi", [2, 3])


@pytest.mark.parametrize(
    ("car", "fmi", "manual"),
    [*((car, fmi, False) for car in SHIPPED for fmi in (2, 3)), ("hatch", 2, True)],
)
def test_a_car_is_valid_and_equals_the_rig_bit_for_bit(car, fmi, manual):
    folder = unpacked(car, fmi, manual)
    assert validate_fmu(str(folder.with_suffix(".fmu"))) == []
    host = Host(folder, speed_mps=25)
    inputs = random_inputs(host, 20_000)
    outputs, rows = host.play(inputs), rigs_rows(spec_of(car, manual), inputs, 25)
    assert np.ptp(outputs["yaw_rad"]) > 0.5
    assert np.array_equal(outputs["x_m"], rows["x_m"][1:])
    assert unlike_the_rig(outputs, rows) == []
    assert all(one.description and one.unit for one in host.variables.values())


def test_a_car_that_wears_equals_the_rig_bit_for_bit():
    host = Host(unpacked("f2023"), speed_mps=25, wear=20)
    inputs = random_inputs(host, 5000)
    outputs, rows = host.play(inputs), rigs_rows(spec_of("f2023"), inputs, 25, wear=20)
    assert outputs["fuel_kg"][-1] < 109.9
    assert outputs["tyre_wear_rear_left"][-1] > 0.001
    assert np.array_equal(outputs["x_m"], rows["x_m"][1:])
    assert unlike_the_rig(outputs, rows) == []


def test_a_second_importer_agrees():
    pytest.importorskip("libcosimpy", reason="it has no wheel for this system")
    from libcosimpy.CosimExecution import CosimExecution
    from libcosimpy.CosimManipulator import CosimManipulator
    from libcosimpy.CosimObserver import CosimObserver
    from libcosimpy.CosimSlave import CosimLocalSlave

    host = Host(unpacked("hatch"), speed_mps=25)
    inputs = {name: values[::10] for name, values in random_inputs(host, 5000).items()}
    inputs["paddle"][:] = 0
    given, wanted = host.references(inputs), host.references(host.outputs)
    execution = CosimExecution.from_step_size(10_000_000)
    car = execution.add_local_slave(CosimLocalSlave(f"{unpacked('hatch')}.fmu", "car"))
    execution.real_initial_value(car, host.variables["speed_mps"].valueReference, 25)
    execution.add_manipulator(manipulator := CosimManipulator.create_override())
    execution.add_observer(observer := CosimObserver.create_last_value())
    for values in zip(*inputs.values()):
        manipulator.slave_real_values(car, given, values)
        assert execution.step()
    outputs = dict(zip(host.outputs, observer.last_real_values(car, wanted)))
    last = rigs_rows(load_car("hatch"), {k: v.repeat(10) for k, v in inputs.items()}, 25)[-1]
    assert (outputs["time_s"], outputs["x_m"], outputs["y_m"]) == (5, last["x_m"], last["y_m"])


@both_versions
def test_any_whole_number_of_ticks_is_a_step_and_nothing_else_is(fmi):
    fine, coarse = (Host(unpacked("hatch", fmi), speed_mps=20) for _ in range(2))
    for ticks in (1, 7, 0, 250, 1742):
        coarse.step(ticks / 1000, steer_rad=0.05, throttle=0.5)
        for _ in range(ticks):
            fine.step(steer_rad=0.05, throttle=0.5)
    for step_s in (0.0015, 0.0004, -0.001, math.nan, 1e300):
        with pytest.raises(FMICallException):
            coarse.step(step_s)
        assert "whole number of milliseconds" in coarse.said.pop()
    assert coarse.get() == fine.get()
    assert coarse["time_s"] == 2


@both_versions
def test_a_state_is_restored_here_or_in_another_instance_but_not_in_another_car(fmi):
    def drive_on(host):
        host.step(0.5)
        return host.get()

    one, other, stranger = (Host(unpacked(car, fmi)) for car in ("hatch", "hatch", "f2000"))
    one.step(2, throttle=1, steer_rad=0.1, slope_x_front_left=0.1, height_rear_left_m=0.02)
    state = one.fmu.getFMUState()
    serial, seen, later = one.fmu.serializeFMUState(state), one.get(), drive_on(one)
    one.step(1, brake=1)
    one.fmu.setFMUState(state)
    one.fmu.freeFMUState(state)
    other.fmu.setFMUState(other.fmu.deserializeFMUState(serial))
    assert one.get() == other.get() == seen
    assert drive_on(one) == drive_on(other) == later != seen
    with pytest.raises(FMICallException):
        stranger.fmu.deserializeFMUState(serial)
    one.fmu.reset()
    assert one.get() == Host(unpacked("hatch", fmi)).get()


@both_versions
@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_an_input_that_is_no_number_is_an_error_that_leaves_the_car_as_it_was(fmi, bad):
    host = Host(unpacked("hatch", fmi), speed_mps=10)
    before = host.get()
    for name, one in host.variables.items():
        if one.causality == "input":
            for call in (lambda name=name: host.set(**{name: bad}), host.step):
                with pytest.raises(FMICallException) as error:
                    call()
                assert error.value.status == 3
                assert host.said.pop().startswith(f"{name} ")
            host.set(**{name: float(one.start)})
    assert host.get() == before
    with pytest.raises(FMICallException):
        Host(unpacked("hatch", fmi), speed_mps=bad)


def test_inputs_are_held_in_range_and_a_motor_that_the_car_lacks_is_refused():
    wild, tame = (Host(unpacked("hatch"), speed_mps=10) for _ in range(2))
    wild.step(1, throttle=7, brake=-1, steer_rad=-9)
    tame.step(1, throttle=1, steer_rad=float(tame.variables["steer_rad"].min))
    assert wild.get() == tame.get()
    with pytest.raises(FMICallException):
        wild.step(motor_front_left=0.5)
    assert "no such part" in wild.said.pop()


def test_a_car_starts_where_it_is_told_with_its_weight_on_its_wheels():
    host = Host(
        unpacked("hatch"), speed_mps=20, start_x_m=3, start_y_m=-4, start_yaw_rad=math.pi / 2
    )
    chassis = load_car("hatch").chassis
    assert host.get("x_m", "y_m", "vx_mps", "wheel_speed_rear_left_mps") == [3, -4, 20, 20]
    front_left = 3 - chassis.track_width_m / 2, -4 + chassis.cg_to_front_m
    assert host.get("x_front_left_m", "y_front_left_m") == pytest.approx(front_left)
    weight_n = sum(host.get("load_front_n", "load_rear_n"))
    assert weight_n == pytest.approx(chassis.mass_kg * 9.81, rel=0.02)
    with pytest.raises(FMICallException):
        host.set(speed_mps=5)


@pytest.mark.linux
def test_the_command_changes_the_car_and_repeats_to_the_byte(rig):
    words = "fmu", "1 a&b.fmu", "--set", "gearbox.paddles=true", "--set", 'name="<A & B> */"'
    result = rig(*words, "--json").json
    assert (result["fmi"], result["binaries"]) == ("2.0", ["linux64", "win64"])
    first = Path("1 a&b.fmu").read_bytes()
    assert "and binaries" in rig(*words).out
    assert Path("1 a&b.fmu").read_bytes() == first
    assert fmpy.read_model_description("1 a&b.fmu").modelName == "<A & B> */"
    host = Host(fmpy.extract("1 a&b.fmu", Path("fmu").absolute()), speed_mps=10)
    assert load_car("fmu/documentation/car.toml").gearbox.paddles
    for paddle, gear in ((1, 2), (1, 2), (0, 2), (1, 3)):
        host.step(0.2, paddle=paddle)
        assert host["gear"] == gear
    assert "End it in .fmu" in rig("fmu", "car.zip", status=2).err


@pytest.mark.linux
@both_versions
def test_without_the_linker_it_says_so_and_an_importer_compiles_the_source(rig, monkeypatch, fmi):
    monkeypatch.setitem(sys.modules, "ziglang", None)
    done = rig("fmu", "car.fmu", "--fmi", fmi)
    assert "C source only" in done.out
    assert ".[linker]" in done.err
    assert not [name for name in zipfile.ZipFile("car.fmu").namelist() if "binaries" in name]
    tools = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    Process("compile", "car.fmu", command=[sys.executable, "-m", "fmpy"], env=tools).finish()
    host = Host(fmpy.extract("car.fmu", Path("fmu").absolute()), speed_mps=25)
    inputs = random_inputs(host, 3000)
    assert unlike_the_rig(host.play(inputs), rigs_rows(load_car("f2000"), inputs, 25)) == []
