"""Today's measurements against a profile's, and the log of such checks."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from calibration.binding import NamedProfile
from calibration.history import CHECKS, append_to_log, timestamp
from calibration.pedals import PEDALS
from calibration.profile import Measured
from calibration.shaping import hand_rad, pedal_shape
from rig.base.documents import Document, Section

_MOST_TRAVEL_SHARE, _MOST_NOISE_SHARE = 0.02, 0.01
_LOAD_CELL_SHARE = 0.15  # a foot cannot repeat a force as a stop repeats a position
_MOST_ROTATION_SHARE = 0.05  # a quarter turn is judged by eye
_MOST_CENTRE_RAD, _MOST_STICK_SHARE = 0.05, 0.04

_Axis = Annotated[int, Field(ge=0, le=255)]


class DriftCheck(Section):
    """One quantity, then and now. `change` and `limit` are shares of the control's travel."""

    control: str
    quantity: str
    profile: _Axis | float
    today: _Axis | float
    change: float
    limit: float
    drifted: bool

    def cells(self) -> tuple[str, ...]:
        """Returns its row in a table."""
        figures = (
            f"{self.profile:.4g}",
            f"{self.today:.4g}",
            f"{self.change:.2%}",
            f"{self.limit:.2%}",
        )
        return self.control, self.quantity, *figures, "DRIFTED" if self.drifted else ""


class LoggedCheck(Document):
    """A line of the log."""

    checked: datetime
    profile: str
    drifted: bool
    findings: tuple[DriftCheck, ...]


def compare(named: NamedProfile, today: Measured) -> list[DriftCheck]:
    stored, findings = named.profile.measured, []
    for name, then in stored.axes().items():
        if not (now := today.axes().get(name)):
            continue
        if name in PEDALS:
            pedal = getattr(stored, name)
            span = abs(pedal.full - pedal.rest)
            dead_zone = pedal_shape(pedal, getattr(named.profile.preferences, name))[0]
            by_force = PEDALS[name].may_be_load_cell and abs(pedal.full) < 0.9
            full = _LOAD_CELL_SHARE if by_force else _MOST_TRAVEL_SHARE
            limits = {"rest": max(dead_zone, 0.005), "full": full}
        else:
            wheel = stored.steering
            span, rotation_rad = abs(wheel.right - wheel.left), abs(2 * hand_rad(wheel, wheel.left))
            centre = _MOST_CENTRE_RAD / rotation_rad if rotation_rad else _MOST_STICK_SHARE
            limits = {"left": _MOST_TRAVEL_SHARE, "centre": centre, "right": _MOST_TRAVEL_SHARE}
        usb_ids = stored.devices[then.device].usb_id.lower(), today.devices[now.device].usb_id
        same_place = usb_ids[0] == usb_ids[1] and then.axis == now.axis
        findings.append(_check(name, "axis", then.axis, now.axis, float(not same_place), 0.0))
        for quantity, limit in limits.items():
            old, new = getattr(then, quantity), getattr(now, quantity)
            findings.append(_check(name, quantity, old, new, abs(new - old) / span, limit))
        grown = max(now.noise - then.noise, 0.0) / span
        findings.append(_check(name, "noise", then.noise, now.noise, grown, _MOST_NOISE_SHARE))
    then_deg, now_deg = stored.steering.rotation_deg, today.steering.rotation_deg
    if then_deg and now_deg:  # today's is known only where the driver publishes it
        figures = then_deg, now_deg, abs(now_deg / then_deg - 1), _MOST_ROTATION_SHARE
        findings.append(_check("steering", "rotation_deg", *figures))
    return findings


def _check(
    control: str, quantity: str, profile: float, today: float, change: float, limit: float
) -> DriftCheck:
    return DriftCheck(
        control=control,
        quantity=quantity,
        profile=profile,
        today=today,
        change=change,
        limit=limit,
        drifted=change > limit,
    )


def log_check(named: NamedProfile, findings: list[DriftCheck]) -> dict[str, object]:
    """Adds a line to `checks.jsonl` beside the profiles, and returns it."""
    entry = {
        "format": 1,
        "checked": timestamp().isoformat(),
        "profile": named.name,
        "drifted": any(finding.drifted for finding in findings),
        "findings": [finding.model_dump() for finding in findings],
    }
    append_to_log(CHECKS, entry)
    return entry
