"""The page of `rig calibrate --report`: a profile's axes, its base's motor, and their drift."""

import math
import socket
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import numpy as np

from calibration.bases import KnownBase
from calibration.binding import NamedProfile
from calibration.drift import DriftCheck, LoggedCheck
from calibration.guard import MotorLimits, capped_level
from calibration.history import CHECKS, MEASUREMENTS, AxisRecord, Measurement, read_log, timestamp
from calibration.motor_response import FIGURES, MotorResponse
from calibration.profile import Pedal, Steering
from rig.report.charts import GREY, INKS, Chart, Trace, chart, dots, line
from rig.report.page import HtmlPage

_AXIS_HEADINGS = (
    "Control",
    "Device",
    ">Axis",
    ">From",
    ">To",
    ">Range used",
    ">Steps, at least",
    ">One step, at most",
    ">Noise",
    ">Reports, at least",
    "Last seen",
)
_MOST_CURVES, _MOST_ROWS = 6, 40


def write_calibration_report(named: NamedProfile, known: KnownBase | None, path: Path) -> None:
    """Writes the page from what is stored. `known` is the record of the profile's base."""
    page, problems = HtmlPage(f"Calibration of {named.profile.measured.wheel}"), list[str]()
    log = read_log(MEASUREMENTS, Measurement, problems.append)
    checks = [
        one for one in read_log(CHECKS, LoggedCheck, problems.append) if one.profile == named.name
    ]
    source = f"{named}, in {named.path}" if named.path else f"{named}, whose ranges are nominal"
    page.text(f"Made on {_when(timestamp())} on {socket.gethostname()}, from {source}.", "aside")
    _add_verdict(page, checks)
    for problem in problems[:5]:
        page.text(problem, "warning")
    devices = named.profile.measured.devices.items()
    rows = (
        (role.capitalize(), one.name or None, one.usb_id, one.serial or None)
        for role, one in devices
    )
    page.table(("Device", "Name", "USB id", "Serial number"), rows)
    of_axes = [one for one in log if one.profile == named.name and one.axes]
    _add_axes(page, named, of_axes)
    _add_buttons(page, named)
    _add_checks(page, named, checks)
    _add_reporting_drift(page, of_axes)
    if known:
        earlier = [one for one in log if one.base and one.base.key == known.key]
        _add_motor(page, named, known)
        _add_motor_drift(page, earlier)
    page.write(path)


def _when(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def _drifted(check: LoggedCheck) -> str:
    return ", ".join(f"{one.control} {one.quantity}" for one in check.findings if one.drifted)


def _add_verdict(page: HtmlPage, checks: Sequence[LoggedCheck]) -> None:
    if not checks:
        page.text(
            "The axes have not been checked yet: `rig calibrate --check` does that.", "verdict"
        )
    elif checks[-1].drifted:
        text = (
            f"The last check, on {_when(checks[-1].checked)}, found drift: {_drifted(checks[-1])}."
        )
        page.text(text, "warning")
    else:
        controls = ", ".join(dict.fromkeys(one.control for one in checks[-1].findings))
        text = f"The last check, on {_when(checks[-1].checked)}, found no drift in: {controls}."
        page.text(text, "verdict")


def _add_axes(page: HtmlPage, named: NamedProfile, log: Sequence[Measurement]) -> None:
    measured, rows = named.profile.measured, []
    for name, axis in measured.axes().items():
        seen = next((one for one in reversed(log) if name in one.axes), None)
        cells = _axis_cells(axis, seen.axes[name] if seen else AxisRecord(), bool(named.path))
        day = seen and f"{seen.measured:%Y-%m-%d}"
        rows.append((name.capitalize(), axis.device.capitalize(), axis.axis, *cells, day))
    page.heading("Axes")
    page.table(_AXIS_HEADINGS, rows)
    page.text(
        "From and To are raw readings, between −1 and 1: left and right, or released and pressed. "
        "Noise is from the lowest reading to the highest at rest. Steps are over the whole axis, "
        "from the smallest change that was seen. A device reports only changes, so the true steps "
        "and rate can be higher than those seen.",
        "aside",
    )


def _ends(axis: Steering | Pedal) -> tuple[float, float]:
    return (axis.left, axis.right) if isinstance(axis, Steering) else (axis.rest, axis.full)


def _axis_cells(
    axis: Steering | Pedal, seen: AxisRecord, has_noise: bool
) -> tuple[str | None, ...]:
    """Returns an axis's figures. A wheel's are in degrees, and others in shares of the travel."""
    ends = _ends(axis)
    span = abs(ends[1] - ends[0])
    rotation_deg = axis.rotation_deg if isinstance(axis, Steering) else None

    def of_travel(raw: float) -> str:
        return f"{raw / span * rotation_deg:.3g}°" if rotation_deg else f"{100 * raw / span:.3g} %"

    used = f"{50 * span:.0f} %" + (f", {rotation_deg:g}°" if rotation_deg else "")
    steps = seen.steps
    return (
        *(f"{end:+z.4f}" for end in ends),
        used,
        f"{steps} ({math.log2(steps):.1f} bits)" if steps else None,
        of_travel(2 / max(steps - 1, 1)) if steps else None,
        of_travel(axis.noise) if has_noise else None,
        f"{seen.report_hz:.0f} Hz" if seen.report_hz else None,
    )


def _add_buttons(page: HtmlPage, named: NamedProfile) -> None:
    by_device: dict[str, list[str]] = {}
    for action, at in named.profile.measured.buttons.items():
        by_device.setdefault(at.device, []).append(f"{action.replace('_', ' ')} ({at.button})")
    if by_device:
        rows = ((device.capitalize(), ", ".join(own)) for device, own in by_device.items())
        page.table(("Device", "Buttons and lever positions"), rows)


def _over_time(times: Sequence[datetime], values: Sequence[float], name: str, ink: str) -> Trace:
    stamps = [f"{time:%Y-%m-%d %H:%M:%S}" for time in times]
    return line(range(len(values)), values, name, ink, mode="lines+markers") | {"x": stamps}


def _add_checks(page: HtmlPage, named: NamedProfile, checks: Sequence[LoggedCheck]) -> None:
    if not checks:
        return
    page.heading("Drift of the axes")
    series: dict[str, dict[str, list[tuple[datetime, DriftCheck]]]] = {}
    for check in checks:
        for one in check.findings:
            if one.quantity != "axis":
                own = series.setdefault(one.control, {}).setdefault(one.quantity, [])
                own.append((check.checked, one))
    axes = named.profile.measured.axes()
    page.charts(*(_drift_chart(name, own, axes.get(name)) for name, own in series.items()))
    page.text(
        "Each check is set against the profile of its day. A position that rises has moved "
        "towards pressed, or to the right. A cross is past its limit.",
        "aside",
    )
    rows = []
    for check in checks[: -_MOST_ROWS - 1 : -1]:
        limited = (one for one in check.findings if one.limit)
        if worst := max(limited, key=lambda one: one.change / one.limit, default=None):
            figures = f"{100 * worst.change:.2f} %", f"{100 * worst.limit:.2f} %"
            nearest = f"{worst.control} {worst.quantity}"
            rows.append((_when(check.checked), nearest, *figures, _drifted(check) or "none"))
    page.table(("Checked", "Most against its limit", ">Change", ">Limit", "Drift"), rows)


def _drift_chart(
    control: str,
    series: dict[str, list[tuple[datetime, DriftCheck]]],
    axis: Steering | Pedal | None,
) -> Chart:
    traces, (start, end) = [], _ends(axis) if axis else (0, 1)
    for (quantity, points), ink in zip(series.items(), INKS):
        way = 1 if quantity in ("noise", "rotation_deg") else end - start
        changes = [
            math.copysign(100 * one.change, way * (one.today - one.profile)) for _, one in points
        ]
        marker = {"symbol": ["x" if one.drifted else "circle" for _, one in points], "size": 9}
        trace = _over_time(
            [time for time, _ in points], changes, quantity.removesuffix("_deg"), ink
        )
        traces.append(trace | {"marker": marker})
    dates = {"nticks": 3, "tickangle": 0}
    return chart(control.capitalize(), "", "% of the travel", traces, height=320, xaxis=dates)


def _add_reporting_drift(page: HtmlPage, log: Sequence[Measurement]) -> None:
    if len(log) < 2:
        return
    names = list(dict.fromkeys(name for entry in log for name in entry.axes))

    def cell(seen: AxisRecord | None) -> str | None:
        if not (seen and seen.steps):
            return None
        return f"{seen.steps}, {seen.report_hz:.0f} Hz" if seen.report_hz else str(seen.steps)

    page.heading("Steps and report rates that were seen")
    rows = (
        (_when(entry.measured), *(cell(entry.axes.get(name)) for name in names))
        for entry in log[: -_MOST_ROWS - 1 : -1]
    )
    page.table(("Seen", *(f">{name.capitalize()}" for name in names)), rows)


def _add_motor(page: HtmlPage, named: NamedProfile, known: KnownBase) -> None:
    page.heading("Motor")
    motor, peak_nm = known.motor, known.peak_nm
    if not peak_nm:
        doubt = (
            " It was measured to be stronger than the figure given." if known.least_peak_nm else ""
        )
        page.text(f"The base's peak is not confirmed, so its force is faint.{doubt}", "warning")
    elif not motor:
        page.text(f"Its peak is {peak_nm:g} N·m. `rig calibrate --motor` measures the rest.")
    else:
        liked = named.profile.preferences.force
        state = "corrects" if liked.correction else "does not correct"
        page.text(
            f"Measured on {_when(motor.measured)}. This profile {state} the dead band and the "
            f"curve. Figures in N·m rest on the confirmed peak of {peak_nm:g} N·m."
        )
        page.table([f">{words}" for words, _ in FIGURES.values()], [motor.cells(peak_nm)])
        limits = MotorLimits(min(liked.cap_nm, peak_nm), peak_nm, False, liked.rate_hz)
        page.charts(_response_chart(motor, peak_nm), _correction_chart(motor, limits))


def _response_chart(motor: MotorResponse, peak_nm: float) -> Chart:
    levels, shares = np.array(motor.tried).T
    top, along = motor.highest_tried, np.linspace(0, motor.highest_tried, 300)
    friction_nm = motor.friction * peak_nm
    traces = [
        line([0, 100 * top], [0, top * peak_nm], "ideal", GREY, "dot"),
        line([0, 100 * top], [friction_nm] * 2, "friction", INKS[3], "dash"),
        line(100 * along, [peak_nm * motor.curve.share_at(level) for level in along], "fitted"),
        dots(100 * levels, peak_nm * shares, "measured", INKS[1]),
    ]
    return chart("Response", "Command (% of full)", "Torque (N·m)", traces)


def _correction_chart(motor: MotorResponse, limits: MotorLimits) -> Chart:
    asked_nm, curve = np.linspace(0, limits.cap_nm, 300), motor.curve
    traces = [line(asked_nm, asked_nm, "ideal", GREY, "dot")]
    for name, own, ink in (("uncorrected", None, INKS[1]), ("corrected", curve, INKS[2])):
        levels = (capped_level(one, limits._replace(curve=own)) for one in asked_nm)
        given_nm = [limits.peak_nm * curve.share_at(level) for level in levels]
        traces.append(line(asked_nm, given_nm, name, ink))
    return chart("Up to the cap, by the fitted curve", "Asked for (N·m)", "Given (N·m)", traces)


def _add_motor_drift(page: HtmlPage, log: Sequence[Measurement]) -> None:
    if len(log) < 2:
        return
    page.heading("Drift of the motor")
    rows, motors = list[tuple[str | None, ...]](), list[MotorResponse]()
    for entry in log[: -_MOST_ROWS - 1 : -1]:
        motor, peak_nm = (entry.base.motor, entry.base.peak_nm) if entry.base else (None, None)
        if motor and peak_nm:
            motors.append(motor)
            rows.append((_when(entry.measured), f"{peak_nm:g} N·m", *motor.cells(peak_nm)))
        else:
            rows.append((_when(entry.measured), "too strong", *[None] * len(FIGURES)))
    page.table(("Measured", ">Peak", *(f">{words}" for words, _ in FIGURES.values())), rows)
    curves = []
    for motor, ink in zip(motors[:_MOST_CURVES], INKS):
        levels, shares = np.array(motor.tried).T
        curves.append(line(100 * levels, shares * motor.full_radps2, _when(motor.measured), ink))
    times = [motor.measured for motor in motors]
    losses = [
        _over_time(times, [100 * motor.dead_band for motor in motors], "dead band", INKS[0]),
        _over_time(times, [100 * motor.friction for motor in motors], "friction", INKS[3]),
    ]
    page.charts(
        chart("Response", "Command (% of full)", "The rim's acceleration (rad/s²)", curves),
        chart("Dead band and friction", "", "% of full", losses, yaxis={"rangemode": "tozero"}),
    )
