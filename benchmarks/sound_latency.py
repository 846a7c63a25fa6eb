"""Prints the median and 99th percentile of the sound's latency, in milliseconds.

A throttle step waits up to a tick, then for the next block to be made, then in our queue until
OpenAL mixes it, and then in the device's buffers, whose delay OpenAL reports. With `shakers` it is
a kerb that waits, and the time that it takes to reach a third of its strength is added.
"""

import random
import sys
import time

import numpy as np

from audio.dsp import RATE_HZ
from audio.mixer import Mixer
from audio.player import Player
from audio.spec import AudioSettings, SoundSpec
from rig.base.records import zeros
from rig.live import shaker
from rig.live.clock import ask_for_real_time, now_s
from rig.live.priority import Priority
from rig.live.speaker import PUMP_S, queued_blocks
from rig.sound.shakers import Shakers
from rig.world.channels import Row
from track.surfaces import ASPHALT, KERB
from vehicle.units import STEP_S


def sound():
    mixer = Mixer(SoundSpec(), 18_000, AudioSettings())

    def render():
        mixer.render()
        return mixer

    render()
    player = Player(queued_blocks(ask_for_real_time(15)), sys.exit)
    player.configure(AudioSettings())
    return player, render, PUMP_S, 0.0


def shakers():
    settings, shakers, row = AudioSettings(shakers={"on": True}), Shakers(), zeros(Row, 1)[0]
    shakers.mixer.configure(settings.shakers)
    row.vx_mps, rises_s = 30, []
    for _ in range(50):
        for _ in range(random.randrange(60, 80)):
            shakers.render(row)
        row.surface_front_left = KERB
        felt = np.abs(np.concatenate([shakers.render(row).samples[0].copy() for _ in range(12)]))
        rises_s.append(np.argmax(felt > felt.max() / 3) / RATE_HZ)
        row.surface_front_left = ASPHALT
    player = shaker.shaker_player(shakers, sys.exit, Priority(shaker.PRIORITY).check())
    player.configure(settings)
    return player, lambda: shakers.render(row), shaker.PUMP_S, np.median(rises_s)


if __name__ == "__main__":
    player, render, pump_s, rise_s = shakers() if "shakers" in sys.argv else sound()
    blocks = []

    def next_block():
        blocks.append([now_s(), np.nan])
        return render()

    mixed = 0
    while len(blocks) < 3000:
        player.pump(next_block)
        while mixed < player.output.blocks_played:
            mixed += 1  # the next block begins where that one ended
            blocks[mixed][1] = now_s() + player.output.device_latency_s + rise_s
        time.sleep(pump_s)
    made_s, heard_s = np.transpose(blocks[:mixed])
    steps_s = np.array([random.uniform(made_s[500], made_s[-5]) for _ in range(5000)])
    print(
        *np.percentile(
            1e3 * (heard_s[np.searchsorted(made_s, steps_s + STEP_S)] - steps_s), (50, 99)
        )
    )
