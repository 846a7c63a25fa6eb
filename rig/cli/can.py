"""`rig can`."""

from pathlib import Path
from typing import Annotated

import typer

from rig.base.errors import InputError
from rig.cli import flags
from rig.cli.output import report

app = typer.Typer(help="The CAN link, which `--can` opens.", no_args_is_help=True)


@app.command()
def dbc(
    file: Annotated[Path, typer.Argument(help="Where to write it, such as rig.dbc.")],
    as_json: flags.Json = False,
) -> None:
    """Write the DBC file that describes the rig's frames."""
    from rig.base.files import read_bytes, write_atomically
    from rig.link.can_dbc import RIG_NODE, dbc_text

    if file.is_file() and (old := read_bytes(file, 64)) and f"BU_: {RIG_NODE}".encode() not in old:
        raise InputError(file, "is there already, and is not our DBC", "Choose another name.")
    write_atomically(file, dbc_text())
    report(as_json, {"file": str(file)}, f"Wrote {file}")
