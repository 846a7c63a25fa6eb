"""The manual's pictures. `./run python -m tests.pictures [NAME...]` makes them afresh.

It needs what `./run test` installs. The measured lap also needs `RIG_CIRCUITS`.
With `--sheet` first, it makes a contact sheet instead.
"""

import cmath
import contextlib
import io
import math
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import font_roboto
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import sync_playwright

from tests import contact_sheet
from tests.calibration.fake_wheel import G29, FakeInput
from tests.calibration.simulated_driver import on_logitech
from tests.rig.study.synthetic import crossover, table
from tests.rig.view.screen import VirtualScreen, virtual_display
from tests.support import CIRCUITS, ROOT, Process, inputs_file

FOLDER = ROOT / "docs" / "pictures"
PAGE_WIDTH = 1100
INK, RED, BLUE, AMBER = "#1d222b", "#e0332b", "#1f6fd6", "#ffc729"
# Where each part of the HUD is numbered, in the order of the manual's table
HUD_PARTS = (
    (268, 70), (268, 270), (862, 56), (828, 122), (1060, 108), (108, 564), (262, 564), (950, 644)
)  # fmt: skip


def rig(*words):
    return Process(*words, "--json").finish(patience_s=600)


def save(image, name, width=760):
    image = image.convert("RGB").resize((width, image.height * width // image.width), Image.LANCZOS)
    if name.endswith(".png"):
        image = image.quantize(64, Image.Quantize.FASTOCTREE)
    FOLDER.mkdir(exist_ok=True)
    image.save(FOLDER / name, optimize=True, quality=82)


def font(size):
    return ImageFont.truetype(font_roboto.font_files["RobotoMedium"], size)


@contextlib.contextmanager
def opened(page):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": PAGE_WIDTH, "height": 860})
        tab.goto(Path(page).absolute().as_uri())
        yield tab


def save_page(page, name):
    """From its top to the foot of its first chart."""
    with opened(page) as tab:
        box = tab.locator(".chart").first.bounding_box()
        top = {"x": 0, "y": 0, "width": PAGE_WIDTH, "height": box["y"] + box["height"]}
        save(Image.open(io.BytesIO(tab.screenshot(full_page=True, clip=top))), name)


def race():
    flags = "--track", "kestrel", "--car", "f2023", "--mode", "race", "--opponents", 15, "--grid", 9
    still = "replay", rig("lap", *flags, "--laps", 3)["run"], "--quality", "high"
    rig(*still, "--screenshot", "chase.png", "--at", 17.9, "--camera", "chase")
    save(Image.open("chase.png"), "race.jpg", 1000)
    rig(*still, "--screenshot", "cockpit.png", "--at", 11.2)
    image = Image.open("cockpit.png")
    draw = ImageDraw.Draw(image)
    for number, at in enumerate(HUD_PARTS, 1):
        draw.circle(at, 17, AMBER, INK, 2)
        draw.text(at, str(number), INK, font(22), "mm")
    save(image, "cockpit.jpg", 1000)


def wizard():
    with virtual_display() as display, FakeInput() as fake_input:
        screen = VirtualScreen(display)
        wheel = fake_input.plug(G29)
        env = fake_input.environment() | screen.env
        calibrating = Process("calibrate", "--only", "throttle", env=env)
        calibrating.wait_for(screen.selected_row)
        time.sleep(1)
        on_logitech(wheel).throttle.glide(0, 0.65)
        time.sleep(0.3)
        save(screen.grab(), "wizard.png")
        calibrating.abandon()


def peak():
    with virtual_display() as display, FakeInput() as fake_input:
        screen = VirtualScreen(display)
        fake_input.plug(G29)
        driving = Process("drive", env=fake_input.environment() | screen.env)
        driving.wait_for(screen.selected_row)
        time.sleep(7)  # until the notices have gone
        save(screen.grab(), "peak.png")
        driving.abandon()


def axes():
    image = Image.new("RGB", (1520, 640), "white")
    draw = ImageDraw.Draw(image)

    def at(place):
        return 620 + 150 * place.real, 400 - 150 * place.imag

    def arrow(start, way, label, ink):
        tip, unit = start + way, way / abs(way)
        draw.line([at(start), at(tip - 0.1 * unit)], ink, 5)
        draw.polygon([at(tip + unit * barb) for barb in (0, -0.2 + 0.07j, -0.2 - 0.07j)], ink)
        anchor = "lm" if unit.real > 0.5 else "mb"
        draw.text(at(tip + 0.1 * unit), label, ink, font(30), anchor)

    for axle, steer_rad in ((-2.2, 0), (2.6, 0.5)):
        corners = (0.6 + 0.2j, 0.6 - 0.2j, -0.6 - 0.2j, -0.6 + 0.2j)
        draw.polygon([at(axle + one * cmath.exp(1j * steer_rad)) for one in corners], "#c4c9d2")
    draw.line([at(-2.2 + 0j), at(4.6 + 0j)], "#8a92a0", 2)
    arrow(0j, 1.2, "", INK)
    arrow(0j, 1.5j, "y, vy_mps, ay_mps2", INK)
    draw.text(at(0.75 - 0.2j), "x, vx_mps, ax_mps2", INK, font(30), "mt")
    arrow(2.6, 1.7 * cmath.exp(0.5j), "steer_rad > 0", RED)
    arrow(2.6, 1.7 * cmath.exp(0.25j), "the axle's path", BLUE)
    arrow(2.6, 1.2 * cmath.exp(2.07j), "fy_front_n > 0", RED)
    draw.arc([at(-0.7 + 0.7j), at(0.7 - 0.7j)], 150, 255, RED, 5)
    arrow(0.7 * cmath.exp(3.6j), 0.2 * cmath.exp(5.3j), "", RED)
    draw.text(at(-0.7 + 0.65j), "yaw_rate_radps > 0", RED, font(30), "rm")
    draw.circle(at(0j), 10, INK)
    words = "A left turn, from above. The axle moves to its wheel's right: a negative slip angle."
    draw.text((760, 590), words, INK, font(30), "mm")
    save(image, "axes.png")


def bench():
    changed = "--against-set", "chassis.yaw_inertia_kgm2=1400"
    save_page(rig("bench", "step-steer", "braking", *changed)["report"], "bench.png")
    with opened(rig("bench", "tyres")["report"]) as tab:
        chart = tab.locator(".chart", has_text="Slip angle").first
        save(Image.open(io.BytesIO(chart.screenshot())), "tyre.png", 420)
    with opened(rig("bench", "yaw-moment", "--car", "hatch")["report"]) as tab:
        save(Image.open(io.BytesIO(tab.locator(".chart").screenshot())), "yaw-moment.png")


def sweep():
    keys = (
        "chassis.yaw_inertia_kgm2=500:1400:24",
        "tyres.rear.cornering_stiffness_n_per_rad=150000:260000:24",
    )
    page = rig("sweep", "step-steer", *(f"--vary={key}" for key in keys))["report"]
    save_page(page, "sweep.png")


def laps():
    best = rig("optimise", "--vary", "aero.wing_scale=0.6:1.6")
    save_page(best["report"], "optimise.png")
    usual = rig("lap", "--laps", 2)["run"]
    save_page(rig("compare", best["run"], usual)["report"], "compare.png")


def measured():
    folder = CIRCUITS.parent / "measured"
    log = folder / "f1-2023" / "Spa.csv"
    rig("track", "import", log, "--driven-line", "--name", "spa")
    ours = rig("lap", "--track", "spa", "--car", "f2023", "--laps", 2)["run"]
    with opened(rig("compare", log, ours)["report"]) as tab:
        whole = Image.open(io.BytesIO(tab.locator(".chart", has_text="B behind A").screenshot()))
        save(whole, "measured.png")


def fit():
    rows = [(at / 20, 0.025 * math.sin(at / 8) * math.sin(at / 61), 0.12, 0) for at in range(1600)]
    keys = [f"tyres.{axle}.cornering_stiffness_n_per_rad" for axle in ("front", "rear")]
    planted = "--car", "saloon", "--set", f"{keys[0]}=100000", "--speed-mps", 22
    rig(
        "export", rig("simulate", inputs_file(*rows), *planted)["run"], "drive.csv", "--rate-hz", 50
    )
    page = rig("fit", "drive.csv", "--car", "saloon", *(f"--free={key}" for key in keys))["report"]
    save_page(page, "fit.png")


def studies():
    laps = table(crossover(np.random.default_rng(1), [-0.6, 0]).laps, "simulated-drivers.csv")
    save_page(rig("study", "report", laps)["report"], "study.png")


def quick():
    python = {"command": (sys.executable, "-m"), "env": {"PYTHONPATH": str(ROOT)}}
    Process("tests.rig.study.quick.picture", "quick.png", **python).popen.wait()
    save(Image.open("quick.png"), "quick-test.png", 900)


def labs():
    shot = "--headless", "--quadratic-drag", 0.01, "--out", "shot"
    save_page(rig("lab", "projectile", *shot)["report"], "projectile.png")
    save_page(rig("lab", "skydive", "--exit-order")["report"], "exit-order.png")


ALL = race, wizard, peak, axes, bench, sweep, laps, measured, fit, studies, quick, labs

if __name__ == "__main__" and sys.argv[1:2] == ["--sheet"]:
    contact_sheet.main(sys.argv[2:])
elif __name__ == "__main__":
    for make in (one for one in ALL if one.__name__ in sys.argv[1:] or not sys.argv[1:]):
        with tempfile.TemporaryDirectory() as home, contextlib.chdir(home):
            os.environ |= {"RIG_HOME": home, "ALSOFT_DRIVERS": "null"}
            make()
