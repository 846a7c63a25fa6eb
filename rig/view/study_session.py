"""Takes one driver through a study at the rig."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from audio.spec import CUES, Cues, CueSettings
from rig.base import folders
from rig.base.errors import InputError, RigError
from rig.live.clock import now_s
from rig.live.run_state import RunState
from rig.runs.recording import Recording
from rig.sound.schedule import CUE_S
from rig.study.folder import Study
from rig.study.procedure import Ask, Procedure, Stint, next_request
from rig.view.canvas import Canvas
from rig.view.context import Context
from rig.view.menu import Item, Page
from rig.view.menu_items import Editor

_SETTLE_S, _SOUND_WITHIN_S, _WRITTEN_WITHIN_S = 0.3, 3.0, 10.0


class StudySession:
    """Its steps are generators that yield once a frame."""

    locked = True

    def __init__(self, procedure: Procedure, shows_result: bool = False) -> None:
        self._procedure, self._shows_result = procedure, shows_result

    def begin(self, app: Context) -> None:
        self._app, self._frames = app, self._conduct(app)
        app.override("hud", self._procedure.study.protocol.hud)
        app.override("display.camera", "cockpit")

    def update(self, app: Context) -> None:
        next(self._frames, None)

    def draw(self, app: Context, canvas: Canvas) -> None:
        pass

    def pause_page(self, app: Context, reason: str) -> Page:
        return self._page("Paused", reason, {"Go on": app.go})

    def _page(self, title: str, text: str, actions: dict[str, Callable[[], object]]) -> Page:
        stop = Item(
            "Stop", self._stop, hint="What you have done is kept, and you can resume later."
        )
        items = [*(Item(label, action) for label, action in actions.items()), stop]
        return Page(title, lambda: items, text, back=lambda: None)

    def _stop(self) -> None:
        self._app.session.shared.sound_check_at_s = 0.0
        concluded = self._shows_result and self._procedure.progress.finished
        self._app.pop(_conclude(self._procedure.study) if concluded else "")

    def _conduct(self, app: Context) -> Iterator[None]:
        steps, answer = self._procedure.steps(), None
        while request := next_request(steps, answer):
            answer = yield from (
                self._ask(request) if isinstance(request, Ask) else self._drive(request)
            )
        if not self._shows_result:
            yield from self._ask(Ask("Thank you", "That was the last block.", ("Finish",)))
        self._stop()

    def _ask(self, ask: Ask) -> Any:
        app = self._app
        shared = self._app.session.shared
        answers = list[int]()
        if self._procedure.progress.simulated:
            return 0
        page = self._page(
            ask.title,
            ask.text,
            {label: partial(answers.append, n) for n, label in enumerate(ask.options)},
        )
        if ask.sets_volume:
            plain = page.items()
            page.items = lambda: [
                Editor(app.settings, app.change).number("Volume", "audio.volume", (0.05, 1, 0.05)),
                *plain,
            ]
        if ask.plays_from:
            self._set_cues(CUES)
        app.hold(page)
        began_s = 0.0
        while not answers:
            # The check's first cue, over and over
            if ask.plays_from and now_s() > began_s + 0.9 * CUE_S:
                began_s = now_s()
                shared.sound_check_at_s = began_s - CUE_S * (ask.plays_from == "right")
            yield
        shared.sound_check_at_s = 0.0
        return answers[0]

    def _drive(self, stint: Stint) -> Any:
        app, session = self._app, self._app.session
        self._set_cues(stint.cues)
        while stint.cues and not (yield from self._sound_works()):
            if self._procedure.progress.simulated:
                raise RigError(
                    "There is no sound, so this block cannot be run. Fix that, and resume."
                )
            yield from self._ask(
                Ask(
                    "No sound",
                    "This block needs sound. Check the device and the volume.",
                    ("Try again",),
                )
            )
        app.load(stint.scenario, stint.out, study={"driver": self._procedure.progress.code})
        app.go()
        while session.run_state != RunState.OVER:
            yield
        folder = session.folders.all[-1]
        deadline_s = now_s() + _WRITTEN_WITHIN_S
        while len(Recording(folder)) < session.ticks:
            if now_s() > deadline_s:
                raise RigError(
                    f"{folder} was not recorded whole. Make room on the disk, and resume."
                )
            yield
        return folder, self._setup()

    def _set_cues(self, heard: tuple[str, ...]) -> None:
        """At their standard levels, whatever this rig's owner likes."""
        self._app.override(
            "audio.cues", Cues(**{cue: CueSettings(on=cue in heard) for cue in CUES})
        )
        self._app.override("audio.on", bool(heard))

    def _sound_works(self) -> Any:
        session, began_s = self._app.session, now_s()
        while now_s() < began_s + (_SETTLE_S if session.shared.audio_on else _SOUND_WITHIN_S):
            began_s = now_s() if session.compiling else began_s
            yield
        return session.shared.audio_on and self._app.settings.audio.volume > 0

    def _setup(self) -> dict[str, Any]:
        settings, status = self._app.settings, self._app.session.status
        audio = settings.audio
        named = status.named if status else None
        force = named.profile.preferences.force if named else None
        return {
            "volume": audio.volume,
            "output_device": audio.device or "the system's",
            "headphones": audio.headphones,
            "controls": named.name if named else "keyboard",
            "force_gain": force and force.gain,
            "force_cap_nm": force and force.cap_nm,
            "field_of_view_deg": round(
                settings.display.vertical_view_deg(self._app.window.size), 1
            ),
        }


def begin_own_study(app: Context) -> None:
    """The menu's quick form, on the present track and car. An unfinished one is resumed."""
    scenario = app.session.scenario
    assert scenario
    name = folders.slug(f"own {scenario.circuit.spec.name} {scenario.car.name}")
    try:
        earlier = map(Study, sorted((folders.home() / "studies").glob(f"*-{name}")))
        study = next((one for one in earlier if not all(d.finished for d in one.drivers())), None)
        study = study or Study.create(
            folders.dated("studies", name), scenario, True, title="Your laps"
        )
        procedure = Procedure(study, study.enrol("you", simulated=False))
    except InputError as error:
        app.session.notices.add(str(error))
        return
    app.push(StudySession(procedure, shows_result=True))


def _conclude(study: Study) -> str:
    from rig.report.study import write_study_report
    from rig.study.analysis import Analysis
    from rig.study.dataset import from_studies

    try:
        analysis = Analysis(from_studies([study]))
        return f"{analysis.verdict}\n{write_study_report(analysis, study.folder / 'report')}"
    except InputError as error:
        return str(error)
