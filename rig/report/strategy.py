"""The page of `rig strategy`."""

import math
from pathlib import Path

import numpy as np

from rig.base.words import plural
from rig.drivers.pit_plan import short_plan_text
from rig.report.charts import GREY, INKS, Chart, Trace, chart, dots, label, line
from rig.report.page import HtmlPage
from rig.runs.laps import lap_clock
from rig.strategy.race_model import RaceModel
from rig.strategy.ranking import RankedPlan
from rig.strategy.timing import RaceTiming

PLAN_HEADINGS = (
    "", "Tyres and laps", ">Stops", ">Race", ">Behind (s)", "Stop after laps",
    ">With safety cars (s)", ">Best in",
)  # fmt: skip
TYRE_HEADINGS = "Compound", ">Best lap", ">Wear (s a lap)", ">Life (laps)", ">Laps seen"
_INKS = {
    "SOFT": "#e0332b",
    "MEDIUM": "#e3ad0b",
    "HARD": "#7b8494",
    "INTERMEDIATE": "#1d9a57",
    "WET": "#1f6fd6",
}
_MOST_DRAWN = 6


def race_clock(time_s: float) -> str:
    """Returns a race's time, such as 1:31:08.4."""
    minutes, tenths = divmod(round(time_s * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{hours}:{tenths / 10:04.1f}"


def plan_rows(plans: list[RankedPlan]) -> list[tuple[object, ...]]:
    best_s = plans[0].race_s
    return [
        (
            _letter(number),
            short_plan_text(plan.stints),
            plan.stops,
            race_clock(plan.race_s),
            f"{plan.race_s - best_s:+z.1f}" if number else "",
            ", ".join(
                f"{first}–{last}" if last > first else str(last) for first, last in plan.windows
            ),
            f"{plan.spread.p10_s - best_s:+z.1f} to {plan.spread.p90_s - best_s:+z.1f}",
            f"{plan.spread.best_share:.0%}" if len(plans) > 1 else "",
        )
        for number, plan in enumerate(plans)
    ]


def tyre_rows(model: RaceModel) -> list[tuple[object, ...]]:
    return [
        (
            name,
            lap_clock(curve.laps_s.min()),
            f"{curve.wear_s_per_lap:z.3f}",
            f"{curve.life_laps:.0f}" if math.isfinite(curve.life_laps) else "not reached",
            len(curve.seen_s),
        )
        for name, curve in model.tyres.items()
    ]


def verdict(model: RaceModel, plans: list[RankedPlan]) -> str:
    best = plans[0]
    text = f"{_stops(best).capitalize()}: {_tyres(best)}, in {race_clock(best.race_s)}."
    if other := next((plan for plan in plans if plan.stops != best.stops), None):
        text += f" The best with {_stops(other)} is {other.race_s - best.race_s:.1f} s slower."
    if math.isfinite(model.pit_loss_s):
        text += f" A stop costs {model.pit_loss_s:.1f} s."
    return text


def write_strategy_report(
    title: str,
    model: RaceModel,
    plans: list[RankedPlan],
    chance: float,
    warnings: list[str],
    path: Path,
    timing: RaceTiming | None = None,
    driver: int | None = None,
) -> None:
    page = HtmlPage(f"Strategy: {title}")
    page.text(verdict(model, plans), "verdict")
    for text in warnings:
        page.text(text, "warning")
    page.heading("The plans")
    page.table(PLAN_HEADINGS, plan_rows(plans))
    page.text(
        "Times are for a race with no safety car, and no rival to pass. A stop on any lap of its "
        "window costs under a second more than on the best. The spread is from the 10th to the "
        "90th percentile, beside the first plan's time.",
        "aside",
    )
    page.charts(_stints(model, plans))
    page.charts(_laps(plans, timing, driver), *([_gaps(plans)] if len(plans) > 1 else []))
    page.heading("Safety cars")
    page.text(
        f"One comes in {chance:.0%} of races, on any lap, and makes a stop cheaper. The car "
        "stops at once if that pays. The slow laps cost every plan alike, so they are left out.",
        "aside",
    )
    page.charts(_safety_cars(model, plans))
    page.heading("The tyres")
    page.table(TYRE_HEADINGS, tyre_rows(model))
    page.charts(_tyre_curves(model))
    if timing:
        page.text(
            "Teams stop before a tyre falls away, so its life is told from how long their stints "
            "were, and the steepness of the fall is assumed.",
            "aside",
        )
    page.write(path)


def _letter(number: int) -> str:
    return chr(ord("A") + number)


def _stops(plan: RankedPlan) -> str:
    return plural(plan.stops, "stop") if plan.stops else "no stop"


def _tyres(plan: RankedPlan) -> str:
    return ", ".join(f"{compound.lower()} {laps}" for compound, laps in plan.stints)


def _name(number: int, plan: RankedPlan) -> str:
    return f"{_letter(number)}: {'-'.join(stint.compound[0] for stint in plan.stints)}"


def _stints(model: RaceModel, plans: list[RankedPlan]) -> Chart:
    """Returns a bar for each plan, in its tyres' colours, with each stop's window under it."""
    traces, named = list[Trace](), set[str]()
    for row, plan in enumerate(plans):
        for (compound, laps), (_, first, _) in zip(plan.stints, model.numbered(plan.stints)):
            traces.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "x": [laps],
                    "y": [row],
                    "base": [first],
                    "width": 0.56,
                    "name": label(compound.capitalize()),
                    "showlegend": compound not in named,
                    "legendgroup": compound,
                    "marker": {"color": _INKS[compound], "line": {"color": "white", "width": 2}},
                    "text": [str(laps)],
                    "insidetextanchor": "middle",
                    "textfont": {"color": "white"},
                    "hovertemplate": f"Laps {first + 1} to {first + laps}",
                }
            )
            named.add(compound)
        for first, last in plan.windows:
            ends = {"mode": "lines+markers", "marker": {"size": 4}, "showlegend": "" not in named}
            traces.append(line([first, last], [row + 0.38] * 2, "Window", "#1d222b") | ends)
            named.add("")
    if now := model.laps_driven:
        traces.append(line([now, now], [-0.5, len(plans) - 0.4], "Now", INKS[0], "dot"))
    rows = {
        "tickvals": list(range(len(plans))),
        "ticktext": [f"{_letter(number)} " for number in range(len(plans))],
        "range": [len(plans) - 0.4, -0.5],
        "showgrid": False,
        "zeroline": False,
    }
    along, height = {"range": [0, model.laps]}, 150 + 42 * len(plans)
    return chart(
        "Stints", "Lap", "", traces, xaxis=along, yaxis=rows, barmode="overlay", height=height
    )


def _laps(plans: list[RankedPlan], timing: RaceTiming | None, driver: int | None) -> Chart:
    """Returns the first plan's lap times, over any that the driver or the leader really drove."""
    laps_s = plans[0].laps_s
    traces = [line(np.arange(len(laps_s)) + 1, laps_s, _name(0, plans[0]))]
    stops = np.cumsum([stint.laps for stint in plans[0].stints[:-1]], dtype=int)
    shown_s = (
        np.delete(laps_s, [0, *stops, *(stops - 1)]) if len(laps_s) > 3 * len(stops) + 1 else laps_s
    )
    if timing:
        driver = int(timing.order[0]) if driver is None else driver
        rows, name = (timing.driver == driver) & timing.is_clean, timing.drivers[driver]
        marker = {"color": GREY, "size": 6}
        traces.insert(
            0, dots(timing.lap[rows], timing.lap_s[rows], f"{name}, as driven", marker=marker)
        )
        if rows.any():
            shown_s = np.r_[shown_s, np.quantile(timing.lap_s[rows], (0, 0.95))]
    span = {"range": [shown_s.min() - 0.5, shown_s.max() + 1]}
    return chart("Lap times", "Lap", "Time (s)", traces, yaxis=span)


def _gaps(plans: list[RankedPlan]) -> Chart:
    laps = np.arange(len(plans[0].laps_s)) + 1
    traces = [
        line(laps, np.cumsum(plan.laps_s - plans[0].laps_s), _name(number, plan), INKS[number])
        for number, plan in enumerate(plans[:_MOST_DRAWN])
    ]
    return chart("On the road", "Lap", "Behind plan A (s)", traces, yaxis={"autorange": "reversed"})


def _safety_cars(model: RaceModel, plans: list[RankedPlan]) -> Chart:
    laps = np.arange(model.laps_driven, model.laps)
    traces = [
        line(
            laps + 1,
            plan.spread.by_lap_s[laps] - plans[0].race_s,
            _name(number, plan),
            INKS[number],
        )
        for number, plan in enumerate(plans[:_MOST_DRAWN])
    ]
    y_title, upwards = "Behind plan A with none (s)", {"autorange": "reversed"}
    title = "If a safety car comes. Higher is better."
    return chart(title, "The safety car's lap", y_title, traces, yaxis=upwards)


def _tyre_curves(model: RaceModel) -> Chart:
    seen, curves = [], []
    for name, curve in model.tyres.items():
        ink, shown = _INKS[name], name.capitalize()
        marker = {"color": ink, "size": 5, "opacity": max(0.25, 0.9 - len(curve.seen_s) / 100)}
        seen.append(dots(curve.seen_ages, curve.seen_s, shown, marker=marker, showlegend=False))
        ages, thick = np.arange(len(curve.laps_s)) + 1, {"color": ink, "width": 3}
        curves.append(line(ages, curve.laps_s, shown) | {"line": thick})
    usual_s = np.concatenate([curve.usual_laps_s for curve in model.tyres.values()])
    span = {"range": [usual_s.min() - 0.7, usual_s.max() + 2]}
    title = "Laps by tyre age, brought to the fuel of the middle of the race"
    return chart(title, "Tyre age (laps)", "Time (s)", seen + curves, yaxis=span, height=460)
