"""The force law and the steering, on the real car."""

import math
from collections import deque

import numpy as np
import pytest

from calibration.binding import Binding, DriverInput
from calibration.force import ForceInput, ForceLaw, road_share
from calibration.guard import MotorLimits, TorqueGuard
from calibration.input_blender import InputBlender
from calibration.profile import ForcePreferences
from rig.base.records import overlay, zeros
from rig.live.steering_feel import SteeringFeel
from rig.simulation.open_loop import endless_asphalt
from rig.simulation.tick import advance
from rig.world.car import load_car
from rig.world.channels import Row
from rig.world.ring_buffer import ring_buffer_in
from rig.world.state import Inputs
from tests.calibration.in_memory import device, usual
from vehicle.model import build_model


def rack():
    return SteeringFeel(build_model(load_car("f2000")), 10).rack


@pytest.mark.parametrize("rotation_deg", [270, 900, 2520])
def test_equal_hand_angles_steer_equally(rotation_deg):
    wheel = device("a", 1, 0, 0.992, 0.992)
    named = usual(wheel, rotation_deg=rotation_deg)
    wheel.set_axis(1, -2 * 70 / rotation_deg)
    steer_rad, _ = InputBlender(rack(), named.profile).mix(
        Binding(named, [wheel]).read(), (), 30, 0, 0.001
    )
    assert math.degrees(steer_rad) == pytest.approx(7, rel=0.005)


def test_clipping_is_reported_and_a_minimum_force_lifts_weak_torques():
    law = ForceLaw(3, ForcePreferences(gain=2))
    for _ in range(600):
        law.update(ForceInput(aligning_share=1.5), 0.005)
    assert (2.8 < law.torque_nm < 3, law.clipping > 0.5) == (True, True)
    assert (
        road_share(0.1, ForcePreferences(minimum=0.2)) > 0.2 > road_share(0.1, ForcePreferences())
    )


class Cockpit:
    """The real car, handling and force law, a few milliseconds at a time."""

    def __init__(self, speed_mps, car="f2000", changes=None, wear=0):
        spec = load_car(car, changes)
        self.ratio, self.speed_mps = spec.chassis.steering_ratio, speed_mps
        self.steering_feel = SteeringFeel(build_model(spec), self.ratio)
        self._world = endless_asphalt(spec, speed_mps, wear)
        self._ring = ring_buffer_in()
        self._rows = overlay(Row, self._ring.rows)
        self._controls = zeros(Inputs, 1)
        self.row = None

    def step(self, steer_rad, throttle=None, brake=0.0):
        hold = (
            np.clip(0.1 + 0.2 * (self.speed_mps - self.row.vx_mps), 0, 1)
            if self.row and self.speed_mps
            else 0
        )
        given = self._controls[0]
        given.steer_rad, given.throttle, given.brake = (
            steer_rad,
            hold if throttle is None else throttle,
            brake,
        )
        advance(self._world, self._controls, 5, self._ring, True)
        self.row = self._rows[self._world.rules[0].tick - 1]
        return self.steering_feel.feel(self.row, steer_rad * self.ratio, self.ratio, False)


@pytest.mark.parametrize(("inertia_kgm2", "cap_nm"), [(0.02, 2.5), (0.04, 3), (0.1, 3), (0.05, 8)])
@pytest.mark.parametrize("speed_mps", [0, 3, 10, 30, 60, 90])
def test_a_hands_off_wheel_with_inertia_and_10_ms_of_delay_settles(speed_mps, inertia_kgm2, cap_nm):
    cockpit = Cockpit(speed_mps)
    law = ForceLaw(cap_nm, ForcePreferences())
    guard, limits = TorqueGuard(), MotorLimits(cap_nm, 20, False, 200)
    angle_rad = min(0.5, 5 / max(speed_mps, 1))
    rate_radps = 0.0
    on_its_way = deque([0.0, 0.0])
    rates = []
    for step in range(1400):
        law.update(cockpit.step(angle_rad / cockpit.ratio), 0.005)
        on_its_way.append(20 * guard.update(step * 0.005, law.torque_nm, limits))
        guard.should_play(step * 0.005, step * 0.005)
        torque_nm = on_its_way.popleft()
        if step > 250:  # let go
            rate_radps += torque_nm / inertia_kgm2 * 0.005
            angle_rad += rate_radps * 0.005
        rates.append(abs(rate_radps))
    assert max(rates[-200:]) < 0.05  # 3° a second: a slow car is still straightening up
    assert speed_mps < 10 or abs(angle_rad) < 0.01


@pytest.mark.parametrize("speed_mps", [30, 45])
def test_after_a_lock_up_the_wheel_shakes_once_for_each_turn_of_the_tyre(speed_mps):
    def shake(brake):
        cockpit = Cockpit(speed_mps, changes={"aids.abs": False}, wear=1)
        law, torques_nm = ForceLaw(5, ForcePreferences()), []
        for step in range(1200):
            law.update(cockpit.step(0.0, 0.0, brake) if step < 100 else cockpit.step(0.0), 0.005)
            torques_nm.append(law.torque_nm)
        turns_hz = cockpit.row.wheel_speed_front_mps / load_car("f2000").tyres.rolling_radius_m
        return np.abs(np.fft.rfft(torques_nm[-400:])) / 200, turns_hz / math.tau

    (spotted_nm, turns_hz), (smooth_nm, _) = shake(1.0), shake(0.1)
    assert spotted_nm.argmax() / 2 == pytest.approx(turns_hz, abs=0.5)
    assert spotted_nm.max() > max(0.2, 4 * smooth_nm.max())


def test_the_wheel_loads_up_with_downforce_goes_light_at_the_limit_and_countersteers():
    def weights(speed_mps, most_rad):
        cockpit = Cockpit(speed_mps)
        return np.array(
            [-cockpit.step(most_rad * step / 600).aligning_share for step in range(600)]
        )

    slow, fast = weights(25, 0.2), weights(70, 0.15)
    assert fast.max() > 1.5 * slow.max()
    assert 0 < slow[-1] < 0.7 * slow.max()
    sliding = Cockpit(20, changes={"aids.traction_control": False})
    while not sliding.row or sliding.row.vy_mps > -4:
        sliding.step(0.06, throttle=1)
    assert [sliding.step(0, throttle=0) for _ in range(10)][-1].aligning_share < -0.02


def test_steering_while_parked_on_the_brake_makes_no_aligning_torque():
    cockpit = Cockpit(0)
    assert not any(
        cockpit.step(0.3 * math.sin(step / 20), brake=1).aligning_share for step in range(300)
    )


@pytest.mark.parametrize("speed_mps", [15, 40, 85])
def test_a_held_key_corners_hard_without_a_spin(speed_mps):
    cockpit, side_slips, pulls = Cockpit(speed_mps), [], []
    blender = InputBlender(cockpit.steering_feel.rack, None)
    cockpit.step(0)
    for step in range(1000):
        keys = ["left"] if step < 500 else ["right"] if step < 800 else []
        row = cockpit.row
        cockpit.step(
            blender.mix(DriverInput(), keys, row.vx_mps, row.slip_angle_rear_rad, 0.005)[0]
        )
        side_slips.append(abs(row.vy_mps / row.vx_mps))
        pulls.append(row.combined_slip_front)
    assert max(side_slips) < math.radians(8)
    assert max(pulls) > 0.4
    assert cockpit.row.steer_rad == 0
