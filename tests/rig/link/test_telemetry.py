"""Packets captured on loopback, and read as other programs read them."""

import contextlib
import math
import signal
import struct
from types import SimpleNamespace

import numpy as np
import pytest
from lfs_insim.packets import OutSimPack, OutSimPack2

from rig.link.spec import TelemetrySettings
from rig.link.telemetry import Telemetry, car_info_of
from rig.runs.recording import Recording
from tests.rig.link.peers import drain, listener
from tests.rig.simulation.driving import held, record, scenario, scripted
from tests.support import KART_TRACK, SMALL_VIEW, write


def outsim(packet):
    ms, *values = struct.unpack("<I12f3i", packet[:64])
    spin, (heading, _, _), push, velocity, place = np.reshape(values, (5, 3))
    return (
        ms,
        spin[2],
        heading,
        complex(*push[:2]),
        complex(*velocity[:2]),
        complex(*place[:2]) / 65536,
    )


@pytest.mark.slow
@pytest.mark.parametrize("command", ["drive", "replay"])
def test_packets_match_the_recording(start, rig, home, command):
    (gauges, gauge_at), (motions, motion_at) = listener(), listener()
    write(home / "settings.toml", f'[telemetry]\noutsim = "{motion_at}"\nid = -7')
    scenario = "--track", write("k.toml", KART_TRACK), "--seconds", 2.5, "--out", "run"
    if command == "replay":
        rig("lap", *scenario)
    own = ("--autopilot", *scenario) if command == "drive" else ("run",)
    with gauges, motions:
        start(command, *own, *SMALL_VIEW, "--outgauge", gauge_at, "--telemetry-hz", 40).finish()
        gauge_packets, motion_packets = drain(gauges), drain(motions)
    rows = Recording("run").rows()
    to_rest = 63  # packets, after the run's own
    assert 70 + to_rest < len(gauge_packets) < 125 + to_rest
    assert struct.unpack_from("<2f", gauge_packets[-1], 12) == (0, 0)
    for packet in (packet for packet in gauge_packets if b"Paused" not in packet):
        ms, car, _, gear, _, speed, rpm, *_, fitted, _, throttle, brake, _, _, _, ident = (
            struct.unpack("<I4sHBB7f2I3f16s16si", packet)
        )
        row = rows[ms]
        assert (car, gear, fitted, ident) == (b"F20\0", row.gear + 1, 1 | 1 << 4 | 1 << 10, -7)
        assert (speed, rpm, throttle, brake) == pytest.approx(
            (math.hypot(row.vx_mps, row.vy_mps), row.engine_rpm, row.throttle, row.brake)
        )
    assert any(struct.unpack_from("<I", packet, 44)[0] & 1 << 4 for packet in gauge_packets)
    felt = np.array([struct.unpack_from("<12f", p, 4) for p in motion_packets])[:, np.r_[:3, 4:9]]
    assert felt[-to_rest].any()
    assert not felt[-1].any()
    assert np.abs(np.diff(felt[-to_rest:], axis=0)).max() < 3
    motion_packets = motion_packets[:-to_rest]
    faded_in_ms = max(outsim(motion_packets[0])[0] + 700, 900)  # a replay's first may come late
    uneased = [packet for packet in map(outsim, motion_packets) if faded_in_ms < packet[0] < 2499]
    assert len(uneased) > 40
    for ms, spin, heading, push, velocity, place in uneased:
        row, ahead = rows[ms], 1j * np.exp(1j * heading)
        assert (spin, ahead) == pytest.approx(
            (row.yaw_rate_radps, np.exp(1j * row.yaw_rad)), abs=1e-5
        )
        assert (push / ahead, velocity / ahead) == pytest.approx(
            (complex(row.ax_mps2, row.ay_mps2), complex(row.vx_mps, row.vy_mps)), abs=1e-3
        )
        assert place == pytest.approx(complex(row.x_m, row.y_m), abs=0.3)


def test_a_crash_a_reset_and_a_pause_send_no_spike():
    rows = record(*scripted("highmoor", 20, throttle=1, reset=lambda t: np.isclose(t, 16))).rows()
    assert np.abs(np.diff(rows["vx_mps"])).max() > 20
    link, address = listener()
    with (
        link,
        contextlib.closing(Telemetry(TelemetrySettings(outsim=address, rate_hz=100))) as telemetry,
    ):
        packets = []
        for step, tick in enumerate([*range(0, 5000, 10), *[5000] * 600, *range(5000, 20_000, 10)]):
            assert telemetry.is_due(step * 0.0101)
            telemetry.send(rows[tick], moving=not 500 <= step < 1100)
            packets += drain(link)
    _, spin, heading, push, velocity, place = np.transpose([outsim(packet) for packet in packets])
    assert push[1099] == velocity[1099] == 0
    assert np.abs(push).max() < 50
    assert np.abs(np.diff(velocity)).max() < 0.8
    assert np.abs(np.diff(spin)).max() < 0.5
    assert np.abs(np.diff(np.unwrap(heading.real))).max() < 0.15
    assert np.abs(np.diff(place)).max() < 3


def broadcast(plan, moments, output, **settings):
    """Returns a packet for each row, 10 ms apart, and then those that are sent at the end."""
    link, address = listener()
    telemetry = Telemetry(TelemetrySettings(**{output: address}, rate_hz=100, **settings))
    telemetry.car, packets = car_info_of(plan), []
    with link:
        for step, (row, moving) in enumerate(moments):
            assert telemetry.is_due(step * 0.010001)
            telemetry.send(row, moving)
            packets += drain(link)
        telemetry.close()
        return packets, drain(link)


def left_turn(car="f2023"):
    """Returns a car that speeds up and turns left, and every tenth row."""
    plan = scenario("kestrel", car)
    inputs = held(4, throttle=0.4, steer_rad=lambda t: 0.04 * (t > 3.4))
    return plan, record(plan, inputs).rows()[::10]


def then_a_pause(rows, packets=160):
    return [*((row, True) for row in rows), *[(rows[-1], False)] * packets]


@pytest.mark.slow
def test_packets_carry_the_fuel_and_the_tyres_temperatures():
    plan = scenario("kestrel", "f2023", {"fuel.start_kg": 44}, wear=20)
    row = record(plan, held(3, throttle=0.6)).rows()[-1]
    gauges, dirt, motion = (
        broadcast(plan, [(row, True)], output, outsim_opts="1ff")[0][0]
        for output in ("outgauge", "codemasters", "outsim")
    )
    assert 40 < row.fuel_kg < 43.9
    assert struct.unpack_from("<f", gauges, 28) == pytest.approx([row.fuel_kg / 110])
    assert struct.unpack("<66f", dirt)[45:47] == pytest.approx((row.fuel_kg, 110))
    rear_left = OutSimPack2.unpack(motion, 0x1FF).OSWheels[0]
    assert rear_left.AirTemp == round(row.tyre_core_temp_rear_left_c) > 60


def test_lfs_insim_reads_the_extended_packet():
    plan, rows = left_turn()
    packets, _ = broadcast(plan, then_a_pause(rows), "outsim", outsim_opts="1ff", id=7)
    plain, _ = broadcast(plan, then_a_pause(rows), "outsim")
    row, sent = rows[-1], OutSimPack2.unpack(packets[len(rows) - 1], 0x1FF)
    assert (len(packets[0]), sent.ID, sent.Time, sent.Gear) == (280, 7, row.tick, row.gear + 1)
    assert sent.OSMain.Accel == OutSimPack.unpack(plain[len(rows) - 1]).Accel
    assert (sent.OSInputs.Throttle, sent.OSInputs.InputSteer) == pytest.approx((0.4, 0.04))
    assert sent.EngineAngVel == pytest.approx(row.engine_rpm * math.tau / 60)
    assert row.engine_torque_nm == pytest.approx(0.4 * sent.MaxTorqueAtVel, rel=0.1)
    assert (sent.IndexedDistance, sent.SteerTorque) == (row.distance_m, row.aligning_torque_nm)
    rear_left, rear_right, front_left, front_right = wheels = sent.OSWheels
    assert front_left.VerticalLoad == pytest.approx(row.load_front_left_n)
    assert rear_right.SuspDeflect > rear_left.SuspDeflect > 0
    assert (rear_left.Steer, front_right.Steer) == pytest.approx((0, 0.04), abs=1e-3)
    assert rear_left.YForce > 0 > front_left.YForce
    assert rear_left.SlipRatio > 0
    assert sum(wheel.XForce for wheel in wheels) == pytest.approx(
        -plan.car.chassis.mass_kg * row.ay_mps2, rel=0.15
    )
    radius_m = plan.model.chassis.wheel_radius_m
    assert front_left.AngVel < row.vx_mps / radius_m < front_right.AngVel < 1.05 * front_left.AngVel
    assert all(wheel.Touching and 0 < wheel.SlipFraction < 255 for wheel in wheels)

    at_rest = OutSimPack2.unpack(packets[-1], 0x1FF)
    assert at_rest.EngineAngVel == at_rest.SteerTorque == at_rest.OSMain.Vel.X == 0
    assert sum(wheel.VerticalLoad for wheel in at_rest.OSWheels) == pytest.approx(
        plan.car.chassis.mass_kg * 9.81, rel=1e-3
    )
    assert not any(wheel.XForce or wheel.AngVel or wheel.SlipRatio for wheel in at_rest.OSWheels)


@pytest.mark.parametrize("options", [*(1 << bit for bit in range(9)), 0xFF, 0x8C])
def test_the_extended_packet_has_the_parts_that_are_asked_for(options):
    plan, inputs = scripted("oval", 0.01)
    moments = [(record(plan, inputs).rows()[-1], False)]
    (packet,), _ = broadcast(plan, moments, "outsim", outsim_opts=f"{options:X}")
    assert OutSimPack2.unpack(packet, options).pack() == packet


@pytest.mark.parametrize("flags", ["200", "all", "-1", ""])
def test_options_that_live_for_speed_lacks_are_refused(rig, flags):
    error = rig("drive", "--outsim", "127.0.0.1:9", f"--outsim-opts={flags}", status=2).err
    assert "hexadecimal" in error


def dirt(packet):
    """Reads it with the places and units of dr2_logger, and the angles of YawVR's plug-in."""
    field = np.array(struct.unpack("<66f", packet))
    east, up, south = field[4:7]
    return SimpleNamespace(
        **dict(zip(("throttle", "steering", "brake", "clutch", "gear"), field[29:34])),
        **dict(zip(("time_s", "lap_s", "lap_m", "progress"), field)),
        **dict(zip(("laps", "track_m", "last_lap_s"), field[60:63])),
        place_m=np.array([east, -south, up]),
        speed_mps=field[7],
        velocity=field[8:11],
        right=field[11:14],
        ahead=field[14:17],
        springs_mm=field[17:21],
        springs_mmps=field[21:25],
        wheels_mps=field[25:29],
        lateral_g=field[34],
        forward_g=field[35],
        rpm=10 * field[[37, 63, 64]],
        gears=field[65],
        nose_down_rad=math.asin(-field[15]),
        left_up_rad=math.asin(-field[12]),
    )


def test_codemasters_packet_obeys_the_relations_that_the_games_own_packets_do():
    plan = scenario("kestrel", "hatch", autopilot=True, laps=2)
    rows = record(plan, held(35)).rows()[::10]
    packets, _ = broadcast(plan, then_a_pause(rows), "codemasters", id=7)
    read = [vars(dirt(packet)) for packet in packets[100 : len(rows)]]
    game = SimpleNamespace(**{name: np.array([one[name] for one in read]) for name in read[0]})
    rows = rows[100:]

    def rate(values):
        return np.gradient(values, game.time_s, axis=0)

    def along(vectors, way):
        return (vectors * way).sum(axis=1)

    def slope(x, y):
        return np.polyfit(x, y, 1)[0] if abs(np.corrcoef(x, y)[0, 1]) > 0.6 else np.nan

    assert rate(game.place_m)[:, 1] == pytest.approx(-game.velocity[:, 2], abs=1)
    assert np.cross(game.right, game.ahead)[:, 1].min() > 0.9  # right-handed, with y up
    assert along(game.velocity, game.ahead) == pytest.approx(game.speed_mps, rel=0.01)
    rightward, forward = (along(rate(game.velocity), way) for way in (game.right, game.ahead))
    assert slope(rightward / 9.81, game.lateral_g) == pytest.approx(-1, abs=0.02)
    assert slope(forward / 9.81, game.forward_g) == pytest.approx(1, abs=0.02)
    assert slope(rightward, game.steering) > 0
    assert slope(rightward, game.springs_mm @ [1, -1, 1, -1]) > 0
    assert slope(forward, game.springs_mm @ [1, 1, -1, -1]) > 0
    assert slope(along(rate(game.ahead), game.right), game.wheels_mps @ [1, -1, 0, 0]) > 0
    assert slope(rate(game.springs_mm)[:, 0], game.springs_mmps[:, 0]) == pytest.approx(1, abs=0.1)
    assert game.nose_down_rad == pytest.approx(rows["pitch_rad"], abs=1e-5)
    assert game.left_up_rad == pytest.approx(rows["body_roll_rad"], abs=2e-3)
    assert game.rpm[:, 0] == pytest.approx(rows["engine_rpm"])
    assert np.array_equal([game.gear, game.lap_s], [rows["gear"], rows["lap_time_s"]])
    last, engine = dirt(packets[-1]), plan.car.engine
    assert last.rpm == pytest.approx([0, engine.redline_rpm, engine.idle_rpm])
    assert (last.laps, last.gears) == (2, len(plan.car.gearbox.ratios))
    assert last.progress * last.track_m == pytest.approx(rows["distance_m"][-1])


@pytest.mark.parametrize("pause", [0, 30, 160], ids=["end", "end while pausing", "pause"])
def test_a_pause_and_the_end_leave_a_platform_level_and_still(pause):
    plan, rows = left_turn()
    during, after = broadcast(plan, then_a_pause(rows, pause), "codemasters")
    assert len(after) == pytest.approx(max(152 - pause, 3), abs=1)
    packets = [dirt(packet) for packet in (during + after)[len(rows) - 1 :]]
    assert (np.diff([one.time_s for one in packets]) > 0).all()
    for name in (
        *("lateral_g", "forward_g", "nose_down_rad", "left_up_rad", "speed_mps"),
        *("springs_mm", "wheels_mps", "steering", "throttle"),
    ):
        values = np.array([getattr(one, name) for one in packets])
        assert values[0].all()
        assert not values[-1].any()
        assert (np.abs(np.diff(values, axis=0)) < 0.011 * np.abs(values[0])).all()
    assert not packets[-1].springs_mmps.any()


def test_a_spring_is_compressed_by_the_load_that_it_gains():
    plan = scenario("oval", "hatch")
    rows = record(plan, held(5, throttle=0.3)).rows()
    gained_n = rows["load_rear_left_n"][-1] - plan.car.chassis.static_loads_n[1] / 2
    assert gained_n > 50
    assert rows["compression_rear_left_m"][-1] == pytest.approx(
        gained_n / plan.car.suspension.rear_spring_n_per_m, rel=0.1
    )


@pytest.mark.slow
@pytest.mark.linux
def test_a_killed_window_still_leaves_a_platform_at_rest(start):
    link, address = listener()
    flags = "--track", "oval", "--autopilot", "--audio", "off", "--out", "run"
    with link:
        drive = start("drive", *SMALL_VIEW, *flags, "--codemasters", address)
        drive.wait_for_ticks("run", 1000)
        drive.popen.kill()
        drive.finish(status=-signal.SIGKILL)
        speeds_mps = [dirt(packet).speed_mps for packet in drain(link)]
    assert max(speeds_mps) > 5
    assert speeds_mps[-3:] == [0, 0, 0]
    assert np.diff(speeds_mps).min() > -0.05 * max(speeds_mps)
