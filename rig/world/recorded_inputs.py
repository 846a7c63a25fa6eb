"""The inputs that made recorded rows."""

from rig.base.records import Records, layout, zeros
from rig.world.channels import Row, meanings
from rig.world.state import Inputs


def inputs_of(rows: Records[Row]) -> Records[Inputs]:
    inputs = zeros(Inputs, len(rows))
    for name in {*(layout(Inputs).names or ())} & {*meanings(Row)}:
        inputs[name] = rows[name]
    return inputs
