"""Small live values in shared memory. Each has one writer, so none needs a lock."""

from typing import Annotated, Any

import numpy as np

from calibration.actions import BUTTON_ACTIONS
from calibration.device import HAT_DIRECTIONS
from calibration.pedals import DRIVING_KEYS, PEDALS
from rig.live.checkpoint_slot import CheckpointSlot
from rig.live.clock import now_s
from rig.live.run_state import RunState

LATE_BIN_US, LATE_BINS = 5, 4000
PRESSES = (*BUTTON_ACTIONS, *HAT_DIRECTIONS)
_FROZEN_AFTER_S = 0.15


class SharedStatus:
    # Written by the physics
    run_state: int
    epoch_s: float  # when tick 0 would have been due, had there been no pause
    ticked_s: float  # when the newest tick was made
    hand_rad: float
    stick: float
    pedals: Annotated[Any, f"({len(PEDALS)},)f8"]
    clipping: float
    force_nm: float  # while its settings are being tried
    presses: Annotated[Any, f"({len(PRESSES)},)i8"]  # how many of each so far
    held: Annotated[Any, f"({len(BUTTON_ACTIONS)},)?"]  # whether each one's button is down
    late_counts: Annotated[Any, f"({LATE_BINS},)i8"]
    late_max_us: float
    realtime_priority: bool
    ticks_without_priority: int
    checkpoint: CheckpointSlot
    # Written by the window
    keys: Annotated[Any, f"({len(DRIVING_KEYS)},)?"]
    keys_at_s: float
    trackside: bool
    post: Annotated[Any, "(3,)f8"]
    head: Annotated[Any, "(6,)f8"]  # a `HeadPose`
    sound_check_at_s: float
    # Written by the audio
    audio_on: bool
    audio_underruns: int
    audio_losses: int
    audio_queue_s: float
    audio_latency_s: float  # the queue's and the device's
    # Written by the shaker
    shakers_on: bool


def is_ticking(shared: SharedStatus) -> bool:
    return shared.run_state == RunState.RUNNING and now_s() - shared.ticked_s < _FROZEN_AFTER_S


def late_p99_us(shared: SharedStatus) -> float:
    """Returns the 99th percentile of the ticks' lateness, to the top of its bin."""
    total = np.cumsum(np.frombuffer(shared.late_counts, np.int64))
    top = int(np.searchsorted(total, 0.99 * total[-1])) + 1
    return shared.late_max_us if top >= LATE_BINS else min(top * LATE_BIN_US, shared.late_max_us)
