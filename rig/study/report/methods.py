"""A paragraph of methods, from what a study stored."""

import statistics
from collections.abc import Iterator
from pathlib import PureWindowsPath

from rig.base.version import VERSION
from rig.base.words import plural
from rig.study.analysis.contrasts import with_effects
from rig.study.analysis.results import Analysis
from rig.study.design.events import HIT_S, Event
from rig.study.design.groups import EVERY_CONDITION
from rig.study.design.outcomes import LAP_TIME
from rig.study.design.sounds import StudySound
from rig.study.folder import Study
from rig.study.report.apparatus import apparatus, leaving_out
from rig.study.report.task_methods import block_length, task_sentences
from rig.study.session.dose import daily_dba, doses_on

_ORDERS = {
    "abba": "in the order ABBA or BAAB, with one of each in every two places",
    "williams": "in orders from Williams squares",
    "pairs": "in pairs whose order was drawn at random",
}
_EVENTS = {
    "grip-loss": "{2} tyres lost {1:g} % of their grip for {0.lasts_s:g} s",
    "rival-brakes": "the rival ahead braked for {0.lasts_s:g} s",
    "rival-alongside": "a rival drew alongside (the onset was the start of its approach)",
    "sound": "a sound began (the onset was when it left the rig)",
}
_RESPONSES = {
    "steering": "a turn of the wheel by 20° in 0.1 s that began",
    "brake": "5 % more brake",
    "lift": "10 % less throttle",
    "button": "a button's press",
}


def methods(analysis: Analysis) -> str:
    study = analysis.data.study
    parts = [*_design(analysis, study), *_dose(analysis, study)] if study else []
    return " ".join([*parts, *_analysis(analysis)])


def _design(analysis: Analysis, study: Study) -> Iterator[str]:
    protocol, drivers, flow = study.protocol, analysis.data.drivers, analysis.flow()
    design, planned = protocol.design, protocol.analysis.planned_drivers
    versions = analysis.data.versions
    seeds = sorted({protocol.seed if driver.seed is None else driver.seed for driver in drivers})
    yield (
        f"The study was run in Apex Rig {' and '.join(versions) or VERSION} "
        f"(protocol {study.fingerprint}, seed {' and '.join(map(str, seeds))})."
    )
    if len(versions) > 1:
        counts = ", and ".join(f"{len(codes)} drove in {one}" for one, codes in versions.items())
        yield f"It spans {len(versions)} versions of the rig: of the drivers, {counts}."
    who = "simulated drivers" if analysis.data.simulated else "drivers"
    yield (
        f"The planned size was {plural(planned, 'driver')}."
        if planned
        else "No size was planned in the protocol."
    )
    yield (
        f"Of the {who}, {flow['enrolled']} enrolled, {flow['declined'] + flow['withdrew']} "
        f"declined or withdrew, {flow['completed']} completed it, and {flow['analysed']} "
        "entered the analysis."
    )
    named, has_rivals = protocol.named_conditions, bool(protocol.opponents)
    listed = ", ".join(f"{name} ({one.describe(has_rivals)})" for name, one in named.items())
    rivals = f" with {plural(protocol.opponents, 'simulated rival')}" if has_rivals else ""
    rivals = " behind a lead car" if protocol.lead else rivals
    share = f"{len(protocol.own_conditions)} of " if design.between else ""
    way = "round" if study.circuit.ends.is_loop else "along"
    yield (
        f"Each drove the {study.car.name} {way} {study.circuit.spec.name} "
        f"({study.circuit.length_m:,.0f} m){rivals}, in {share}"
        f"{plural(len(named), 'condition')}: {listed}."
    )
    if design.between:
        what = "condition" if design.between == EVERY_CONDITION else f"level of {design.between}"
        within = ", within their group" if design.groups else ""
        yield f"Each was drawn by lot to one {what}, in permuted blocks{within}."
    yield from apparatus(analysis.data, study)
    practice = f"{'' if protocol.task else 'up to '}{plural(design.most_practice_blocks, 'block')}"
    only = f" in {design.practice_in}" if design.practice_in else ""
    practice = f"After {practice} of practice{only}, there"
    blocks = len(protocol.sequence(1))
    order = f", {_ORDERS[design.order]}," if len(protocol.own_conditions) > 1 else ","
    yield (
        f"{practice if design.most_practice_blocks else 'There'} {'were' if blocks > 1 else 'was'} "
        f"{plural(blocks, 'block')}{order} each of {block_length(protocol)}."
    )
    yield leaving_out(analysis.data, study, analysis.left_out())
    price = protocol.penalties
    if LAP_TIME in analysis.outcomes:
        added = f"{price.off_track_s:g} s to a {analysis.data.stretch}"
        yield f"An off-track added {added}, and a reset {price.reset_s:g} s."
    yield from task_sentences(protocol, analysis.data.simulated)
    yield from map(_event, protocol.events)
    if (asked := protocol.asked_after_block) and not analysis.data.simulated:
        scales = (item for name in asked for item in study.questionnaires[name].items)
        listed = ", ".join((item.title or item.name).lower() for item in scales)
        yield f"After each block, drivers rated: {listed}."


def _event(event: Event) -> str:
    window = "within {:g} to {:g} s"
    if event.kind == "rival-alongside":
        window = "from {:g} s after that until {:g} s after it had come within 8 m"
    hit = f"a hit was {_RESPONSES[event.answered_by]} {window.format(*HIT_S)}"
    if event.kind == "detection":
        return f"In ISO 17488's detection task a dot appeared on the screen every 3 to 5 s; {hit}."
    when = f"At {len(event.at_m)} places on each lap" if event.at_m else "At set times"
    when = f"About every {event.every_s:g} s" if event.every_s else when
    jitter = f"±{event.jitter_m:g} m" if event.at_m else f"±{event.jitter_s:g} s"
    tyres = "all" if event.axle == "both" else f"the {event.axle}"
    what = _EVENTS[event.kind].format(event, 100 * event.grip_lost, tyres)
    what += f", with the sound '{event.sound}'" if event.sound else ""
    catches = f" Catch trials made up {100 * event.catch_share:g} %." if event.catch_share else ""
    return f"{when} ({jitter}), {what}; {hit}.{catches}"


def _own_sound(sound: StudySound) -> str:
    what = f"the file {PureWindowsPath(sound.file).name}"  # which takes either kind of slash
    if beeps := sound.beeps:
        what = f"{beeps.count} × {beeps.on_s:g} s of a {beeps.hz:g} Hz tone with three overtones"
        what += f", with gaps of {beeps.off_s:g} s"
    parts = [f"at a gain of {sound.gain_db:g} dB", f"from a bearing of {sound.bearing_deg:g}°"]
    parts += ["looped"] if sound.loop else []
    parts += [f"started by {sound.when.channel}"] if sound.when and not sound.is_for_trials else []
    curves = {"pitch": sound.pitch, "gain": sound.gain}
    parts += [f"with its {name} tied to {one.channel}" for name, one in curves.items() if one]
    return f"The sound '{sound.name}' was {what}, {', '.join(parts)}."


def _dose(analysis: Analysis, study: Study) -> Iterator[str]:
    yield from map(_own_sound, study.protocol.sounds)
    for (name, condition), over_db in analysis.data.over_car_db.items():
        yield (
            f"In {condition}, the greatest A-weighted level of '{name}', with the time weighting "
            f"F, was {over_db:+.1f} dB re the mean of all other sound on the autopilot's drive."
        )
    drivers = analysis.data.drivers
    heard = [
        (block, block.exposure.level_db)
        for driver in drivers
        for block in driver.blocks
        if block.number and block.exposure and block.exposure.level_db is not None
    ]
    if not heard:
        yield "The blocks' own sound levels were not measured."
        return
    is_calibrated = all(block.full_scale_dba is not None for block, _ in heard)
    levels: dict[str, list[float]] = {}
    for block, level_db in heard:
        offset_db = block.full_scale_dba if is_calibrated else None
        levels.setdefault(block.condition, []).append(level_db + (offset_db or 0))
    listed = ", ".join(
        f"{statistics.fmean(own):.1f} ({min(own):.1f} to {max(own):.1f}) in {name}"
        for name, own in levels.items()
    )
    rules = study.protocol.sound
    setter = "fixed by the protocol" if rules.level_dba else "set by each driver"
    matched = ", and matched between conditions" if rules.match_levels else ""
    yield f"Loudness was {setter}{matched}."
    if is_calibrated:
        days = ((driver, day) for driver in drivers for day in {b.day for b in driver.blocks})
        most_dba = max(daily_dba(doses_on(day, driver.blocks)) for driver, day in days)
        yield f"Blocks' equivalent levels in dB(A), with their range, were {listed}."
        yield f"No driver's daily exposure was above {most_dba:.1f} dB(A) over eight hours."
    else:
        yield "The rig was not calibrated with a meter, so the level at the ear is unknown."
        yield f"Blocks' A-weighted levels in dB re full scale, with their range, were {listed}."
    if latencies_ms := [block.audio_latency_ms for block, _ in heard if block.audio_latency_ms]:
        yield f"The sound's own buffers held {statistics.median(latencies_ms):.0f} ms."


def _analysis(analysis: Analysis) -> Iterator[str]:
    primary = analysis.primary
    yield f"The primary outcome was: {primary.outcome.label}."
    if not analysis.analysed:
        yield "No effect on it could be estimated."
    elif len(analysis.drivers) == 1:
        yield "The test was a randomisation test over the order within each pair of blocks."
    elif analysis.drivers:
        yield (
            "It was fitted by least squares, with fixed effects of driver, period and condition. "
            f"A period was a {analysis.data.stretch}'s place in the session, so no curve of "
            "learning was assumed. "
            "Standard errors were clustered by driver, pooled over orders and corrected for bias, "
            "and tests used Student's t with Satterthwaite's degrees of freedom."
        )
    if any(effect.is_conservative for _, effect in primary.estimated):
        yield (
            "With so few drivers, their differences in response could not be told from period, so "
            "the standard errors include both and are conservative."
        )
    if analysis.drivers and analysis.factors:
        yield (
            "Main effects and two-way interactions came from the same fit, with Holm's correction "
            "as a family of their own."
        )
    if analysis.drivers and len(primary.contrasts) > 1:
        yield f"The {len(primary.contrasts)} contrasts between conditions had Holm's correction."
    yield from _groups(analysis)
    if analysis.analysed and analysis.bound:
        yield f"Equivalence within ±{analysis.bound:g} was tested by two one-sided tests."
    yield f"The analysis was made with Apex Rig {VERSION}."


def _groups(analysis: Analysis) -> Iterator[str]:
    if not with_effects(family := analysis.primary.groups):
        return
    sizes = ", ".join(f"{name} ({len(codes)})" for name, codes in analysis.data.groups.items())
    yield (
        f"The groups of drivers were {sizes}. They were compared by Welch's t test of drivers' "
        "means, with conditions weighted equally and any missing periods allowed for by least "
        "squares."
    )
    if len(family) > 1:
        yield f"The {len(family)} contrasts between groups had Holm's correction."
    if with_effects(analysis.interactions):
        yield (
            "An interaction was the difference between two groups' effects, each estimated apart, "
            "with Satterthwaite's degrees of freedom."
        )
