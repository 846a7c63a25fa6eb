"""A study's page."""

import math
from itertools import starmap
from pathlib import Path

import numpy as np

from rig.report.charts import GREY, INKS, Chart, chart, dots, label, line
from rig.report.page import HtmlPage
from rig.report.study_tables import write_study_tables
from rig.study.analysis import SIMULATED, Analysis
from rig.study.dataset import StudyLap
from rig.study.statistics import Effect

_CONDITIONS = (("sound on", True, INKS[0]), ("sound off", False, INKS[1]))
_MOST_DRIVER_PLOTS = 120
_MANY = (
    "Each driver gives one number: their mean lap with sound less their mean lap without. These "
    "are regressed on how much more practised each driver was in one condition, and the effect is "
    "the intercept. The interval is Student's, over drivers."
)
_ALONE = (
    "Each pair of blocks gives one difference. The test asks how often swapping the order within "
    "pairs would give a mean as large. It is valid only if each pair's order was drawn at random."
)


def write_study_report(analysis: Analysis, folder: Path) -> Path:
    data, effect = analysis.data, analysis.effect
    page = HtmlPage(f"{data.title}: sound on against off{' (simulated)' * data.simulated}")
    if data.simulated:
        page.text(SIMULATED, "warning")
    page.text(analysis.verdict.removeprefix(SIMULATED), "verdict")
    page.text(_ALONE if len(effect.differences) == 1 else _MANY, "aside")
    if protocol := data.protocol:
        on, off = (", ".join(cues) or "silence" for _, cues in protocol.conditions)
        price = protocol.penalties
        page.text(
            f"On: {on}. Off: {off}. An off-track adds {price.off_track_s:g} "
            f"s, and a reset {price.reset_s:g} s.",
            "aside",
        )
    for change in analysis.changes():
        page.text(change, "warning")
    page.charts(_differences(analysis), _learning(analysis))

    page.heading("Laps left out")
    counted = [
        sum(lap.on == on and lap.driver in effect.differences for lap in analysis.counted)
        for on in (True, False)
    ]
    rows = [
        (reason.capitalize(), count["on"], count["off"])
        for reason, count in analysis.left_out().items()
    ]
    page.table(
        ("Reason", ">Sound on", ">Sound off"),
        [*(rows or [("None", 0, 0)]), ("Laps counted", *counted)],
    )

    page.heading("Secondary measures")
    page.text(
        "These are for exploring. There are many, so one may look significant by chance.", "aside"
    )
    secondary = analysis.secondary()
    headings = "Measure", ">On minus off", ">95 % interval", ">p", ">Drivers"
    page.table(headings, starmap(_effect_row, secondary.items()))
    page.heading("Each driver")
    page.charts(
        *(_driver(code, data.laps) for code in list(effect.differences)[:_MOST_DRIVER_PLOTS])
    )
    page.write(folder / "report.html")

    write_study_tables(data, effect, secondary, folder)
    return folder / "report.html"


def _effect_row(name: str, effect: Effect) -> tuple[object, ...]:
    interval = "{:+.3f} to {:+.3f}".format(*effect.ci95)
    return (
        name,
        f"{effect.estimate:+.3f}",
        interval,
        f"{effect.p_value:.3f}",
        len(effect.differences),
    )


def _differences(analysis: Analysis) -> Chart:
    effect = analysis.effect
    ranked = sorted(effect.differences.items(), key=lambda item: item[1])
    rows = np.arange(len(ranked)) + 1.5
    traces = [
        dots([value for _, value in ranked], rows, ink=GREY),
        line(effect.ci95, [0, 0], ink=INKS[0]),
        dots([effect.estimate], [0], marker={"color": INKS[0], "size": 13, "symbol": "diamond"}),
    ]
    names = {
        "tickvals": [0, *rows.tolist()],
        "ticktext": ["all", *(label(code[:24]) for code, _ in ranked)],
        "zeroline": False,
    }
    height = min(max(380, 16 * len(ranked) + 110), 1200)
    return chart(
        "Each driver's difference, and the 95 % interval",
        "On minus off (s): left is quicker with sound",
        "",
        traces,
        yaxis=names,
        xaxis={"rangemode": "tozero"},
        height=height,
    )


def _learning(analysis: Analysis) -> Chart:
    own_s: dict[str, list[float]] = {}
    for lap in analysis.counted:
        own_s.setdefault(lap.driver, []).append(lap.time_s)
    means_s = {code: np.mean(times_s) for code, times_s in own_s.items()}
    traces = []
    for name, on, ink in _CONDITIONS:
        by_lap: dict[int, list[float]] = {}
        for lap in (lap for lap in analysis.counted if lap.on == on):
            by_lap.setdefault(lap.lap, []).append(lap.time_s - means_s[lap.driver])
        traces.append(
            dots(list(by_lap), [np.mean(values) for values in by_lap.values()], name, ink)
        )
    return chart(
        "Learning", "Lap, in the order driven", "Mean time, less each driver's own (s)", traces
    )


def _driver(code: str, laps: list[StudyLap]) -> Chart:
    own = [lap for lap in laps if lap.driver == code and not math.isnan(lap.time_s)]
    traces = []
    groups = [
        (name, [lap for lap in own if lap.on == on and not lap.left_out], ink)
        for name, on, ink in _CONDITIONS
    ]
    for name, chosen, ink in [*groups, ("not counted", [lap for lap in own if lap.left_out], GREY)]:
        if chosen:
            traces.append(
                dots([lap.lap for lap in chosen], [lap.time_s for lap in chosen], name, ink)
            )
    return chart(code, "Lap", "Time (s)", traces, height=280)
