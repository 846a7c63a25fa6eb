import contextlib
import math
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig.base.records import overlay, zeros
from rig.link.adapter import ControllerAdapter
from rig.link.controller import ControlLoop
from rig.link.spec import Controller, resolve
from rig.link.udp import parse_command
from rig.runs.recording import Recording
from rig.simulation.scenario import Scenario
from rig.simulation.tick import advance
from rig.world.car import load_car
from rig.world.channels import Row
from rig.world.ring_buffer import ring_buffer_in
from rig.world.start import CarStart, start_at
from rig.world.state import Inputs
from tests.rig.link.peers import example, given_to_car, listener
from tests.support import KART_TRACK, ROOT, SMALL_VIEW, write
from track.circuit import load_circuit

STOP = (
    "simulate",
    ROOT / "examples" / "stop.csv",
    "--speed-mps",
    40,
    "--set",
    "aids.abs=false",
    "--json",
)


def command(tick, steer_rad=0.0, throttle=0.0, brake=0.0, adds=0, magic=b"APXC"):
    return struct.pack("<4sHHI3f", magic, 1, adds, tick, steer_rad, throttle, brake)


def test_the_example_abs_beats_locked_wheels_and_degrades_with_delay(rig, start):
    def stop_m(*flags):
        run = Recording(rig(*STOP, *flags).json["run"])
        assert abs(run.channel("vx_mps")[-1]) < 0.01
        return run.channel("x_m")[-1]

    prompt, late, later = (
        stop_m("--controller", example("abs_controller.py", start), "--controller-delay-ms", ms)
        for ms in (0, 15, 50)
    )
    assert prompt < 0.97 * stop_m()
    assert prompt < late < later


@pytest.mark.slow
def test_lock_step_repeats_by_seed_under_loss_and_noise_and_replays(rig, start):
    def run(seed):
        faults = "--controller-loss", 0.2, "--controller-noise", 2, "--seed", seed
        return rig(*STOP, "--controller", example("abs_controller.py", start), *faults).json

    results = run(1), run(1), run(2)
    first, again, other = (Recording(result["run"]).channel("state_hash") for result in results)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert results[0]["controller"]["lost"] == pytest.approx(1000, rel=0.15)
    assert rig("replay", results[0]["run"], "--verify", "--json").json["verified"]


@pytest.mark.linux
def test_the_lane_keeper_in_c_drives_a_valid_lap(rig, start):
    result = rig(
        "lap",
        "--track",
        write("k.toml", KART_TRACK),
        "--controller",
        example("lane_keeper.c", start),
        "--controller-hz",
        200,
        "--json",
    ).json
    assert [lap["valid"] for lap in result["laps"]] == [True]
    assert np.abs(Recording(result["run"]).channel("left_m")[5000:]).max() < 1
    assert rig("replay", result["run"], "--verify", "--json").json["verified"]


@pytest.mark.slow
@pytest.mark.linux
def test_in_real_time_a_controller_that_falls_silent_brakes_the_car(start):
    peers = []
    address = example("lane_keeper.c", lambda *a, **k: peers.append(start(*a, **k)) or peers[0])
    drive = start(
        "drive",
        *SMALL_VIEW,
        "--track",
        write("k.toml", KART_TRACK),
        "--controller",
        address,
        "--seconds",
        4,
        "--out",
        "run",
        "--json",
    )
    drive.wait_for_ticks("run", 900)
    peers[0].abandon()
    counts, run = drive.finish()["controller"], Recording("run")
    assert counts["answered"] > 500
    assert counts["silent_ticks"] > 1000
    assert run.channel("vx_mps").max() > 5
    assert abs(run.channel("vx_mps")[-1]) < 0.01


def test_bad_packets_are_counted_and_dropped():
    peer, address = listener()
    stranger, _ = listener()
    driver = (0.1, 0.5, 0.0)
    row = overlay(Row, zeros(Row, 1))[0]
    with (
        peer,
        stranger,
        contextlib.closing(
            ControlLoop(Controller(resolve(address, ""), resolve("127.0.0.1:0", "")), False)
        ) as loop,
    ):
        loop.begin(None, 0.3)
        row.tick = 5
        loop.report(row, driver)
        peer.settimeout(5)
        state, rig = peer.recvfrom(256)
        assert struct.unpack_from("<4sHHI3f", state) == pytest.approx((b"APXS", 1, 0, 5, *driver))
        stranger.sendto(command(5, brake=1), rig)
        for packet in (
            b"APXC",
            command(5, math.nan),
            command(6, brake=1),
            command(5, magic=b"nope"),
        ):
            peer.sendto(packet, rig)
        assert given_to_car(loop, 6, driver)[:3] == driver
        peer.sendto(command(5, 9, -0.25, 7, adds=0b010), rig)
        peer.sendto(command(5), rig)
        assert given_to_car(loop, 7, driver)[:3] == (0.3, 0.25, 1)
        assert [
            loop.counts[name] for name in ("short", "non_finite", "stale", "foreign", "answered")
        ] == [1, 1, 2, 2, 1]


@given(
    st.binary(max_size=40)
    | st.binary(min_size=18, max_size=18).map(lambda tail: b"APXC\x01\x00" + tail)
    | st.binary(min_size=22, max_size=22).map(lambda tail: b"APXC\x02\x00" + tail)
    | st.binary(min_size=50, max_size=50).map(lambda tail: b"APXC\x03\x00" + tail)
)
def test_any_bytes_are_a_finite_command_or_a_named_fault(packet):
    parsed = parse_command(packet)
    assert parsed in ("short", "foreign", "non_finite") or all(
        map(math.isfinite, parsed.controls + parsed.wheels)
    )


def test_lock_step_with_nobody_there_says_so(rig, monkeypatch):
    monkeypatch.setattr("rig.link.controller.PATIENCE_S", 0.2)
    link, address = listener()
    with link:
        assert "gave no answer to tick 0" in rig(*STOP, "--controller", address, status=1).err


@pytest.mark.parametrize("drivers_shift", [0.0, 0.1])
@pytest.mark.parametrize(("front", "rear"), [(0.2, 0.0), (0.0, 0.2), (0.1, 0.3)])
def test_version_2_brakes_each_axle_as_its_own_pedal_would(front, rear, drivers_shift):
    """A disc's heat is its torque times its turning, so it shows what each axle was given."""
    car, circuit = load_car("f2000", {"aids.abs": False}), load_circuit("oval")

    def heat_after_a_tick(packet):
        world, inputs = Scenario(car, circuit).world(), zeros(Inputs, 1)
        start_at(world, CarStart(10.0, 0.0, 0.0, 40.0))
        peer, address = listener()
        spec = Controller(resolve(address, ""), resolve("127.0.0.1:0", ""))
        with peer, contextlib.closing(ControlLoop(spec, False)) as loop:
            adapter, row = ControllerAdapter(loop, world, False), overlay(Row, zeros(Row, 1))[0]
            adapter.after_tick(row)
            peer.settimeout(5)
            peer.sendto(packet, peer.recvfrom(256)[1])
            loop._transport.wait(5)
            inputs[0].brake_bias_shift = drivers_shift
            advance(world, adapter.before_tick(1, inputs), 1, ring_buffer_in(), False)
            adapter.after_tick(row)
        assert inputs[0].brake_bias_shift == drivers_shift
        state = world.cars[0].next_state
        return state.front.left.disc_temp_c, state.rear.left.disc_temp_c

    separate = heat_after_a_tick(struct.pack("<4sHHI4f", b"APXC", 2, 0, 0, 0, 0, front, rear))
    as_front, as_rear = (heat_after_a_tick(command(0, brake=pedal)) for pedal in (front, rear))
    assert separate == pytest.approx((as_front[0], as_rear[1]), abs=1e-9)
    assert abs(separate[0] - as_rear[0]) > 1e-3
