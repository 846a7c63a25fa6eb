"""The sound check: each cue alone, from the left and then from the right."""

import math

import numpy as np

from audio.file_voices import FileVoices
from audio.heard import METAL
from audio.mixer import Mixer
from audio.spec import AudioSettings, Cues, CueSettings, SoundSpec
from rig.base.records import zeros
from rig.sound.schedule import CUE_S, check_step
from rig.world.channels import Row


class SoundCheck:
    def __init__(self, sound: SoundSpec, redline_rpm: float, settings: AudioSettings) -> None:
        self._mixer = Mixer(sound, redline_rpm, settings)
        self._engines = FileVoices(self._mixer, [[one for one in sound.files if one.is_engine]])
        self._rows, self._settings = zeros(Row, 2), settings
        self._engines.note(self._rows, np.zeros(2))
        self._redline_rpm, self._cue = redline_rpm, ""

    def render(self, elapsed_s: float) -> Mixer:
        mixer, (cue, side) = self._mixer, check_step(elapsed_s)
        if cue != self._cue:
            alone = {
                name: CueSettings(on=name == cue, level=own.level)
                for name, own in self._settings.cues
            }
            mixer.configure(self._settings.model_copy(update={"cues": Cues(**alone)}))
            self._cue = cue
        steps, share = divmod(elapsed_s / CUE_S, 1)
        swell = math.sin(math.pi * share)
        listener, car, rival = mixer.listener[0], mixer.cars[0], mixer.cars[1]
        listener.aboard, listener.cars, listener.audible = True, 2, share < 0.85
        listener.passing_left = swell**2
        car.east_mps, car.throttle, car.rpm = 70, 1, self._redline_rpm * (0.5 + 0.4 * share)
        car.front.combined_slip, car.front.ridges = 2.5 * share, 1.0
        car.rain = car.front.wetness = car.rear.wetness = 0.8 * swell * (cue == "rain")
        car.impacts = int(steps) + (share > 0.1)
        car.impact_mps = 12
        car.impact_material = METAL
        rival.x_m, rival.y_m, rival.east_mps = 60 * (share - 0.4), 4, 70 + 60 / CUE_S
        rival.throttle, rival.rpm = 1, 0.9 * self._redline_rpm
        for row, heard in zip(self._rows, (car, rival)):
            row.engine_rpm, row.throttle, row.vx_mps = heard.rpm, heard.throttle, heard.east_mps
        self._engines.render(self._rows[0], self._rows)
        mixer.render()
        mixer.bearings_rad[:] = math.pi / 2 if side == "left" else -math.pi / 2
        return mixer
