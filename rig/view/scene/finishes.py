"""How a texture of fixed geometry takes the light."""

from enum import IntEnum
from typing import NamedTuple


class SurfaceKind(IntEnum):
    """What a surface is. `ground.glsl` has the same numbers."""

    SOLID = 0
    PAVED = 1  # water stands on it, and it dries first where `on_line` is 1
    SOIL = 2  # it only darkens in rain
    GLAZED = 3  # the texture's alpha is 0 on glass
    GLOWING = 4
    CUT_OUT = 5  # the texture's alpha is 0 in holes
    LEAVES = 6  # a cut-out that light shines through, whose normals are those of the whole crown


class Finish(NamedTuple):
    kind: SurfaceKind = SurfaceKind.SOLID
    roughness: float = 0.8
    metal: float = 0.0
    relief_m: float = 0.0  # how far the texture's white stands above its black

    @property
    def has_holes(self) -> bool:
        return self.kind >= SurfaceKind.CUT_OUT
