"""The process that owns the controllers and makes the ticks."""

import contextlib

from calibration.binding import Binding, Choice, Hands
from calibration.desk import Desk, Status
from calibration.steering import Keys, Mixer
from rig.base.records import overlay, zeros
from rig.link.controller import ControlLoop
from rig.link.seat import Seat
from rig.link.spec import Controller
from rig.live.child import Link
from rig.live.clock import ask_for_real_time, now_s, sleep_until
from rig.live.handling import Handling
from rig.live.panel import LATE_BIN_US, LATE_BINS, SIGNALS, Halt
from rig.world.channels import Row
from rig.world.state import Inputs, World, empty_world
from rig.world.tick import advance
from vehicle.units import STEP_S

STALL_S = 0.25
_KEYS_EXPIRE_S = 0.3
_IDLE_PERIOD_S = 0.004
_HOUSEKEEPING_S = 0.008
_PRIORITY = 20


def main(link: Link, wanted: Choice | None, controller: Controller | None) -> None:
    advance(empty_world(), zeros(Inputs, 1), 0, link.tape, True)  # compiles, at ordinary priority
    link.panel.realtime_priority = ask_for_real_time(_PRIORITY)
    with contextlib.ExitStack() as stack:
        loop = controller and stack.enter_context(
            contextlib.closing(ControlLoop(controller, False))
        )
        if loop:
            stack.callback(link.send, "controller_counted", loop.counts)
        Physics(link, stack.enter_context(contextlib.closing(Desk(wanted, link.tell))), loop).run()


class Physics:
    """Its public methods are the messages that it takes."""

    def __init__(self, link: Link, desk: Desk, loop: ControlLoop | None) -> None:
        self._link, self._panel, self._desk, self._loop = link, link.panel, desk, loop
        self._seat: Seat | None = None
        self._rows = overlay(Row, link.tape.rows)
        self._input_array = zeros(Inputs, 1)
        self._inputs = overlay(Inputs, self._input_array)[0]
        self._world = empty_world()
        self._handling: Handling | None = None
        self._mixer: Mixer | None = None
        self._binding: Binding | None = None
        self._status: Status | None = None
        self._row = Row()
        self._tick = self._force_tick = self._impacts = 0
        self._force_s, self._by_hand = 0.0, True

    def run(self) -> None:
        panel, housekeeping_s = self._panel, 0.0
        while True:
            running = panel.halt == Halt.NONE
            due_s = panel.epoch_s + self._tick * STEP_S if running else now_s() + _IDLE_PERIOD_S
            woke_s = sleep_until(due_s)
            if running and woke_s - due_s > STALL_S:
                self._inputs.stalled = True
                self._halt(Halt.STALLED)
            hands = self._read_controls()
            if panel.halt == Halt.NONE:
                self._make_tick(hands, woke_s, (woke_s - due_s) * 1e6)
            if woke_s > housekeeping_s:
                housekeeping_s = woke_s + _HOUSEKEEPING_S
                self._report_status()
                self._link.serve(self)

    def load(self, world: World, handling: Handling, autopilot: bool) -> None:
        self._halt(Halt.READY)
        self._world, self._handling, self._mixer = world, handling, None
        self._input_array[:] = zeros(Inputs, 1)
        self._row = overlay(Row, zeros(Row, 1))[0]
        self._tick = self._force_tick = self._impacts = 0
        self._by_hand = not autopilot
        self._seat = Seat(self._loop, world, autopilot) if self._loop else None
        self._link.send("loaded", *self._link.tape.written.tolist())

    def resume(self) -> None:
        if self._handling and self._panel.halt not in (Halt.NONE, Halt.OVER):
            self._desk.stop_waiting()
            self._panel.epoch_s = now_s() - self._tick * STEP_S
            self._panel.halt = Halt.NONE

    def act(self, action: str) -> None:
        if self._panel.halt != Halt.NONE:
            return
        if action == "pause":
            self._halt(Halt.PAUSED)
        elif action == "reset":
            self._inputs.reset, self._inputs.reverse = True, False
            self._desk.cut_force()
        elif action == "reverse":
            self._inputs.reverse = not self._inputs.reverse
        elif action in ("shift_up", "shift_down"):
            self._inputs.paddle = 1 if action == "shift_up" else -1

    def use(self, choice: Choice) -> None:
        self._desk.use(choice)

    def survey(self, nudge: tuple[str, float] | None) -> None:
        """One answer for each question, so that a frozen window cannot fill the pipe."""
        if self._panel.halt != Halt.NONE:
            self._desk.nudge(nudge)
        self._link.send("surveyed", self._desk.hub.devices, self._desk.binding)

    def _halt(self, reason: Halt) -> None:
        self._desk.cut_force()
        self._panel.halt = reason

    def _read_controls(self) -> Hands:
        hands, panel = self._desk.poll(), self._panel
        panel.hand_rad, panel.stick, panel.throttle, panel.brake = hands
        if self._desk.binding is not self._binding:
            self._binding, self._mixer = self._desk.binding, None
        for action in self._binding.pressed() if self._binding else ():
            self.act(action)
            if action in SIGNALS:
                panel.signals[SIGNALS.index(action)] += 1
        return hands

    def _make_tick(self, hands: Hands, woke_s: float, late_us: float) -> None:
        panel, inputs, tape, handling = self._panel, self._inputs, self._link.tape, self._handling
        assert handling
        profile = self._binding.choice.profile if self._binding else None
        mixer = self._mixer = self._mixer or Mixer(handling.rack, profile)
        keys = Keys(*panel.keys) if woke_s - panel.keys_at_s < _KEYS_EXPIRE_S else Keys()
        controls = mixer.mix(hands, keys, self._row.vx_mps, self._row.slip_angle_rear_rad, STEP_S)
        inputs.steer_rad, inputs.throttle, inputs.brake = controls
        inputs.audio_on, inputs.late_us = panel.audio_on, late_us
        inputs.audio_faults = panel.audio_underruns + panel.audio_losses
        if self._seat:
            self._seat.before_tick(self._tick, inputs)
        if not advance(self._world, self._input_array, 1, tape, True):
            self._halt(Halt.OVER)
            return
        inputs.paddle, inputs.reset, inputs.stalled = 0, False, False
        self._row = self._rows[(int(tape.written[0]) - 1) % len(self._rows)]
        if self._seat:
            self._seat.after_tick(self._row)
        self._tick, panel.ticked_s = self._tick + 1, woke_s
        panel.late_counts[min(int(max(late_us, 0) / LATE_BIN_US), LATE_BINS - 1)] += 1
        panel.late_max_us = max(panel.late_max_us, late_us)
        if self._by_hand and self._desk.awaited:  # that tick recorded the released pedals
            inputs.stalled = True
            self._halt(Halt.UNPLUGGED)
        elif self._by_hand:
            self._push_force(handling, hands, mixer.ratio, late_us)

    def _push_force(self, handling: Handling, hands: Hands, ratio: float, late_us: float) -> None:
        """Ticks that are catching up send nothing, or their bunching would flood the motor."""
        period_s, elapsed_s = self._desk.force_period_s, (self._tick - self._force_tick) * STEP_S
        if elapsed_s < period_s - 1e-9 or (late_us > 1000 and now_s() - self._force_s < period_s):
            return
        row = self._row
        self._force_tick = self._tick
        self._force_s = now_s()
        feel = handling.feel(row, hands.hand_rad, ratio, row.impacts != self._impacts)
        self._impacts = row.impacts
        self._inputs.force_nm = self._desk.push_force(feel, min(elapsed_s, 2 * period_s))
        self._panel.clipping = self._desk.law.clipping if self._desk.law else 0.0

    def _report_status(self) -> None:
        status = self._desk.status()
        if status != self._status:
            self._status = status
            self._link.send("status_changed", status)
