import contextlib
import os
import select
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import can
import cantools
import numpy as np
import pytest
from crccheck.crc import Crc8SaeJ1850
from hypothesis import given
from hypothesis import strategies as st

from rig.base.records import overlay, zeros
from rig.link.can_adapters import least_ticks
from rig.link.can_dbc import dbc_text
from rig.link.can_frames import COMMAND, STATE, WHEEL_COMMANDS, checksum
from rig.link.controller import ControlLoop
from rig.link.spec import CanBus, Controller
from rig.runs.recording import Recording
from rig.world.channels import Row, meanings
from tests.rig.link.peers import Wire, example, given_to_car
from tests.rig.link.test_controller import STOP
from tests.support import KART_TRACK, ROOT, SMALL_VIEW, wait_for, write

DBC = cantools.database.load_string(dbc_text())
DRIVER = (0.1, 0.5, 0.0)
STOPPING = (0.1, 0.0, 0.4)


@pytest.fixture
def wire():
    if sys.platform == "win32":
        pytest.skip("it needs pseudo-terminals")
    with contextlib.closing(Wire()) as wire:
        yield wire


@pytest.fixture
def abs_unit(rig, start, wire):
    def begin():
        rig("can", "dbc", "rig.dbc")
        script = [sys.executable, ROOT / "examples" / "can_abs.py"]
        unit = start("rig.dbc", "serial", wire.theirs, command=script)
        unit.wait_for(lambda: unit.out)
        return unit

    return begin


def states_on(bus):
    """Until the last."""
    states, state = [], {}
    while not state.get("last_state"):
        message = bus.recv(5)
        state |= DBC.decode_message(message.arbitration_id, message.data)
        if message.arbitration_id == STATE[-1].identifier:
            states.append(dict(state))
    return states


def command(counter, corrupt=False, frame="Command", **values):
    frame, values = DBC.get_message_by_name(frame), values | {"command_counter": counter}
    data = frame.encode({signal.name: values.get(signal.name, 0) for signal in frame.signals})[:7]
    data += bytes([Crc8SaeJ1850.calc(data) ^ corrupt])
    return can.Message(arbitration_id=frame.frame_id, is_extended_id=False, data=data)


@given(st.randoms(), st.binary(max_size=7))
def test_frames_and_checksums_agree_with_cantools_and_crccheck(random, data):
    assert checksum(data) == Crc8SaeJ1850.calc(data)
    for frame in (*WHEEL_COMMANDS, COMMAND, *STATE):
        values = {one.name: random.choice(one.counts) * one.step for one in frame.starts}
        encoded = frame.encode(values)
        assert DBC.decode_message(frame.identifier, encoded) == pytest.approx(values)
        assert list(frame.decode(encoded)) == pytest.approx(list(values.values()))


def test_a_value_out_of_range_is_held_and_never_wraps():
    values = dict(zip(("vx_mps", "vy_mps", "ax_mps2", "ay_mps2"), (1e9, -np.inf, np.nan, 1)))
    decoded = DBC.decode_message("Motion", STATE[1].encode(values))
    assert list(decoded.values()) == pytest.approx([163.835, -163.84, -163.84, 1])


@pytest.mark.parametrize("bitrate", [50_000, 125_000, 500_000, 1_000_000])
def test_the_rate_fits_the_bus(bitrate):
    ticks = least_ticks(CanBus("socketcan", "can0", bitrate))
    bits_a_second = 135 * (len(DBC.messages) - len(WHEEL_COMMANDS)) * 1000 / ticks
    assert 0.4 < bits_a_second / bitrate <= 0.6


@pytest.mark.parametrize(
    ("ending", "options", "baud"),
    [("", (), 115_200), ("@460800", (), 460_800), ("", ("tty_baudrate=57600",), 57_600)],
)
def test_slcan_is_sent_no_more_than_its_serial_line_can_carry(rig, wire, ending, options, baud):
    options = [f"--can-option={one}" for one in ("sleep_after_open=0", *options)]
    with ThreadPoolExecutor() as pool, can.Bus(wire.theirs, "slcan", sleep_after_open=0) as bus:
        heard = pool.submit(lambda: [bus.recv(30) for _ in range(2 * len(STATE))])
        run = rig(*STOP, "--can", f"slcan:{wire.ours}{ending}", *options).json
        frames = heard.result()
    assert [frame.arbitration_id for frame in frames] == 2 * [one.identifier for one in STATE]
    state_bits = 10 * len("t1108" + "00" * 8 + "\r") * len(STATE)
    offered = run["controller"]["can_sent"] + run["controller"]["can_skipped"]
    assert 0.5 < offered * state_bits / (run["steps"] / 1000) / baud <= 0.6


def test_an_interface_is_given_its_own_arguments(rig):
    def serve_as_socketcand(server):
        with server.accept()[0] as link:
            said = b""
            for answer in (b"< hi >", b"< ok >", b"< ok >"):
                link.sendall(answer)
                said += link.recv(4096)
            while more := link.recv(4096):
                said += more
        return said

    with ThreadPoolExecutor() as pool, socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        said, port = pool.submit(serve_as_socketcand, server), server.getsockname()[1]
        options = "--can-option", "host=127.0.0.1", "--can-option", f"port={port}"
        rig(*STOP, "--can", "socketcand:can3", *options)
        assert said.result().startswith(b"< open can3 >< rawmode >< send 10F 8 ")


def test_the_dbc_command_replaces_only_its_own_file(rig):
    for _ in range(2):
        assert rig("can", "dbc", "a/rig.dbc", "--json").json["file"] == str(Path("a/rig.dbc"))
    assert Path("a/rig.dbc").read_bytes().isascii()
    motion = cantools.database.load_file("a/rig.dbc").get_message_by_name("Motion")
    assert motion.get_signal_by_name("ax_mps2").unit == "m/s^2"
    assert "is kept" in rig("can", "dbc", write("mine.dbc", "BU_: Mine")).err
    assert Path("mine.kept-1.dbc").read_text() == "BU_: Mine"


@pytest.mark.parametrize("beside_udp", [False, True])
def test_signals_are_the_recordings_channels_and_change_nothing(rig, start, beside_udp):
    def lap(*flags):
        udp = ("--controller", example("abs_controller.py", start)) if beside_udp else ()
        result = rig("lap", "--track", "kestrel", "--seconds", 3, *udp, *flags, "--json").json
        return Recording(result["run"])

    with can.Bus("dash", "virtual") as bus:
        run, states = lap("--can", "virtual:dash"), states_on(bus)
    assert np.array_equal(run.channel("state_hash"), lap().channel("state_hash"))
    ticks = [round(state["time_s"] * 1000) for state in states]
    assert ticks[-1] == 2995
    steps = {one.name: one.step for frame in STATE for one in frame.starts}
    for name in steps.keys() & meanings(Row):
        sent = [state[name] for state in states]
        assert sent == pytest.approx(run.channel(name)[ticks], abs=0.51 * steps[name]), name


@pytest.mark.slow
def test_another_process_closes_an_abs_loop_axle_by_axle(rig, wire, abs_unit):
    def stop(*flags):
        unit = abs_unit()
        result = rig(*STOP, "--can", f"serial:{wire.ours}", "--can-commands", *flags).json
        unit.finish()
        return Recording(result["run"]), result["controller"]

    (run, counts), locked = stop(), Recording(rig(*STOP).json["run"])
    assert counts["answered"] == counts["sent"] == 715
    assert abs(run.channel("vx_mps")[-1]) < 0.01
    assert run.channel("x_m")[-1] < 0.95 * locked.channel("x_m")[-1]
    braking = (run.channel("vx_mps") > 10) & (run.channel("vx_mps") < 30)
    for axle in ("front", "rear"):
        assert run.channel(f"slip_ratio_{axle}")[braking].mean() == pytest.approx(-0.1, abs=0.03)
    assert rig("replay", run.folder, "--verify", "--json").json["verified"]

    faults = "--controller-delay-ms", 30, "--controller-loss", 0.2, "--controller-noise", 2
    (faulty, counts), (again, _) = stop(*faults), stop(*faults)
    assert counts["lost"] == pytest.approx(143, rel=0.25)
    assert faulty.channel("x_m")[-1] > run.channel("x_m")[-1]
    assert np.array_equal(faulty.channel("state_hash"), again.channel("state_hash"))


@pytest.mark.slow
def test_in_real_time_a_unit_that_dies_brakes_the_car(start, wire, abs_unit):
    unit, track = abs_unit(), write("k.toml", KART_TRACK)
    flags = "--can", f"serial:{wire.ours}", "--can-commands", "--seconds", 4, "--out", "run"
    drive = start("drive", *SMALL_VIEW, "--autopilot", "--track", track, *flags, "--json")
    drive.wait_for_ticks("run", 700)
    unit.abandon()
    wire.close()
    counts, run = drive.finish()["controller"], Recording("run")
    assert counts["answered"] > 20
    assert counts["silent_ticks"] > 1000
    assert drive.err.count("cannot send") == 1
    assert len(run) == 4000
    assert run.channel("vx_mps").max() > 2
    assert abs(run.channel("vx_mps")[-1]) < 0.01


@pytest.mark.parametrize("fault", ["missing", "corrupt", "short", "stale", "frozen"])
def test_bad_frames_bring_the_failsafe_and_good_ones_lift_it(wire, fault):
    spec = Controller(None, None, 7, can=CanBus("serial", wire.ours, takes_commands=True))
    row, given = overlay(Row, zeros(Row, 1))[0], []
    with (
        contextlib.closing(ControlLoop(spec, False)) as loop,
        can.Bus(wire.theirs, "serial") as bus,
    ):
        loop.begin(None, 0.3)
        for number in range(1, 330):  # long enough for the counter to come round
            row.tick = 7 * number
            loop.report(row, DRIVER)
            kind = fault if 20 < number < 320 else "good"
            counter = {"stale": number - 30, "frozen": 20}.get(kind, number) % 256
            message = command(counter, kind == "corrupt", command_throttle=1)
            if kind == "short":
                message.data, message.dlc = message.data[:5], 5
            if kind != "missing":
                bus.send(message)
                loop._transport.wait(5)
            given.append(given_to_car(loop, row.tick + 1, DRIVER)[:3])
    assert set(given[:35]) == set(given[319:]) == {(0, 1, 0)}
    assert set(given[35:319]) == {STOPPING}
    assert fault == "missing" or loop.counts[fault.replace("frozen", "stale")] == 299


def test_an_adapter_that_takes_nothing_holds_up_no_tick(rig, wire):
    wire.is_carrying = False
    port = os.open(wire.ours, os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)
    while select.select([], [port], [], 0.2)[1]:  # until it stays full
        with contextlib.suppress(BlockingIOError):
            os.write(port, bytes(64))
    os.close(port)
    result = rig(*STOP, "--can", f"serial:{wire.ours}").json
    assert result["steps"] == 5000
    assert result["controller"]["can_skipped"] > 0.9 * 715


def test_an_adapter_that_comes_back_is_used_again(monkeypatch, wire):
    monkeypatch.setattr("rig.link.can_bus._REOPEN_S", 0.02)
    Path("adapter").symlink_to(wire.ours)
    spec = Controller(None, None, 1, can=CanBus("serial", "adapter"))
    row = overlay(Row, zeros(Row, 1))[0]

    def counted(name, least):
        row.tick += 1
        loop.report(row, DRIVER)
        time.sleep(0.005)
        return loop.counts[name] >= least

    with contextlib.closing(Wire()) as other, contextlib.closing(ControlLoop(spec, False)) as loop:
        wire.close()
        wait_for(lambda: counted("can_faults", 2))
        Path("adapter").unlink()
        Path("adapter").symlink_to(other.ours)
        sent = loop.counts["can_sent"]
        wait_for(lambda: counted("can_sent", sent + 2))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--can", "serial"), "INTERFACE:CHANNEL"),
        (("--can", "seriel:x"), "Did you mean 'serial'"),
        (("--can", "serial:no-such-port"), "cannot be opened"),
        (("--can-commands",), "--can: is missing"),
        (("--can", "socketcand:can0"), "'host' and 'port'). Give each of its arguments as"),
        (("--can", "socketcand:can0", "--can-option", "host"), "is not KEY=VALUE"),
        (("--can", "slcan:a", "--can-option", "ttyBaudrate=9600"), "Did you mean 'tty_baudrate'"),
        (("--can", "slcan:a", "--can-option", "bitrate=250000"), "Use --can-bitrate"),
        (("--can", "slcan:a@fast"), "is no baud rate"),
        (("--can", "slcan:a@19200", "--can-commands"), "the failsafe would act"),
        (("--can", "virtual:a", "--can-commands", "--controller", "127.0.0.1:1"), "Leave one out"),
    ],
)
def test_bad_flags_are_refused_before_a_run_is_made(rig, home, flags, words):
    assert words in rig(*STOP, *flags, status=2).err
    assert not list(home.glob("runs/*"))
