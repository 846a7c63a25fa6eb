"""A run's recorded states, drawn again: to a still or a video, or for `playback` to watch."""

import contextlib
from pathlib import Path
from typing import Any

from audio.dsp import RATE_HZ
from rig.base.errors import needs_extra
from rig.base.files import atomic_path
from rig.runs.playhead import Playhead
from rig.runs.recording import Recording
from rig.settings import Settings
from rig.simulation.scenario import Scenario
from rig.sound.offline import SoundRenderer
from rig.view.frame_state import FrameState, following, frame_between
from rig.view.lap_board import TRACE_EVERY_TICKS, LapBoard
from rig.view.renderer import Renderer
from rig.view.timing_strip import TimingStrip
from vehicle.units import STEP_S

VIDEO_HZ = 30
_BT709, _LIMITED_RANGE = 1, 1  # FFmpeg's numbers
_TO_VIDEO: dict[str, Any] = {"dst_colorspace": "ITU709", "dst_color_range": "MPEG"}
_LEAD_IN_S = 3.0  # so that a still has its smoke and skid marks


class Replay:
    def __init__(
        self, run: Recording, scenario: Scenario, renderer: Renderer, settings: Settings
    ) -> None:
        self.run = run
        self.scenario = scenario
        self.settings = settings
        self.renderer, self.followed, self.shows_hud = renderer, 0, True
        bases = (one["profile"]["measured"]["base"] for one in run.manifest.get("profiles", ()))
        self._knows_peak = all("peak_torque_nm" in base for base in bases)
        self.playhead, board = Playhead(run), LapBoard(scenario)
        board.add(run.outline(TRACE_EVERY_TICKS))
        self.renderer.set_scenario(scenario, board)
        self._strip = TimingStrip(renderer.canvas, scenario)

    def frame(self, time_s: float) -> FrameState:
        pair, field = self.playhead.at(time_s)
        frame = frame_between(pair, min(max((time_s - pair[0].time_s) / STEP_S, 0), 1), field)
        is_rival = 0 < self.followed < len(frame.cars)
        return following(frame, self.followed, self.scenario.circuit.road) if is_rival else frame

    def draw(self, time_s: float) -> None:
        """Leaves the canvas open."""
        frame = self.frame(time_s)
        self.renderer.draw_scene(frame, self.settings)
        if self.shows_hud and self.settings.display.is_television:
            self._strip.draw(frame, self.settings.display)
        elif self.shows_hud:
            self.renderer.hud.draw(frame, self.settings, self._knows_peak)

    def save_still(self, path: Path, time_s: float) -> None:
        display = self.settings.display
        for frame in range(-round(min(_LEAD_IN_S, time_s) * 60), 0):
            self.renderer.scene(display.quality).update(self.frame(time_s + frame / 60), display)
        self.draw(time_s)
        self.renderer.canvas.end()
        self.renderer.window.save_screenshot(path)

    def save_video(self, path: Path, start_s: float, end_s: float, headphones: bool) -> int:
        """Returns the number of frames."""
        with needs_extra("video", "--video"):
            import av
        window = self.renderer.window
        frames = max(round((end_s - start_s) * VIDEO_HZ), 1)
        with (
            contextlib.closing(SoundRenderer(self.run, headphones, start_s)) as renderer,
            atomic_path(path) as draft,
            av.open(str(draft), "w") as container,
        ):
            picture = container.add_stream("libx264", VIDEO_HZ, {"preset": "veryfast", "crf": "21"})
            picture.width, picture.height = (side - side % 2 for side in window.size)
            picture.pix_fmt, codec = "yuv420p", picture.codec_context
            # Untagged, players guess the colours from the picture's size.
            codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
            codec.color_range = _LIMITED_RANGE
            sound = container.add_stream("aac", RATE_HZ, layout="stereo")
            for frame in range(frames):
                self.draw(start_s + frame / VIDEO_HZ)
                self.renderer.canvas.end()
                pixels = window.pixels()[: picture.height, : picture.width]  # scaling would blur
                rgb = av.VideoFrame.from_ndarray(pixels, "rgb24")
                yuv = rgb.reformat(format="yuv420p", **_TO_VIDEO)
                container.mux(picture.encode(yuv))
                for block in renderer.until(start_s + (frame + 1) / VIDEO_HZ, self.renderer.post):
                    samples = av.AudioFrame.from_ndarray(block.reshape(1, -1), "flt", "stereo")
                    samples.sample_rate = RATE_HZ
                    container.mux(sound.encode(samples))
            container.mux([*picture.encode(), *sound.encode()])
        return frames
