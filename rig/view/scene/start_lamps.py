"""The lamps on the start's gantry."""

import math
from collections.abc import Sequence

import numpy as np

from rig.base.records import Floats
from rig.simulation.world_builder import LIGHTS
from rig.view.scene.effects import sprite_vertices
from rig.view.scene.textures import LAYERS
from track.scenery.objects import Placed


def start_lamps(scenery: Sequence[Placed], origin: Floats) -> Floats:
    """Returns a sprite for each lamp, in the order in which they come on; none with no gantry."""
    gantry = next((one for one in scenery if one.kind == "gantry"), None)
    if gantry is None:
        return np.zeros(0)
    heading = complex(math.cos(gantry.yaw_rad), math.sin(gantry.yaw_rad))
    centre = complex(gantry.x_m, gantry.y_m) - complex(*origin)
    z_m = gantry.base_m + gantry.size_m[2] - 2.2
    spots = (
        centre + heading * complex(-gantry.size_m[0] / 2 - 0.3, 2.4 - 1.2 * n)
        for n in range(LIGHTS)
    )
    look = 0.55, 0.55, 0, LAYERS["disc"], 1, 0.1, 0.05, 1, 0, 0, 0, 1
    return sprite_vertices([(at.real, at.imag, z_m, *look) for at in spots])
