"""What a run of the wizard is for: a new profile, one control redone, or a check for drift."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from calibration.bases import known_bases, remember_base
from calibration.binding import Binding, NamedProfile, missing
from calibration.device import Device
from calibration.drift import DriftCheck, compare, log_check
from calibration.history import AxisRecord, log_measurement
from calibration.profile_store import (
    load_profile,
    profile_path,
    save_profile,
    saved_profiles,
    unused_profile_path,
)
from calibration.wizard import USUAL_CONTROLS, Wizard
from rig.base.errors import InputError
from rig.base.folders import expand
from rig.base.shell import for_shell


class CalibrationJob:
    def __init__(
        self, name_or_path: str | None = None, only: Sequence[str] = (), check: bool = False
    ) -> None:
        self._only, self._check = only, check
        self._profile_flag = f" --profile {for_shell(name_or_path)}" if name_or_path else ""
        self._path: Path | None = None
        self._named: NamedProfile | None = None
        if name_or_path:
            is_file = name_or_path.lower().endswith(".toml")
            self._path = expand(name_or_path) if is_file else profile_path(name_or_path)
            if only or check or self._path.exists():
                self._named = load_profile(self._path if self._path.exists() else name_or_path)
                self._path = self._named.path
        self.saved: NamedProfile | None = None
        self.checked: NamedProfile | None = None
        self.findings: list[DriftCheck] = []
        self.outcome: dict[str, Any] = {}
        self.verdict = "Cancelled; nothing was changed."

    def begin(self, devices: Sequence[Device], in_use: Binding | None) -> Wizard:
        before, partial = in_use, bool(self._only or self._check)
        if self._named and partial:
            if absent := missing(self._named.profile, devices):
                raise InputError(
                    self._named, f"needs {absent[0]}, which is not attached", "Plug it in."
                )
            before = Binding(self._named, devices)
        if partial and not (before and (before.named.path or not self._check)):
            raise InputError(
                "rig calibrate", "no profile fits what is attached", "Run it with no flags first."
            )
        self._before = self._named or (before.named if before else None)
        if self._check and self._before and self._before.path:
            # As it is stored, since the one in use follows the driver's rotation
            self._before = load_profile(self._before.path)
        known_bases()  # a damaged file is refused now, and not after a minute's work
        profiles = saved_profiles(lambda _: None)  # their faults were reported as the rig started
        controls = self._only or (
            _attached_axes(before) if before and self._check else USUAL_CONTROLS
        )
        return Wizard(controls, before, not self._check, profiles)

    def finish(self, wizard: Wizard) -> None:
        profile, before = wizard.result, self._before
        assert profile
        if self._check and before:
            findings = compare(before, profile.measured)
            self.checked = before
            self.findings = [one for one in findings if one.control in wizard.measured_axes]
            self.outcome = log_check(before, self.findings)
            _log_axes(before, wizard)
            drifted = sorted({finding.control for finding in self.findings if finding.drifted})
            redo = "".join(f" --only {control}" for control in drifted) + self._profile_flag
            self.verdict = (
                f"Drifted: run `rig calibrate{redo}`." if drifted else f"No drift from {before}."
            )
            unchecked = [
                name for name in before.profile.measured.axes() if name not in wizard.measured_axes
            ]
            if unchecked and not self._only:
                self.verdict += f" The {' and the '.join(unchecked)} went unchecked."
            return
        if wizard.measured_base:
            remember_base(wizard.measured_base)
        if before:
            profile = profile.model_copy(update={"preferences": before.profile.preferences})
        devices = set(profile.measured.devices.values())
        same = before and (self._only or devices == set(before.profile.measured.devices.values()))
        path = self._path or (before.path if before and same else None)
        self.saved = save_profile(path or unused_profile_path(str(profile.measured.wheel)), profile)
        _log_axes(self.saved, wizard)
        self.outcome = {
            "profile": self.saved.name,
            "file": str(self.saved.path),
            "remarks": wizard.remarks,
        }
        self.verdict = " ".join([f"Saved {self.saved}.", *wizard.remarks])


def _attached_axes(binding: Binding) -> list[str]:
    measured = binding.named.profile.measured
    return [
        name
        for name, at in measured.axes().items()
        if measured.devices[at.device] not in binding.lost
    ]


def _log_axes(named: NamedProfile, wizard: Wizard) -> None:
    """Logs how finely and how often each axis that was just measured reported."""
    axes = {name: AxisRecord.of(wizard.meter(name)) for name in wizard.measured_axes}
    if axes:
        log_measurement(named.name, axes=axes)
