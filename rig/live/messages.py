"""Everything that the rig's processes say to each other. Each end of a pipe is typed by these."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

if TYPE_CHECKING:  # the processes start before anything slow is imported
    from audio.spec import AudioSettings, SoundSpec
    from audio.treatment import Treatment
    from calibration.binding import Binding, NamedProfile
    from calibration.controllers import Status
    from calibration.device import Device
    from calibration.feedback import Nudge
    from rig.base.errors import InputError, RigError
    from rig.base.records import Records
    from rig.link.sink import CarInfo
    from rig.link.spec import Controller, TelemetrySettings
    from rig.live.steering_feel import SteeringFeel
    from rig.runs.laps import Lap
    from rig.runs.writer import Continuation
    from rig.study.session.director import EventPlan
    from rig.world.channels import CarSample, Row
    from rig.world.state import World
    from track.scenery.solids import Solid

M = TypeVar("M")


class Start(Generic[M]):
    """A helper process's arguments. `M` is what it can be sent afterwards."""

    NAME: ClassVar[str]


class Quit:
    """The request to end, which any helper takes."""


# To the physics


@dataclass(frozen=True)
class LoadWorld:
    world: World
    steering_feel: SteeringFeel
    autopilot: bool
    is_saved: bool = False  # a race that can be resumed
    last_row: Records[Row] | None = None  # of one that is


@dataclass(frozen=True)
class DirectStudy:
    """What a study asks of the world that has just been loaded."""

    events: EventPlan
    force_share: float
    shows_revs: bool  # on the wheel's own lights


class Resume:
    pass


@dataclass(frozen=True)
class Act:
    action: str


@dataclass(frozen=True)
class UseProfile:
    named: NamedProfile


class RereadBases:
    """Word that a base's peak may have been confirmed."""


@dataclass(frozen=True)
class ReadDevices:
    """A request for readings. It has one answer, so that a frozen window cannot fill the pipe."""

    nudge: Nudge | None
    tries_force: bool  # play the force's settings on the wheel, for a moment


ToPhysics = LoadWorld | DirectStudy | Resume | Act | UseProfile | RereadBases | ReadDevices


@dataclass(frozen=True)
class StartPhysics(Start[ToPhysics]):
    NAME = "physics"
    profile: NamedProfile | None
    controller: Controller | None


# To the speaker


@dataclass(frozen=True)
class LoadSound:
    sound: SoundSpec
    redline_rpm: float
    solids: Records[Solid]
    cars: int
    first_row: int
    rival_engines: Sequence[tuple[SoundSpec, float]] = ()


@dataclass(frozen=True)
class ConfigureAudio:
    settings: AudioSettings


@dataclass(frozen=True)
class TreatSound:
    """A study's treatment of the sound, during which its latency is held fixed too."""

    treatment: Treatment | None


@dataclass(frozen=True)
class PlayExcerpt:
    """Rows to loop in place of the run, one for each block. With none, the run is heard again."""

    rows: Records[Row]
    field: Records[CarSample]
    bearing_rad: float | None = None  # of all of it; by default, as it was driven
    files_from_s: float = 0.0


class ListAudioDevices:
    pass


ToSpeaker = LoadSound | ConfigureAudio | TreatSound | PlayExcerpt | ListAudioDevices


@dataclass(frozen=True)
class StartSpeaker(Start[ToSpeaker]):
    NAME = "speaker"
    settings: AudioSettings


# To the shaker


@dataclass(frozen=True)
class LoadShakers:
    sound: SoundSpec
    redline_rpm: float
    wheel_radius_m: float


@dataclass(frozen=True)
class TestShakers:
    signals: Sequence[str]


ToShaker = LoadShakers | ConfigureAudio | TestShakers


@dataclass(frozen=True)
class StartShaker(Start[ToShaker]):
    NAME = "shaker"
    settings: AudioSettings


# To the recorder and the broadcaster


@dataclass(frozen=True)
class BeginRun:
    folder: Path
    first_row: int
    first_sample: int
    is_saved: bool = False
    continuation: Continuation | None = None


@dataclass(frozen=True)
class EndRun:
    """Word that the run has no rows beyond these, which frees a race to be resumed."""

    rows: int
    samples: int
    is_given_up: bool  # so that it is not offered again


ToRecorder = BeginRun | EndRun


class StartRecorder(Start[ToRecorder]):
    NAME = "recorder"


@dataclass(frozen=True)
class DescribeCar:
    car: CarInfo


@dataclass(frozen=True)
class StartBroadcaster(Start[DescribeCar]):
    NAME = "broadcaster"
    settings: TelemetrySettings


AnyStart = StartPhysics | StartSpeaker | StartShaker | StartRecorder | StartBroadcaster


# To the window


@dataclass(frozen=True)
class Started:
    name: str


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True)
class Failed:
    error: InputError | RigError


@dataclass(frozen=True)
class Loaded:
    """Where the run will begin in the ring buffer."""

    first_row: int
    first_sample: int


@dataclass(frozen=True)
class StatusChanged:
    status: Status


@dataclass(frozen=True)
class DevicesRead:
    devices: list[Device]
    binding: Binding | None


@dataclass(frozen=True)
class ControllerCounted:
    counts: dict[str, float]


@dataclass(frozen=True)
class AudioDevicesListed:
    names: list[str]


@dataclass(frozen=True)
class SoundOpened:
    openal_version: str


@dataclass(frozen=True)
class Recorded:
    laps: list[Lap]


@dataclass(frozen=True)
class RecordingBroke:
    text: str


ToWindow = (
    Started
    | Notice
    | Failed
    | Loaded
    | StatusChanged
    | DevicesRead
    | ControllerCounted
    | AudioDevicesListed
    | SoundOpened
    | Recorded
    | RecordingBroke
)
