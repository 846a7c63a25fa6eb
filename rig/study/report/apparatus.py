"""The sentences of the methods that say what drivers sat at, and which laps were left out."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from rig.base.words import plural
from rig.study.analysis.dataset import Dataset
from rig.study.folder import Study
from rig.world.car import aids_in_words

_LEFT_OUT_FOR = {
    "equipment_fault": "an equipment fault (a stall, a lost controller or a break in the sound)",
    "off_track": "leaving the track",
    "reset": "a reset",
    "pause": "a pause",
}


def apparatus(data: Dataset, study: Study) -> Iterator[str]:
    protocol = study.protocol
    yield from _by_condition("The car had {}", {n: aids_in_words(c) for n, c in study.cars.items()})
    yield from _by_condition("{}", {name: _hud(study, name) for name in protocol.named_conditions})
    if controls := _tally(data, "controls"):
        yield f"The controls, by the name of the wheel's profile, were: {controls}."
    if caps_nm := [one for own in _setups(data, "force_cap_nm") for one in own]:
        yield f"Force feedback was capped at {_span(caps_nm)} N·m."
    if route := _tally(data, "headphones", {True: "headphones", False: "loudspeakers"}):
        yield f"Sound was mixed for {route}."
    if displays := _tally(data, "display"):
        yield f"The picture was shown on {displays}."
    if qualities := _tally(data, "picture_quality"):
        yield f"Its quality was {qualities}."
    if outputs := _tally(data, "telemetry"):
        yield f"Telemetry for a dashboard or a motion platform was sent as {outputs}."
    if views_deg := [one for own in _setups(data, "field_of_view_deg") for one in own]:
        yield f"The view was from the cockpit, with a vertical field of {_span(views_deg)}°."
    elif not data.simulated:
        yield "The controls, the sound's route and the field of view were not stored."


def leaving_out(data: Dataset, study: Study, counts: dict[str, dict[str, int]]) -> str:
    """Returns the rule for leaving laps out, and how many it caught."""
    rules, what = study.protocol.leave_out, data.stretch
    reasons = [words for key, words in _LEFT_OUT_FOR.items() if getattr(rules, key)]
    rule = f"only for {', or '.join(reasons)}" if reasons else "for no reason"
    total = sum(sum(own.values()) for own in counts.values())
    return (
        "Practice, warm-ups and blocks that were cut short were not counted. Any other "
        f"{what} was left out {rule}, and none as an outlier. Beside practice and warm-ups, "
        f"that left out {plural(total, what)}."
    )


def _by_condition(pattern: str, words: dict[str, str]) -> Iterator[str]:
    """Yields one sentence if all conditions were alike, and else one for each way they were."""
    for text in (ways := dict.fromkeys(words.values())):
        names = ", ".join(name for name, own in words.items() if own == text)
        yield pattern.format(text) + (f" (in {names})." if len(ways) > 1 else ".")


def _hud(study: Study, condition: str) -> str:
    hud = study.protocol.hud_in(condition)
    parts = {key.replace("_", " "): on for key, on in hud.settings if key != "timing_overlay"}
    shown = ", ".join(name for name, on in parts.items() if on) or "nothing"
    hidden = ", ".join(name for name, on in parts.items() if not on) or "nothing"
    line = {"off": "no racing line", "braking": "the racing line's braking zones"}
    drawn = line.get(hud.racing_line, "the racing line")
    return f"The head-up display showed {shown}; it hid {hidden}; and the road showed {drawn}"


def _setups(data: Dataset, key: str) -> list[set[Any]]:
    """Returns the values that each driver had in their counted blocks."""
    return [
        {block.setup.get(key) for block in driver.blocks if block.number} - {None}
        for driver in data.drivers
    ]


def _tally(data: Dataset, key: str, names: dict[Any, str] | None = None) -> str:
    counts = Counter((names or {}).get(one, one) for own in _setups(data, key) for one in own)
    return ", ".join(f"{name} ({plural(n, 'driver')})" for name, n in sorted(counts.items()))


def _span(values: list[float]) -> str:
    least, most = min(values), max(values)
    return f"{least:g}" if least == most else f"{least:g} to {most:g}"
