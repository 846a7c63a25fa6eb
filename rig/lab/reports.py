"""The labs' pages."""

from collections.abc import Sequence
from itertools import cycle, groupby
from pathlib import Path

import numpy as np

from rig.lab.checks import TABLE_NOTE, convergence_chart, published_table
from rig.lab.exit_order import Separation
from rig.lab.projectile import Flight, Shot, drag_free_arc
from rig.report.charts import GREY, INKS, Chart, chart, line
from rig.report.page import HtmlPage

TABLE_HEADINGS = (">c (1/s)", ">Angle (°)", ">Published (m)", ">Forward Euler", ">Semi-implicit")
ORDER_HEADINGS = ("Order of exit", ">Wind", ">Least apart (m)", ">Apart at opening (m)")


def table_rows() -> list[tuple[str, ...]]:
    return [
        (f"{row.linear_drag:g}", f"{row.angle_deg:g}", *(f"{m:.1f}" for m in row[2:]))
        for row in published_table()
    ]


def order_rows(found: Sequence[Separation]) -> list[tuple[str, ...]]:
    return [
        (", ".join(s.order), f"{s.wind_share:g}×", f"{s.least_m:.0f}", f"{s.at_opening_m:.0f}")
        for s in sorted(found)
    ]


def write_projectile_report(shot: Shot, flight: Flight, summary: str, path: Path) -> None:
    page = HtmlPage("Projectile")
    flown = np.array(flight.path)
    free = np.array(drag_free_arc(shot))
    page.text(summary, "verdict")
    arcs = [
        line(free.real, free.imag, "exact, without drag", GREY, "dash"),
        line(flown.real, flown.imag, shot.method),
    ]
    page.charts(
        chart("Path", "Along (m)", "Up (m)", arcs, yaxis={"scaleanchor": "x"}), convergence_chart()
    )
    page.heading("A published lab table")
    page.text(TABLE_NOTE, "aside")
    page.table(TABLE_HEADINGS, table_rows())
    page.write(path)


def write_exit_order_report(found: Sequence[Separation], path: Path) -> None:
    page = HtmlPage("Exit order")
    page.text("This is a physics lab, not training for real jumps.", "warning")
    page.charts(
        _separation_chart("Least separation in free fall", "least_m", found),
        _separation_chart("Separation where they open", "at_opening_m", found),
    )
    page.table(ORDER_HEADINGS, order_rows(found))
    page.write(path)


def _separation_chart(title: str, figure: str, found: Sequence[Separation]) -> Chart:
    traces = []
    for (order, own), ink in zip(groupby(sorted(found), lambda one: one.order), cycle(INKS)):
        winds, apart_m = zip(*((one.wind_share, getattr(one, figure)) for one in own))
        traces.append(line(winds, apart_m, ", ".join(order), ink))
    return chart(
        title,
        "Wind, in multiples of the file's",
        "Apart, across the ground (m)",
        traces,
        height=460,
    )
