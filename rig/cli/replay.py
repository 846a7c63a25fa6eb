"""`rig replay`."""

from __future__ import annotations

import contextlib
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rig.base.errors import InputError
from rig.cli import flags, setup
from rig.cli.links import TelemetryFlags
from rig.cli.output import fail_if, report

if TYPE_CHECKING:
    from rig.runs.recording import Recording
    from rig.sound.soundscape import Post


def replay(
    *,
    run: flags.Run,
    verify: Annotated[
        bool, flags.switch("--verify", "Simulate it again, and compare every tick.")
    ] = False,
    wav: Annotated[Path | None, flags.option("FILE", "Render its sound.")] = None,
    listener: Annotated[str, flags.option("cockpit|X,Y", "Where --wav is heard from.")] = "cockpit",
    headphones: Annotated[bool, flags.switch("--headphones", "Render sound binaurally.")] = False,
    video: Annotated[Path | None, flags.option("FILE", "Render it to .mp4, .mkv or .mov.")] = None,
    screenshot: Annotated[Path | None, flags.option("FILE", "Save the frame at --at.")] = None,
    at: Annotated[float, flags.number(0, 1e9, "Seconds into the run to start from.")] = 0,
    seconds: flags.Seconds = None,
    speed: Annotated[float, flags.number(1 / 16, 16, "Of playback in the window.")] = 1,
    camera: flags.Camera = None,
    audio: flags.Audio = None,
    offscreen: flags.Offscreen = False,
    size: flags.Size = "1280x720",
    quality: flags.Quality = None,
    telemetry: TelemetryFlags,
    as_json: flags.Json = False,
) -> None:
    """Play a run back in a window; or check it, or render it to files."""
    from rig.runs.recording import Recording

    flags.check_suffix(wav, ".wav")
    flags.check_suffix(video, ".mp4", ".mkv", ".mov")
    screen = setup.screen_from(size, offscreen or bool(video or screenshot), screenshot)
    recording = Recording(run)
    if verify and not (wav or video or screenshot):
        data: dict[str, Any] = {"run": str(recording.folder)}
        words = _verify(recording, data)
        report(as_json, data, words)
        fail_if(not data["verified"])
        return
    recording.refuse_empty()
    length_s = float(recording.channel("time_s")[-1]) + 0.001
    post = _post(listener, recording)
    if at > length_s + 1e-6:
        raise InputError(f"--at {at:g}", "is after the end of the run", f"Use 0 to {length_s:.3f}.")
    end_s = min(at + (seconds or math.inf), length_s)
    data = {"run": str(recording.folder), "steps": len(recording), "damage": recording.damage}
    lines = [_verify(recording, data)] if verify else []
    if wav:
        from rig.sound.offline import write_wav

        span_s = (0, length_s) if screenshot and not video else (at, end_s)  # --at is the still's
        write_wav(recording, wav, post, headphones, *span_s)
    if video or screenshot or not (verify or wav):
        from rig.runs.rebuild import scenario_of
        from rig.view.launch import open_window

        still_quality = quality or ("high" if screenshot and not video else None)
        settings = setup.settings_from(audio, still_quality, camera, telemetry)
        scenario = scenario_of(recording)
        with open_window(screen, "Use --screenshot, --video or --wav.") as window:
            from rig.view.renderer import Renderer
            from rig.view.replay import Replay

            shown = Replay(recording, scenario, Renderer(window), settings)
            if screenshot:
                shown.save_still(screenshot, at)
            if video:
                data["frames"] = shown.save_video(video, at, end_s, headphones)
            elif not screenshot:
                data["frames"] = _play(shown, at, end_s, speed)
    files = {
        kind: str(path)
        for kind, path in (("wav", wav), ("video", video), ("screenshot", screenshot))
        if path
    }
    lines += [f"Wrote {path}" for path in files.values()]
    report(as_json, data | files, "\n".join(lines) or f"Played {recording.folder}")
    fail_if(verify and not data["verified"])


def _post(listener: str, recording: Recording) -> Post | None:
    if listener.strip().lower() == "cockpit":
        return None
    from rig.sound.offline import facing_the_road

    with contextlib.suppress(ValueError):
        x_m, y_m = map(float, listener.split(","))
        if abs(x_m) + abs(y_m) < 1e9:
            return facing_the_road(recording, x_m, y_m)
    hint = "Write cockpit, or X,Y in the track's metres, such as 200,-10."
    raise InputError(f"--listener {listener}", "is not a place", hint)


def _verify(recording: Recording, data: dict[str, Any]) -> str:
    import rig
    from rig.runs.manifest import this_system
    from rig.runs.rebuild import first_difference
    from rig.runs.recording import Recording

    # Driving it again finds the very tick at which a run was changed, as checksums cannot.
    stored = Recording(recording.folder, is_checked=False)
    if not len(stored):
        recording.refuse_empty()
    tick = first_difference(stored)
    data |= {"steps": len(stored), "damage": recording.damage}
    made_by = recording.manifest.get("version")
    data |= {"verified": tick is None and not recording.has_lost_data, "first_differing_tick": tick}
    if tick is None and not data["verified"]:
        return " ".join(
            [*recording.damage, f"The {len(stored):,} ticks that are there came out the same."]
        )
    if tick is None:
        return f"All {len(recording):,} ticks came out the same, bit for bit."
    words = f"Tick {tick} (at {tick / 1000:.3f} s) is the first that differs."
    if made_by != rig.__version__:
        words += f" It was made by version {made_by}, and this is {rig.__version__}."
    made_on = recording.manifest.get("system")
    if made_on != this_system():
        where = f"It was made under {made_on}" if made_on else "It may be from another system"
        words += f" {where}, and this is {this_system()}. Systems round differently, so"
        words += " only the one that made a run can verify it. It still replays and exports."
    return words


def _play(shown: Any, start_s: float, end_s: float, speed: float) -> int:
    from rig.link.telemetry import Telemetry, car_info_of
    from rig.view.launch import on_interrupt
    from rig.view.playback import Playback

    with contextlib.closing(Telemetry(shown.settings.telemetry)) as telemetry:
        telemetry.car = car_info_of(shown.scenario)
        playback = Playback(shown, start_s, end_s, speed, telemetry)
        with on_interrupt(playback.end):
            return playback.run(shown.renderer.window.events)
