"""`rig doctor`."""

from rig.cli import flags
from rig.cli.output import fail_if, print_json, say

_MARKS = {"ok": "ok  ", "warning": "note", "failed": "FAIL"}


def doctor(as_json: flags.Json = False) -> None:
    """Check the installation, and say how to mend what is wrong."""
    from rig.view.examination import examine

    findings = examine()
    failed = any(finding.status == "failed" for finding in findings)
    if as_json:
        print_json({"ok": not failed, "checks": [finding._asdict() for finding in findings]})
    for name, status, detail, mend in () if as_json else findings:
        say(f"{_MARKS[status]}  {name}: {detail}" + f"\n      {mend}" * bool(mend))
    fail_if(failed)
