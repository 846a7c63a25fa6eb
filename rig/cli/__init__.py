"""The `rig` command. Each module holds a few commands, and imports what is slow only to run one."""

import gc
import os
from typing import Any

import typer
from typer.core import TyperCommand

from rig.cli import (
    bench,
    can,
    controls,
    doctor,
    drive,
    headless,
    lab,
    logs,
    optimise,
    replay,
    runs,
    study,
    track,
)
from rig.cli.ending import ending_cleanly
from rig.cli.flag_groups import with_groups_spread
from rig.cli.outputs import guarding_outputs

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
    optimise.optimise,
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


class _GuardedCommand(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        given = {
            one.name: ctx.params[one.name]
            for one in self.params
            if ctx.params.get(one.name) not in (None, (), [], one.default)
        }
        with guarding_outputs(ctx.command_path.partition(" ")[2], given):
            return super().invoke(ctx)


for _owner in (app, *(group.typer_instance for group in app.registered_groups)):
    for _info in _owner.registered_commands if _owner else ():
        _info.cls = _GuardedCommand


def main() -> None:
    # Our arrays are small, and idle BLAS threads would spin beside the real-time ones.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(500_000)  # importing makes many objects, and hardly any garbage
    with ending_cleanly():
        try:
            app(prog_name="rig")
        finally:
            gc.freeze()  # spares a last, slow collection
