"""The steps of calibration, for any front end: feed it readings, and show its prompt.

Each step is a generator that yields once for every reading until it has what it needs.
"""

import sys
from collections.abc import Callable, Collection, Generator, Sequence
from typing import Any, NamedTuple, TypeVar

from calibration.actions import ACTIONS, BUTTON_ACTIONS
from calibration.axis_meter import AxisMeter
from calibration.bases import KnownBase, recognise_bases
from calibration.binding import Binding, NamedProfile, published_rotation_deg
from calibration.device import Device
from calibration.feedback import Nudge
from calibration.gestures import LEAST_MOVEMENT, AxisHistory, AxisKey, ButtonPresses, Hold
from calibration.peak_question import BAD_ANSWER, QUESTION, WITHOUT_ANSWER, parse_peak_nm
from calibration.pedals import GATES, NEEDED_AXES, PEDALS, REVERSE_GATE
from calibration.profile import (
    Base,
    Button,
    Identity,
    Measured,
    Pedal,
    Preferences,
    Profile,
    Steering,
)
from calibration.shaping import hand_rad
from rig.base.dotted import with_value

T = TypeVar("T")
Step = Generator[None, None, T]

LEVER = "gear_lever"
CONTROLS = ("steering", *PEDALS, LEVER, *BUTTON_ACTIONS, "force")
USUAL_CONTROLS = tuple(
    name for name in CONTROLS if not (name in ACTIONS and ACTIONS[name].is_extra)
)
_HOLD_S, _DOUBTFUL_HOLD_S = 0.7, 2.0
_BUTTON_HOLD_S, _GATE_HOLD_S = 1.0, 0.4  # a lever may brush one gate on its way to another
_ROLES = {"steering": "wheel", "handbrake": "handbrake", LEVER: "shifter"}
_PATIENCE_S = 15.0  # after which a step for something that a rig may lack skips itself
_SKIP_HINT = "To skip it, tap the brake or press Enter."
_LOAD_CELL_HINT = "On a load cell, as hard as you want full braking to be."
_NUDGE_MOST_NM, _NUDGE_MOST_LEVEL, _NUDGE_S, _NUDGE_SEEN_RAD = 1.5, 0.4, 2.0, 0.04


class Prompt(NamedTuple):
    control: str
    text: str
    hint: str = ""
    can_skip: bool = False
    peak_of: KnownBase | None = None  # it asks for this base's peak, which must be typed


class _UnpluggedError(Exception):
    pass


def _place(control: Steering | Pedal | Button) -> tuple[str, str, int]:
    if isinstance(control, Button):
        return control.device, "button", control.button
    return control.device, "axis", control.axis


def _no_axis(_: AxisKey) -> bool:
    return False


def _step_for(name: str) -> str:
    """Returns the step that finds one of a profile's controls."""
    return LEVER if name in GATES else name


class Wizard:
    """One calibration. With `before`, the preferences and any step that is left out are kept.

    So is any control whose step is skipped.
    """

    def __init__(
        self,
        controls: Sequence[str] = USUAL_CONTROLS,
        before: Binding | None = None,
        measures_rotation: bool = True,
        profiles: Sequence[NamedProfile] = (),
    ) -> None:
        self.controls, self._measures_rotation = controls, measures_rotation
        self.prompt = Prompt("", "")
        self.progress = 0.0  # of the present hold
        self.nudge: Nudge | None = None
        self.measured_base: KnownBase | None = None
        self.remarks: list[str] = []
        self.skipped: set[str] = set()
        self.result: Profile | None = None
        self.watched: AxisKey | None = None
        # What is known so far. Here `device` holds a device's key; roles are named at the end.
        self.found: dict[str, Any] = {}
        self._base, self._preferences = Base(), Preferences()
        self._axes, self._devices = AxisHistory(), dict[str, Device]()
        self._answer: str | None = None
        self._unplugged: dict[str, tuple[Identity, Any]] = {}  # controls on an absent device
        self._profiles, self._wheel_key = profiles, before and before.wheel and before.wheel.key
        if before:
            profile = before.named.profile
            self._base, self._preferences = profile.measured.base, profile.preferences
            for name, control in profile.measured.controls().items():
                if device := before.devices.get(control.device):
                    moved = control.model_copy(update={"device": device.key})
                    self.found[name.removeprefix("buttons.")] = moved
                elif (identity := profile.measured.devices[control.device]) in before.lost:
                    self._unplugged[name.removeprefix("buttons.")] = identity, control
        self._former = dict(self.found)
        self._steps = self._run()

    def update(self, now_s: float, devices: Sequence[Device]) -> None:
        self._devices = {device.key: device for device in devices}
        self._axes.add(now_s, devices)
        next(self._steps, None)

    def answer(self, text: str = "") -> None:
        """Takes what was typed before Enter, which skips a step that can be skipped."""
        self._answer = text

    def raw(self, control: Steering | Pedal) -> float | None:
        device = self._devices.get(control.device)
        return device.axes[control.axis] if device else None

    def is_down(self, control: Button) -> bool:
        device = self._devices.get(control.device)
        return bool(device and control.button in device.held)

    @property
    def measured_axes(self) -> list[str]:
        """Returns the axes that it was asked to measure, and did."""
        asked = (name for name in self.controls if name not in self.skipped)
        return [name for name in asked if isinstance(self.found.get(name), Steering | Pedal)]

    def meter(self, control: str) -> AxisMeter:
        """Returns the meter of an axis that has been found."""
        at = self.found[control]
        return self._devices[at.device].meters[at.axis]

    def _run(self) -> Step[None]:
        todo = list(self.controls)
        for name in [name for name in self.found if _step_for(name) in todo]:
            del self.found[name]
        while True:
            # Whatever was on a device that has gone must be found again.
            lost = [name for name, at in self.found.items() if at.device not in self._devices]
            for name in lost:
                del self.found[name]
            needed = {*todo, *map(_step_for, lost), *(NEEDED_AXES - self.found.keys())}
            todo = [name for name in CONTROLS if name in needed]
            if not todo:
                break
            try:
                yield from self._step(todo[0])
                todo.pop(0)
            except _UnpluggedError:
                self.remarks.append("A device was unplugged. Plug it in again.")
            self.nudge = self.watched = None
        self.result = self._profile()

    def _step(self, name: str) -> Step[None]:
        if name == "steering":
            self.found[name] = yield from self._steering()
            self._forget_another_wheel()
        elif name == LEVER:
            self._take(name, (yield from self._lever()))
        elif name in PEDALS:
            pedal = yield from self._pedal(name)
            self._take(name, {name: pedal} if pedal else {})
        elif name == "force":
            yield from self._force()
        else:
            button = yield from self._button(name)
            self._take(name, {name: button} if button else {})

    def _take(self, step: str, controls: dict[str, Any]) -> None:
        """Takes what a step found. A skipped one keeps what it had, if that is still free."""
        if not controls:
            self.skipped.add(step)
            taken = set(map(_place, self.found.values()))
            controls = {
                name: at
                for name, at in self._former.items()
                if _step_for(name) == step
                and at.device in self._devices
                and _place(at) not in taken
            }
        self.found |= controls

    def _forget_another_wheel(self) -> None:
        """Forgets the former wheel's motor and buttons. Its pedals may serve the new one."""
        device = self._devices[self.found["steering"].device]
        if device.key != self._wheel_key:
            self._former = {
                name: at
                for name, at in self._former.items()
                if not (name in ACTIONS and at.device == self._wheel_key)
            }
            self._base, self._wheel_key = Base(), device.key
            if device.motor == "force" and "force" not in self.controls:
                self.remarks.append("This is another wheel, so redo its force too.")

    def _ask(self, control: str, text: str, hint: str = "", **kind: Any) -> None:
        self.prompt = Prompt(control, text, hint, **kind)
        self.progress = 0.0
        self._answer = None
        self._axes.mark()

    def _wait(self, *keys: str) -> Step[None]:
        yield
        if not self._devices.keys() >= set(keys):
            raise _UnpluggedError

    def _find_moved_axis(
        self, free: Callable[[AxisKey], bool], to_an_end: bool
    ) -> Step[tuple[AxisKey, Hold]]:
        while True:
            yield
            if found := self._moved_axis(free, to_an_end):
                return found

    def _moved_axis(
        self, free: Callable[[AxisKey], bool], to_an_end: bool
    ) -> tuple[AxisKey, Hold] | None:
        """Watches the axis that was moved furthest, and returns it once it is held still."""
        axes = self._axes
        key = max(filter(free, axes.keys()), key=lambda k: abs(axes.movement(k)), default=None)
        self.watched, self.progress = None, 0.0
        if key and (moved := abs(axes.movement(key))) >= LEAST_MOVEMENT:
            # Short of its end, a wheel may only be pausing between two handfuls.
            doubtful = to_an_end and abs(axes.value(key)) < 0.9
            hold_s = _DOUBTFUL_HOLD_S if doubtful else _HOLD_S
            self.watched = key
            self.progress = axes.stillness(key, 0.02 + 0.05 * moved, hold_s)
            if self.progress == 1:
                return key, axes.hold(key, _HOLD_S / 2)
        return None

    def _find_axis_or_button(
        self,
        free: Callable[[AxisKey], bool],
        hold_s: float,
        may_time_out: bool,
        may_take_from: Collection[str] = (),
    ) -> Step[tuple[AxisKey, Hold] | Button | None]:
        """Returns a moved axis, or a free button that is pressed for `hold_s`; None for a skip.

        An axis comes first, since many a handbrake presses a button of its own as it is pulled.
        """
        brake, braked, active_s = self.found["brake"], False, self._axes.now_s
        presses = ButtonPresses(self._devices.values())
        taken = {
            (at.device, at.button)
            for name, at in self.found.items()
            if isinstance(at, Button) and name not in may_take_from
        }
        while self._answer is None:
            yield from self._wait(brake.device)
            now_s, pressed = (
                self._axes.now_s,
                presses.newest(self._devices, taken, self._axes.now_s),
            )
            if found := self._moved_axis(free, to_an_end=False):
                return found
            if self.watched:
                active_s = now_s
            elif pressed:
                (key, button), held_s, active_s = *pressed, now_s
                if held_s >= hold_s:
                    return Button(device=key, button=button)
                self.progress = held_s / hold_s
            travel = brake.travel(self.raw(brake) or 0.0)
            if (braked and travel < 0.1) or (may_time_out and now_s > active_s + _PATIENCE_S):
                break
            braked |= travel > 0.4
        return None

    def _wait_until_still(
        self, key: AxisKey, hold_s: Callable[[float], float], tolerance: float
    ) -> Step[Hold | None]:
        """Waits for a known axis to be still. `hold_s` is 0 for a reading that will not do."""
        while not (self.prompt.can_skip and self._answer is not None):
            yield from self._wait(key[0])
            needed_s = hold_s(self._axes.value(key))
            self.progress = self._axes.stillness(key, tolerance, needed_s) if needed_s else 0.0
            if self.progress == 1:
                return self._axes.hold(key, _HOLD_S * 0.7)
        return None

    def _steering(self) -> Step[Steering]:
        pedals = {(at.device, at.axis) for at in self.found.values() if isinstance(at, Pedal)}
        self._ask("steering", "Turn the wheel all the way LEFT, and hold it", "Or push the stick.")
        key, left = yield from self._find_moved_axis(lambda key: key not in pedals, to_an_end=True)

        def at_right(raw: float) -> float:
            if abs(raw - left.value) < 1.2 * max(abs(left.value), LEAST_MOVEMENT):
                return 0.0
            return _HOLD_S if abs(raw) > 0.9 else _DOUBTFUL_HOLD_S

        self._ask("steering", "Now all the way RIGHT, and hold it")
        right = yield from self._wait_until_still(key, at_right, 0.04)
        assert right
        middle, span = (left.value + right.value) / 2, right.value - left.value
        self._ask("steering", "Set it straight ahead, and let go")
        centre = yield from self._wait_until_still(
            key, lambda raw: 1.0 if abs((raw - middle) / span) < 0.12 else 0.0, 0.02
        )
        assert centre

        ends = {"left": left.value, "centre": centre.value, "right": right.value}
        steering = Steering(device=key[0], axis=key[1], noise=centre.noise, **ends)
        device = self._devices[key[0]]
        rotation_deg = published_rotation_deg(device, steering)
        if self._measures_rotation and not (rotation_deg or device.is_gamepad):
            may_be_stick = device.motor != "force"
            hint = "So that the top of the rim is at three o'clock."
            hint += " On a stick, press Enter." if may_be_stick else ""
            text = "Turn it a QUARTER TURN to the right, and hold it"
            self._ask("steering", text, hint, can_skip=may_be_stick)
            turned = yield from self._wait_until_still(
                key, lambda raw: 1.2 if (raw - centre.value) / span > 0.025 else 0.0, 0.015
            )
            if turned:
                rotation_deg = round(90 * span / (turned.value - centre.value), 1)
            else:
                self.remarks.append("With no quarter turn, it steers as a stick does.")
        return Steering.model_validate(dict(steering) | {"rotation_deg": rotation_deg})

    def _pedal(self, name: str) -> Step[Pedal | Button | None]:
        steering, kind = self.found["steering"], PEDALS[name]
        others = {other: at for other, at in self.found.items() if isinstance(at, Pedal)}

        def free(key: AxisKey) -> bool:
            for other, pedal in others.items():
                if key == (pedal.device, pedal.axis):
                    # Combined pedals pull opposite ways; and one that is not redone may be wrong.
                    travel = pedal.travel(self._axes.value(key))
                    is_wrong = travel > 0.5 and other not in self.controls
                    return not kind.is_optional and (travel < -0.2 or is_wrong)
            return key != (steering.device, steering.axis)

        hint = _LOAD_CELL_HINT if kind.may_be_load_cell else ""
        text = f"{kind.verb} the {name.upper()} all the way, and hold it"
        if kind.is_optional:
            self._ask(name, text, f"Or hold a button for it. {self._optional_hint}", can_skip=True)
            found = yield from self._find_axis_or_button(free, _BUTTON_HOLD_S, self._may_time_out)
            if not isinstance(found, tuple):
                return found
            key, full = found
        else:
            self._ask(name, text, hint)
            key, full = yield from self._find_moved_axis(free, to_an_end=False)
        if self._axes.may_be_backwards(key):
            self._ask(name, "Take your hands and feet off everything")
            from_s = self._axes.now_s + _DOUBTFUL_HOLD_S
            yield from self._wait_until_still(
                key, lambda _: _DOUBTFUL_HOLD_S if self._axes.now_s > from_s else 0.0, 0.06
            )
            self._ask(name, f"{kind.verb} the {name.upper()} again, all the way, and hold it", hint)
            key, full = yield from self._find_moved_axis(free, to_an_end=False)
        for other, pedal in others.items():
            if key == (pedal.device, pedal.axis) and pedal.travel(full.value) > 0:
                del self.found[other]
                then = "which is now unset" if PEDALS[other].is_optional else "so both are redone"
                self.remarks.append(f"That pedal was taken for the {other}, {then}.")
        least = max(0.6 * abs(self._axes.movement(key)), LEAST_MOVEMENT * 0.75)
        self._ask(name, f"Let go of the {name}")
        rest = yield from self._wait_until_still(
            key, lambda raw: _HOLD_S if abs(raw - full.value) > least else 0.0, 0.06
        )
        assert rest
        return Pedal(device=key[0], axis=key[1], rest=rest.value, full=full.value, noise=rest.noise)

    @property
    def _may_time_out(self) -> bool:
        return len(self.controls) > 1

    @property
    def _optional_hint(self) -> str:
        waits = f", or wait {_PATIENCE_S:.0f} s" if self._may_time_out else ""
        return f"If you have none, tap the brake or press Enter{waits}."

    def _lever(self) -> Step[dict[str, Button]]:
        """Finds an H-pattern lever's gates, from first up as far as it goes, and then reverse."""
        gates: dict[str, Button] = {}
        for gate, gear in GATES.items():
            if gear > len(gates) + 1 or not self._has_buttons:
                continue
            text = f"Put the gear LEVER in {'reverse' if gate == REVERSE_GATE else f'gear {gear}'}"
            hint = "If it has no such gear, tap the brake or press Enter."
            if not gates:
                hint = f"An H-pattern lever, from neutral. {self._optional_hint}"
            self._ask(LEVER, text, hint, can_skip=True)
            may_time_out = self._may_time_out and not gates
            found = yield from self._find_axis_or_button(_no_axis, _GATE_HOLD_S, may_time_out)
            if isinstance(found, Button):
                gates[gate] = self.found[gate] = found
            elif not gates:
                break
        return gates

    def _button(self, action: str) -> Step[Button | None]:
        """Finds an action's button. One that is kept for another action must be pressed twice."""
        if not self._has_buttons:
            return None
        purpose, doubted = ACTIONS[action].purpose, None
        kept = [name for name in ACTIONS if name not in self.controls or name in self.skipped]
        self._ask(action, f"Press the button for {purpose}", _SKIP_HINT, can_skip=True)
        while True:
            found = yield from self._find_axis_or_button(_no_axis, 0.0, False, kept)
            if not isinstance(found, Button):
                return None
            owners = [name for name, at in self.found.items() if at == found]
            if not owners or found == doubted:
                break
            text, doubted = f"That button is for {ACTIONS[owners[0]].purpose}", found
            hint = f"Press it again to use it for {purpose} instead, or press another."
            self._ask(action, text, hint, can_skip=True)
        for owner in owners:
            del self.found[owner]
            self.remarks.append(f"There is now no button for {ACTIONS[owner].purpose}.")
        return found

    @property
    def _has_buttons(self) -> bool:
        return any(device.presses for device in self._devices.values())

    def _force(self) -> Step[None]:
        steering = self.found["steering"]
        device = self._devices[steering.device]
        if device.motor != "force" or steering.rotation_deg is None:
            if len(self.controls) == 1:
                self.remarks.append(
                    "It has no motor that turns a wheel, so there is nothing to do."
                )
            return
        known = recognise_bases(list(self._devices.values()), self._profiles)[device]
        known = known.with_peak((yield from self._peak_torque(known, device)))
        key = steering.device, steering.axis
        self._ask(
            "force", "Set the wheel straight, and take your hands off", "It will turn a little."
        )
        yield from self._wait_until_still(
            key, lambda raw: 1.5 if abs(hand_rad(steering, raw)) < 0.8 else 0.0, 0.005
        )

        self._ask("force", "Hands off: finding which way the motor turns")
        assumed_nm = known.base.assumed_peak_nm
        most_nm = min(_NUDGE_MOST_NM, _NUDGE_MOST_LEVEL * assumed_nm)
        started_s = self._axes.now_s
        start_rad = hand_rad(steering, self._axes.value(key))
        turned_rad = 0.0
        while self.progress < 1 and abs(turned_rad) < _NUDGE_SEEN_RAD:
            self.nudge = Nudge(device.key, most_nm * self.progress, most_nm, assumed_nm)
            yield from self._wait(device.key)
            self.progress = min((self._axes.now_s - started_s) / _NUDGE_S, 1.0)
            turned_rad = hand_rad(steering, self._axes.value(key)) - start_rad
        is_reversed = turned_rad < 0
        if abs(turned_rad) < _NUDGE_SEEN_RAD:
            is_reversed = known.base.reversed
            hint = "If it pulls away from the centre as you drive, invert the force."
            self.remarks.append(f"The wheel did not move, so its direction is unchanged. {hint}")
        if not known.peak_nm:
            self.remarks.append("The base's peak is not confirmed, so the force stays faint.")
        self.measured_base = with_value(known, "base.reversed", is_reversed)
        self._base = self.measured_base.base

    def _peak_torque(self, known: KnownBase, device: Device) -> Step[float | None]:
        """Asks for the peak, and offers no figure: even a confirmed base may have been swapped."""
        hint = WITHOUT_ANSWER
        while True:
            self._ask("force", QUESTION, hint, peak_of=known)
            while self._answer is None:
                yield from self._wait(device.key)
            try:
                return parse_peak_nm(self._answer)
            except ValueError:
                hint = f"{BAD_ANSWER} {WITHOUT_ANSWER}"

    def _profile(self) -> Profile:
        found, identities = dict(self.found), {k: Identity.of(d) for k, d in self._devices.items()}
        for name, (identity, control) in self._unplugged.items():
            if _step_for(name) in self.skipped or _step_for(name) not in self.controls:
                found.setdefault(name, control)
                identities[control.device] = identity
        names = sorted(found, key=lambda name: CONTROLS.index(_step_for(name)))
        roles: dict[str, str] = {}
        for name in names:
            role = _ROLES.get(_step_for(name), "pedals" if name in PEDALS else "buttons")
            roles.setdefault(found[name].device, name if role in roles.values() else role)
        controls = {
            name: found[name].model_copy(update={"device": roles[found[name].device]})
            for name in names
        }
        buttons = [name for name in names if isinstance(found[name], Button)]
        measured = Measured(
            system=sys.platform,
            devices={role: identities[key] for key, role in roles.items()},
            buttons={name: controls.pop(name) for name in buttons},
            base=self._base,
            **controls,
        )
        return Profile(measured=measured, preferences=self._preferences)
