"""The flags of external controllers and outputs."""

from __future__ import annotations

import inspect
import ipaddress
import socket
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from rig.base.errors import InputError
from rig.cli import flags
from rig.cli.flag_groups import FlagGroup
from rig.link.outputs import OUTPUTS

if TYPE_CHECKING:
    from rig.link.spec import Controller


@dataclass(frozen=True)
class ControllerFlags(FlagGroup):
    controller: Annotated[
        str | None, flags.option("HOST:PORT", "Put this external controller in the loop.")
    ] = None
    controller_listen: Annotated[
        str | None, flags.option("HOST:PORT", "Our end; by default, on loopback.")
    ] = None
    controller_hz: Annotated[float, flags.number(10, 1000, "How often it is sent the state.")] = (
        1000
    )
    controller_delay_ms: Annotated[
        int, flags.number(0, 1000, "Delay its answers by this much.")
    ] = 0
    controller_loss: Annotated[float, flags.number(0, 1, "Lose this share of its exchanges.")] = 0
    controller_noise: Annotated[
        float, flags.number(0, 1000, "Add this many times each sensor's nominal noise.")
    ] = 0


class TelemetryFlags(FlagGroup):
    """One for each output, and their rate."""

    def __init__(self, telemetry_hz: float | None = None, **addresses: str | None) -> None:
        self.rate_hz, self.addresses = telemetry_hz, addresses

    @classmethod
    def parameters(cls) -> list[inspect.Parameter]:
        hints: dict[str, Any] = {
            name: Annotated[str | None, flags.option("HOST:PORT", output.help)]
            for name, output in OUTPUTS.items()
        }
        hints["telemetry_hz"] = Annotated[
            float | None, flags.number(1, 1000, "The rate of those outputs; 60 by default.")
        ]
        return [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
            for name, hint in hints.items()
        ]


def controller_from(given: ControllerFlags, seed: int) -> Controller | None:
    peer, listen = given.controller, given.controller_listen
    faults = given.controller_delay_ms, given.controller_loss, given.controller_noise
    if not peer:
        if listen or any(faults):
            raise InputError("--controller", "is missing", "Give the controller's HOST:PORT too.")
        return None
    from rig.link.spec import Controller, resolve, resolve_peer

    theirs = resolve_peer(peer, "--controller")
    if not (listen or ipaddress.ip_address(theirs.place[0]).is_loopback):
        hint = "Add --controller-listen HOST:PORT, with this machine's address on that network."
        raise InputError(f"--controller {peer}", "is not on loopback, where we listen", hint)
    loopback = "127.0.0.1:0" if theirs.family == socket.AF_INET else "[::1]:0"
    ours = resolve(listen or loopback, "--controller-listen")
    return Controller(theirs, ours, round(1000 / given.controller_hz), *faults, seed)
