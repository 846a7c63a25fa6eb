"""A visit to the live rig, as the window sees it: runs, pauses, controllers and notices."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from audio.spec import AudioSettings
from rig.base.errors import InputError, RigError, notice
from rig.live.clock import now_s
from rig.live.settings import Settings
from rig.live.shared_status import RunState, late_p99_us
from rig.live.supervisor import Supervisor
from rig.runs.laps import Lap
from rig.runs.manifest import create_run, read_manifest, write_manifest

if TYPE_CHECKING:  # the processes start before anything slow is imported
    from calibration.binding import Binding, NamedProfile
    from calibration.controllers import Status
    from calibration.device import Device
    from rig.link.spec import Controller
    from rig.world.scenario import Scenario
    from rig.world.state import World

_OBEYS_WITHIN_S = 0.1


class Session:
    def __init__(
        self,
        profile: NamedProfile | None,
        settings: Settings,
        out: Path | None,
        controller: Controller | None,
    ) -> None:
        audio, telemetry = settings.audio, settings.telemetry
        helpers: dict[str, tuple[Any, ...]] = {"speaker": (audio,), "recorder": ()}
        if telemetry.outgauge or telemetry.outsim:
            helpers["broadcaster"] = (telemetry,)
        self._supervisor = Supervisor(physics=(profile, controller), **helpers)
        self._starting = set(helpers)
        self._broadcasts, self.ending = "broadcaster" in helpers, False
        self._metadata: dict[str, Any] = {}
        self._controller_metadata = controller.metadata() if controller else {}
        self._counts: dict[str, Any] = {}
        self.ring, self.shared = self._supervisor.ring, self._supervisor.shared
        self.out, self._audio = out, audio
        self.scenario: Scenario | None = None
        self.first_row: int | None = (
            None  # where this run begins on the ring buffer, once it is loaded
        )
        self.folders: list[Path] = []
        self.laps: list[Lap] = []  # of the last run, once the session is closed
        self.notices: list[tuple[float, str]] = []
        self.status: Status | None = None
        self.device_snapshot: tuple[list[Device], Binding | None] | None = None
        self.audio_devices: list[str] = []
        self.broken = ""
        self._folder: Path | None = None
        self._steps, self._wall_s, self._started_s = 0, 0.0, 0.0
        self._unsent: tuple[Any, ...] | None = None
        self._first_sample, self._loads_unanswered, self._reading_devices = 0, 0, False
        self._solids: Any = None
        self._profile: NamedProfile | None = None

    @property
    def ready(self) -> bool:
        awaited = self._starting - (set() if self._audio.on else {"speaker"})
        return self.first_row is not None and not awaited

    @property
    def compiling(self) -> bool:
        return not self.status or ("speaker" in self._starting and self._audio.on)

    @property
    def bound(self) -> bool:
        return bool(self.status and self.status.named)

    @property
    def run_state(self) -> RunState:
        return RunState.READY if self.first_row is None else RunState(self.shared.run_state)

    @property
    def ticks(self) -> int:
        return 0 if self.first_row is None else int(self.ring.written[0]) - self.first_row

    def poll(self, wait_s: float = 0.0) -> None:
        self._supervisor.serve(self, wait_s)
        self._send_when_heard()

    def ask_to_end(self) -> None:
        self.ending = True

    def load(self, scenario: Scenario, metadata: dict[str, Any]) -> World:
        """Puts the cars on the grid. The run, and its folder, begin with `resume`."""
        from rig.link.telemetry import car_info_of
        from rig.live.steering_feel import SteeringFeel

        world = scenario.world()
        self._note_end_of_run()
        self.scenario, self.first_row, self._folder = scenario, None, None
        self._solids, self._metadata = world.solids.all, metadata | self._controller_metadata
        self._unsent = (
            world,
            SteeringFeel(scenario.model, scenario.car.chassis.steering_ratio),
            scenario.autopilot,
        )
        if self._broadcasts:
            self._supervisor.send("broadcaster", "load", car_info_of(scenario))
        self._send_when_heard()
        return world

    def resume(self) -> None:
        assert self.scenario
        assert self.first_row is not None
        if not self._folder:
            metadata = {
                "command": "drive",
                **self.scenario.metadata(),
                "audio": self._audio.model_dump(),
            }
            self._folder = create_run(
                self.out,
                self.scenario.circuit.spec.name,
                metadata | self._metadata | {"profiles": []},
            )
            self.folders.append(self._folder)
            self._supervisor.send(
                "recorder", "begin", self._folder, self.first_row, self._first_sample
            )
            self._profile, self._started_s = None, now_s()
        self._record_profile()
        self._supervisor.send("physics", "resume")
        # Until the physics obeys, the window would take it for a fresh pause.
        deadline_s = now_s() + _OBEYS_WITHIN_S
        while self.run_state not in (RunState.RUNNING, RunState.OVER) and now_s() < deadline_s:
            self.poll(0.001)

    def act(self, action: str) -> None:
        if self.status:
            self._supervisor.send("physics", "act", action)

    def use_profile(self, named: NamedProfile) -> None:
        self._supervisor.send("physics", "use", named)

    def request_devices(self, nudge: tuple[str, float] | None = None) -> None:
        """`device_snapshot` soon holds every device's raw readings."""
        if not self._reading_devices:
            self._reading_devices = True
            self._supervisor.send("physics", "device_snapshot", nudge)

    def configure_audio(self, settings: AudioSettings) -> None:
        self._audio = settings
        self._supervisor.send("speaker", "configure", settings)

    def list_audio_devices(self) -> None:
        self._supervisor.send("speaker", "list_devices")

    def close(self) -> None:
        self.ending = True
        self._supervisor.close(self)
        self._note_end_of_run()

    def summary(self) -> dict[str, Any]:
        """Of the last run, but for the timing figures, which cover the session."""
        shared = self.shared
        return {
            "run": str(self.folders[-1]) if self.folders else None,
            "runs": [str(folder) for folder in self.folders],
            "steps": self._steps,
            "wall_s": self._wall_s,
            "laps": [lap._asdict() for lap in self.laps],
            "late_p99_us": round(late_p99_us(shared), 1),
            "late_max_us": round(shared.late_max_us, 1),
            "audio_underruns": shared.audio_underruns,
            "realtime_priority": shared.realtime_priority,
            **self._counts,
        }

    # Messages from the other processes

    def notice(self, text: str) -> None:
        notice(text)
        self.notices = [*self.notices[-3:], (now_s(), text)]

    def failed(self, error: InputError | RigError) -> None:
        raise error

    def loaded(self, first_row: int, first_sample: int) -> None:
        self._loads_unanswered -= 1
        if not (self._loads_unanswered or self._unsent):
            self.first_row, self._first_sample = first_row, first_sample

    def started(self, name: str) -> None:
        self._starting.remove(name)

    def controller_counted(self, counts: dict[str, int]) -> None:
        self._counts = {"controller": counts}

    def status_changed(self, status: Status) -> None:
        before, self.status = self.status, status
        if self.ending or (self.scenario and self.scenario.autopilot):
            return
        if not before or status.controls != before.controls:
            is_preset = status.named and not status.named.path
            self.notice(status.controls + (" Check it under Controls." if is_preset else ""))
        if status.force and not (before and status.force == before.force):
            self.notice(status.force)
        self._record_profile()

    def devices_read(self, devices: list[Device], binding: Binding | None) -> None:
        self.device_snapshot, self._reading_devices = (devices, binding), False

    def audio_devices_listed(self, names: list[str]) -> None:
        self.audio_devices = names

    def recorded(self, laps: list[Lap]) -> None:
        self.laps = laps

    def recording_broke(self, text: str) -> None:
        self.broken = text
        self.notice(text)

    def _send_when_heard(self) -> None:
        """A large message would block us while its reader is still compiling."""
        if self._unsent and self.status:
            self._supervisor.send("physics", "load", *self._unsent)
            self._unsent, self._loads_unanswered = None, self._loads_unanswered + 1
        if (
            self.scenario
            and "speaker" not in self._starting
            and self._solids is not None
            and self.first_row is not None
        ):
            car, cars = self.scenario.car, self.scenario.opponents + 1
            sound = car.sound, car.engine.redline_rpm, self._solids
            self._supervisor.send("speaker", "load", *sound, cars, self.first_row)
            self._solids = None

    def _note_end_of_run(self) -> None:
        if self._folder:
            self._steps = self.ticks
            self._wall_s = max(self.shared.ticked_s - self._started_s, 0)

    def _record_profile(self) -> None:
        named = self.status.named if self.status else None
        if self._folder and named and named != self._profile:
            self._profile = named
            profile = named.profile.model_dump(exclude_none=True)
            entry = {"from_tick": self.ticks, "name": named.name, "preset": not named.path}
            try:
                manifest = read_manifest(self._folder)
                manifest["profiles"].append(entry | {"profile": profile})
                write_manifest(self._folder, manifest)
            except InputError as error:
                self.recording_broke(str(error))
