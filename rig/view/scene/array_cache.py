"""Keeps arrays that are slow to make, until the code that makes them changes."""

import contextlib
import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig.base import folders
from rig.base.errors import InputError
from rig.base.files import atomic_path

_KEPT_VERSIONS = 2  # so that two installations do not undo each other's work


def cached_array(
    kind: str, name: str, sources: Iterable[Path], make: Callable[[], NDArray[Any]]
) -> NDArray[Any]:
    """Returns what `make` does, which may be read-only. `sources` are the files of its code."""
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    path = folders.cache() / kind / f"{version}-{name}.npy"
    with contextlib.suppress(OSError, ValueError, EOFError):
        return np.load(path, "r")
    made = make()
    with contextlib.suppress(OSError, InputError):
        path.unlink(missing_ok=True)  # or a damaged one would be kept aside
        with atomic_path(path, updates=True) as draft:
            np.save(draft, made)
        others = set(path.parent.glob(f"{'?' * len(version)}-{name}.npy")) - {path}
        for old in sorted(others, key=lambda one: -one.stat().st_mtime)[_KEPT_VERSIONS - 1 :]:
            old.unlink()
    return made
