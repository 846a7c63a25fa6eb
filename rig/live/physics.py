"""The process that owns the controllers and makes the ticks."""

import contextlib
from collections.abc import Iterator
from itertools import compress
from typing import assert_never

from calibration.actions import BUTTON_ACTIONS
from calibration.binding import Binding, DriverInput
from calibration.controllers import Controllers, Status
from calibration.force import trial_corner
from calibration.input_blender import InputBlender
from calibration.pedals import DRIVING_KEYS
from rig.base.jit import clamp
from rig.base.records import overlay, zeros
from rig.link.adapter import ControllerAdapter
from rig.link.controller import ControlLoop
from rig.link.spec import Controller
from rig.live import messages
from rig.live.checkpoint_slot import CHECKPOINT_TICKS, post
from rig.live.clock import now_s, sleep_until
from rig.live.gear_controls import GearControls
from rig.live.messages import ToPhysics
from rig.live.parent_link import ParentLink
from rig.live.priority import Priority
from rig.live.run_state import RunEvent, RunState, state_after
from rig.live.shared_status import LATE_BIN_US, LATE_BINS, PRESSES
from rig.live.steering_feel import SteeringFeel
from rig.simulation.tick import advance
from rig.study.session.director import Director
from rig.world.channels import Row
from rig.world.checkpoint import Checkpoints
from rig.world.pit_state import PitButton
from rig.world.recorded_inputs import inputs_of
from rig.world.state import Inputs, empty_world
from vehicle.units import STEP_S

STALL_S = 0.25
_KEYS_EXPIRE_S = 0.3
_FROZEN_WINDOW_S = 2.0
_TRIAL_EXPIRES_S = 0.3
_IDLE_PERIOD_S = 0.004
_HOUSEKEEPING_S = 0.008
_PRIORITY = 20
_BIAS_STEP, _LEVEL_STEP = 0.01, 0.1
_SHIFTS = {"shift_up": 1, "shift_down": -1, "lever_up": 1, "lever_down": -1}
_PIT_BUTTONS = {f"pit_{button.name.lower()}": button.value for button in PitButton}
_DRS_TICKS = 1000  # a press just before the zone still counts


def main(link: ParentLink[ToPhysics], start: messages.StartPhysics) -> None:
    advance(empty_world(), zeros(Inputs, 1), 0, link.ring, True)  # compiles, at ordinary priority
    priority = Priority(_PRIORITY)
    with contextlib.ExitStack() as stack:
        loop = None
        if start.controller:
            with priority.long_job():
                loop = stack.enter_context(_control_loop(link, start.controller))
        with priority.long_job():
            controllers = Controllers(start.profile, link.notify)
            stack.callback(controllers.close)
        Physics(link, controllers, loop, priority).run()


@contextlib.contextmanager
def _control_loop(link: ParentLink[ToPhysics], spec: Controller) -> Iterator[ControlLoop]:
    with contextlib.closing(ControlLoop(spec, False, notify=link.notify)) as loop:
        try:
            yield loop
        finally:
            link.send(messages.ControllerCounted(loop.summary()))


class Physics:
    def __init__(
        self,
        link: ParentLink[ToPhysics],
        controllers: Controllers,
        loop: ControlLoop | None,
        priority: Priority,
    ) -> None:
        self._link, self._shared = link, link.shared
        self._controllers, self._loop, self._priority = controllers, loop, priority
        self._adapter: ControllerAdapter | None = None
        self._director: Director | None = None
        self._checkpoints: Checkpoints | None = None
        self._force_share, self._shows_revs = 1.0, True
        self._rows = overlay(Row, link.ring.rows)
        self._input_array = zeros(Inputs, 1)
        self._inputs = overlay(Inputs, self._input_array)[0]
        self._world = empty_world()
        self._steering_feel: SteeringFeel | None = None
        self._blender: InputBlender | None = None
        self._gears = GearControls(False, False)
        self._binding: Binding | None = None
        self._status: Status | None = None
        self._row = Row()
        self._tick = self._force_tick = self._impacts = self._drs_until_tick = 0
        self._force_s, self._trial_until_s, self._by_hand = 0.0, 0.0, True

    def run(self) -> None:
        shared, housekeeping_s = self._shared, 0.0
        while True:
            running = shared.run_state == RunState.RUNNING
            due_s = shared.epoch_s + self._tick * STEP_S if running else now_s() + _IDLE_PERIOD_S
            woke_s = sleep_until(due_s)
            if running and woke_s - due_s > STALL_S:
                self._inputs.stalled = True
                self._change_state(RunEvent.STALL)
            driver_input = self._read_controls()
            if shared.run_state == RunState.RUNNING:
                self._make_tick(driver_input, woke_s, (woke_s - due_s) * 1e6)
            elif self._trial_until_s:
                self._try_force(driver_input.hand_rad, woke_s)
            if woke_s > housekeeping_s:
                housekeeping_s = woke_s + _HOUSEKEEPING_S
                shared.realtime_priority = self._priority.check()
                self._report_status()
                for message in self._link.receive():
                    self._handle(message)

    def _handle(self, message: ToPhysics) -> None:
        match message:
            case messages.LoadWorld():
                self._load(message)
            case messages.DirectStudy(events, force_share, shows_revs):
                self._director = Director(events) if events.events or events.task else None
                self._force_share, self._shows_revs = force_share, shows_revs
            case messages.Resume():
                self._change_state(RunEvent.RESUME)
            case messages.Act(action):
                self._act(action)
            case messages.UseProfile(named):
                self._controllers.use(named)
            case messages.RereadBases():
                self._controllers.reread_bases()
            case messages.ReadDevices():
                self._read_devices(message)
            case _:
                assert_never(message)

    def _read_devices(self, request: messages.ReadDevices) -> None:
        controllers = self._controllers
        self._trial_until_s = now_s() + _TRIAL_EXPIRES_S if request.tries_force else 0.0
        if self._shared.run_state != RunState.RUNNING and not request.tries_force:
            if request.nudge:
                controllers.feedback.nudge(request.nudge)
            else:
                controllers.feedback.cut()
        self._link.send(messages.DevicesRead(controllers.registry.devices, controllers.binding))

    def _try_force(self, hand_rad: float, woke_s: float) -> None:
        """Plays the test force, which ends by itself unless the window keeps asking."""
        feedback = self._controllers.feedback
        if woke_s < self._trial_until_s:
            elapsed_s, self._force_s = min(woke_s - self._force_s, 0.02), woke_s
            self._shared.force_nm = feedback.push(trial_corner(hand_rad), elapsed_s)
        else:
            feedback.cut()
            self._trial_until_s = self._shared.force_nm = 0.0

    def _change_state(self, event: RunEvent) -> None:
        before = RunState(self._shared.run_state)
        after = state_after(before, event)
        if after != RunState.RUNNING:
            self._controllers.feedback.cut()
        elif before != RunState.RUNNING:
            self._controllers.reread_bases()
            self._controllers.stop_waiting()
            self._inputs.resumed = bool(self._world.rules[0].tick > 0)
            self._shared.epoch_s = now_s() - self._tick * STEP_S
        self._shared.run_state = after

    def _load(self, run: messages.LoadWorld) -> None:
        world, steering_feel, autopilot = run.world, run.steering_feel, run.autopilot
        self._change_state(RunEvent.LOAD)
        with self._priority.long_job():  # it loads this kind of car's tick
            advance(world, self._input_array, 0, self._link.ring, True)
            self._adapter = ControllerAdapter(self._loop, world, autopilot) if self._loop else None
            self._checkpoints = Checkpoints(world) if run.is_saved else None
        self._world, self._steering_feel, self._blender = world, steering_feel, None
        manual = world.models[0].manual
        self._gears = GearControls(bool(manual.top_gear), bool(manual.auto_clutch))
        last_row = zeros(Row, 1) if run.last_row is None else run.last_row
        self._input_array[:] = inputs_of(last_row)  # a resumed race keeps its brake bias, and so on
        self._release_presses()
        self._row = overlay(Row, last_row)[0]
        self._tick = self._force_tick = self._drs_until_tick = 0
        self._impacts = self._row.impacts
        self._by_hand, self._director, self._force_share = not autopilot, None, 1.0
        self._shows_revs = True
        self._link.send(messages.Loaded(*self._link.ring.written.tolist()))

    def _act(self, action: str) -> None:
        if self._shared.run_state != RunState.RUNNING:
            return
        if action == "pause":
            self._change_state(RunEvent.PAUSE)
        elif action == "reset":
            self._inputs.reset, self._inputs.reverse = True, False
            self._controllers.feedback.cut()
        elif action == "reverse":
            self._inputs.reverse = not self._inputs.reverse
        elif action in _SHIFTS:
            self._inputs.paddle, model = _SHIFTS[action], self._world.models[0]
            if self._director and not (model.gearbox.paddles or model.manual.top_gear):
                self._inputs.response = True
        elif action in _PIT_BUTTONS:
            self._inputs.pit_buttons |= _PIT_BUTTONS[action]
        elif action == "starter":
            self._gears.press_starter(self._tick)
        elif action == "respond":
            self._inputs.response = True
        elif action == "drs":
            self._drs_until_tick = self._tick + _DRS_TICKS
        elif action in ("bias_forwards", "bias_backwards"):
            brakes = self._world.models[0].brakes
            bias = brakes.front_torque_nm / (brakes.front_torque_nm + brakes.rear_torque_nm + 1e-9)
            step = _BIAS_STEP if action == "bias_forwards" else -_BIAS_STEP
            self._inputs.brake_bias_shift = clamp(
                self._inputs.brake_bias_shift + step, -bias, 1 - bias
            )
        elif action in ("traction_more", "traction_less"):
            level = self._world.models[0].aids.traction_control
            shift = self._inputs.traction_control_shift + (
                _LEVEL_STEP if action == "traction_more" else -_LEVEL_STEP
            )
            self._inputs.traction_control_shift = clamp(round(shift, 6), -level, 1 - level)

    def _read_controls(self) -> DriverInput:
        driver_input, shared = self._controllers.poll(), self._shared
        shared.hand_rad, shared.stick = driver_input.hand_rad, driver_input.stick
        shared.pedals[:] = list(driver_input.pedals.values())
        if self._controllers.binding is not self._binding:
            self._binding, self._blender = self._controllers.binding, None
        for action in self._binding.pressed() if self._binding else ():
            self._act("pit_tyres" if self._chooses_tyres(action) else action)
            shared.presses[PRESSES.index(action)] += 1
        return driver_input

    def _chooses_tyres(self, action: str) -> bool:
        """Says whether it is the up paddle on the way to the box, with no button for tyres."""
        if not (action == "shift_up" and self._binding and self._tick):
            return False
        buttons = self._binding.named.profile.measured.buttons
        return self._row.pit_box_m > 0 and "pit_tyres" not in buttons

    def _make_tick(self, driver_input: DriverInput, woke_s: float, late_us: float) -> None:
        shared, inputs, ring = self._shared, self._inputs, self._link.ring
        steering_feel = self._steering_feel
        assert steering_feel
        inputs.clock_s = now_s()  # the controls have just been read
        profile = self._binding.named.profile if self._binding else None
        blender = self._blender = self._blender or InputBlender(steering_feel.rack, profile)
        is_fresh = woke_s - shared.keys_at_s < _KEYS_EXPIRE_S
        keys = set(compress(DRIVING_KEYS, shared.keys)) if is_fresh else ()
        inputs.steer_rad, pedals = blender.mix(
            driver_input, keys, self._row.vx_mps, self._row.slip_angle_rear_rad, STEP_S
        )
        for name, share in pedals.items():
            setattr(inputs, name, share)
        self._gears.apply(inputs, driver_input.gear_lever, self._row.vx_mps, self._tick)
        inputs.drs_button = self._tick < self._drs_until_tick
        inputs.audio_on, inputs.late_us = shared.audio_on, late_us
        inputs.head_x_m, inputs.head_y_m, inputs.head_z_m = shared.head[:3]
        inputs.head_yaw_rad, inputs.head_pitch_rad, inputs.head_roll_rad = shared.head[3:]
        inputs.audio_faults = shared.audio_underruns + shared.audio_losses
        if self._director:
            self._director.before_tick(self._tick, self._row, inputs)
        given = self._input_array
        if self._adapter:
            given = self._adapter.before_tick(self._tick, given)
        if not advance(self._world, given, 1, ring, True):
            if self._checkpoints:
                shared.checkpoint.finished_row = int(ring.written[0])
            self._change_state(RunEvent.FINISH)
            return
        self._release_presses()
        self._row = self._rows[(int(ring.written[0]) - 1) % len(self._rows)]
        if self._adapter:
            self._adapter.after_tick(self._row)
        self._tick, shared.ticked_s = self._tick + 1, woke_s
        if self._checkpoints and self._tick % CHECKPOINT_TICKS == 0:
            post(shared.checkpoint, int(ring.written[0]), self._checkpoints.make())
        shared.late_counts[min(int(max(late_us, 0) / LATE_BIN_US), LATE_BINS - 1)] += 1
        shared.ticks_without_priority += not shared.realtime_priority
        shared.late_max_us = max(shared.late_max_us, late_us)
        if self._director and self._director.is_over:
            self._change_state(RunEvent.FINISH)
        elif self._director and self._director.is_asking:
            self._change_state(RunEvent.PAUSE)
        elif self._by_hand and self._controllers.awaited:  # that tick recorded the released pedals
            inputs.stalled = True
            self._change_state(RunEvent.UNPLUG)
        elif self._must_be_limp(woke_s):
            self._controllers.feedback.cut()
            inputs.force_nm = 0.0
        elif self._by_hand:
            if self._shows_revs:
                self._controllers.feedback.show_revs(steering_feel.revs(self._row))
            if self._force_share:
                self._push_force(steering_feel, driver_input, blender.ratio, late_us)

    def _must_be_limp(self, woke_s: float) -> bool:
        """Says whether the rim is free of the car, the car is on its jacks or the window hangs."""
        is_unseen = 0 < self._shared.keys_at_s < woke_s - _FROZEN_WINDOW_S
        return bool(self._inputs.autopilot or self._row.pit_service_s > 0 or is_unseen)

    def _release_presses(self) -> None:
        """Clears the inputs that last for one tick."""
        inputs = self._inputs
        inputs.paddle, inputs.reset, inputs.stalled = 0, False, False
        inputs.resumed = inputs.response = False
        inputs.pit_buttons = 0

    def _push_force(
        self, steering_feel: SteeringFeel, driver_input: DriverInput, ratio: float, late_us: float
    ) -> None:
        """Sends the wheel its force, but not while catching up: the rim has not moved then."""
        period_s = self._controllers.feedback.period_s
        elapsed_s = (self._tick - self._force_tick) * STEP_S
        if elapsed_s < period_s - 1e-9 or (late_us > 1000 and now_s() - self._force_s < period_s):
            return
        row = self._row
        self._force_tick = self._tick
        self._force_s = now_s()
        feel = steering_feel.feel(row, driver_input.hand_rad, ratio, row.impacts != self._impacts)
        self._impacts = row.impacts
        step_s, share = min(elapsed_s, 2 * period_s), self._force_share
        self._inputs.force_nm = self._controllers.feedback.push(feel, step_s, share)
        self._shared.clipping = self._controllers.feedback.clipping

    def _report_status(self) -> None:
        held = self._binding.held() if self._binding else ()
        self._shared.held[:] = [action in held for action in BUTTON_ACTIONS]
        status = self._controllers.status()
        if status != self._status:
            self._status = status
            self._link.send(messages.StatusChanged(status))
