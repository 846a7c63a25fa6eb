"""The labs' exact cases, and a published table."""

import math
from collections.abc import Iterator
from typing import NamedTuple, get_args

import numpy as np

from rig.bench.validation import Check
from rig.lab import ripcord
from rig.lab.integrators import GRAVITY_MPS2, Method
from rig.lab.jump import fall
from rig.lab.projectile import Shot, exact_place, fly
from rig.report.charts import INKS, Chart, chart, line

_STEPS_S = 0.2 / 2 ** np.arange(8)
_PUBLISHED: dict[float, dict[float, float]] = {
    0.0: {15: 21.6, 30: 36.7, 45: 41.9, 60: 36.0, 75: 20.7},
    0.2: {30: 27.0, 37.5: 28.9, 45: 28.2, 52.5: 26.8, 60: 23.3},
}
TABLE_NOTE = (
    "The rows with drag are published as forward Euler, but it is semi-implicit Euler that yields "
    "them; and at 45° that gives 28.5 m, where the table prints 28.2 m."
)


class TableRow(NamedTuple):
    linear_drag: float
    angle_deg: float
    published_m: float
    euler_m: float
    semi_implicit_m: float


def published_table() -> Iterator[TableRow]:
    """20 m/s, in steps of 0.04 s, to the first point below ground."""
    for drag, ranges_m in _PUBLISHED.items():
        for angle_deg, published_m in ranges_m.items():
            common = Shot(
                angle_deg=angle_deg, linear_drag=drag, step_s=0.04, first_below_ground=True
            )
            ours_m = [
                fly(common.model_copy(update={"method": m})).range_m
                for m in ("euler", "semi-implicit")
            ]
            yield TableRow(drag, angle_deg, published_m, *ours_m)


def lab_checks() -> Iterator[Check]:
    from scipy.optimize import brentq

    for words, shot in (
        ("no drag", Shot()),
        ("linear drag and wind", Shot(linear_drag=0.2, wind_mps=-3)),
    ):
        time_s = brentq(lambda t, shot=shot: exact_place(shot, t).imag, 0.01, 10)
        flight = fly(shot)
        apex_m = max(exact_place(shot, t).imag for t in np.linspace(0, time_s, 2001))
        for name, ours, exact in (
            ("range (m)", flight.range_m, exact_place(shot, time_s).real),
            ("apex (m)", flight.apex_m, apex_m),
            ("time (s)", flight.time_s, time_s),
        ):
            yield Check.of(f"Projectile, {words}: {name}", "independent", ours, exact, 0.1)
    for method, order in zip(get_args(Method), (1, 1, 2)):
        slope = np.polyfit(np.log(_STEPS_S), np.log(_errors_m(method)), 1)[0]
        yield Check.of(
            f"Projectile, {method}: order of convergence", "independent", slope, order, 3
        )
    for row in published_table():
        method, ours_m = (
            ("semi-implicit Euler", row.semi_implicit_m)
            if row.linear_drag
            else ("forward Euler", row.euler_m)
        )
        name = f"Published table, c = {row.linear_drag:g}, {row.angle_deg:g}°, {method} (m)"
        # To the table's last digit, but for the one entry that neither method gives
        differs = (row.linear_drag, row.angle_deg) == (0.2, 45)
        yield Check.of(
            name + ": a known difference" * differs,
            "independent",
            ours_m,
            row.published_m,
            1.5 if differs else round(5.5 / row.published_m, 2),
        )
    rate_per_s = math.sqrt(GRAVITY_MPS2 * 0.21 / 60)
    fallen_m, speed_mps = fall(60, 0.21, 15)
    yield Check.of(
        "Free fall for 15 s: distance (m)",
        "independent",
        fallen_m,
        60 / 0.21 * math.log(math.cosh(15 * rate_per_s)),
        0.1,
    )
    yield Check.of(
        "Free fall for 15 s: speed (m/s)",
        "independent",
        speed_mps,
        GRAVITY_MPS2 / rate_per_s * math.tanh(15 * rate_per_s),
        0.1,
    )
    game, lag_s = ripcord.play(0), ripcord.FREE_MPS / GRAVITY_MPS2
    exact_m = ripcord.FREE_MPS * (game.time_s + lag_s * math.expm1(-game.time_s / lag_s))
    yield Check.of(
        "Ripcord game, never pulled: distance (m)", "independent", ripcord.HEIGHT_M, exact_m, 0.1
    )


def _errors_m(method: Method) -> list[float]:
    """After 2 s, with linear drag."""
    shots = (Shot(linear_drag=0.2, method=method, step_s=step_s) for step_s in _STEPS_S.tolist())
    return [
        abs(fly(shot).path[round(2 / step_s)] - exact_place(shot, 2))
        for shot, step_s in zip(shots, _STEPS_S)
    ]


def convergence_chart() -> Chart:
    traces = [
        line(_STEPS_S, _errors_m(method), method, ink, mode="lines+markers")
        for method, ink in zip(get_args(Method), INKS)
    ]
    logarithmic = {"type": "log", "dtick": 1, "exponentformat": "power"}
    return chart(
        "A projectile's error after 2 s: the slope is the order",
        "Step (s)",
        "Error (m)",
        traces,
        xaxis=logarithmic,
        yaxis=logarithmic,
    )
