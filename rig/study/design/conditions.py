"""What a condition of a study sets, and the conditions that crossed factors make."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from audio.shaker_spec import EFFECTS, Effect, ShakerLevels
from audio.spec import CUES, DRY_CUES, Cue, Cues, CueSettings
from rig.base.documents import AnyCase, ConflictError, Fraction, Section, section_from
from rig.base.dotted import flattened
from rig.settings import HudSettings

_FIRST_HUD = (
    *("speed_and_gear", "shift_lights", "pedals", "lap_times", "delta", "sectors"),
    *("map", "position", "grip", "force"),
)


class StudyHud(section_from({part: part in _FIRST_HUD for part in HudSettings.model_fields})):  # type: ignore[misc]
    """The HUD's parts. One newer than a protocol is off, so no study changes under its drivers."""

    racing_line: Annotated[Literal["off", "braking", "whole"], AnyCase] = "off"

    @property
    def settings(self) -> HudSettings:
        return HudSettings(**self.model_dump(exclude={"racing_line"}))


class StudyAids(Section):
    abs: bool = False
    traction_control: bool = False
    overrun_control: bool = True


class Condition(Section):
    """What a condition sets. Keys that it leaves out of `hud` and `aids` are the protocol's."""

    cues: tuple[Annotated[Cue, AnyCase], ...] = DRY_CUES
    levels: dict[Cue, Annotated[float, Field(ge=0, le=2)]] = Field(default_factory=dict)
    masking_db: Annotated[float, Field(ge=-40, le=6)] | None = None  # re the car with every cue
    gain_db: Annotated[float, Field(ge=-60, le=20)] = 0.0  # on all of it, after any matching
    sounds: tuple[Annotated[str, AnyCase], ...] | None = (
        None  # by default, all, unless it has no cue
    )
    audio_delay_ms: Annotated[float, Field(ge=0, le=1000)] = 0.0
    force: Fraction = 1.0
    shakers: Fraction = 0.0
    shaker_effects: tuple[Annotated[Effect, AnyCase], ...] = EFFECTS
    stereo: bool = True  # on a display for two eyes; if false, both get one picture
    hud: StudyHud = StudyHud()
    aids: StudyAids = StudyAids()
    car: str = ""
    set: dict[str, Any] = Field(default_factory=dict)
    says: str = ""  # to the driver, before each of its blocks

    @model_validator(mode="before")
    @classmethod
    def _may_be_just_its_cues(cls, data: Any) -> Any:
        return {"cues": data} if isinstance(data, list | tuple) else data

    @field_validator("set")
    @classmethod
    def _gives_each_key_once(cls, changes: dict[str, Any]) -> dict[str, Any]:
        flattened(changes)  # which refuses a key that is given both with and without quotes
        return changes

    @property
    def given(self) -> dict[str, Any]:
        """Returns the values that the file sets, by dotted key."""
        return flattened(self.model_dump(exclude_unset=True))

    def heard(self, has_rivals: bool) -> dict[str, float]:
        """Returns the level of each cue that will make any sound."""
        levels = {cue: self.levels.get(cue, 1.0) for cue in DRY_CUES if cue in self.cues}
        return {cue: at for cue, at in levels.items() if at and (has_rivals or cue != "rivals")}

    def is_audible(self, has_rivals: bool) -> bool:
        return bool(self.heard(has_rivals) or self.sounds) or self.masking_db is not None

    @property
    def cue_settings(self) -> Cues:
        levels = self.heard(has_rivals=True)
        return Cues(**{c: CueSettings(on=c in levels, level=levels.get(c, 1.0)) for c in CUES})

    @property
    def felt(self) -> dict[str, float]:
        """Returns the level of each effect that the shakers will play."""
        return {one: self.shakers for one in EFFECTS if self.shakers and one in self.shaker_effects}

    @property
    def shaker_levels(self) -> ShakerLevels:
        return ShakerLevels(**dict.fromkeys(EFFECTS, 0.0) | self.felt)

    def describe(self, has_rivals: bool) -> str:
        heard = self.heard(has_rivals)
        cues = [cue if level == 1 else f"{cue} at {level:.0%}" for cue, level in heard.items()]
        is_whole = heard == Condition().heard(has_rivals)
        parts = ["all sound" if is_whole else ", ".join(cues)] if heard else []
        if self.masking_db is not None:
            parts.append(f"pink noise at {self.masking_db:+g} dB re the car")
        if self.sounds is not None and (parts or self.sounds):
            parts.append(f"added sounds: {', '.join(self.sounds) or 'none'}")
        if parts and self.gain_db:
            parts.append(f"a gain of {self.gain_db:+g} dB")
        parts = parts or ["silence"]
        if self.audio_delay_ms:
            parts.append(f"sound {self.audio_delay_ms:g} ms late")
        if "force" in self.given:
            parts.append(f"force feedback at {self.force:.0%}")
        if self.felt:
            some = "" if len(self.felt) == len(EFFECTS) else f" ({', '.join(self.felt)})"
            parts.append(f"shakers at {self.shakers:.0%}{some}")
        elif "shakers" in self.given:
            parts.append("no shakers")
        if "stereo" in self.given:
            parts.append("stereo" if self.stereo else "one picture for both eyes")
        parts += [
            f"{key.removeprefix('set.')} = {str(value).lower()}"
            for key, value in self.given.items()
            if key.partition(".")[0] in ("hud", "aids", "car", "set")
        ]
        return "; ".join(parts)


def cells(factors: Mapping[str, Iterable[str]]) -> dict[str, dict[str, str]]:
    """Returns each crossed condition's levels, by a name such as sound-on+force-off."""
    combinations = (dict(zip(factors, levels)) for levels in itertools.product(*factors.values()))
    return {"+".join(f"{f}-{level}" for f, level in one.items()): one for one in combinations}


def crossed(factors: Mapping[str, Mapping[str, Condition]]) -> dict[str, Condition]:
    """Returns the conditions that crossed factors make."""
    conditions = {}
    for name, levels in cells(factors).items():
        merged: dict[str, Any] = {}
        owners: dict[str, str] = {}
        for factor, level in levels.items():
            for key, value in factors[factor][level].given.items():
                if owners.setdefault(key, factor) != factor:
                    problem = f"is set by the factor {owners[key]} too"
                    raise ConflictError(f"factors.{factor}.{level}.{key}", problem, "Keep one.")
                table, _, inner = key.partition(".")
                merged[table] = merged.get(table, {}) | {inner: value} if inner else value
        conditions[name] = Condition.model_validate(merged)
    return conditions
