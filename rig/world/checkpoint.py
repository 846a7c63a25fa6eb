"""All that ticks change in a world, as bytes. It knows no record's fields by name."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig.world.state import World

_NEVER_CHANGED = ("kinds", "line", "planned_mps")  # of a world's own arrays


def changing_arrays(world: World) -> dict[str, NDArray[Any]]:
    own = {name: value for name, value in world._asdict().items() if name not in _NEVER_CHANGED}
    arrays: dict[str, Any] = own | {"pit_layout": world.pits.layout}
    return {name: value for name, value in arrays.items() if isinstance(value, np.ndarray)}


def changing_memory(world: World) -> list[memoryview]:
    return [array.reshape(-1).view(np.uint8).data for array in changing_arrays(world).values()]


def copy_of(world: World) -> World:
    """Returns an independent world, which shares only what no tick changes."""
    own: dict[str, Any] = {name: array.copy() for name, array in changing_arrays(world).items()}
    pits = world.pits._replace(layout=own.pop("pit_layout"))
    return world._replace(**own, pits=pits)


class Checkpoints:
    """The maker and restorer of one world's checkpoints. Making one takes some microseconds."""

    def __init__(self, world: World) -> None:
        arrays, self._memory = changing_arrays(world).values(), changing_memory(world)
        shapes = [(array.dtype, array.shape) for array in arrays], len(world.line)
        self._identity = hashlib.sha256(repr(shapes).encode()).digest()

    def make(self) -> bytes:
        return b"".join([self._identity, *self._memory])

    def restore(self, checkpoint: bytes) -> None:
        """Puts the world back as it was. It ignores a checkpoint of any other shape of world."""
        at = len(self._identity)
        if checkpoint[:at] == self._identity and len(checkpoint) == len(self.make()):
            for memory in self._memory:
                memory[:] = checkpoint[at : (at := at + len(memory))]
