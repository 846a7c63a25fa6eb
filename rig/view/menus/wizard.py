"""The calibration wizard, in the window."""

from collections.abc import Sequence

from calibration.job import CalibrationJob
from calibration.wizard import Prompt
from rig.base.errors import InputError
from rig.live.clock import now_s
from rig.live.messages import DevicesRead
from rig.view.canvas import AMBER, GREEN, GREY, WHITE, Canvas
from rig.view.context import Context
from rig.view.menu import ASIDE, Item, Page
from rig.view.menus.gauges import draw_axes, draw_controls
from rig.view.menus.profiles import binding_of
from rig.view.peak_page import draw_peak_question, edit_number
from rig.view.window import Events

_FOOT_OFF = Prompt("", "Let go of the throttle", "If you have, press Enter.", can_skip=True)
_WAYS_OUT = "Then press Enter or the pause button; or a paddle, and then the throttle."


def offer_page(app: Context, device_name: str) -> Page:
    app.session.request_devices()  # which takes down the notice that says the same

    def accept() -> None:
        app.menus.back()
        app.menus.open(wizard_page(app))

    items = [Item("Calibrate it now", accept), Item("Use the keyboard", app.menus.back)]
    return Page(
        "New controller", lambda: items, f"{device_name} is not calibrated. It takes a minute."
    )


def wizard_page(app: Context, only: Sequence[str] = ()) -> Page:
    return WizardPage(app, CalibrationJob(only=only)).page


class WizardPage:
    def __init__(self, app: Context, job: CalibrationJob) -> None:
        self._app, self._job = app, job
        attached = app.session.device_snapshot or DevicesRead([], None)
        self._wizard = job.begin(attached.devices, attached.binding)
        self._typed, self._stale, self._has_begun = "", app.session.device_snapshot, False
        self.page = Page(
            "Calibration", self._items, aside=self._draw, back=self._leave, typed=self._update
        )

    def _items(self) -> list[Item]:
        if self._wizard.result:
            # The throttle is only being tried on the first row, so the wheel alone needs a second.
            return [Item("Try it", self._leave, hint=_WAYS_OUT), Item("Done", self._leave)]
        label, hint = "Skip this step" if self._prompt.can_skip else "Follow the prompt", ""
        if self._prompt.peak_of:
            label = f"Confirm {self._typed} N·m" if self._typed else "Not now: keep the force faint"
            hint = self._prompt.hint
        return [Item(label, self._answer, hint=hint), Item("Cancel", self._leave)]

    @property
    def _prompt(self) -> Prompt:
        return _FOOT_OFF if self._is_throttle_down and not self._has_begun else self._wizard.prompt

    @property
    def _is_throttle_down(self) -> bool:
        """Says whether it is still down, when its release would be taken for the first answer."""
        binding = binding_of(self._app)
        return bool(binding and binding.read().pedals["throttle"])

    def _answer(self) -> None:
        self._has_begun |= self._prompt is _FOOT_OFF
        self._wizard.answer(self._typed)
        self._typed = ""

    def _leave(self) -> None:
        self._app.session.request_devices()  # which ends any nudge
        self._app.menus.back()

    def _update(self, events: Events) -> None:
        session, wizard = self._app.session, self._wizard
        session.request_devices(wizard.nudge)
        self._typed = edit_number(self._typed, events) if wizard.prompt.peak_of else ""
        if (snapshot := session.device_snapshot) and snapshot is not self._stale:
            self._has_begun |= not self._is_throttle_down
            if self._has_begun:
                wizard.update(now_s(), snapshot.devices)
        if wizard.result:
            self.page.typed, self.page.tests_controls, self.page.selected = None, True, 0
            try:
                self._job.finish(wizard)
                self.page.note = self._job.verdict
            except InputError as error:
                self.page.note = str(error)
            if self._job.saved:
                session.use_profile(self._job.saved)

    def _draw(self, canvas: Canvas) -> None:
        wizard, session, width = self._wizard, self._app.session, canvas.width - ASIDE - 40
        devices = session.device_snapshot.devices if session.device_snapshot else []
        prompt = self._prompt
        if wizard.result:
            session.request_devices()
            wizard.update(now_s(), devices)
            canvas.text(ASIDE, 34, "Try it: does the picture follow?", 30, GREEN)
        else:
            number = (
                wizard.controls.index(prompt.control) + 1
                if prompt.control in wizard.controls
                else 1
            )
            self.page.note = (
                f"Step {number} of {len(wizard.controls)}. {' '.join(wizard.remarks[-1:])}"
            )
            if prompt.peak_of:
                session.bases_asked_about.add(prompt.peak_of.key)
                draw_peak_question(canvas, prompt.peak_of, self._typed)
                return
            words = prompt.text if devices else "Plug in a wheel or a gamepad"
            canvas.text(ASIDE, 34, words, 30, WHITE, wrap=width)
            canvas.text(ASIDE, 104, prompt.hint, 20, GREY, wrap=width)
            canvas.bar(ASIDE, 154, 494, 8, wizard.progress, AMBER)
        draw_controls(canvas, wizard.found, wizard.raw, wizard.is_down, 180)
        draw_axes(canvas, devices, wizard.watched, 530)
