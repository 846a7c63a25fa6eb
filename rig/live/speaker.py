"""The process that turns the newest row into sound."""

import contextlib
import time

from audio.mixer import Mixer
from audio.output import NoSoundError, device_names
from audio.player import Player
from audio.spec import AudioSettings, SoundSpec
from rig.base.records import Records, zeros
from rig.live.child import ParentLink
from rig.live.clock import ask_for_real_time, now_s
from rig.live.shared_status import is_ticking
from rig.sound.check import SoundCheck
from rig.sound.schedule import LENGTH_S
from rig.sound.soundscape import Soundscape
from rig.world.ring_buffer import newest_field
from track.scenery.solids import Solid

_PRIORITY = 15
PUMP_S = 0.0015


def queued_blocks(real_time: bool) -> int:
    """Without priority a short queue would run dry whenever the picture is busy."""
    return 3 if real_time else 5


def main(link: ParentLink, settings: AudioSettings) -> None:
    speaker = Speaker(link, settings)
    speaker.next_block()  # compiles, at ordinary priority
    player = Player(queued_blocks(ask_for_real_time(_PRIORITY)), link.notify)
    link.send("started", "speaker")
    with contextlib.closing(player):
        while True:
            link.serve(speaker)
            player.configure(speaker.settings)
            for _ in range(8):
                player.pump(speaker.next_block)
                time.sleep(PUMP_S if player.output else 0.01)
            link.shared.audio_on = speaker.settings.on and player.output is not None
            link.shared.audio_underruns, link.shared.audio_losses = player.underruns, player.losses


class Speaker:
    def __init__(self, link: ParentLink, settings: AudioSettings) -> None:
        self._link, self.settings = link, settings
        self._check: SoundCheck | None = None
        self.load(SoundSpec(), 1.0, zeros(Solid, 0), 1, 0)

    def load(
        self,
        sound: SoundSpec,
        redline_rpm: float,
        solids: Records[Solid],
        cars: int,
        first_row: int,
    ) -> None:
        self._engine, self._cars, self._first_row = (sound, redline_rpm), cars, first_row
        self._soundscape = Soundscape(sound, redline_rpm, solids, self.settings)

    def configure(self, settings: AudioSettings) -> None:
        self.settings = settings
        self._soundscape.mixer.configure(settings)

    def list_devices(self) -> None:
        with contextlib.suppress(NoSoundError):
            self._link.send("audio_devices_listed", device_names())

    def next_block(self) -> Mixer:
        ring, shared, time_s = self._link.ring, self._link.shared, now_s()
        if shared.sound_check_at_s and time_s - shared.sound_check_at_s < LENGTH_S:
            self._check = self._check or SoundCheck(*self._engine, self.settings)
            return self._check.render(time_s - shared.sound_check_at_s)
        self._check = None
        written = int(ring.written[0])
        audible = is_ticking(shared) and self.settings.on and written > self._first_row
        newest = (written - 1) % len(ring.rows)
        post = tuple(shared.post) if shared.trackside else None
        field = newest_field(ring, self._cars)
        return self._soundscape.render(ring.rows[newest : newest + 1], field, post, audible)
