"""RealtimeKit, as a mock on a bus of the test's own."""

import sys
import threading

import pytest

from tests.support import write

pytestmark = pytest.mark.linux

KIT = "org.freedesktop.RealtimeKit1"
BUS = """<busconfig>
<listen>unix:path={}</listen>
<policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy>
</busconfig>"""
REFUSED_BY_THE_KERNEL = """
import json, os, resource
from rig.live import priority
priority.ask_for_real_time = lambda _: False
held = priority.Priority(20)
with held.long_job():
    during = held.source
limits_us = resource.getrlimit(resource.RLIMIT_RTTIME)
print(json.dumps({"sources": [during, held.source], "thread": os.getpid(), "limits_us": limits_us}))
"""
# The mock grants nothing in fact, so each grant looks like one that was taken back.
KEPT_UP = """
import json, time
from rig.live import priority
priority.ask_for_real_time, priority.ASK_AGAIN_S = lambda _: False, 0.05
held, checks = priority.Priority(20), []
while not held.source:
    checks.append(held.check())
    time.sleep(0.01)
print(json.dumps({"at_first": checks[0], "demoted": not held.check()}), flush=True)
while not held.source:
    held.check()
    time.sleep(0.01)
"""
SHARED_WITH_THE_MIXER = """
import json, os, time
from audio.player import Player
from audio.spec import AudioSettings
from rig.live import priority
priority.ask_for_real_time = lambda _: False
held, player = priority.Priority(15), Player(0, print)
player.on_opening = held.share
player.configure(AudioSettings())
before = set(os.listdir("/proc/self/task"))
player.pump(None)
new, meanwhile = set(os.listdir("/proc/self/task")) - before, held.source
while not held.source:
    held.check()
    time.sleep(0.01)
print(json.dumps({"meanwhile": meanwhile, "own": os.getpid(), "openal": [*map(int, new)]}))
player.close()
"""


def serve(bus, grants, asked):
    from jeepney import HeaderFields, new_error, new_method_return

    properties = {"MaxRealtimePriority": ("i", 15), "RTTimeUSecMax": ("x", 200_000)}
    while True:
        try:
            call = bus.receive()
        except OSError:
            return
        member = call.header.fields.get(HeaderFields.member)
        if member == "Get":
            bus.send(new_method_return(call, "v", (properties[call.body[1]],)))
        elif member == "MakeThreadRealtime":
            asked.append((call.header.fields[HeaderFields.signature], *call.body))
            denied = new_error(call, "org.freedesktop.DBus.Error.AccessDenied")
            bus.send(new_method_return(call) if grants(len(asked)) else denied)


def ask(start, address, program=REFUSED_BY_THE_KERNEL):
    env = {"DBUS_SYSTEM_BUS_ADDRESS": address}
    return start(program, command=(sys.executable, "-c"), env=env).finish()


def ask_a_mock(start, folder, grants, program):
    """`grants` says whether it grants each request, by its number. With None, there is no kit."""
    from jeepney.bus_messages import message_bus
    from jeepney.io.blocking import open_dbus_connection

    socket, asked = folder / "bus", []
    config = write("bus.conf", BUS.format(socket))
    daemon = start(
        "--nofork", "--print-address", f"--config-file={config}", command=["dbus-daemon"]
    )
    daemon.wait_for(lambda: daemon.out)
    with open_dbus_connection(f"unix:path={socket}") as bus:
        if grants:
            bus.send_and_get_reply(message_bus.RequestName(KIT))
        server = threading.Thread(target=serve, args=(bus, grants, asked))
        server.start()
        try:
            return ask(start, f"unix:path={socket}", program), asked
        finally:
            daemon.abandon()
            server.join()


@pytest.mark.parametrize("kit", ["grants", "refuses", "is absent"])
def test_realtime_kit_is_asked_within_its_limits(start, tmp_path, kit):
    grants = None if kit == "is absent" else lambda _: kit == "grants"
    got, asked = ask_a_mock(start, tmp_path, grants, REFUSED_BY_THE_KERNEL)
    assert got["sources"] == ["", "RealtimeKit" * (kit == "grants")]
    assert asked == [("tu", got["thread"], 15)] * {"grants": 2, "refuses": 1, "is absent": 0}[kit]
    assert (got["limits_us"] == [100_000, 200_000]) == (kit != "is absent")


def test_it_is_asked_again_after_a_refusal_and_after_a_demotion(start, tmp_path):
    got, asked = ask_a_mock(start, tmp_path, lambda number: number > 2, KEPT_UP)
    assert got == {"at_first": False, "demoted": True}
    assert len(asked) >= 4
    assert len(set(asked)) == 1  # always for the thread that ticks


def test_the_sounds_thread_never_outranks_the_mixer_that_it_waits_for(start, tmp_path):
    got, asked = ask_a_mock(start, tmp_path, lambda _: True, SHARED_WITH_THE_MIXER)
    assert got["meanwhile"] == ""
    assert got["openal"]
    assert sorted(asked[1:-1]) == [("tu", thread, 15) for thread in sorted(got["openal"])]
    assert asked[-1] == ("tu", got["own"], 15)


def test_without_a_bus_the_rig_carries_on(start, tmp_path):
    for address in ("disabled:", f"unix:path={tmp_path / 'none'}"):
        assert ask(start, address)["sources"] == ["", ""]


def test_making_way_lowers_every_thread_and_not_only_the_callers(start):
    script = """
import json, os, threading, time
from rig.live.priority import make_way
(other := threading.Thread(target=time.sleep, args=[99], daemon=True)).start()
make_way()
print(json.dumps({"nice": os.getpriority(os.PRIO_PROCESS, other.native_id)}))
"""
    assert start("-c", script, command=[sys.executable]).finish()["nice"] >= 15
