"""What the driver's hands should feel. `calibration.guard` decides how much of it they get."""

import math
import random
from typing import NamedTuple

from calibration.profile import ForcePreferences

# The faster the car, the later its tyres answer the rim.
_DELAY_S, _DELAY_AT_SPEED_S, _FAST_MPS = 0.03, 0.1, 45.0
# More damping than this, acting late, would itself shake the rim. Strong bases have heavy rims.
_MOST_DAMPING_NMS, _MOST_DAMPING_S = (0.9, 2.0), 0.3
_PLAIN_DAMPING_NMS = 0.25
# Plain damping feeds the weave of a car whose wheel is let go, so it mostly follows the side-slip.
_WEAVE_DAMPING = 0.75
_STOP_SPAN_RAD = math.radians(12)
_KERB_PITCH_M, _MOST_KERB_HZ = 0.9, 35.0
_GRAIN_M, _MOST_GRAIN_HZ, _GRAIN_SHARE, _JOLT_SHARE_PER_MPS2 = 0.5, 60.0, 0.06, 0.02
_GRAIN_LONGEST_S = 0.012
_IMPACT_S, _HARDEST_IMPACT_MPS = 0.06, 15.0
_KNEE = 0.6  # of the cap; torque is compressed above it
_CLIPPED, _CLIPPING_WINDOW_S = 0.93, 2.0  # past this, under 3 % of a change still gets through
# Rolling untwists a tread within about a contact patch's length.
_UNTWIST_M, _SCRUB_GONE_MPS = 0.3, 3.0
_ABS_HZ, _ABS_SHARE, _JUDDER_HZ, _JUDDER_SHARE, _BRAKES_FADE_S = 12.0, 0.3, 27.0, 0.24, 0.04
_FLAT_SPOT_SHARE, _FLAT_SPOT_FULL_HZ = 0.6, 6.0
_TEST_FULL_RAD, TRIAL_MOST_SHARE = math.pi / 2, 2.0


class ForceInput(NamedTuple):
    """The car, as it reaches the rim. Shares are of the most torque that the car can make."""

    aligning_share: float = 0.0
    stiffness_per_rad: float = 0.0  # how fast that share grows as the rim turns
    hand_rad: float = 0.0
    hand_lock_rad: float = math.inf
    speed_mps: float = 0.0
    drift_radps: float = 0.0  # how fast the rim must turn to keep up with the car's side-slip
    roughness: float = 0.0  # 1 on a kerb
    grain: float = 0.0  # the surface's fine texture; 1 on asphalt
    jolt_mps2: float = 0.0  # how hard bumps are rocking the car, positive to lift its left side
    slide: float = 0.0  # 1 well past the limit of grip
    impact_mps: float = 0.0  # of a new impact, positive if it came from the left
    scrub_share: float = 0.0  # what it takes to turn the front tyres on the spot
    scrub_rad: float = 1.0  # how far the rim twists their treads before they slide
    abs_active: bool = False
    lock_up: float = 0.0  # 1 while a front wheel is locked
    flat_spot: float = 0.0  # on the worse front tyre, from 0 to 1
    flat_spot_hz: float = 0.0  # the rate at which that wheel turns


def compress(share: float) -> float:
    """Returns a share unchanged up to the knee. Above it, it bends towards 1 but still rises."""
    over = (abs(share) - _KNEE) / (1 - _KNEE)
    return share if over <= 0 else math.copysign(1 - (1 - _KNEE) / (1 + over), share)


def road_share(aligning_share: float, settings: ForcePreferences) -> float:
    """Returns the share of the cap. The minimum lifts weak torques over a gear drive's friction."""
    lifted = aligning_share + settings.minimum * math.tanh(aligning_share / 0.1)
    return compress(settings.gain * lifted)


def trial_corner(hand_rad: float) -> ForceInput:
    """Returns a spring that gives a fast corner's torque at 90°, to try the settings at rest."""
    share = min(max(-hand_rad / _TEST_FULL_RAD, -TRIAL_MOST_SHARE), TRIAL_MOST_SHARE)
    return ForceInput(share, 1 / _TEST_FULL_RAD, hand_rad)


class ForceLaw:
    def __init__(self, ceiling_nm: float, settings: ForcePreferences) -> None:
        self._settings, self._ceiling_nm = settings, ceiling_nm
        self._aligning = self._kerb_turns = self._impact = self._rim_radps = 0.0
        self._dice, self._grain, self._slow_grain = random.Random(0), 0.0, [0.0, 0.0]
        self._twist = self._abs = self._lock_up = self._time_s = self._wheel_turns = 0.0
        self._hand_rad: float | None = None
        self.torque_nm = 0.0
        self.rumble = 0.0
        self.clipping = 0.0  # the share of recent time spent at the ceiling

    def update(self, feel: ForceInput, dt_s: float) -> None:
        settings = self._settings
        self._impact *= math.exp(-dt_s / _IMPACT_S)
        if feel.impact_mps:
            self._impact = -min(max(feel.impact_mps / _HARDEST_IMPACT_MPS, -1.0), 1.0)
        shake = settings.kerbs * feel.roughness * min(abs(feel.speed_mps) / 10, 1.0)
        self._kerb_turns += min(abs(feel.speed_mps) / _KERB_PITCH_M, _MOST_KERB_HZ) * dt_s
        jolt = settings.impacts * self._impact
        pulses = settings.brakes * self._brake_pulses(feel, dt_s)
        pulses += settings.road * self._flat_spot(feel, dt_s)
        rumble = shake + abs(jolt) + 0.3 * feel.slide + 3 * max(pulses, 0.0)
        self.rumble = min(settings.gain * rumble, 1.0)

        scrub = 2 * settings.scrub * feel.scrub_share
        scrub *= max(1 - abs(feel.speed_mps) / _SCRUB_GONE_MPS, 0.0)
        tyres = feel.aligning_share - scrub * self._twist_treads(feel, dt_s)
        self._aligning += (tyres - self._aligning) * dt_s / (dt_s + settings.smoothing_ms / 1000)
        road = road_share(self._aligning, settings)
        self.clipping += ((abs(road) > _CLIPPED) - self.clipping) * dt_s / _CLIPPING_WINDOW_S

        # Effects are fitted into the room that is left, so that a heavy corner does not mute them.
        effects = 0.4 * shake * math.sin(math.tau * self._kerb_turns) + jolt + pulses
        effects += settings.road * self._texture(feel, dt_s)
        room = 1 - road * math.copysign(1, effects)
        road += room * compress(settings.gain * effects / room)
        beyond_rad = max(abs(feel.hand_rad) - feel.hand_lock_rad, 0.0)
        stop = -math.copysign(min(beyond_rad / _STOP_SPAN_RAD, 2.0), feel.hand_rad)
        wanted_nm = self._ceiling_nm * min(max(road + stop, -1.0), 1.0)

        stiffness = feel.stiffness_per_rad + scrub / feel.scrub_rad
        stiffness *= settings.gain * (1 + 10 * settings.minimum)
        if beyond_rad > 0:
            stiffness += 1 / _STOP_SPAN_RAD
        self.torque_nm = wanted_nm - self._damping_nm(feel, stiffness * self._ceiling_nm, dt_s)

    def _twist_treads(self, feel: ForceInput, dt_s: float) -> float:
        """Returns how far the front treads are twisted to the left: 1 where they begin to slide."""
        if self._hand_rad is not None:
            lock_rad = feel.hand_lock_rad
            before_rad, now_rad = (
                min(max(angle_rad, -lock_rad), lock_rad)
                for angle_rad in (self._hand_rad, feel.hand_rad)
            )
            self._twist += (now_rad - before_rad) / feel.scrub_rad
        rolled = math.exp(-abs(feel.speed_mps) * dt_s / _UNTWIST_M)
        self._twist = min(max(self._twist, -1.0), 1.0) * rolled
        return self._twist

    def _brake_pulses(self, feel: ForceInput, dt_s: float) -> float:
        """Returns the pulsing of ABS and a locked tyre's judder. Neither pulls to one side."""
        self._time_s += dt_s
        fresh = dt_s / (dt_s + _BRAKES_FADE_S)
        self._abs += fresh * (feel.abs_active - self._abs)
        self._lock_up += fresh * (feel.lock_up - self._lock_up)
        pulse = _ABS_SHARE * self._abs * math.sin(math.tau * _ABS_HZ * self._time_s)
        judder = _JUDDER_SHARE * self._lock_up * math.sin(math.tau * _JUDDER_HZ * self._time_s)
        return (pulse + judder) * min(abs(feel.speed_mps) / 5, 1.0)

    def _flat_spot(self, feel: ForceInput, dt_s: float) -> float:
        """Returns a shake for each turn of the wheel. A slow one fades, as it would steer."""
        self._wheel_turns += feel.flat_spot_hz * dt_s
        size = math.sqrt(feel.flat_spot) * min(feel.flat_spot_hz / _FLAT_SPOT_FULL_HZ, 1.0) ** 2
        return _FLAT_SPOT_SHARE * size * math.sin(math.tau * self._wheel_turns)

    def _texture(self, feel: ForceInput, dt_s: float) -> float:
        """Returns seeded noise that quickens and grows with speed, and the kick of real bumps."""
        speed_mps = abs(feel.speed_mps)
        fresh = 1 - math.exp(-dt_s * math.tau * min(speed_mps / _GRAIN_M, _MOST_GRAIN_HZ))
        self._grain += fresh * (
            self._dice.gauss(0, math.sqrt((2 - fresh) / max(fresh, 1e-9))) - self._grain
        )
        grain = self._grain
        for stage in range(2):  # what is slow would steer a wheel that has been let go
            self._slow_grain[stage] += (
                (grain - self._slow_grain[stage]) * dt_s / (dt_s + _GRAIN_LONGEST_S)
            )
            grain -= self._slow_grain[stage]
        grain *= feel.grain * min(speed_mps / _FAST_MPS, 1.0)
        return _GRAIN_SHARE * grain + _JOLT_SHARE_PER_MPS2 * feel.jolt_mps2

    def _damping_nm(self, feel: ForceInput, stiffness_nm_per_rad: float, dt_s: float) -> float:
        """Returns the torque that damps the rim.

        A spring that acts τ late gives −k·θ(t − τ) ≈ −k·θ + k·τ·θ′, which is a damper of −k·τ.
        So k·τ of real damping cancels it, and the driver's own setting is added to that.
        """
        hand_rad = feel.hand_rad
        moved_rad = 0.0 if self._hand_rad is None else hand_rad - self._hand_rad
        self._hand_rad = hand_rad
        self._rim_radps += (moved_rad / dt_s - self._rim_radps) * dt_s / (dt_s + 0.002)
        plain_nms = _PLAIN_DAMPING_NMS * self._settings.damping * min(self._settings.gain, 1)
        delay_s = max(_DELAY_AT_SPEED_S * min(feel.speed_mps / _FAST_MPS, 1), _DELAY_S)
        most_nms = sorted((*_MOST_DAMPING_NMS, _MOST_DAMPING_S * self._ceiling_nm))[1]
        damping_nms = min(plain_nms + stiffness_nm_per_rad * delay_s, most_nms)
        return damping_nms * (self._rim_radps - _WEAVE_DAMPING * feel.drift_radps)
