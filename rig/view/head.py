"""The driver's head: where a headset finds it, or where keys and buttons turn it."""

import math
from collections.abc import Collection
from typing import NamedTuple

from calibration.actions import ACTIONS
from rig.live.clock import now_s

_LOOKS_RAD = {"look_left": 1.25, "look_right": -1.25}
_GLANCE_S, _TURN_S = 0.7, 0.06


class HeadPose(NamedTuple):
    """A place from the seat, in the car's axes and angles. A channel records each part."""

    x_m: float = 0.0
    y_m: float = 0.0
    z_m: float = 0.0
    yaw_rad: float = 0.0
    pitch_rad: float = 0.0
    roll_rad: float = 0.0


class Head:
    """A look to one side, for as long as a key or a button is held, or for a moment after a tap."""

    def __init__(self) -> None:
        self.look_rad = self._glance_rad = self._until_s = 0.0
        self._turned_s = now_s()

    def turn(
        self, actions: Collection[str], held_keys: Collection[str], held_buttons: Collection[str]
    ) -> None:
        time_s = now_s()
        for name, look_rad in _LOOKS_RAD.items():
            by_key = any(key in held_keys for key in ACTIONS[name].keys)
            if name in actions and not by_key:
                self._glance_rad, self._until_s = look_rad, time_s + _GLANCE_S
            elif by_key or name in held_buttons:
                self._glance_rad, self._until_s = look_rad, max(self._until_s, time_s)
        wanted_rad = self._glance_rad if time_s <= self._until_s else 0.0
        share = 1 - math.exp((self._turned_s - time_s) / _TURN_S)
        self.look_rad += share * (wanted_rad - self.look_rad)
        self._turned_s = time_s
