"""The `rig` command. Each module holds a few commands, and imports what is slow only to run one."""

import gc
import os
import shutil
import sys
from pathlib import Path

import typer

from rig.base.ownership import protecting_inputs
from rig.base.shell import for_shell, own_command
from rig.cli import (
    bench,
    can,
    controls,
    doctor,
    drive,
    fmu,
    headless,
    lab,
    logs,
    optimise,
    replay,
    runs,
    strategy,
    study,
    track,
)
from rig.cli.ending import ending_cleanly
from rig.cli.flag_groups import with_groups_spread

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.callback(invoke_without_command=True)(drive.open_menu)
for _command in (
    drive.drive,
    headless.lap,
    headless.simulate,
    runs.runs,
    runs.export,
    replay.replay,
    runs.compare,
    controls.devices,
    controls.calibrate,
    doctor.doctor,
    bench.bench,
    bench.sweep,
    fmu.fmu,
    optimise.optimise,
    strategy.strategy,
    logs.fit,
):
    app.command()(with_groups_spread(_command))
for _name, _group in (
    ("profile", controls.profile),
    ("log", logs.app),
    ("track", track.app),
    ("study", study.app),
    ("lab", lab.app),
    ("can", can.app),
):
    app.add_typer(_group, name=_name)


def _as_started() -> str:
    """Returns `rig` if that is on the path, and else the words that started this process."""
    program = Path(sys.argv[0])
    if program.name == "__main__.py":
        return f"{for_shell(sys.executable)} -m rig"
    return "rig" if shutil.which("rig") else for_shell(sys.argv[0])


def main() -> None:
    # Our arrays are small, and idle BLAS threads would spin beside the real-time ones.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("RIG_COMMAND", _as_started())
    gc.set_threshold(500_000)  # importing makes many objects, and hardly any garbage
    with ending_cleanly(), protecting_inputs():
        try:
            app(prog_name=own_command())
        finally:
            gc.freeze()  # spares a last, slow collection
