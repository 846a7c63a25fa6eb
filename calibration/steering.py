"""The road wheel's angle and the pedals, from a wheel, a stick or the keyboard."""

import math
from typing import NamedTuple

from calibration.binding import DriverInput
from calibration.profile import Profile
from calibration.shaping import signed_shape, steering_shape

# Each is the time to go from nothing to all
_KEY_STEER_S, _KEY_CENTRE_S, _STICK_STEER_S = 0.38, 0.16, 0.1
_KEY_THROTTLE_S, _KEY_BRAKE_S, _KEY_RELEASE_S = 0.25, 0.18, 0.08


class Rack(NamedTuple):
    """What the controls must know of the car."""

    lock_rad: float
    ratio: float
    useful_rad: tuple[float, ...]  # at each whole m/s, the angle that reaches the limit of grip
    slide_from_rad: float  # a rear slip angle beyond this is a slide

    def useful_at(self, speed_mps: float) -> float:
        whole, part = divmod(min(abs(speed_mps), len(self.useful_rad) - 1.001), 1)
        low, high = self.useful_rad[int(whole) : int(whole) + 2]
        return low + part * (high - low)


class Keys(NamedTuple):
    left: bool = False
    right: bool = False
    throttle: bool = False
    brake: bool = False


class InputBlender:
    """Joins the keyboard to whatever else is bound. Call `mix` on every tick."""

    def __init__(self, rack: Rack, profile: Profile | None) -> None:
        self._rack = rack
        self._key_steer = self._stick = self._key_throttle = self._key_brake = 0.0
        self._shape, self.ratio, self._has_wheel = (0.0, 1.0, 1.0), rack.ratio, False
        if profile:
            steering, feel = profile.measured.steering, profile.preferences.steering
            self._shape = steering_shape(steering, feel)
            self.ratio = feel.ratio or rack.ratio
            self._has_wheel = steering.rotation_deg is not None

    def mix(
        self,
        driver_input: DriverInput,
        keys: Keys,
        speed_mps: float,
        rear_slip_rad: float,
        dt_s: float,
    ) -> tuple[float, float, float]:
        """Steering in radians, throttle and brake."""
        rack, wanted = self._rack, keys.left - keys.right
        centring = wanted * self._key_steer <= 0 and self._key_steer != 0
        key_s = _KEY_CENTRE_S if centring else _KEY_STEER_S
        self._key_steer = _approach(self._key_steer, wanted, dt_s / key_s)
        stick = signed_shape(driver_input.stick, self._shape)
        self._stick = _approach(self._stick, stick, dt_s / _STICK_STEER_S)
        self._key_throttle = _press(self._key_throttle, keys.throttle, _KEY_THROTTLE_S, dt_s)
        self._key_brake = _press(self._key_brake, keys.brake, _KEY_BRAKE_S, dt_s)

        steer_rad = min(max(self._key_steer + self._stick, -1), 1) * rack.useful_at(speed_mps)
        if self._has_wheel:
            share = driver_input.hand_rad / self.ratio / rack.lock_rad
            steer_rad += signed_shape(share, self._shape) * rack.lock_rad
        elif speed_mps > 3:  # with no wheel to pull them, the front tyres still follow a slide
            slide_rad = max(abs(rear_slip_rad) - rack.slide_from_rad, 0.0)
            steer_rad += math.copysign(slide_rad, rear_slip_rad)
        steer_rad = min(max(steer_rad, -rack.lock_rad), rack.lock_rad)
        return (
            steer_rad,
            max(driver_input.throttle, self._key_throttle),
            max(driver_input.brake, self._key_brake),
        )


def _approach(value: float, target: float, most: float) -> float:
    return target if abs(target - value) <= most else value + math.copysign(most, target - value)


def _press(value: float, held: bool, press_s: float, dt_s: float) -> float:
    return _approach(value, float(held), dt_s / (press_s if held else _KEY_RELEASE_S))
