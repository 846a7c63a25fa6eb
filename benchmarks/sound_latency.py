"""Prints the median and 99th percentile of the sound's latency, in milliseconds.

A throttle step waits up to a tick, then for the next block to be made, then in our queue until
OpenAL mixes it, and then in the device's buffers, whose delay OpenAL reports.
"""

import random
import sys
import time

import numpy as np

from audio.mixer import Mixer
from audio.player import Player
from audio.spec import AudioSettings, SoundSpec
from rig.live.clock import ask_for_real_time, now_s
from rig.live.speaker import PUMP_S, queued_blocks
from vehicle.units import STEP_S

if __name__ == "__main__":
    mixer = Mixer(SoundSpec(), 18_000, AudioSettings())
    mixer.render()
    player = Player(queued_blocks(ask_for_real_time(15)), sys.exit)
    blocks = []

    def next_block():
        blocks.append([now_s(), np.nan])
        mixer.render()
        return mixer

    player.configure(AudioSettings())
    mixed = 0
    while len(blocks) < 3000:
        player.pump(next_block)
        while mixed < player.output.blocks_played:
            mixed += 1  # the next block begins where that one ended
            blocks[mixed][1] = now_s() + player.output.device_latency_s
        time.sleep(PUMP_S)
    made_s, heard_s = np.transpose(blocks[:mixed])
    steps_s = np.array([random.uniform(made_s[500], made_s[-5]) for _ in range(5000)])
    print(
        *np.percentile(
            1e3 * (heard_s[np.searchsorted(made_s, steps_s + STEP_S)] - steps_s), (50, 99)
        )
    )
