"""The order of the sound check, which both the window and the audio process follow."""

from audio.spec import CUES, Cue

STEP_S = 1.2
LENGTH_S = 2 * len(CUES) * STEP_S


def check_step(elapsed_s: float) -> tuple[Cue, str]:
    cue, side = divmod(int(elapsed_s / STEP_S), 2)
    return CUES[cue % len(CUES)], ("left", "right")[side]
