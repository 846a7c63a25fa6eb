"""A run's shakers, as a file with a channel for each corner."""

import math
from pathlib import Path

import soundfile

from audio.dsp import BLOCK, BLOCK_S, RATE_HZ
from audio.shaker_spec import CORNERS, DEVICE_CHANNELS, ShakerSettings
from rig.base.files import atomic_path
from rig.runs.playhead import Playhead
from rig.runs.rebuild import car_of
from rig.runs.recording import Recording
from rig.sound.offline import moment_of, settings_of
from rig.sound.shakers import Shakers


def write_shaker_wav(run: Recording, path: Path, start_s: float, end_s: float) -> None:
    """Writes it with the run's own levels. A study's block that had no shakers is silent."""
    own, car = settings_of(run).shakers, car_of(run)
    is_on = own.on or "study" not in run.manifest
    shakers, playhead = Shakers(), Playhead(run)
    shakers.load(car.sound, car.engine.redline_rpm, car.tyres.rolling_radius_m)
    shakers.mixer.configure(
        ShakerSettings(on=is_on, layout="corners", volume=own.volume, levels=own.levels)
    )
    channels = [DEVICE_CHANNELS.index(corner) for corner in CORNERS]
    frames = round((end_s - start_s) * RATE_HZ)
    lead_in = min(round(1 / BLOCK_S), int(start_s / BLOCK_S))  # so that it begins as it was felt
    with (
        atomic_path(path) as draft,
        draft.open("wb") as file,
        soundfile.SoundFile(file, "w", RATE_HZ, len(CORNERS), "PCM_16", format="WAV") as wav,
    ):
        for block in range(-lead_in, math.ceil(frames / BLOCK)):
            rows, _ = moment_of(playhead, start_s, block)
            samples = shakers.render(rows[0]).samples
            if block >= 0:
                wav.write(samples[channels, : frames - block * BLOCK].T)
