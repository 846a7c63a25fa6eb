"""Takes one driver through a study at the rig."""

import math
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, assert_never

from audio.shaker_spec import LAYOUTS
from audio.spec import AudioSettings
from audio.treatment import Treatment
from rig.base.errors import InputError, RigError
from rig.base.records import zeros
from rig.live.clock import now_s
from rig.live.messages import PlayExcerpt
from rig.live.run_state import RunState
from rig.runs.recording import Recording
from rig.settings import is_fine
from rig.simulation.scenario import Scenario
from rig.study.design.questionnaires import Question
from rig.study.progress import Exposure
from rig.study.session.dose import MIXER_VOLUME, SoundPlan
from rig.study.session.loudness import Sample, exposure_in, plan_sound, settings_for
from rig.study.session.lsl import LslStreams
from rig.study.session.procedure import Procedure
from rig.study.session.requests import (
    Ask,
    Audition,
    DrivenBlock,
    MeasureSound,
    PlanSound,
    Rate,
    Request,
    Stint,
    Work,
    next_request,
)
from rig.view.background import in_background
from rig.view.canvas import Canvas
from rig.view.context import Context
from rig.view.menu import Page
from rig.view.peak_page import peak_page
from rig.view.study_screens import ScaleScreen, StudyScreen
from rig.view.study_signals import BlockSignals
from rig.view.wheel_commands import WheelCommands
from rig.view.window import Events
from rig.world.channels import CarSample, Row
from rig.world.ring_buffer import copy_range

T = TypeVar("T")
EachFrame = Generator[None, None, T]

_NO_EXCERPT = PlayExcerpt(zeros(Row, 0), zeros(CarSample, 0))
_SETTLE_S, _SOUND_WITHIN_S, _WRITTEN_WITHIN_S = 0.3, 3.0, 10.0
_BEARINGS_RAD = {"left": math.pi / 2, "right": -math.pi / 2, "as driven": None}


class StudySession:
    """The mode that carries out a procedure. Its steps are generators that yield once a frame."""

    locked = True

    def __init__(self, procedure: Procedure, streams: LslStreams | None = None) -> None:
        self._procedure, self._streams = procedure, streams
        self._study, self._protocol = procedure.study, procedure.study.protocol
        self._words = procedure.study.words
        self.screen: StudyScreen | None = None
        self._canvas: Canvas | None = None
        self.request: Request | None = None
        self._signals: BlockSignals | None = None
        self._samples: dict[str, Sample] = {}
        self._exposures: dict[Path, Future[Exposure]] = {}
        self._playing: Audition | None = None
        self._has_felt_shakers = False
        self._unasked: dict[int, Question] = {}  # of this block, by the step's number
        self._has_ended = False

    def begin(self, app: Context) -> None:
        self._app, self._frames = app, self._conduct()
        self._wheel = WheelCommands(app.session.shared)
        app.override("display.camera", "cockpit")
        app.override("display.time_of_day", "afternoon")  # or drivers would see different things
        self._eyes_apart_mm = app.settings.display.eyes_apart_mm

    def update(self, app: Context) -> None:
        if self.screen and self.screen.chosen == self.screen.stop:
            self._end()
            return
        next(self._frames, None)

    def draw(self, app: Context, canvas: Canvas) -> None:
        self._canvas, canvas.reword = canvas, str  # the study's own words are drawn as they are
        if self._signals:
            self._signals.follow(app.window.shown_s)
        if self.screen and app.menus.page:
            self.screen.draw(canvas, [*map(self._words.reword, app.session.notices.fresh())])
        elif self._signals:
            self._signals.draw(canvas)
        if not self._has_ended:
            canvas.reword = self._words.reword

    def pause_page(self, app: Context, reason: str) -> Page:
        words = self._words
        if self._questions_due():  # which `_drive` goes on to ask
            return self._page_for(StudyScreen(words, "", "", ()))
        reasons = {RunState.STALLED: words.stalled, RunState.UNPLUGGED: words.unplugged}
        text = reasons.get(RunState(app.session.run_state), "")
        return self._page_for(StudyScreen(words, words.paused, text, (words.go_on,)))

    def _page_for(self, screen: StudyScreen) -> Page:
        """Returns an empty page, which keeps the keys from the car and hands them to the screen."""
        self.screen = screen
        self._wheel.pressed()
        self._wheel.from_axes(in_menu=False)

        def hand_over(events: Events) -> None:
            buttons = self._wheel.from_buttons(self._wheel.pressed())
            screen.handle(events, buttons + self._wheel.from_axes(screen.is_listening))

        return Page("", lambda: (), back=lambda: None, typed=hand_over)

    def _end(self) -> None:
        self._frames, self.screen, self._signals = iter(()), None, None
        self._has_ended = True
        if self._canvas:
            self._canvas.reword = str
        self._app.session.play_excerpt(_NO_EXCERPT)
        self._app.session.treat_sound(None)
        self._study.leave()
        self._app.pop()

    def _conduct(self) -> Iterator[None]:
        is_set_up = self._app.settings.audio.shakers.on or self._procedure.progress.simulated
        if self._protocol.uses_shakers and not is_set_up:
            hint = "Set them up on the menu's Sound page, under Shakers, and resume."
            raise InputError(self._study.folder, "needs shakers, which are off", hint)
        steps = self._procedure.steps()
        answer: object = None
        while (request := next_request(steps, answer)) is not None:
            self.request = request
            answer = yield from self._carry_out(request)
        if self._procedure.progress.finished:
            yield from self._ask(
                Ask(self._words.thanks, self._words.that_was_all, (self._words.finish,))
            )
        self._end()

    def _carry_out(self, request: Request) -> EachFrame[object]:
        if not isinstance(request, Ask):
            yield from self._play(None)
        match request:
            case Ask():
                return (yield from self._ask(request))
            case Rate(title, item):
                return (yield from self._rate(title, item))
            case Stint():
                return (yield from self._drive(request))
            case PlanSound():
                return (yield from self._plan_sound())
            case MeasureSound(folder):
                begun = self._exposures.pop(folder.resolve(), None)
                return (yield from self._wait(begun or in_background(partial(exposure_in, folder))))
            case Work(job):
                return (yield from self._wait(in_background(job, must_finish=True)))
            case _:
                assert_never(request)

    def _ask(self, ask: Ask) -> EachFrame[int]:
        if self._procedure.progress.simulated:
            return 0
        yield from self._play(ask.plays)
        screen = StudyScreen(self._words, ask.title, ask.text, ask.options, ask.selected)
        return (yield from self._show(screen))

    def _rate(self, title: str, item: Question) -> EachFrame[int]:
        return item.values[(yield from self._show(ScaleScreen(self._words, title, item)))]

    def _tell(self, title: str, text: str) -> EachFrame[None]:
        """Says what is wrong, until the driver asks to try again."""
        yield from self._show(StudyScreen(self._words, title, text, (self._words.try_again,)))

    def _show(self, screen: StudyScreen) -> EachFrame[int]:
        self._app.hold(self._page_for(screen))
        while screen.chosen is None:
            yield
        return screen.chosen

    def _wait(self, future: Future[T]) -> EachFrame[T]:
        self._hold_on()
        while not future.done():
            yield
        return future.result()

    def _hold_on(self) -> None:
        self._app.hold(self._page_for(StudyScreen(self._words, self._words.wait, "", ())))

    # Sound

    def _plan_sound(self) -> EachFrame[SoundPlan]:
        job = partial(plan_sound, self._study, self._app.settings.audio)
        plan, self._samples = yield from self._wait(in_background(job))
        if plan.audible:  # the checks are played on this car, and not on whatever came before
            self._set_sound(self._samples[plan.loudest].settings, Treatment())
            car = self._study.cars[plan.loudest]
            rules: dict[str, Any] = {
                "opponents": self._protocol.opponents,
                "autopilot": self._procedure.progress.simulated,
            }
            self._app.load(Scenario(car, self._study.circuit, **rules))
            while not self._app.session.ready:
                yield
            yield from self._need_sound()
        return plan

    def _play(self, audition: Audition | None) -> EachFrame[None]:
        before, self._playing = self._playing, audition
        if audition:
            settings, rows, field, files_from_s = self._samples[audition.condition]
            self._set_sound(settings, audition.treatment)
            if not self._app.session.shared.audio_on:
                yield from self._need_sound()
            side = _BEARINGS_RAD[audition.side]
            self._app.session.play_excerpt(PlayExcerpt(rows, field, side, files_from_s))
        elif before:
            self._app.session.play_excerpt(_NO_EXCERPT)

    def _set_sound(self, settings: AudioSettings, treatment: Treatment) -> None:
        self._app.session.treat_sound(treatment)
        self._app.override("audio", settings)

    def _need_sound(self) -> EachFrame[None]:
        session = self._app.session
        while True:
            began_s = now_s()
            while now_s() < began_s + (_SETTLE_S if session.shared.audio_on else _SOUND_WITHIN_S):
                began_s = now_s() if session.compiling else began_s
                yield
            if session.shared.audio_on:
                return
            if self._procedure.progress.simulated:
                raise RigError(
                    "There is no sound, so this study cannot be run. Fix that, and resume."
                )
            yield from self._tell(self._words.no_sound, self._words.check_device)

    # Driving

    def _drive(self, stint: Stint) -> EachFrame[DrivenBlock]:
        app, session, hud = self._app, self._app.session, self._protocol.hud_in(stint.condition)
        self._hold_on()
        own, has_rivals = (
            self._protocol.named_conditions[stint.condition],
            stint.scenario.opponents > 0,
        )
        self._set_sound(settings_for(own, app.settings.audio, has_rivals), stint.treatment)
        if app.settings.audio.on:
            yield from self._need_sound()
        app.override("hud", hud.settings)
        app.override("display.eyes_apart_mm", self._eyes_apart_mm if own.stereo else 0.0)
        app.override("display.racing_line", hud.racing_line)
        # The car has instruments of its own, which would show what the HUD may not.
        for key in ("display.steering_wheel", "display.dials"):
            app.override(key, hud.speed_and_gear and hud.shift_lights)
        if task := stint.events.task:
            app.override("display.units", task.block.units)
        treatment = stint.treatment._asdict()
        app.load(stint.scenario, stint.out, sound_treatment=treatment, **stint.metadata)
        while not session.ready:
            yield
        yield from self._need_force()
        if self._protocol.uses_shakers:
            yield from self._need_shakers()
        session.direct(stint.events, own.force, hud.shift_lights)
        signals = BlockSignals(session, self._protocol.photodiode, self._streams, task)
        steps, answers = [one.step for one in task.steps] if task else [], {}
        if self._streams:
            names = [step.label for step in steps]
            self._streams.begin_block(stint.out.name, stint.events.events, names)
        if not self._procedure.progress.simulated:
            self._unasked = {number: step.ask for number, step in enumerate(steps, 1) if step.ask}
        self._signals = signals
        self.screen = None
        app.go()
        while session.run_state != RunState.OVER:
            for number in (due := self._questions_due()):
                item = self._unasked.pop(number)
                answers[number] = yield from self._rate(item.heading, item)
            if has_lost_shakers := bool(own.felt) and not session.shared.shakers_on:
                session.act("pause")
                yield from self._need_shakers()
            if due or has_lost_shakers or (self.screen and self.screen.chosen == 0):
                self.screen = None
                app.go()
            yield
        self._hold_on()
        folder = yield from self._recorded()
        self._signals = None
        if self._streams:
            self._streams.mark(f"block-end {stint.out.name}", session.shared.ticked_s)
        self._exposures[folder] = in_background(partial(exposure_in, folder))
        latency_ms = (
            round(1e3 * session.shared.audio_latency_s, 1) if app.settings.audio.on else None
        )
        return DrivenBlock(folder, self._setup(), signals.frames, latency_ms, answers)

    def _questions_due(self) -> list[int]:
        """Returns the steps whose questions the run has paused for."""
        session = self._app.session
        if not (self._unasked and session.ticks and session.run_state == RunState.PAUSED):
            return []
        newest = int(session.ring.written[0])
        step = copy_range(session.ring.rows, newest - 1, newest)[0].step
        return [number for number in self._unasked if number <= step]

    def _need_force(self) -> EachFrame[None]:
        """Asks for the base's peak, and waits for force if the conditions differ in it."""
        if self._procedure.progress.simulated:
            return
        app, session = self._app, self._app.session
        shares = {one.force for one in self._protocol.named_conditions.values()}
        while True:
            if any(shares) and not app.window.offscreen and (known := session.base_to_ask_about):
                self.screen = None
                app.hold(peak_page(app, known))
                while app.menus.page:
                    yield
                self._hold_on()
            yield from self._reread_bases()
            status = session.status
            if len(shares) == 1 or (status and status.named and not status.force):
                return
            reason = status and (status.force or status.controls)
            yield from self._tell(
                self._words.no_force, self._words.say("needs_force", reason=reason)
            )
            session.bases_asked_about.clear()

    def _need_shakers(self) -> EachFrame[None]:
        """Waits for their device. Each time that it is new, the driver must have felt them."""
        session, words = self._app.session, self._words
        is_simulated, deadline_s = self._procedure.progress.simulated, now_s() + _SOUND_WITHIN_S
        self._hold_on()
        while not session.shared.shakers_on:
            self._has_felt_shakers = False
            if now_s() < deadline_s:
                yield
            elif is_simulated:
                raise RigError("There are no shakers, so this study cannot be run.")
            else:
                yield from self._tell(words.no_shakers, words.check_shakers)
        while not (self._has_felt_shakers or is_simulated):
            session.test_shakers(LAYOUTS[self._app.settings.audio.shakers.layout])
            options = words.felt_it, words.shake_again
            ask = Ask(words.shaker_check, words.did_you_feel, options, selected=1)
            self._has_felt_shakers = (yield from self._ask(ask)) == 0
            session.test_shakers(())
            self._hold_on()

    def _reread_bases(self) -> EachFrame[None]:
        """Gives the physics time to see a peak that was just confirmed, here or in a terminal."""
        session, until_s = self._app.session, now_s() + _SETTLE_S
        session.reread_bases()
        while session.status and session.status.unconfirmed and now_s() < until_s:
            yield

    def _recorded(self) -> EachFrame[Path]:
        session, deadline_s = self._app.session, now_s() + _WRITTEN_WITHIN_S
        folder = session.folders.all[-1]
        yield  # a frame, for the last rows' signals
        while len(Recording(folder)) < session.ticks:
            if now_s() > deadline_s:
                raise RigError(
                    f"{folder} was not recorded whole. Make room on the disk, and resume."
                )
            yield
        return folder

    def _setup(self) -> dict[str, Any]:
        settings, session = self._app.settings, self._app.session
        named = session.status.named if session.status else None
        force = named.profile.preferences.force if named else None
        is_faint = session.status and session.status.unconfirmed
        shakers = settings.audio.shakers
        felt = {"shaker_volume": shakers.volume, "shaker_layout": shakers.layout}
        return (
            (felt if self._protocol.uses_shakers else {})
            | {
                "volume": round(
                    MIXER_VOLUME * 10 ** ((self._procedure.progress.gain_db or 0) / 20), 4
                ),
                "output_device": settings.audio.device or "the system's",
                "headphones": settings.audio.headphones,
                "audio_queue_ms": round(1e3 * session.shared.audio_queue_s, 1),
                "controls": named.name if named else "keyboard",
                "force_gain": force and force.gain,
                "force_cap_nm": force.cap_nm if force and not is_faint else None,
                "telemetry": " and ".join(settings.telemetry.addresses()) or None,
            }
            | self._view_setup()
        )

    def _view_setup(self) -> dict[str, Any]:
        """Returns each of the owner's settings that shapes the picture."""
        display, window = self._app.settings.display, self._app.window
        shown_on = "three screens" if display.three_screens else "one screen"
        view_deg, has_two_eyes = display.vertical_view_deg(window.size), display.stereo != "off"
        if window.headset and window.headset.eyes:
            eye, shown_on, has_two_eyes = window.headset.eyes[0], "a headset", True
            view_deg = math.degrees(math.atan(eye.top) - math.atan(eye.bottom))
        elif has_two_eyes:
            shown_on = f"a stereo {display.stereo}"
        return {
            "display": shown_on,
            "field_of_view_deg": round(view_deg, 1),
            "eyes_apart_mm": self._eyes_apart_mm if has_two_eyes else None,
            "picture_quality": "high" if is_fine(display.quality, window.is_software) else "low",
            "speed_units": display.units,
            **display.model_dump(
                include={"seat_forward_cm", "seat_up_cm", "level_horizon", "hands"}
            ),
        }
