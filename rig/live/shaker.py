"""The process that turns the newest row into vibration, apart from the sound and its device."""

import contextlib
import time
from collections.abc import Callable
from typing import assert_never

from audio.dsp import BLOCK_S
from audio.player import ShakerPlayer, Sound
from audio.shakers import FADE_S
from rig.base.records import overlay
from rig.live.clock import now_s
from rig.live.messages import (
    ConfigureAudio,
    LoadShakers,
    Started,
    StartShaker,
    TestShakers,
    ToShaker,
)
from rig.live.parent_link import ParentLink
from rig.live.priority import Priority
from rig.live.shared_status import is_ticking
from rig.sound.shakers import Shakers
from rig.world.channels import Row

PRIORITY = 14
PUMP_S = 0.001


def shaker_player(shakers: Shakers, notify: Callable[[str], None], real_time: bool) -> ShakerPlayer:
    """Returns a player whose queue is shorter than the sound's.

    It never grows, since a late kerb misleads where a gap is hardly felt.
    """
    player = ShakerPlayer(2 if real_time else 3, notify, shakers.mixer)
    player.queue.hold(0)
    return player


def main(link: ParentLink[ToShaker], start: StartShaker) -> None:
    shakers, rows, shared = Shakers(), overlay(Row, link.ring.rows), link.shared
    is_ending = False

    def next_block() -> Sound:
        newest = rows[(int(link.ring.written[0]) - 1) % len(rows)]
        return shakers.render(newest, is_ticking(shared) and not is_ending)

    def play(seconds: float) -> None:
        until_s = now_s() + seconds
        while now_s() < until_s:
            player.pump(next_block)
            shared.shakers_on = player.output is not None
            time.sleep(PUMP_S if player.output else 0.01)

    next_block()  # compiles, at ordinary priority
    priority = Priority(PRIORITY)
    with contextlib.closing(shaker_player(shakers, link.notify, priority.check())) as player:
        player.on_opening = priority.share
        player.configure(start.settings)
        link.send(Started(start.NAME))
        try:
            while True:
                for message in link.receive():
                    match message:
                        case ConfigureAudio(settings):
                            player.configure(settings)
                        case LoadShakers(sound, redline_rpm, wheel_radius_m):
                            shakers.load(sound, redline_rpm, wheel_radius_m)
                        case TestShakers(signals):
                            shakers.test(signals)
                        case _:
                            assert_never(message)
                priority.check()
                play(2 * BLOCK_S)
        except SystemExit:
            is_ending = True
            play(FADE_S + player.latency_s)
            raise
