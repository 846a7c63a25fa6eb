"""From flags to the things that they describe."""

from __future__ import annotations

import ipaddress
import socket
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rig.base.errors import InputError
from rig.cli.flags import check_suffix, parse_size

if TYPE_CHECKING:
    from rig.link.spec import Controller
    from rig.live.settings import Settings
    from rig.view.launch import Screen
    from rig.world.car import CarSpec
    from rig.world.scenario import Scenario


def car_from(car: str, assignments: list[str] | None) -> CarSpec:
    from rig.base.documents import parse_assignments
    from rig.world.car import load_car

    return load_car(car, parse_assignments(assignments or []))


def scenario_from(track: str, car: str, assignments: list[str] | None, **rules: Any) -> Scenario:
    from rig.world.scenario import Scenario
    from track.circuit import load_circuit

    scenario = Scenario(car_from(car, assignments), load_circuit(track), **rules)
    scenario.check()
    return scenario


def screen_from(size: str, offscreen: bool, screenshot: Path | None = None) -> Screen:
    from rig.view.launch import Screen

    check_suffix(screenshot, ".png", ".jpg")
    return Screen(parse_size(size), offscreen, screenshot)


def settings_from(
    audio: str | None = None,
    quality: str | None = None,
    camera: str | None = None,
    outgauge: str | None = None,
    outsim: str | None = None,
    telemetry_hz: float | None = None,
) -> Settings:
    """The saved ones, with whatever the flags set in their place."""
    from rig.link.spec import resolve_peer
    from rig.live.settings import changed, load_settings

    settings = load_settings()
    for key, value in {
        "audio.on": audio and audio == "on",
        "display.quality": quality,
        "display.camera": camera,
        "telemetry.outgauge": outgauge,
        "telemetry.outsim": outsim,
        "telemetry.rate_hz": telemetry_hz,
    }.items():
        settings = settings if value is None else changed(settings, key, value)
    for name, flag in (("outgauge", outgauge), ("outsim", outsim)):
        if text := getattr(settings.telemetry, name):
            resolve_peer(text, f"--{name}" if flag else f"settings.toml, telemetry.{name} =")
    return settings


def controller_from(
    peer: str | None,
    listen: str | None,
    rate_hz: float,
    delay_ms: int,
    loss: float,
    noise: float,
    seed: int,
) -> Controller | None:
    if not peer:
        if listen or delay_ms or loss or noise:
            raise InputError("--controller", "is missing", "Give the controller's HOST:PORT too.")
        return None
    from rig.link.spec import Controller, resolve, resolve_peer

    theirs = resolve_peer(peer, "--controller")
    if not (listen or ipaddress.ip_address(theirs.place[0]).is_loopback):
        hint = "Add --controller-listen HOST:PORT, with this machine's address on that network."
        raise InputError(f"--controller {peer}", "is not on loopback, where we listen", hint)
    loopback = "127.0.0.1:0" if theirs.family == socket.AF_INET else "[::1]:0"
    ours = resolve(listen or loopback, "--controller-listen")
    return Controller(theirs, ours, round(1000 / rate_hz), delay_ms, loss, noise, seed)
