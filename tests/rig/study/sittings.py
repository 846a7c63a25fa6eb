"""Studies for tests to make, and a simulated person who sits them without a window."""

import contextlib
import dataclasses
import re
from pathlib import Path

from rig.study.session.requests import Ask, DrivenBlock, PlanSound, Rate, Stint, Work, next_request
from tests.rig.simulation.driving import held, record
from tests.support import KART_TRACK, write

DRY = "--autopilot", "--headless", "--json"


class StoppedError(Exception):
    """The person chose Stop."""


def new_study(rig, *flags, track=KART_TRACK, question=None, **edits):
    """`question` takes the place of the template's conditions and events. Laps are all alike."""
    given = "--track", write("t.toml", track), "--laps", 1, "--seed", 1, "--json"
    folder = Path(rig("study", "new", "./s", *given, *flags).json["study"])
    if question:
        text = (folder / "protocol.toml").read_text()
        start = re.search(r"^\[(conditions|factors)", text, re.MULTILINE).start()
        write(
            folder / "protocol.toml",
            f"{text[:start]}{question}\n{text[text.index('[analysis]') :]}",
        )
    edit(folder, **{"pace": 1} | edits)
    return folder


def edit(folder, **values):
    text = (folder / "protocol.toml").read_text()
    for key, value in values.items():
        text, found = re.subn(
            rf"^(# )?{key} =.*", f"{key} = {value}", text, count=1, flags=re.MULTILINE
        )
        assert found, key
    write(folder / "protocol.toml", text)


def sit(procedure, choose=lambda ask: 0, rate=None, notes=None, setup=dict, sound=None):
    """Returns what was asked. The autopilot does the driving."""
    asked, answer, steps = [], None, procedure.steps()
    with contextlib.suppress(StoppedError):
        while (request := next_request(steps, answer)) is not None:
            if isinstance(request, Ask | Rate):
                asked.append(request)
                answer = (
                    choose(request)
                    if isinstance(request, Ask)
                    else rate(request)
                    if rate
                    else request.item.least
                )
            elif isinstance(request, Stint):
                plan = dataclasses.replace(request.scenario, autopilot=True)
                answer = DrivenBlock(
                    record(plan, notes(request) if notes else held(40)).folder, setup()
                )
            else:
                answer = (
                    request.job()
                    if isinstance(request, Work)
                    else sound
                    if isinstance(request, PlanSound)
                    else None
                )
    procedure.study.leave()
    return asked
