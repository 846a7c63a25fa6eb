"""What the driver's hands should feel, within limits that keep their wrists safe."""

import math
from typing import NamedTuple

from calibration.profile import Base, ForcePreferences

UNKNOWN_PEAK_NM = 25.0  # an unknown base is assumed to be among the strongest
SLEW_NM_PER_S = 150.0
RAMP_S = 1.0
# A spring that acts late feeds an oscillation, unless damped by its stiffness times the delay.
# The faster the car, the later its tyres answer the rim.
_DELAY_S, _DELAY_AT_SPEED_S, _FAST_MPS = 0.03, 0.1, 45.0
# More damping than this, acting late, would itself shake the rim. Strong bases have heavy rims.
_MOST_DAMPING_NMS, _MOST_DAMPING_S = (0.9, 2.0), 0.3
_PLAIN_DAMPING_NMS = 0.25
# Plain damping feeds the weave of a car whose wheel is let go, so it mostly follows the side-slip.
_WEAVE_DAMPING = 0.75
_STOP_SPAN_RAD = math.radians(12)
_KERB_PITCH_M, _MOST_KERB_HZ = 0.9, 35.0
_IMPACT_S, _HARDEST_IMPACT_MPS = 0.06, 15.0
_CLIPPING_WINDOW_S = 2.0


class ForceInput(NamedTuple):
    """The car, as it reaches the rim. Shares are of the most torque that the car can make."""

    aligning_share: float = 0.0
    stiffness_per_rad: float = 0.0  # how fast that share grows as the rim turns
    hand_rad: float = 0.0
    hand_lock_rad: float = math.inf
    speed_mps: float = 0.0
    drift_radps: float = 0.0  # how fast the rim must turn to keep up with the car's side-slip
    roughness: float = 0.0  # 1 on a kerb
    slide: float = 0.0  # 1 well past the limit of grip
    impact_mps: float = 0.0  # of a new impact, positive if it came from the left


def ceiling_nm(base: Base, feel: ForcePreferences) -> float:
    return min(feel.cap_nm, base.peak_torque_nm or UNKNOWN_PEAK_NM)


def level_of(torque_nm: float, base: Base, feel: ForcePreferences) -> float:
    """A torque to the left, as a share of the motor's peak."""
    sign = -1 if base.reversed != feel.invert else 1
    return sign * torque_nm / (base.peak_torque_nm or UNKNOWN_PEAK_NM)


class ForceLaw:
    """Make a new one whenever the force has been cut: it ramps up from nothing."""

    def __init__(self, base: Base, feel: ForcePreferences) -> None:
        self._settings, self._ceiling_nm = feel, ceiling_nm(base, feel)
        self._ramp = self._aligning = self._kerb_turns = self._impact = self._rim_radps = 0.0
        self._hand_rad: float | None = None
        self.torque_nm = 0.0
        self.rumble = 0.0
        self.clipping = 0.0  # the share of recent time spent at the ceiling

    def update(self, feel: ForceInput, dt_s: float) -> None:
        settings = self._settings
        self._ramp = min(self._ramp + dt_s / RAMP_S, 1.0)
        self._impact *= math.exp(-dt_s / _IMPACT_S)
        if feel.impact_mps:
            self._impact = -min(max(feel.impact_mps / _HARDEST_IMPACT_MPS, -1.0), 1.0)
        shake = settings.kerbs * feel.roughness * min(abs(feel.speed_mps) / 10, 1.0)
        self._kerb_turns += min(abs(feel.speed_mps) / _KERB_PITCH_M, _MOST_KERB_HZ) * dt_s
        jolt = settings.impacts * self._impact
        self.rumble = self._ramp * min(settings.gain * (shake + abs(jolt) + 0.3 * feel.slide), 1.0)

        share = dt_s / (dt_s + settings.smoothing_ms / 1000)
        self._aligning += share * (feel.aligning_share - self._aligning)
        # The minimum force lifts weak torques over a gear drive's friction, smoothly through zero.
        lifted = self._aligning + settings.minimum * math.tanh(self._aligning / 0.1)
        road = lifted + 0.4 * shake * math.sin(math.tau * self._kerb_turns) + jolt
        beyond_rad = max(abs(feel.hand_rad) - feel.hand_lock_rad, 0.0)
        stop = -math.copysign(min(beyond_rad / _STOP_SPAN_RAD, 2.0), feel.hand_rad)
        wanted_nm = self._ceiling_nm * min(max(settings.gain * road + stop, -1.0), 1.0)
        clipped = abs(settings.gain * road) > 1
        self.clipping += (clipped - self.clipping) * dt_s / _CLIPPING_WINDOW_S

        stiffness = settings.gain * feel.stiffness_per_rad * (1 + 10 * settings.minimum)
        stiffness += (beyond_rad > 0) / _STOP_SPAN_RAD
        wanted_nm -= self._damping_nm(feel, stiffness * self._ceiling_nm, dt_s)
        wanted_nm = self._ramp * min(max(wanted_nm, -self._ceiling_nm), self._ceiling_nm)
        most_nm = SLEW_NM_PER_S * dt_s
        self.torque_nm += min(max(wanted_nm - self.torque_nm, -most_nm), most_nm)

    def _damping_nm(self, feel: ForceInput, stiffness_nm_per_rad: float, dt_s: float) -> float:
        hand_rad = feel.hand_rad
        moved_rad = 0.0 if self._hand_rad is None else hand_rad - self._hand_rad
        self._hand_rad = hand_rad
        self._rim_radps += (moved_rad / dt_s - self._rim_radps) * dt_s / (dt_s + 0.002)
        plain_nms = _PLAIN_DAMPING_NMS * self._settings.damping * min(self._settings.gain, 1)
        delay_s = max(_DELAY_AT_SPEED_S * min(feel.speed_mps / _FAST_MPS, 1), _DELAY_S)
        most_nms = sorted((*_MOST_DAMPING_NMS, _MOST_DAMPING_S * self._ceiling_nm))[1]
        damping_nms = min(plain_nms + stiffness_nm_per_rad * delay_s, most_nms)
        return damping_nms * (self._rim_radps - _WEAVE_DAMPING * feel.drift_radps)
