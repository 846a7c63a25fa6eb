"""Every cue, as a few mono channels, each with the direction that OpenAL should play it from."""

import math
from collections.abc import Sequence
from itertools import starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from audio.air import ECHO_SAMPLES, AirVoice, render_echo, render_wind
from audio.crashes import CrashVoice, render_crash
from audio.dsp import BLOCK, BLOCK_S, RATE_HZ, follow, lag
from audio.engine import EngineSound, EngineVoice, engine_sound, render_engine
from audio.heard import HeardCar, Listener
from audio.rain import RainVoice, SplashVoice, render_rain, render_splash
from audio.rolling import RollingVoice, octave_noise, render_rolling
from audio.spec import CUES, AudioSettings, Cue, Levels, SoundSpec, TyreLevels
from audio.tyres import FRONT_SQUEAL_HZ, REAR_SQUEAL_HZ, TyreVoice, render_slip, render_surface
from rig.base.jit import clamp, inline, jit, subroutine
from rig.base.records import Floats, Records, packed, zeros

SOUND_MPS = 343.3
MOST_CARS, DISTANT_VOICES = 20, 6
ENGINE, FRONT, REAR, CRASH, LEFT_EAR, RIGHT_EAR, FIRST_DISTANT = range(7)
_FIRST_FILE = FIRST_DISTANT + DISTANT_VOICES
CHANNELS = _FIRST_FILE + 4
FILE_CHANNELS = range(_FIRST_FILE, CHANNELS)  # for users' sounds, one for each bearing

_MOST = 4.0  # no car reaches it, unless its state is nonsense
_FULL_LEVEL_M = 7.0
_FADE_S = 0.08
_NOBODY = -1


class CarVoice:
    engine: EngineVoice
    front: TyreVoice
    rear: TyreVoice
    front_rolling: RollingVoice
    rear_rolling: RollingVoice
    front_splash: SplashVoice
    rear_splash: SplashVoice
    crash: CrashVoice
    car: int
    engine_level: float
    fade: float
    gain: float
    muffled: float
    doppler: float


class MixState:
    left: AirVoice
    right: AirVoice
    left_rain: RainVoice
    right_rain: RainVoice
    echo_at: int
    wanted_gain: float
    gain: float


class _Memory(NamedTuple):
    sound: Records[EngineSound]
    levels: Records[Levels]
    mix: Records[MixState]
    voices: Records[CarVoice]  # the listener's own car, then the distant ones
    tyres: Records[TyreLevels]  # of each car
    octaves: NDArray[np.float32]
    echo: Floats
    work: Floats


class Mixer:
    """The synthesiser of all cues.

    Fill in `cars` and `listener`, call `render`, and play `samples` from `bearings_rad`. Whatever
    is put in `added` goes into the next block, and on a distant car's channel it is that engine's.
    """

    def __init__(
        self,
        spec: SoundSpec,
        redline_rpm: float,
        settings: AudioSettings,
        rivals: Sequence[tuple[SoundSpec, float]] = (),
    ) -> None:
        """Sets up the voices. A rival that `rivals` leaves out sounds like the own car."""
        self.cars, self.listener = zeros(HeardCar, MOST_CARS), zeros(Listener, 1)
        self.samples = np.zeros((CHANNELS, BLOCK), np.float32)
        self.car_bearings_rad = np.zeros(CHANNELS)  # 0 is ahead, and positive to the left
        self.car_bearings_rad[[ENGINE, REAR, LEFT_EAR, RIGHT_EAR]] = np.radians([180, 180, 80, -80])
        self.bearings_rad = self.car_bearings_rad.copy()  # from the head, which may turn
        voices, mix = zeros(CarVoice, 1 + DISTANT_VOICES), zeros(MixState, 1)
        voices["car"] = _NOBODY
        rng = np.random.default_rng(0)
        for part in (*(voices[n] for n in ("engine", "front", "rear", "crash")), mix["left"]):
            part["noise"]["seed"] = rng.integers(1 << 32, size=len(part))
        for name in ("front_rolling", "rear_rolling"):
            voices[name]["block"] = rng.integers(1 << 30, size=len(voices))
        splashes = voices["front_splash"], voices["rear_splash"]
        for part in (*splashes, mix["left_rain"], mix["right_rain"]):
            part["noise"]["seed"] = rng.integers(1 << 32, size=len(part))
        engines = [(spec, redline_rpm), *rivals, *[(spec, redline_rpm)] * MOST_CARS][:MOST_CARS]
        sound = packed(*starmap(engine_sound, engines))
        self.added = np.zeros((CHANNELS, BLOCK))
        tyres = packed(*(one.tyre_levels for one, _ in engines)), octave_noise()
        self._memory = _Memory(
            sound, zeros(Levels, 1), mix, voices, *tyres, np.zeros(ECHO_SAMPLES), self.added
        )
        self.configure(settings)

    def configure(self, settings: AudioSettings) -> None:
        cues = (getattr(settings.cues, name) for name in CUES)
        self._memory.levels[0] = tuple(cue.level if cue.on else 0.0 for cue in cues)
        self._memory.mix[0].wanted_gain = settings.gain
        self.headphones = settings.headphones

    def level_of(self, cue: Cue) -> float:
        return float(self._memory.levels[cue][0])

    def distant_cars(self) -> list[tuple[int, int, float]]:
        """Returns the slot, the car and the Doppler factor of each distant voice that sounds."""
        voices = self._memory.voices[1:]
        listed = enumerate(zip(*(voices[name].tolist() for name in ("car", "doppler", "fade"))))
        return [(slot, car, doppler) for slot, (car, doppler, fade) in listed if fade]

    def render(self, head_yaw_rad: float = 0.0) -> None:
        _render(self._memory, self.cars, self.listener, self.car_bearings_rad, self.samples)
        np.subtract(self.car_bearings_rad, head_yaw_rad, out=self.bearings_rad)


@jit
def _render(
    memory: _Memory,
    cars: Records[HeardCar],
    listeners: Records[Listener],
    bearings_rad: Floats,
    samples: NDArray[np.float32],
) -> None:
    listener = listeners[0]
    if listener.aboard:
        _render_own_car(memory, cars[0], listener)
        bearings_rad[CRASH] = cars[0].impact_bearing_rad
    else:
        memory.voices[0].car = _NOBODY
    for slot in range(DISTANT_VOICES):
        voice = memory.voices[1 + slot]
        if voice.fade == 0:
            _voice_a_near_car(memory.voices, voice, cars, listener)
        if voice.car != _NOBODY:
            channel = FIRST_DISTANT + slot
            bearings_rad[channel] = _render_distant(
                memory, voice, cars, listener, memory.work[channel]
            )
    _render_weather(memory, cars[0], listener.aboard)
    mix = memory.mix[0]
    _apply_gain(mix, mix.wanted_gain if listener.audible else 0.0, memory.work, samples)
    memory.work.fill(0.0)


@subroutine
def _render_own_car(memory: _Memory, car: HeardCar, listener: Listener) -> None:
    voice, levels, mix, work = memory.voices[0], memory.levels[0], memory.mix[0], memory.work
    if voice.car == _NOBODY:
        _assign_voice(voice, 0, car)
    render_engine(voice.engine, memory.sound[0], car, 1.0, work[ENGINE])
    for sample in range(BLOCK):
        memory.echo[mix.echo_at + sample] = work[ENGINE, sample]
    _scale_engine(voice, levels.engine, work[ENGINE])
    _render_axles(memory, voice, car, levels.tyres, levels.road, 1.0, work[FRONT], work[REAR])
    _render_splashes(memory, voice, car, levels.rain, work[FRONT], work[REAR])
    render_crash(voice.crash, car, levels.crashes, work[CRASH])
    for ear, channel, passing, delay_s in (
        (mix.left, LEFT_EAR, listener.passing_left, 0.031),
        (mix.right, RIGHT_EAR, listener.passing_right, 0.038),
    ):
        render_wind(ear, _airspeed_mps(car), passing, levels, work[channel])
        echo = _if_heard(levels.engine, levels.scenery) * (listener.overhead + 0.25 * passing)
        render_echo(ear, memory.echo, mix.echo_at, int(delay_s * RATE_HZ), echo, work[channel])
    mix.echo_at = (mix.echo_at + BLOCK) % ECHO_SAMPLES


@inline
def _airspeed_mps(car: HeardCar) -> float:
    return math.hypot(car.east_mps - car.wind_east_mps, car.north_mps - car.wind_north_mps)


@subroutine
def _render_weather(memory: _Memory, car: HeardCar, is_aboard: bool) -> None:
    mix, level, work = memory.mix[0], memory.levels[0].rain, memory.work
    spray, speed_mps = (car.spray, _airspeed_mps(car)) if is_aboard else (0.0, 0.0)
    render_rain(mix.left_rain, car.rain, spray, speed_mps, level, work[LEFT_EAR])
    render_rain(mix.right_rain, car.rain, spray, speed_mps, level, work[RIGHT_EAR])


@subroutine
def _render_splashes(
    memory: _Memory, voice: CarVoice, car: HeardCar, level: float, front: Floats, rear: Floats
) -> None:
    """Renders wet tyres. Beside a loud engine they are turned down, though less than rolling is."""
    speed_mps = math.hypot(car.east_mps, car.north_mps)
    level *= memory.tyres[voice.car].rolling_noise ** 0.4
    render_splash(voice.front_splash, car.front, speed_mps, level, front)
    render_splash(voice.rear_splash, car.rear, speed_mps, level, rear)


@inline
def _if_heard(cue_level: float, level: float) -> float:
    """Returns `level`, unless the cue is off. No sound is scaled by two levels."""
    return level if cue_level else 0.0


@subroutine
def _scale_engine(voice: CarVoice, level: float, out: Floats) -> None:
    level_lag = lag(0.01)
    for sample in range(BLOCK):
        voice.engine_level = follow(voice.engine_level, level, level_lag)
        out[sample] *= voice.engine_level


@subroutine
def _render_axles(
    memory: _Memory,
    voice: CarVoice,
    car: HeardCar,
    tyres: float,
    road: float,
    doppler: float,
    front: Floats,
    rear: Floats,
) -> None:
    speed_mps = math.hypot(car.east_mps, car.north_mps)
    own = memory.tyres[voice.car]
    tyres, rolling = tyres * own.slip_noise, road * own.rolling_noise
    render_slip(voice.front, car.front, speed_mps, FRONT_SQUEAL_HZ * doppler, tyres, front)
    render_slip(voice.rear, car.rear, speed_mps, REAR_SQUEAL_HZ * doppler, tyres, rear)
    render_surface(voice.front, car.front, speed_mps * doppler, road, front)
    render_surface(voice.rear, car.rear, speed_mps * doppler, road, rear)
    render_rolling(voice.front_rolling, car.front, speed_mps, rolling, memory.octaves, front)
    render_rolling(voice.rear_rolling, car.rear, speed_mps, rolling, memory.octaves, rear)


@inline
def _assign_voice(voice: CarVoice, index: int, car: HeardCar) -> None:
    """Gives a voice to a car, without replaying the car's last shift or crash."""
    voice.car, voice.crash.impacts, voice.crash.cones_hit = index, car.impacts, car.cones_hit
    voice.engine.rpm, voice.engine.gear = car.rpm, car.gear


@inline
def _distance_m(car: HeardCar, listener: Listener) -> float:
    return math.sqrt((car.x_m - listener.x_m) ** 2 + (car.y_m - listener.y_m) ** 2)


@subroutine
def _count_nearer(index: int, cars: Records[HeardCar], listener: Listener) -> int:
    """Counts the cars that are nearer: all of them, for one that is not heard from outside."""
    if not int(listener.aboard) <= index < listener.cars:
        return MOST_CARS
    own_m, nearer = _distance_m(cars[index], listener), 0
    for other in range(int(listener.aboard), listener.cars):
        nearer += _distance_m(cars[other], listener) < own_m
    return nearer


@subroutine
def _voice_a_near_car(
    voices: Records[CarVoice], voice: CarVoice, cars: Records[HeardCar], listener: Listener
) -> None:
    voice.car = _NOBODY
    for index in range(listener.cars):
        taken = False
        for slot in range(1, len(voices)):
            taken |= voices[slot].car == index
        if not taken and _count_nearer(index, cars, listener) < DISTANT_VOICES:
            _assign_voice(voice, index, cars[index])
            return


@subroutine
def _render_distant(
    memory: _Memory, voice: CarVoice, cars: Records[HeardCar], listener: Listener, out: Floats
) -> float:
    """Renders a car from outside, and returns its bearing.

    A car that is no longer among the nearest fades out first.
    """
    car, levels = cars[voice.car], memory.levels[0]
    is_near = _count_nearer(voice.car, cars, listener) < DISTANT_VOICES
    voice.fade = clamp(voice.fade + BLOCK_S / _FADE_S * (1 if is_near else -1), 0.0, 1.0)
    distance_m = max(_distance_m(car, listener), 0.1)
    east, north = (car.x_m - listener.x_m) / distance_m, (car.y_m - listener.y_m) / distance_m
    towards_mps = cars[0].east_mps * east + cars[0].north_mps * north if listener.aboard else 0.0
    away_mps = car.east_mps * east + car.north_mps * north
    doppler = clamp((SOUND_MPS + towards_mps) / max(SOUND_MPS + away_mps, 1.0), 0.4, 2.0)
    voice.doppler = doppler

    engine, tyres, road, crashes = levels.engine, levels.tyres, levels.road, levels.crashes
    if voice.car != 0:
        engine, tyres = levels.rivals, _if_heard(tyres, levels.rivals)
        road, crashes = _if_heard(road, levels.rivals), _if_heard(crashes, levels.rivals)
    render_engine(voice.engine, memory.sound[voice.car], car, doppler, out)
    _scale_engine(voice, engine, out)
    _render_axles(memory, voice, car, tyres, road, doppler, out, out)
    rain = _if_heard(levels.rain, levels.rivals) if voice.car else levels.rain
    _render_splashes(memory, voice, car, rain, out, out)
    render_crash(voice.crash, car, crashes, out)
    gain = 1.4 * voice.fade * _FULL_LEVEL_M / math.hypot(distance_m, _FULL_LEVEL_M)
    # Air absorbs in proportion to distance and to the square of frequency.
    muffling = lag(math.sqrt(1 + distance_m / 5) / (math.tau * 16_000))
    for sample in range(BLOCK):
        voice.muffled += muffling * (out[sample] - voice.muffled)
        out[sample] = voice.muffled * (voice.gain + (gain - voice.gain) * (sample + 1) / BLOCK)
    voice.gain = gain
    return math.atan2(north, east) - listener.yaw_rad


@subroutine
def _apply_gain(mix: MixState, gain: float, work: Floats, samples: NDArray[np.float32]) -> None:
    """Scales `work` into `samples`. Nothing is limited here, so that every level is true."""
    gain_lag = lag(0.005)
    for sample in range(BLOCK):
        mix.gain = follow(mix.gain, gain, gain_lag)
        for channel in range(CHANNELS):
            value = work[channel, sample] * mix.gain
            samples[channel, sample] = clamp(value, -_MOST, _MOST) if math.isfinite(value) else 0.0
