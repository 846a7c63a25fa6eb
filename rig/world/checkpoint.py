"""All that ticks change in a world, as bytes. It knows no record's fields by name."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig.world.state import World

_NEVER_CHANGED = ("kinds", "line", "planned_mps")  # of a world's own arrays


def changing_arrays(world: World) -> dict[str, NDArray[Any]]:
    return {
        name: value
        for name, value in world._asdict().items()
        if isinstance(value, np.ndarray) and name not in _NEVER_CHANGED
    }


class Checkpoints:
    """The maker and restorer of one world's checkpoints. Making one takes some microseconds."""

    def __init__(self, world: World) -> None:
        arrays: list[Any] = [*changing_arrays(world).values(), world.pits.layout]
        self._memory = [array.reshape(-1).view(np.uint8).data for array in arrays]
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
