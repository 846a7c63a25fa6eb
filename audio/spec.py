"""The `[sound]` table of a car's file, and the listener's settings."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, ValidationError, model_validator

from audio.shaker_spec import ShakerSettings
from rig.base.documents import AnyCase, ConflictError, Fraction, Section, section_from


class Levels(NamedTuple):
    """Every cue, and its gain in the mixer. To add one, declare it here and render it there."""

    engine: float
    tyres: float
    road: float
    wind: float
    rivals: float
    scenery: float
    crashes: float
    rain: float


class TyreLevels(NamedTuple):
    """How loud a car's tyres are beside its engine."""

    rolling_noise: float
    slip_noise: float


_ROAD_CAR, _RACING_CAR, _ELECTRIC_CAR = TyreLevels(1, 1), TyreLevels(0.08, 1), TyreLevels(0.4, 0.45)
CUES = Levels._fields
DRY_CUES = tuple(cue for cue in CUES if cue != "rain")  # all that a study has, as it is never wet
if TYPE_CHECKING:
    Cue = str
else:
    Cue = Literal[CUES]
Hertz = Annotated[float, Field(ge=30, le=8000)]
# These leave room for two cars that crash side by side, at full volume with every level at 2.
_SPEAKERS_GAIN, _HEADPHONES_GAIN = 0.25, 0.2
_BOOSTED_GAIN = 0.86
_ROAD_SILENCER_HZ = 2500.0
MOST_SOUNDS = 32
TRIAL_CHANNEL = "sound"  # by which a study starts one
_PITCHES = 0.05, 8.0


class Beeps(Section):
    """A warning that the rig makes itself."""

    hz: Annotated[float, Field(ge=100, le=5000)] = 1000.0
    count: Annotated[int, Field(ge=1, le=20)] = 3
    on_s: Annotated[float, Field(ge=0.01, le=5)] = 0.1
    off_s: Annotated[float, Field(ge=0, le=5)] = 0.1


class Trigger(Section):
    """What starts a sound: a channel that comes within bounds or, with none, changes but to 0."""

    channel: Annotated[str, AnyCase]
    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _may_be_just_its_channel(cls, data: Any) -> Any:
        return {"channel": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.bounds[0] > self.bounds[1]:
            raise ConflictError("at_least", "is above at_most", "Swap them.")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        least, most = self.at_least, self.at_most
        return -math.inf if least is None else least, math.inf if most is None else most


class ChannelCurve(Section):
    """A factor that follows a channel, in straight lines between points and level beyond them."""

    channel: Annotated[str, AnyCase]
    points: Annotated[tuple[tuple[float, float], ...], Field(min_length=2, max_length=100)]

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if any(after[0] <= before[0] for before, after in pairwise(self.points)):
            hint = "Give each as [value, factor], with the channel's values rising."
            raise ConflictError("points", "are out of order", hint)
        return self


class SoundFile(Section):
    """A user's sound, and how it is played."""

    file: str = ""
    sha256: Annotated[str, Field(pattern="^([0-9a-f]{64})?$")] = ""  # found when it is loaded
    beeps: Beeps | None = None
    gain_db: Annotated[float, Field(ge=-120, le=60)] = 0.0
    bearing_deg: Annotated[float, Field(ge=-360, le=360)] = 0.0  # 0 is ahead, and 90 to the left
    loop: bool = False
    when: Trigger | None = None
    pitch: ChannelCurve | None = None
    gain: ChannelCurve | None = None
    cue: Annotated[Cue, AnyCase] | None = None  # whose switch and level it obeys

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if bool(self.file) == bool(self.beeps):
            problem = "cannot go with beeps" if self.file else "is missing"
            raise ConflictError("file", problem, "Give either a file or beeps.")
        for key, (least, most) in {"pitch": _PITCHES, "gain": (0, 1)}.items():
            curve = getattr(self, key)
            if curve and not all(least <= factor <= most for _, factor in curve.points):
                hint = f"Use factors from {least:g} to {most:g}."
                raise ConflictError(f"{key}.points", "has a factor that is out of range", hint)
        return self

    @property
    def label(self) -> str:
        return self.file or "beeps"

    @property
    def is_engine(self) -> bool:
        """Tells whether it is heard from outside the car too."""
        return self.cue == "engine" and not self.when

    @property
    def channels(self) -> set[str]:
        return {part.channel for part in (self.when, self.pitch, self.gain) if part}


class SoundSpec(Section):
    """A four-stroke engine. The defaults are a racing V10."""

    cylinders: Annotated[int, Field(ge=0, le=16)] = 10  # none in an electric car
    banks: Annotated[int, Field(ge=1, le=2)] = 2
    exhaust_resonances_hz: tuple[Hertz, Hertz, Hertz] = (780.0, 1900.0, 3700.0)
    intake_resonance_hz: Hertz = 1250.0
    silencer_hz: Annotated[float, Field(ge=100, le=100_000)] = 100_000.0  # muffles all above
    unevenness: Fraction = 0.5
    roughness: Fraction = 0.4
    crackle: Fraction = 0.7
    gear_whine: Fraction = 0.6
    gear_whine_hz_per_mps: Annotated[float, Field(ge=1, le=80)] = 34.0
    loudness: Fraction = 1.0
    turbo: Fraction = 0.0
    motor_whine: Fraction = 0.0
    rolling_noise: Fraction | None = None
    slip_noise: Fraction | None = None
    files: Annotated[tuple[SoundFile, ...], Field(max_length=2 * MOST_SOUNDS)] = ()

    @property
    def tyre_levels(self) -> TyreLevels:
        """Returns `rolling_noise` and `slip_noise` or, for one that is not given, what suits.

        Every engine is mixed to much the same level, so the louder it really is, the less of
        the road is heard beside it.
        """
        usual = _ROAD_CAR if self.silencer_hz <= _ROAD_SILENCER_HZ else _RACING_CAR
        given = self.model_dump(include=set(TyreLevels._fields), exclude_none=True)
        return (usual if self.cylinders else _ELECTRIC_CAR)._replace(**given)

    @model_validator(mode="after")
    def _can_start_its_files(self) -> Self:
        for sound in self.files:
            if not (sound.loop or sound.when):
                problem = f"nothing starts {sound.label:.60}"
                raise ConflictError("files", problem, "Give it `when`, or `loop = true`.")
        return self


class CueSettings(Section):
    on: bool = True
    level: Annotated[float, Field(ge=0, le=2)] = 1.0


class Cues(section_from(dict.fromkeys(CUES, CueSettings()))):  # type: ignore[misc]
    pass


class AudioSettings(Section):
    on: bool = True
    device: str = ""  # the system's default
    headphones: bool = False
    volume: Fraction = 0.8
    boost: bool = False  # spends the headroom on loudness
    cues: Cues = Cues()
    shakers: ShakerSettings = ShakerSettings()

    @property
    def gain(self) -> float:
        """Returns the factor by which the whole mix is scaled."""
        if self.boost:
            return self.volume * _BOOSTED_GAIN
        return self.volume * (_HEADPHONES_GAIN if self.headphones else _SPEAKERS_GAIN)


def keep_loudness(stored: dict[str, Any]) -> dict[str, Any]:
    """Upgrades a document whose `audio` table is from before the mix had headroom.

    A limiter then held the engine to about what a volume of 0.9 gives it at a level of 1.
    """
    if "format" not in stored:  # it was typed, and not written by an earlier version
        return stored
    try:
        old = AudioSettings.model_validate(stored.get("audio", {}))
    except ValidationError:
        return stored  # its reader will name the mistake
    engine_level = old.cues.engine.level if old.cues.engine.on else 0.0
    volume = min(old.volume, 0.9 / engine_level if engine_level > 1 else 1.0)
    return stored | {"audio": {"boost": True, **stored.get("audio", {}), "volume": volume}}
