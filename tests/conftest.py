import json
import os
import shutil
import signal
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from rig.cli import main
from tests.calibration.fake_wheel import FakeInput
from tests.rig.view.screen import virtual_display
from tests.support import CIRCUITS, SAMPLES, WINDOWS, Process, warm_up

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The cores are all busy, so threads for BLAS or the software rasteriser would only cost time.
os.environ |= {"ALSOFT_DRIVERS": "null", "OPENBLAS_NUM_THREADS": "1", "LP_NUM_THREADS": "0"}
os.environ["RIG_COMMAND"] = "rig"
os.environ["DBUS_SYSTEM_BUS_ADDRESS"] = "disabled:"  # no test asks the real RealtimeKit
# A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would too.
signal.signal(signal.SIGINT, signal.default_int_handler)
for name in ("DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(name, None)


collect_ignore = ["windows", "headset"]  # `./run test-windows` and `test-headset` name them
if WINDOWS:
    collect_ignore += ["calibration/test_motor.py", "rig/live/test_faults.py"]


def pytest_sessionstart(session):
    """Compiles before workers start, since a test that is waiting for it could time out."""
    if session.config.getoption("numprocesses") and not hasattr(session.config, "workerinput"):
        warm_up()


def pytest_collection_modifyitems(items):
    """The longest goes first, or the other workers would end by waiting for it."""
    for item in items if WINDOWS else ():
        if item.get_closest_marker("linux") or {"fake_input", "display"} & set(item.fixturenames):
            item.add_marker(
                pytest.mark.skip(reason="it needs Linux's signals, devices or programs")
            )
    items.sort(key=lambda item: "killed_halfway" not in item.name)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RIG_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def stored(home):
    """A user's folder, as release 1 left it."""
    return shutil.copytree(SAMPLES / "1", home)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def rig(capfd, monkeypatch):
    """Runs a command in this process, and checks its exit status."""

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["rig", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as ending:
            main()
        result = Result(ending.value.code or 0, *capfd.readouterr())
        assert result.status == status, result.err + result.out
        return result

    return run


@pytest.fixture
def start():
    """Starts a command in a process group of its own, which must be empty when it has ended."""
    started = []

    def begin(*arguments, **options):
        started.append(Process(*arguments, **options))
        return started[-1]

    yield begin
    for process in started:
        process.abandon()


@pytest.fixture
def fake_input():
    with FakeInput() as fake_input:
        yield fake_input


@pytest.fixture(scope="session")
def display():
    with virtual_display() as name:
        yield name


@pytest.fixture
def circuits():
    if not CIRCUITS.is_dir():
        pytest.skip("real circuits are not ours to ship; set RIG_CIRCUITS to a folder of them")
    return CIRCUITS
