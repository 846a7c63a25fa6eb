"""Every kind of page, offline in a real browser."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from tests.rig.study.synthetic import crossover, table
from tests.support import WINDOWS

HOSTILE = "=<img src=x onerror=alert(1)></script><b>"


@pytest.fixture(scope="module")
def browser():
    if WINDOWS and not shutil.which("chromium"):
        pytest.skip("Chromium is not on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def menu(browser):
    tab, problems = browser.new_context(offline=True).new_page(), []
    tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
    tab.on("pageerror", problems.append)
    tab.on(
        "request", lambda request: request.is_navigation_request() or problems.append(request.url)
    )

    def open_page(path):
        tab.goto(Path(path).absolute().as_uri(), timeout=240_000)
        assert tab.locator(".chart > .plot-container").count() == tab.locator(".chart").count() > 0
        assert not tab.locator("img, b").count()
        return tab

    yield open_page
    tab.close()
    assert not problems


@pytest.mark.slow
def test_a_comparison_adds_up_and_zooms_as_one(rig, menu):
    rig("lap", "--laps", 2, "--out", "a")
    rig(
        "lap", "--laps", 2, "--out", "b", "--set", "chassis.mass_kg=700", "--set", f"name={HOSTILE}"
    )
    result = rig("compare", "a", "b", "--json").json
    (a, b), corners = result["laps"], result["corners"]
    assert (
        sum(corner["lost_s"] for corner in corners)
        == pytest.approx(b["time_s"] - a["time_s"])
        == result["delta_s"]
    )
    hairpin = min(corners, key=lambda corner: corner["a"]["least_speed_mps"])
    assert (
        hairpin["b"]["braking_m"]
        < hairpin["a"]["braking_m"]
        < hairpin["apex_m"]
        < hairpin["a"]["throttle_m"]
    )
    own = rig("compare", "a", "a", "--json").json
    assert [lap["lap"] for lap in own["laps"]] == [2, 1]
    flying, standing = (own["corners"][0][lap]["least_speed_mps"] for lap in "ab")
    assert standing == pytest.approx(flying, rel=0.05)

    tab = menu(result["report"])
    assert HOSTILE in tab.inner_text("table")
    assert result["coaching"][0]["text"] in tab.inner_text("body")
    assert "Longitudinal g" in tab.locator(".chart").last.text_content()
    shared = tab.locator(".nsewdrag[data-subplot=xy2]")
    shared.scroll_into_view_if_needed()
    shared.drag_to(
        shared, source_position={"x": 200, "y": 50}, target_position={"x": 400, "y": 50}, force=True
    )
    traces = "[...document.querySelectorAll('.chart')].at(-2)"
    low_m, high_m = tab.evaluate(f"{traces}.layout.xaxis.range")
    assert 500 < low_m < high_m < 3000
    assert tab.evaluate(f"new Set({traces}._fullData.map(t => t.xaxis)).size") == 1


def test_a_drivers_name_stays_text_in_the_page_and_the_spreadsheet(rig, menu):
    laps = [
        one._replace(driver=HOSTILE) if one.driver == "P1" else one
        for one in crossover(np.random.default_rng(0), [-0.6, 0]).laps
    ]
    tab = menu(rig("study", "report", table(laps), "--out", "out", "--json").json["report"])
    assert HOSTILE in tab.locator(".gtitle").all_text_contents()
    assert f"\n'{HOSTILE}," in Path("out/laps.csv").read_text()


@pytest.mark.parametrize(
    "command",
    [
        ("bench", "step-steer", "tyres", "--against", "saloon", "--set", f"name={HOSTILE}"),
        (
            "sweep",
            "step-steer",
            "--vary",
            "chassis.mass_kg=-100:700:9",
            "--vary",
            "chassis.cg_to_front_m=1:2:5",
        ),
        ("sweep", "coast-down", "--vary", "aero.drag_area_m2=0.5:1", "--samples", 30),
        ("lab", "projectile", "--headless"),
        ("lab", "skydive", "--exit-order"),
    ],
)
def test_other_pages_draw(rig, menu, command):
    assert (
        menu(rig(*command, "--out", "out", "--json").json["report"]).locator("table tr").count() > 3
    )
