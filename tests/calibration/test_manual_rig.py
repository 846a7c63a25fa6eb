"""A clutch, a shifter and a handbrake that SDL hides, from the wizard to the road."""

import numpy as np
import pytest

from calibration.profile_store import load_profile
from rig import Simulation, load_car
from rig.runs.recording import Recording
from tests.calibration.fake_wheel import G29, WHEEL_BASE, Axis, Model, Motor
from tests.calibration.recorded import wait_to_record
from tests.calibration.simulated_driver import Control, SimulatedDriver
from tests.support import SMALL_VIEW, write

_TRAVEL = Axis(100, 0, 4095)
BASE = Model(WHEEL_BASE.name, 0x1209, 0x0001, WHEEL_BASE.axes, 12, Motor.NONE, rotation_deg=900)
PEDALS = Model("Garage pedal set", 0x1209, 0x0011, dict.fromkeys(("RX", "RY", "RZ"), _TRAVEL), 1)
SHIFTER = Model("Garage shifter", 0x1209, 0x0012, {}, 8)
HANDBRAKE = Model("Garage handbrake", 0x1209, 0x0013, {"X": _TRAVEL}, 1)
TH8A = Model("Thrustmaster T500 RS Gear Shift", 0x044F, 0xB660, {}, 10)
HILL = """name = "Hill"
open = true
width_m = 30
scenery.automatic = false
segments = [{ straight_m = 150, climb_m = 18 }, { straight_m = 6000 }]
"""


class Cockpit:
    def __init__(self, fake_input):
        self.shifter, lever = fake_input.plug(SHIFTER), fake_input.plug(HANDBRAKE)
        base, pedals = fake_input.plug(BASE), fake_input.plug(PEDALS)
        throttle, brake, self.clutch = (Control(pedals, axis, 100, 4000) for axis in PEDALS.axes)
        self.driver = SimulatedDriver(Control(base, "X", 0, 65535), throttle, brake)
        self.handbrake, self.gear = Control(lever, "X", 100, 4000), 0

    def put_lever_in(self, gear):
        """Reverse is the last button."""
        for one, is_down in ((self.gear, False), (gear, True)):
            if one:
                self.shifter.button(one - 1 if one > 0 else 7, is_down)
        self.gear = gear

    def pull_handbrake(self):
        self.handbrake.device.button(0, True)
        self.handbrake.glide(0, 1)

    def let_handbrake_go(self):
        self.handbrake.glide(1, 0)
        self.handbrake.device.button(0, False)

    def moves(self, wizard):
        yield from self.driver.moves(quarter_turn=False)
        yield "CLUTCH", lambda: self.clutch.glide(0, 1)
        yield "go of the clutch", lambda: self.clutch.glide(1, 0)
        yield "HANDBRAKE", self.pull_handbrake
        yield "go of the handbrake", self.let_handbrake_go
        for gear in range(1, 7):
            yield f"in gear {gear}", lambda gear=gear: self.put_lever_in(gear)
        yield "in gear 7", wizard.type
        yield "in reverse", lambda: self.put_lever_in(-1)


@pytest.mark.slow
def test_from_the_wizard_to_a_hill_start_all_gears_a_stall_a_restart_and_a_handbrake_turn(
    start, fake_input
):
    rig, env = Cockpit(fake_input), fake_input.environment()
    wizard = start("calibrate", "--terminal", "--json", env=env)
    for words, move in rig.moves(wizard):
        wizard.wait_to_say(words)
        move()
    for number in range(7):
        wizard.wait_to_say("Press the button", number + 1)
        wizard.type()
    measured = load_profile(wizard.finish()["file"]).profile.measured
    assert list(measured.devices) == ["wheel", "pedals", "handbrake", "shifter"]
    rig.put_lever_in(0)
    Simulation(load_car("hatch", {"gearbox.manual": True}))  # which compiles, off the clock

    car = "--car", "hatch", "--set", "gearbox.manual=true", "--track", write("hill.toml", HILL)
    drive = start("drive", *SMALL_VIEW, *car, "--out", "run", env=env)
    drive.wait_for_ticks("run")
    throttle, brake, clutch = rig.driver.throttle, rig.driver.brake, rig.clutch

    def until(holds):
        wait_to_record(drive, "run", lambda rows: holds(rows[-1]))

    def shift(gear):
        clutch.glide(0, 1)
        rig.put_lever_in(gear)
        until(lambda now: now["gear"] == gear)

    rig.pull_handbrake()
    shift(1)
    throttle.glide(0, 0.35)
    clutch.glide(1, 0.42)
    until(lambda now: now["clutch_torque_nm"] > 60)
    rig.let_handbrake_go()
    until(lambda now: now["vx_mps"] > 3)
    clutch.glide(0.42, 0)
    throttle.at(0.8)
    for gear, least_mps in ((2, 9), (3, 12), (4, 14), (5, 15), (6, 16)):
        until(lambda now, least_mps=least_mps: now["vx_mps"] > least_mps and not now["clutch"])
        shift(gear)
        clutch.glide(1, 0)
    throttle.at(0)
    for gear, most_mps in ((5, 40), (4, 30), (3, 25), (2, 20), (1, 13)):
        brake.at(0.2)
        until(lambda now, most_mps=most_mps: now["vx_mps"] < most_mps and not now["clutch"])
        brake.at(0)
        shift(gear)
        clutch.glide(1, 0)

    brake.at(0.7)
    until(lambda now: now["engine_rpm"] == 0)
    clutch.glide(0, 1)
    until(lambda now: now["engine_rpm"] > 700)
    brake.at(0)
    throttle.at(1)
    clutch.glide(1, 0)
    until(lambda now: now["vx_mps"] > 13)
    throttle.at(0)
    clutch.at(1)
    rig.driver.turn(250)
    rig.pull_handbrake()
    until(lambda now: np.hypot(now["vx_mps"], now["vy_mps"]) < 0.1)
    drive.finish(interrupt=True)

    rows = Recording("run").rows()
    gears, stall = rows["gear"][rows["gear"] > 0], np.argmax(rows["engine_stalled"])
    assert gears[np.diff(gears, prepend=0) != 0].tolist() == [1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]
    assert rows["pitch_rad"][0] < -0.05
    assert rows["vx_mps"][:stall].min() > -0.05  # it never rolled back
    assert (rows["grinding"].any(), rows["cranking"].any()) == (False, True)
    assert np.degrees(rows["yaw_rad"][-1]) > 100
    assert start("replay", "run", "--verify", "--json").finish()["verified"]


def test_devices_lists_what_sdl_hides_and_a_known_shifter_joins_the_preset(start, fake_input):
    models = G29, PEDALS, SHIFTER, HANDBRAKE, TH8A
    for model in models:
        fake_input.plug(model)
    shown = start("devices", "--json", env=fake_input.environment()).finish()["devices"]
    assert [(one["name"], len(one["axes"]), one["buttons"]) for one in shown] == [
        (model.name, len(model.axes), model.buttons) for model in models
    ]
    assert (shown[0]["roles"][:4], shown[-1]["roles"]) == (
        ["steering", "throttle", "brake", "clutch"],
        ["gear_lever"],
    )


def test_a_base_that_sdl_hides_is_named_with_the_reason_that_it_has_no_force(start, fake_input):
    fake_input.plug(Model("Garage base", 0x1209, 0x0014, {"X": _TRAVEL}, 12, Motor.FORCE))
    fake_input.plug(HANDBRAKE)
    advice = start("devices", "--json", env=fake_input.environment()).finish()["advice"]
    assert [line.split(":")[0] for line in advice if "X and Y" in line] == [
        "Garage base gives no force"
    ]


def test_a_handbrake_is_added_by_itself_and_may_then_be_unplugged(start, fake_input):
    fake_input.plug(G29)
    handbrake, env = Control(fake_input.plug(HANDBRAKE), "X", 100, 4000), fake_input.environment()
    wizard = start("calibrate", "--terminal", "--only", "handbrake", "--json", env=env)
    for words, ends in (("HANDBRAKE", (0, 1)), ("Let go", (1, 0))):
        wizard.wait_to_say(words)
        handbrake.glide(*ends)
    name = wizard.finish()["profile"]
    assert load_profile(name).profile.measured.handbrake.device == "handbrake"
    handbrake.device.unplug()
    shown = start("devices", "--json", env=env).finish()
    assert shown["profile"] == name
    assert "Garage handbrake is not attached" in shown["status"]
