"""The page of `rig compare`."""

from pathlib import Path
from typing import Any

import numpy as np

from rig.logs.comparison import Comparison
from rig.report.charts import INKS, Chart, chart, dots, line, numbers, stacked
from rig.report.page import HtmlPage
from rig.runs.laps import lap_clock

_PANELS = (
    ("Speed (km/h)", "speed_mps", 3.6),
    ("Throttle", "throttle", 1),
    ("Brake", "brake", 1),
    ("Steering (°)", "steer_rad", 180 / np.pi),
    ("Gear", "gear", 1),
    ("Front slip", "combined_slip_front", 1),
    ("Rear slip", "combined_slip_rear", 1),
)
_MEASURES = (
    ("Lift-off (m)", "lift_m", 1),
    ("Braking point (m)", "braking_m", 1),
    ("Least speed (km/h)", "least_speed_mps", 3.6),
    ("Throttle point (m)", "throttle_m", 1),
)
_GAIN_OVER_M = 40


def write_comparison(result: Comparison, path: Path) -> None:
    page = HtmlPage(f"Two laps of {result.track}")
    sides = list(zip("AB", result.laps, INKS))
    page.text(result.verdict, "verdict")
    for text in result.differences:
        page.text(text, "aside")
    page.table(
        ("", "Run", ">Lap", ">Time", ">Sectors", "Valid", "Sound", "Car", "Driver"),
        (
            (
                name,
                one.run,
                one.lap.lap,
                lap_clock(one.lap.time_s),
                "  ·  ".join(f"{s:.3f}" for s in one.lap.sectors_s),
                "yes" if one.lap.valid else "no",
                one.audio,
                one.car,
                one.driver,
            )
            for name, one, _ in sides
        ),
    )
    page.heading("Where the time went")
    if "x_m" in result.laps[0].traces:
        page.charts(_map(result))
    rows = []
    for corner in result.corners:
        cells = [
            None if (value := getattr(one, key)) is None else f"{value * scale:.0f}"
            for _, key, scale in _MEASURES
            for one in (corner.a, corner.b)
        ]
        rows.append((f"{corner.number} {corner.side}", *cells, f"{corner.lost_s:+z.3f}"))
    headings = (f">{name}: {side}" for name, *_ in _MEASURES for side in "AB")
    page.table(("Corner", *headings, ">B lost (s)"), rows)
    page.text(
        "A corner runs from the fastest point before it to the fastest "
        "after, so the losses add up to the lap's.",
        "aside",
    )
    page.heading("Along the lap")
    along_m = result.distance_m
    panels = [
        (title, [line(along_m, one.traces[channel] * scale, name, ink) for name, one, ink in sides])
        for title, channel, scale in _PANELS
        if channel in result.laps[0].traces
    ]
    page.charts(
        stacked(
            "Distance (m)",
            [("B behind A (s)", [line(along_m, result.delta_s, ink="#1d222b")]), *panels],
        )
    )
    page.text("Slip is combined slip, which is 1 at the limit of grip.", "aside")
    page.write(path)


def _map(result: Comparison) -> Chart:
    along_m, traces = result.distance_m, result.laps[0].traces
    x_m, y_m = traces["x_m"] - traces["x_m"][0], traces["y_m"] - traces["y_m"][0]
    ahead, behind = (
        np.interp(along_m + way * _GAIN_OVER_M / 2, along_m, result.delta_s) for way in (1, -1)
    )
    lost_s, every = (ahead - behind) * 100 / _GAIN_OVER_M, len(along_m) // 1500 + 1
    most_s = max(float(np.percentile(np.abs(lost_s), 97)), 1e-3)
    bar = {"title": {"text": "B lost, s per 100 m<br>(blue: A quicker)"}, "thickness": 14}
    scale = [[0, INKS[1]], [0.5, "#d9dde3"], [1, INKS[0]]]
    marker = {
        "color": numbers(lost_s[::every]),
        "colorscale": scale,
        "cmin": -most_s,
        "cmax": most_s,
        "size": 8,
        "colorbar": bar,
    }
    apexes_m = [0, *(corner.apex_m for corner in result.corners)]
    names = ["start", *(str(corner.number) for corner in result.corners)]
    at, ahead_of = (np.interp(np.add(apexes_m, m), along_m, x_m + 1j * y_m) for m in (0, 4))
    outwards = [1j, *(-1j if corner.side == "left" else 1j for corner in result.corners)]
    places = (
        at + np.exp(1j * np.angle(ahead_of - at)) * outwards * max(np.ptp(x_m), np.ptp(y_m)) / 40
    )
    hover: dict[str, Any] = {
        "customdata": numbers(along_m[::every]),
        "hovertemplate": "%{customdata:.0f} m<extra></extra>",
    }
    drawn = [
        dots(x_m[::every], y_m[::every], marker=marker, **hover),
        dots(places.real, places.imag, mode="text", text=names, hoverinfo="skip"),
    ]
    return chart(
        "",
        "",
        "",
        drawn,
        height=520,
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x"},
    )
