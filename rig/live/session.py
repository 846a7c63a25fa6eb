"""A visit to the live rig, as the window sees it: runs, pauses, controllers and notices."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from audio.spec import AudioSettings
from rig.base.errors import InputError, RigError, notice
from rig.live.clock import now_s
from rig.live.crew import Crew
from rig.live.panel import Halt, late_p99_us
from rig.live.settings import Settings
from rig.runs.laps import Lap
from rig.runs.manifest import create_run, read_manifest, write_manifest

if TYPE_CHECKING:  # the processes start before anything slow is imported
    from calibration.binding import Binding, Choice
    from calibration.desk import Status
    from calibration.device import Device
    from rig.link.spec import Controller
    from rig.world.outing import Outing
    from rig.world.state import World

_OBEYS_WITHIN_S = 0.1


class Session:
    def __init__(
        self,
        profile: Choice | None,
        settings: Settings,
        out: Path | None,
        controller: Controller | None,
    ) -> None:
        audio, telemetry = settings.audio, settings.telemetry
        helpers: dict[str, tuple[Any, ...]] = {"speaker": (audio,), "recorder": ()}
        if telemetry.outgauge or telemetry.outsim:
            helpers["broadcaster"] = (telemetry,)
        self._crew = Crew(physics=(profile, controller), **helpers)
        self._starting = set(helpers)
        self._broadcasts, self.ending = "broadcaster" in helpers, False
        self._facts: dict[str, Any] = {}
        self._controller_facts = controller.facts() if controller else {}
        self._counts: dict[str, Any] = {}
        self.tape, self.panel = self._crew.tape, self._crew.panel
        self.out, self._audio = out, audio
        self.outing: Outing | None = None
        self.first_row: int | None = None  # where this run begins on the tape, once it is loaded
        self.folders: list[Path] = []
        self.laps: list[Lap] = []  # of the last run, once the session is closed
        self.notices: list[tuple[float, str]] = []
        self.status: Status | None = None
        self.survey: tuple[list[Device], Binding | None] | None = None
        self.audio_devices: list[str] = []
        self.broken = ""
        self._folder: Path | None = None
        self._steps, self._wall_s, self._started_s = 0, 0.0, 0.0
        self._unsent: tuple[Any, ...] | None = None
        self._first_sighting, self._loads_unanswered, self._surveying = 0, 0, False
        self._solids: Any = None
        self._profile: Choice | None = None

    @property
    def ready(self) -> bool:
        awaited = self._starting - (set() if self._audio.on else {"speaker"})
        return self.first_row is not None and not awaited

    @property
    def compiling(self) -> bool:
        return not self.status or ("speaker" in self._starting and self._audio.on)

    @property
    def bound(self) -> bool:
        return bool(self.status and self.status.choice)

    @property
    def halt(self) -> Halt:
        return Halt.READY if self.first_row is None else Halt(self.panel.halt)

    @property
    def ticks(self) -> int:
        return 0 if self.first_row is None else int(self.tape.written[0]) - self.first_row

    def poll(self, wait_s: float = 0.0) -> None:
        self._crew.serve(self, wait_s)
        self._send_when_heard()

    def ask_to_end(self) -> None:
        self.ending = True

    def load(self, outing: Outing, facts: dict[str, Any]) -> World:
        """Puts the cars on the grid. The run, and its folder, begin with `resume`."""
        from rig.link.telemetry import subject_of
        from rig.live.handling import Handling

        world = outing.world()
        self._note_end_of_run()
        self.outing, self.first_row, self._folder = outing, None, None
        self._solids, self._facts = world.solids.all, facts | self._controller_facts
        self._unsent = (
            world,
            Handling(outing.model, outing.car.chassis.steering_ratio),
            outing.autopilot,
        )
        if self._broadcasts:
            self._crew.send("broadcaster", "load", subject_of(outing))
        self._send_when_heard()
        return world

    def resume(self) -> None:
        assert self.outing
        assert self.first_row is not None
        if not self._folder:
            facts = {"command": "drive", **self.outing.facts(), "audio": self._audio.model_dump()}
            self._folder = create_run(
                self.out, self.outing.circuit.spec.name, facts | self._facts | {"profiles": []}
            )
            self.folders.append(self._folder)
            self._crew.send("recorder", "begin", self._folder, self.first_row, self._first_sighting)
            self._profile, self._started_s = None, now_s()
        self._record_profile()
        self._crew.send("physics", "resume")
        # Until the physics obeys, the window would take it for a fresh pause.
        deadline_s = now_s() + _OBEYS_WITHIN_S
        while self.halt not in (Halt.NONE, Halt.OVER) and now_s() < deadline_s:
            self.poll(0.001)

    def act(self, action: str) -> None:
        if self.status:
            self._crew.send("physics", "act", action)

    def use_profile(self, choice: Choice) -> None:
        self._crew.send("physics", "use", choice)

    def ask_for_survey(self, nudge: tuple[str, float] | None = None) -> None:
        """`survey` soon holds every device's raw readings."""
        if not self._surveying:
            self._surveying = True
            self._crew.send("physics", "survey", nudge)

    def configure_audio(self, settings: AudioSettings) -> None:
        self._audio = settings
        self._crew.send("speaker", "configure", settings)

    def list_audio_devices(self) -> None:
        self._crew.send("speaker", "list_devices")

    def close(self) -> None:
        self.ending = True
        self._crew.close(self)
        self._note_end_of_run()

    def summary(self) -> dict[str, Any]:
        """Of the last run, but for the timing figures, which cover the visit."""
        panel = self.panel
        return {
            "run": str(self.folders[-1]) if self.folders else None,
            "runs": [str(folder) for folder in self.folders],
            "steps": self._steps,
            "wall_s": self._wall_s,
            "laps": [lap._asdict() for lap in self.laps],
            "late_p99_us": round(late_p99_us(panel), 1),
            "late_max_us": round(panel.late_max_us, 1),
            "audio_underruns": panel.audio_underruns,
            "realtime_priority": panel.realtime_priority,
            **self._counts,
        }

    # Messages from the other processes

    def notice(self, text: str) -> None:
        notice(text)
        self.notices = [*self.notices[-3:], (now_s(), text)]

    def failed(self, error: InputError | RigError) -> None:
        raise error

    def loaded(self, first_row: int, first_sighting: int) -> None:
        self._loads_unanswered -= 1
        if not (self._loads_unanswered or self._unsent):
            self.first_row, self._first_sighting = first_row, first_sighting

    def started(self, name: str) -> None:
        self._starting.remove(name)

    def controller_counted(self, counts: dict[str, int]) -> None:
        self._counts = {"controller": counts}

    def status_changed(self, status: Status) -> None:
        before, self.status = self.status, status
        if self.ending or (self.outing and self.outing.autopilot):
            return
        if not before or status.controls != before.controls:
            is_preset = status.choice and not status.choice.path
            self.notice(status.controls + (" Check it under Controls." if is_preset else ""))
        if status.force and not (before and status.force == before.force):
            self.notice(status.force)
        self._record_profile()

    def surveyed(self, devices: list[Device], binding: Binding | None) -> None:
        self.survey, self._surveying = (devices, binding), False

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
            self._crew.send("physics", "load", *self._unsent)
            self._unsent, self._loads_unanswered = None, self._loads_unanswered + 1
        if (
            self.outing
            and "speaker" not in self._starting
            and self._solids is not None
            and self.first_row is not None
        ):
            car, cars = self.outing.car, self.outing.opponents + 1
            sound = car.sound, car.engine.redline_rpm, self._solids
            self._crew.send("speaker", "load", *sound, cars, self.first_row)
            self._solids = None

    def _note_end_of_run(self) -> None:
        if self._folder:
            self._steps = self.ticks
            self._wall_s = max(self.panel.ticked_s - self._started_s, 0)

    def _record_profile(self) -> None:
        choice = self.status.choice if self.status else None
        if self._folder and choice and choice != self._profile:
            self._profile = choice
            profile = choice.profile.model_dump(exclude_none=True)
            entry = {"from_tick": self.ticks, "name": choice.name, "preset": not choice.path}
            try:
                manifest = read_manifest(self._folder)
                manifest["profiles"].append(entry | {"profile": profile})
                write_manifest(self._folder, manifest)
            except InputError as error:
                self.recording_broke(str(error))
