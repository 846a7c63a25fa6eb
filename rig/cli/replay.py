"""`rig replay`."""

from __future__ import annotations

import contextlib
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rig.base.errors import InputError
from rig.base.ownership import made_from
from rig.cli import flags, loading
from rig.cli.links import TelemetryFlags
from rig.cli.printing import fail_if, report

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
    shaker_wav: Annotated[
        Path | None, flags.option("FILE", "Render its shakers, a channel for each corner.")
    ] = None,
    listener: Annotated[str, flags.option("cockpit|X,Y", "Where --wav is heard from.")] = "cockpit",
    headphones: Annotated[bool, flags.switch("--headphones", "Render sound binaurally.")] = False,
    video: Annotated[Path | None, flags.option("FILE", "Render it to .mp4, .mkv or .mov.")] = None,
    screenshot: Annotated[Path | None, flags.option("FILE", "Save the frame at --at.")] = None,
    at: Annotated[float, flags.number(0, 1e9, "Seconds into the run to start from.")] = 0,
    seconds: flags.Seconds = None,
    speed: Annotated[float, flags.number(1 / 16, 16, "Of playback in the window.")] = 1,
    camera: flags.Camera = None,
    time_of_day: flags.TimeOfDay = None,
    audio: flags.Audio = None,
    shakers: flags.Shakers = None,
    offscreen: flags.Offscreen = False,
    size: flags.Size = "1280x720",
    quality: flags.Quality = None,
    vr: flags.Vr = False,
    stereo: flags.Stereo = False,
    telemetry: TelemetryFlags,
    as_json: flags.Json = False,
) -> None:
    """Play a run back in a window; or check it, or render it to files."""
    from rig.runs.recording import Recording

    flags.check_suffix(wav, ".wav")
    flags.check_suffix(shaker_wav, ".wav")
    if wav and shaker_wav and wav.resolve() == shaker_wav.resolve():
        raise InputError(
            f"--shaker-wav {shaker_wav}", "is also the --wav", "Give each its own name."
        )
    flags.check_suffix(video, ".mp4", ".mkv", ".mov")
    screen = loading.screen_from(size, offscreen or bool(video or screenshot), screenshot, vr)
    recording = Recording(run)
    data: dict[str, Any] = {"run": str(recording.folder), "steps": len(recording)}
    lines = []
    if verify:
        from rig.runs import verification

        data |= verification.verify(recording)._asdict()
        lines.append(data.pop("words"))
    renders = bool(wav or shaker_wav or video or screenshot)
    plays = not (verify or renders)
    if plays or renders:
        end_s = _end_s(recording, at, seconds)
        is_whole = screenshot and not video  # --at is then the still's
        span_s = (0, _end_s(recording, 0, None)) if is_whole else (at, end_s)
        post = _post(listener, recording)
    if (wav or shaker_wav or video) and "study" in recording.manifest:
        from rig.study.session.dry_run import add_missing_sound

        add_missing_sound(recording)
    if wav:
        from rig.sound.offline import write_wav

        with made_from(recording.folder):
            write_wav(recording, wav, post, headphones, *span_s)
    if shaker_wav:
        from rig.sound.shaker_wav import write_shaker_wav

        with made_from(recording.folder):
            write_shaker_wav(recording, shaker_wav, *span_s)
    if plays or video or screenshot:
        from rig.runs.rebuild import scenario_of
        from rig.view.launch import open_window

        still_quality = quality or ("high" if screenshot and not video else None)
        if plays and not (camera or vr or "study" in recording.manifest):
            camera = "tv"
        settings = loading.settings_from(
            audio, still_quality, camera, telemetry, shakers, stereo, vr, time_of_day
        )
        scenario = scenario_of(recording)
        instead = "Use --screenshot, --video or --wav."
        with made_from(recording.folder), open_window(screen, instead) as window:
            from rig.view.renderer import Renderer
            from rig.view.replay import Replay

            shown = Replay(recording, scenario, Renderer(window), settings)
            if screenshot:
                shown.save_still(screenshot, at)
            if video:
                data["frames"] = shown.save_video(video, at, end_s, headphones)
            if plays:
                data["frames"] = _play(shown, at, end_s, speed)
    asked = {"wav": wav, "shaker_wav": shaker_wav, "video": video, "screenshot": screenshot}
    files = {kind: str(path) for kind, path in asked.items() if path}
    lines += [f"Wrote {path}" for path in files.values()]
    data |= {"damage": recording.damage, **files}
    report(as_json, data, "\n".join(lines) or f"Played {recording.folder}")
    fail_if(verify and not data["verified"])


def _end_s(recording: Recording, start_s: float, seconds: float | None) -> float:
    recording.refuse_empty()
    length_s = recording.table["time_s"][-1].as_py() + 0.001
    if start_s > length_s + 1e-6:
        hint = f"Use 0 to {length_s:.3f}."
        raise InputError(f"--at {start_s:g}", "is after the end of the run", hint)
    return min(start_s + (seconds or math.inf), length_s)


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


def _play(shown: Any, start_s: float, end_s: float, speed: float) -> int:
    from rig.link.telemetry import Telemetry, car_info_of
    from rig.view.launch import on_interrupt
    from rig.view.playback import Playback

    telemetry = Telemetry(shown.settings.telemetry)
    telemetry.car = car_info_of(shown.scenario)
    playback = Playback(shown, start_s, end_s, speed, telemetry)
    # In this order, so that a second Ctrl-C cannot cut short the easing to rest
    with on_interrupt(playback.end), contextlib.closing(telemetry):
        return playback.run(shown.renderer.window.events)
