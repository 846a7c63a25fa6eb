"""The order of the sound check, which both the window and the audio process follow."""

from audio.spec import CUES, Cue

CUE_S = 1.2
LENGTH_S = 2 * len(CUES) * CUE_S


def check_step(elapsed_s: float) -> tuple[Cue, str]:
    cue, side = divmod(int(elapsed_s / CUE_S), 2)
    return CUES[cue % len(CUES)], ("left", "right")[side]
