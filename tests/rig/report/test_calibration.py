"""The calibration report, in a real browser."""

import dataclasses
import json
import shutil
from datetime import timedelta

import pytest

from calibration.bases import KnownBase, remember_base
from calibration.drift import compare, log_check
from calibration.history import CHECKS, AxisRecord, log_measurement, log_path, timestamp
from calibration.profile_store import load_profile
from rig.base.dotted import with_value
from tests.calibration.fake_wheel import G29
from tests.calibration.in_memory import g29
from tests.calibration.simulated_driver import on_logitech
from tests.calibration.test_bases import PROFILE
from tests.calibration.test_motor_measurement import GEARED, measured
from tests.rig.report.test_pages import HOSTILE, browser, menu  # noqa: F401
from tests.support import SAMPLES, write


def a_labs_records(home, monkeypatch, name="Bench wheel"):
    """Months of checks on a brake whose rest creeps, and of a motor whose gears wear."""
    write(home / "profiles" / "lab.toml", f"{PROFILE}devices.wheel.name = {json.dumps(name)}")
    named, known = load_profile("lab"), KnownBase.of(g29()).with_peak(2.5)
    for month in range(4):
        then = timestamp() - timedelta(days=30 * (3 - month))
        for module in ("drift", "history"):
            monkeypatch.setattr(f"calibration.{module}.timestamp", lambda then=then: then)
        today = with_value(named.profile.measured, "brake.rest", 1 - 0.004 * month)
        log_check(named, compare(named, with_value(today, "steering.centre", 0.0005 * month)))
        log_measurement(
            "lab", axes={"brake": AxisRecord(steps=256, report_hz=500 if month else 1000)}
        )
        if month % 3 == 0:
            motor = measured(dataclasses.replace(GEARED, dead_band=0.12 + 0.01 * month))[1]
            known = with_value(known, "motor", with_value(motor, "measured", then))
            log_measurement("lab", base=known)
    remember_base(known)


def rows_of(tab):
    return [row.split("\t") for row in tab.locator("tr").all_inner_texts()]


@pytest.mark.slow
def test_it_shows_the_axes_the_motor_and_their_drift(rig, home, monkeypatch, menu):  # noqa: F811
    a_labs_records(home, monkeypatch, HOSTILE)
    with log_path(CHECKS).open("a") as log:
        log.write('{"format": 1, "chec')
    tab = menu(rig("calibrate", "--report", "--profile", "lab", "--json").json["report"])
    warnings = tab.locator(".warning").all_inner_texts()
    assert ("found drift: brake rest" in warnings[0], "line 5" in warnings[1]) == (True, True)
    brake = next(row for row in rows_of(tab) if row[0] == "Brake")
    assert rows_of(tab)[1][1] == HOSTILE
    assert brake[5:10] == ["100 %", "256 (8.0 bits)", "0.392 %", "0 %", "500 Hz"]
    dead_bands = [float(row[2].strip("%")) for row in rows_of(tab)[-2:]]
    assert dead_bands == pytest.approx([15, 12], abs=0.5)
    rests = tab.evaluate("document.querySelectorAll('.chart')[2].data[0].y")
    assert rests == pytest.approx([0, 0.2, 0.4, 0.6])  # towards pressed, though the readings fall
    seen = [row[1] for row in rows_of(tab) if len(row) == 2 and row[1].endswith("Hz")]
    assert seen == ["256, 500 Hz"] * 3 + ["256, 1000 Hz"]
    assert tab.locator(".chart").count() == 7


@pytest.mark.slow
def test_a_check_records_each_axis_and_writes_its_page(start, fake_input, home, menu):  # noqa: F811
    write(home / "profiles" / "lab.toml", PROFILE)
    driver = on_logitech(fake_input.plug(G29))
    flags = "--terminal", "--check", "--out", "page", "--json"
    check = start("calibrate", *flags, env=fake_input.environment())
    for words, move in driver.moves(quarter_turn=False):
        check.wait_to_say(words)
        move()
        if words == "THROTTLE":
            driver.throttle.device.move("Z", 1)
            driver.throttle.device.move("Z", 0)
    tab = menu(check.finish()["report"])
    assert "no drift" in tab.locator(".verdict").inner_text()
    assert next(row for row in rows_of(tab) if row[0] == "Throttle")[6].startswith("256")


def test_stored_logs_open(rig, home, menu):  # noqa: F811
    shutil.copytree(SAMPLES / "4" / "profiles", home / "profiles")
    tab = menu(rig("calibrate", "--report", "--profile", "g29", "--json").json["report"])
    assert not tab.locator(".warning").count()
    assert "500 Hz" in tab.inner_text("body")


def test_with_no_profile_it_says_what_to_do(start, fake_input):
    process = start("calibrate", "--report", env=fake_input.environment())
    process.finish(status=2)
    assert "Run `rig calibrate` first" in process.err
