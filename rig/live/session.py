"""The live rig's processes, as the window sees them: it loads runs, and hears what they report."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, assert_never

from audio.spec import AudioSettings
from rig.base.errors import InputError
from rig.live import messages
from rig.live.clock import now_s
from rig.live.notices import Notices
from rig.live.run_folders import RunFolders
from rig.live.run_state import RunState
from rig.live.shared_status import late_p99_us
from rig.live.supervisor import Helper, Supervisor
from rig.runs.laps import Lap
from rig.settings import Settings

if TYPE_CHECKING:  # the processes start before anything slow is imported
    from audio.treatment import Treatment
    from calibration.bases import KnownBase
    from calibration.binding import NamedProfile
    from calibration.controllers import Status
    from calibration.feedback import Nudge
    from rig.link.spec import Controller
    from rig.runs.resuming import SavedRace
    from rig.simulation.scenario import Scenario
    from rig.study.session.director import EventPlan
    from rig.world.state import World

_OBEYS_WITHIN_S = 0.1
_CONTROLS, _FORCE = "controls", "force"


class Session:
    def __init__(
        self, profile: NamedProfile | None, settings: Settings, controller: Controller | None
    ) -> None:
        supervisor = self._supervisor = Supervisor(self._handle)
        self._physics = supervisor.start(messages.StartPhysics(profile, controller))
        self._speaker = supervisor.start(messages.StartSpeaker(settings.audio))
        self._recorder = supervisor.start(messages.StartRecorder())
        self._starting = {"speaker", "recorder"}
        self._broadcaster = None
        if settings.telemetry.addresses():
            self._broadcaster = supervisor.start(messages.StartBroadcaster(settings.telemetry))
            self._starting.add("broadcaster")

        self.ring, self.shared = supervisor.ring, supervisor.shared
        self.notices, self.folders = Notices(), RunFolders()
        self.scenario: Scenario | None = None
        self.resumed: SavedRace | None = None  # the race that this run carries on
        self.status: Status | None = None
        self.device_snapshot: messages.DevicesRead | None = None
        self.audio_devices: list[str] = []
        self.bases_asked_about: set[object] = set()  # by their keys
        self.ending, self.broken = False, ""

        self._audio, self._controller = settings.audio, controller
        self._laps: list[Lap] = []  # of the last run, once the session is closed
        self._openal_version: str | None = None
        self._told_of_controls = ""
        self._counts: dict[str, Any] = {}
        self._loaded: messages.Loaded | None = None
        self._unsent_world: messages.LoadWorld | None = None
        self._unsent_solids: Any = None
        self._loads_unanswered, self._reading_devices, self._is_given_up = 0, False, False
        self._shaker: Helper[messages.ToShaker] | None = None
        self._tell_shaker()

    @property
    def ready(self) -> bool:
        awaited = self._starting - (set() if self._audio.on else {"speaker"})
        return bool(self._loaded) and not awaited

    @property
    def helpers_ready(self) -> dict[str, bool]:
        """Returns whether each process that a run must wait for has compiled its code."""
        sound = {"Sound": "speaker" not in self._starting} if self._audio.on else {}
        shakers = {"Shakers": "shaker" not in self._starting} if self._shaker else {}
        return {"Physics": bool(self.status), **sound, **shakers}

    @property
    def compiling(self) -> bool:
        return not all(self.helpers_ready.values())

    @property
    def bound(self) -> bool:
        return bool(self.status and self.status.named)

    @property
    def base_to_ask_about(self) -> KnownBase | None:
        """Returns the wheel's base, if it is unconfirmed and the driver has not been asked."""
        known = self.status.unconfirmed if self.status else None
        return known if known and known.key not in self.bases_asked_about else None

    @property
    def run_state(self) -> RunState:
        return RunState(self.shared.run_state) if self._loaded else RunState.LOADING

    @property
    def first_row(self) -> int:
        """Returns where this run begins in the ring buffer."""
        return self._loaded.first_row if self._loaded else int(self.ring.written[0])

    @property
    def ticks(self) -> int:
        return int(self.ring.written[0]) - self.first_row if self._loaded else 0

    @property
    def ticks_in_all(self) -> int:
        """Returns how long the run is, with what a resumed race had before."""
        return self.ticks + (self.resumed.ticks if self.resumed else 0)

    def poll(self, wait_s: float = 0.0) -> None:
        self._supervisor.serve(wait_s)
        self._send_when_compiled()

    def ask_to_end(self) -> None:
        self.ending = True

    @staticmethod
    def prepare(scenario: Scenario) -> World:
        """Builds the world that `load` needs. It may be slow, and may run on any thread."""
        from rig.simulation.tick import compile_parts

        world = scenario.world()
        compile_parts(world)  # here, since the physics would do it at real-time priority
        return world

    def load(
        self,
        scenario: Scenario,
        world: World,
        out: Path | None,
        metadata: dict[str, Any],
        resumed: SavedRace | None = None,
    ) -> None:
        """Puts the cars on the grid. The run, and its folder, begin with `resume`."""
        from rig.link.telemetry import car_info_of
        from rig.live.steering_feel import SteeringFeel

        self.folders.end(self.ticks_in_all, self.shared.ticked_s)
        self.scenario, self._loaded, self._out, self.resumed = scenario, None, out, resumed
        self._metadata = metadata | (self._controller.metadata() if self._controller else {})
        feel = SteeringFeel(scenario.model, scenario.car.chassis.steering_ratio)
        saving = scenario.can_be_resumed, resumed.history[-1:].copy() if resumed else None
        self._unsent_world = messages.LoadWorld(world, feel, scenario.autopilot, *saving)
        self._unsent_solids = world.solids.all
        if self._broadcaster:
            self._broadcaster.send(messages.DescribeCar(car_info_of(scenario)))
        self._tell_shaker()
        self._send_when_compiled()
        self._tell_of_controls()

    def resume(self) -> None:
        assert self.scenario
        assert self._loaded
        if not self.folders.current:
            metadata = {"audio": self._audio.model_dump(), **self._latency(), **self._metadata}
            if race := self.resumed:
                folder = self.folders.carry_on(race)
            else:
                folder = self.folders.begin(self._out, self.scenario, metadata)
            start = self._loaded.first_row, self._loaded.first_sample
            saving = self.scenario.can_be_resumed, race.continuation if race else None
            self._recorder.send(messages.BeginRun(folder, *start, *saving))
        self._amend_manifest()
        self._physics.send(messages.Resume())
        # Until the physics obeys, the window would take it for a fresh pause.
        deadline_s = now_s() + _OBEYS_WITHIN_S
        while self.run_state not in (RunState.RUNNING, RunState.OVER) and now_s() < deadline_s:
            self.poll(0.001)

    def give_up(self) -> None:
        """Says that the race which the next `load` replaces need not be kept to resume."""
        self._is_given_up = True

    def direct(self, events: EventPlan, force_share: float, shows_revs: bool = True) -> None:
        """Gives a study's events and share of the force to the world that is loaded and ready."""
        self._physics.send(messages.DirectStudy(events, force_share, shows_revs))

    def act(self, action: str) -> None:
        if self.status:
            self._physics.send(messages.Act(action))

    def use_profile(self, named: NamedProfile) -> None:
        self._physics.send(messages.UseProfile(named))

    def reread_bases(self) -> None:
        self._physics.send(messages.RereadBases())

    def request_devices(self, nudge: Nudge | None = None, tries_force: bool = False) -> None:
        """Asks for every device's raw readings, which `device_snapshot` soon holds."""
        if not self.bound:  # the page that asks is dealing with whatever the notice is about
            self.notices.retract(_CONTROLS)
        if not self._reading_devices:
            self._reading_devices = True
            self._physics.send(messages.ReadDevices(nudge, tries_force))

    def configure_audio(self, settings: AudioSettings) -> None:
        if settings != self._audio:
            self._audio = settings
            self._speaker.send(messages.ConfigureAudio(settings))
            self._tell_shaker()

    def test_shakers(self, signals: Sequence[str]) -> None:
        if self._shaker:
            self._shaker.send(messages.TestShakers(signals))

    def treat_sound(self, treatment: Treatment | None) -> None:
        self._speaker.send(messages.TreatSound(treatment))

    def play_excerpt(self, excerpt: messages.PlayExcerpt) -> None:
        self._speaker.send(excerpt)

    def list_audio_devices(self) -> None:
        self._speaker.send(messages.ListAudioDevices())

    def close(self) -> None:
        self.ending = True
        self._supervisor.close()
        self.folders.end(self.ticks_in_all, self.shared.ticked_s)

    def summary(self) -> dict[str, Any]:
        """Returns the last run's summary, and the whole session's timing figures."""
        shared = self.shared
        return self.folders.summary() | {
            "laps": [lap._asdict() for lap in self._laps],
            "late_p99_us": round(late_p99_us(shared), 1),
            "late_max_us": round(shared.late_max_us, 1),
            "audio_underruns": shared.audio_underruns,
            "realtime_priority": shared.realtime_priority and not shared.ticks_without_priority,
            "ticks_without_priority": shared.ticks_without_priority,
            **self._latency(),
            **self._counts,
        }

    def _tell_shaker(self) -> None:
        """Gives the shaker the settings and the car. It is started when it is first needed."""
        if self._shaker:
            self._shaker.send(messages.ConfigureAudio(self._audio))
        elif self._audio.shakers.on:
            self._shaker = self._supervisor.start(messages.StartShaker(self._audio))
            self._starting.add("shaker")
        if self._shaker and self.scenario:
            car = self.scenario.car
            redline_rpm, radius_m = car.engine.redline_rpm, car.tyres.rolling_radius_m
            self._shaker.send(messages.LoadShakers(car.sound, redline_rpm, radius_m))

    def _latency(self) -> dict[str, float | None]:
        return {"audio_latency_ms": round(1e3 * self.shared.audio_latency_s, 1) or None}

    def _handle(self, message: messages.ToWindow) -> None:
        match message:
            case messages.Started(name):
                self._starting.remove(name)
            case messages.Notice(text):
                self.notices.add(text)
            case messages.Failed(error):
                raise error
            case messages.Loaded():
                self._loads_unanswered -= 1
                if not (self._loads_unanswered or self._unsent_world):
                    self._loaded = message
                    end = message.first_row, message.first_sample
                    self._recorder.send(messages.EndRun(*end, self._is_given_up))
                    self._is_given_up = False
            case messages.StatusChanged(status):
                self._change_status(status)
            case messages.DevicesRead():
                self.device_snapshot, self._reading_devices = message, False
            case messages.ControllerCounted(counts):
                self._counts = {"controller": counts}
            case messages.AudioDevicesListed(names):
                self.audio_devices = names
            case messages.SoundOpened(version):
                self._openal_version = version
                self._amend_manifest()
            case messages.Recorded(laps):
                self._laps = laps
            case messages.RecordingBroke(text):
                self._note_breakage(text)
            case _:
                assert_never(message)

    def _change_status(self, status: Status) -> None:
        before, self.status = self.status, status
        if self.ending or (self.scenario and self.scenario.autopilot):
            return
        self._tell_of_controls()
        if not status.force:
            self.notices.retract(_FORCE)
        elif not (before and status.force == before.force):
            self.notices.add(status.force, _FORCE)
        self._amend_manifest()

    def _tell_of_controls(self) -> None:
        """Says which controls are in use. With no car loaded, the wizard needs no advice."""
        status, scenario = self.status, self.scenario
        if not status or status.controls == self._told_of_controls:
            return
        if (scenario and not scenario.autopilot) or (status.named and not scenario):
            self._told_of_controls = status.controls
            advice = " Check it under Controls." if status.named and not status.named.path else ""
            self.notices.add(status.controls + advice, _CONTROLS)

    def _note_breakage(self, text: str) -> None:
        self.broken = text
        self.notices.add(text)

    def _send_when_compiled(self) -> None:
        """Sends large messages once their readers have compiled, or they would block us."""
        if self._unsent_world and self.status:
            self._physics.send(self._unsent_world)
            self._unsent_world, self._loads_unanswered = None, self._loads_unanswered + 1
        speaker_listens = "speaker" not in self._starting
        if self.scenario and self._loaded and speaker_listens and self._unsent_solids is not None:
            car, cars = self.scenario.car, self.scenario.opponents + 1
            sound = car.sound, car.engine.redline_rpm, self._unsent_solids
            self._speaker.send(
                messages.LoadSound(*sound, cars, self.first_row, self.scenario.rival_engines)
            )
            self._unsent_solids = None

    def _amend_manifest(self) -> None:
        named = self.status.named if self.status else None
        try:
            self.folders.amend(named, self.ticks_in_all, self._openal_version)
        except InputError as error:
            self._note_breakage(str(error))
