"""The process that turns the newest row into sound."""

import contextlib
import time
from collections.abc import Callable
from typing import assert_never

import numpy as np

from audio import ceiling, sampler
from audio.dsp import BLOCK_S
from audio.output import NoSoundError, device_names
from audio.player import Player, Sound
from audio.spec import AudioSettings, SoundSpec
from audio.treatment import TreatedSound
from rig.base.records import zeros
from rig.live.clock import now_s
from rig.live.messages import (
    AudioDevicesListed,
    ConfigureAudio,
    ListAudioDevices,
    LoadSound,
    PlayExcerpt,
    SoundOpened,
    Started,
    StartSpeaker,
    ToSpeaker,
    TreatSound,
)
from rig.live.parent_link import ParentLink
from rig.live.priority import Priority
from rig.live.shared_status import is_ticking
from rig.sound.check import SoundCheck
from rig.sound.excerpt import Excerpt
from rig.sound.schedule import LENGTH_S
from rig.sound.soundscape import Soundscape
from rig.world.ring_buffer import copy_range, newest_field
from track.scenery.solids import Solid

_PRIORITY = 15
PUMP_S = 0.0015
_STUDY_SPARE_BLOCKS = 2  # a queue that may not grow needs more in hand
_STALE_S = 0.1  # a sound that is later than this comes in part way
_STAND_IN_REDLINE_RPM = 18_000.0  # until a car is loaded


def queued_blocks(real_time: bool) -> int:
    """Returns the queue's length. Without priority, a short one would run dry in a busy frame."""
    return 3 if real_time else 5


def main(link: ParentLink[ToSpeaker], start: StartSpeaker) -> None:
    speaker = Speaker(link, start.settings)
    speaker.next_block()  # compiles, at ordinary priority
    ceiling.compile_now()
    sampler.compile_now()
    priority = Priority(_PRIORITY)
    player = Player(queued_blocks(priority.check()), link.notify)
    player.on_opening = priority.share
    speaker.next_block_stands_for_s = player.next_block_stands_for_s
    link.send(Started(start.NAME))
    reported = False
    with contextlib.closing(player):
        while True:
            for message in link.receive():
                speaker.handle(message)
            priority.check()
            player.configure(speaker.settings)
            player.queue.hold(_STUDY_SPARE_BLOCKS if speaker.treated else None)
            for _ in range(8):
                player.pump(speaker.next_block)
                link.shared.audio_on = speaker.settings.on and player.output is not None
                time.sleep(PUMP_S if player.output else 0.01)
            if player.output and not reported:
                link.send(SoundOpened(player.output.version))
                reported = True
            link.shared.audio_underruns, link.shared.audio_losses = player.underruns, player.losses
            link.shared.audio_queue_s = player.queue.blocks * BLOCK_S
            link.shared.audio_latency_s = player.latency_s


class Speaker:
    def __init__(self, link: ParentLink[ToSpeaker], settings: AudioSettings) -> None:
        self._link, self.settings = link, settings
        self._check: SoundCheck | None = None
        self.treated: TreatedSound | None = None
        self._excerpt: PlayExcerpt | None = None
        self._excerpt_at = 0
        self.next_block_stands_for_s: Callable[[], float] = now_s
        self._load(LoadSound(SoundSpec(), _STAND_IN_REDLINE_RPM, zeros(Solid, 0), 1, 0))

    def handle(self, message: ToSpeaker) -> None:
        match message:
            case LoadSound():
                self._load(message)
            case ConfigureAudio(settings):
                self.settings = settings
                self._soundscape.mixer.configure(settings)
            case TreatSound(treatment):
                self.treated = TreatedSound(treatment) if treatment else None
            case PlayExcerpt():
                self._excerpt, self._excerpt_at = message if len(message.rows) else None, 0
                self._soundscape.files.forget()
            case ListAudioDevices():
                with contextlib.suppress(NoSoundError):
                    self._link.send(AudioDevicesListed(device_names()))
            case _:
                assert_never(message)

    def _load(self, run: LoadSound) -> None:
        self._run, self._noted = run, run.first_row
        self._soundscape = Soundscape(
            run.sound, run.redline_rpm, run.solids, self.settings, run.rival_engines
        )

    def next_block(self) -> Sound:
        ring, shared, time_s = self._link.ring, self._link.shared, now_s()
        if shared.sound_check_at_s and time_s - shared.sound_check_at_s < LENGTH_S:
            self._check = self._check or SoundCheck(
                self._run.sound, self._run.redline_rpm, self.settings
            )
            return self._check.render(time_s - shared.sound_check_at_s)
        self._check = None
        if self._excerpt and self.treated:
            return self._next_of(self._excerpt, self.treated)
        written = int(ring.written[0])
        audible = is_ticking(shared) and self.settings.on and written > self._run.first_row
        newest = (written - 1) % len(ring.rows)
        post = tuple(shared.post) if shared.trackside else None
        field = newest_field(ring, self._run.cars)
        if self._soundscape.files:
            self._note_ticks(written)
        row = ring.rows[newest : newest + 1]
        head_yaw_rad = None if self.settings.headphones else 0.0  # loudspeakers stay where they are
        mixer = self._soundscape.render(row, field, post, audible, head_yaw_rad)
        return self.treated.take(mixer, audible) if self.treated else mixer

    def _note_ticks(self, written: int) -> None:
        """Times users' sounds so that each is heard just the stated latency after its tick."""
        ring = self._link.ring
        rows = copy_range(ring.rows, max(self._noted, written - len(ring.rows) // 2), written)
        self._noted = max(self._noted, written)
        due_s = rows["clock_s"] - min(self.next_block_stands_for_s(), now_s())
        self._soundscape.files.note(rows, np.where(due_s < -_STALE_S, due_s, due_s.clip(0)))

    def _next_of(self, played: PlayExcerpt, treated: TreatedSound) -> Sound:
        excerpt = Excerpt(played.rows, played.field, played.files_from_s)
        mixer = excerpt.render(self._soundscape, self._excerpt_at)
        self._excerpt_at += 1
        return treated.take(mixer, bearing_rad=played.bearing_rad)
