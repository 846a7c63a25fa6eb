import pytest

from rig.base import folders
from tests.support import SMALL_VIEW, WINDOWS, inputs_file, write

CAR = (folders.shipped("cars") / "f2000.toml").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("lap --car typo.toml", "typo.toml, line 8, chassis.mas_kg|'mass_kg'"),
        ("lap --car comma.toml", "line 8|with a point"),
        ("lap --car f200", "--car f200|'f2000'"),
        ("lap --set chassis.mass=1", "--set chassis.mass|'mass_kg'"),
        ("lap --set chassis.mass_kg=-1", "--set chassis.mass_kg|greater than 0"),
        ("lap --set chassis.mass_kg=1e-320", "--set chassis.mass_kg|at least 1e-12"),
        ("lap --set chassis.mass_kg=nan", "--set chassis.mass_kg|finite"),
        ("lap --set chassis.yaw_inertia_kgm2=1", "yaw_inertia_kgm2|step of 1 ms|Use at least"),
        ("lap --set gearbox.ratios.2=9", "ratios|do not fall"),
        ("lap --set mass", "KEY=VALUE"),
        ("lap --track nowhere.csv", "nowhere.csv|no such file"),
        ("lap --track open.toml", "open.toml|no loop"),
        ("lap --seconds nan", "--seconds"),
        ("lap --opponents 20", "--opponents|19"),
        ("lap --lapz 2", "--laps"),
        ("lap --out typo.toml/run", "cannot be written"),
        ("lap --controller 4500", "HOST:PORT"),
        ("lap --controller-loss 0.5", "--controller"),
        ("simulate pedal.csv", "pedal.csv, line 3, throttle|0 to 1"),
        ("simulate back.csv", "line 3, time_s|Sort"),
        ("simulate typo.toml", "has no column"),
        ("export nothing out.csv", "is not a run"),
        ("replay nothing --wav out.mp3", ".wav"),
        ("drive --size big", "WIDTHxHEIGHT"),
        ("drive --profile nobody", "--profile nobody"),
        ("drive --outsim 127.0.0.1:0", "port"),
        ("bench step-stear", "'step-steer'"),
        ("bench step-steer --speed-mps 5", "--speed-mps 5|10 or more"),
        ("lab projectile --headless --linear-drag 10 --step-s 0.5", "blows up"),
        ("sweep lap --vary chassis.mass=1:2:3", "'chassis.mass_kg'"),
        ("sweep lap --vary chassis.mass_kg=1:2:9999999", "at most"),
        ("study run nothing", "rig study new"),
        ("calibrate --only break", "'brake'"),
        (
            "lab projectile --headless --linear-drag 100 --step-s 1 --height-m 1e5 --angle-deg -90",
            "--step-s",
        ),
        ("lab skydive --headless --mass-kg 1", "mass_kg"),
    ],
)
def test_one_message_names_the_place_and_the_fix(rig, home, command, words):
    write("typo.toml", CAR.replace("mass_kg =", "mas_kg ="))
    write("comma.toml", CAR.replace("= 600.0", "= 600,5"))
    write(
        "open.toml",
        'name = "x"\nsegments = [{ straight_m = 500 }, { radius_m = 50, left_deg = 90 }]',
    )
    inputs_file((0, 0, 0, 0), (1, 0, 100, 0), name="pedal.csv")
    inputs_file((5, 0, 0, 0), (1, 0, 0, 0), name="back.csv")
    result = rig(*command.split(), "--json", status=2)
    assert all(word in result.err for word in words.split("|")), result.err
    assert not result.out
    assert result.err.count("\n") == 1 or result.err.startswith("Usage:")
    assert not home.exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        pytest.param((), "--offscreen", marks=pytest.mark.linux),
        ((*SMALL_VIEW, "--track", "ovel"), "'oval'"),
    ],
)
def test_a_drive_that_is_refused_leaves_nothing_running(start, flags, words):
    drive = start("drive", *flags)
    drive.finish(status=2)
    assert words in drive.err
    assert drive.err.count("\n") == 1


def test_the_doctor_gives_a_hint_for_each_problem(start):
    write("file", "")
    checks = start(
        "doctor", "--json", env={"RIG_HOME": "file/home", "ALSOFT_DRIVERS": "none-such"}
    ).finish(status=1)["checks"]
    statuses = {check["name"]: check["status"] for check in checks}
    assert (statuses["Your folder"], statuses["Sound"], statuses["Display"]) == (
        "failed",
        "warning",
        "ok" if WINDOWS else "warning",  # Windows always has a display
    )
    assert {"OpenGL 3.3", "Controllers", "Force feedback", "Timer", "Real-time priority"} < set(
        statuses
    )
    assert all(check["mend"] for check in checks if check["status"] != "ok")
