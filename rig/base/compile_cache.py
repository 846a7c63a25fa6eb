"""Keeps compiled functions between starts, and between the processes of one."""

import contextlib
import hashlib
import os
import pickle
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys

from rig.base import folders
from rig.base.code_digest import code_digest

_KEEP_UNUSED_S = 14 * 24 * 3600
_LONGEST_WAIT_S = 180  # for a process that may have been suspended while it compiled
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class CompileCache(caching.NullCache):  # type: ignore[misc]
    """One function's machine code. Where nothing can be written, every start compiles afresh."""

    def __init__(self, function: Any, settings: Any) -> None:
        self._function, self._settings = function, settings
        self._paths: dict[Any, Path] = {}

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self.path(signature)
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        # Damaged machine code would still load, and then crash or give wrong answers.
        if hashlib.sha256(stored[_CHECKSUM_BYTES:]).digest() != stored[:_CHECKSUM_BYTES]:
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        rtsys.initialize(context)  # all that loading needs; numba's own cache readies the compiler
        return compiler.CompileResult._rebuild(context, *pickle.loads(stored[_CHECKSUM_BYTES:]))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses, which hold in this process alone
            return
        path, pickled = self.path(signature), serialize.dumps(compiled._reduce())
        with contextlib.suppress(OSError):
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(hashlib.sha256(pickled).digest() + pickled)
            Path(file.name).replace(path)
            for other in path.parent.iterdir():
                if time.time() - other.stat().st_mtime > _KEEP_UNUSED_S:
                    other.unlink()

    @contextlib.contextmanager
    def claim(self, signature: Any) -> Iterator[None]:
        """Waits for any other process that is compiling the same, and then keeps others waiting."""
        path = self.path(signature)
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):
                if not path.exists():
                    path.parent.mkdir(parents=True, exist_ok=True)
                    stack.enter_context(filelock.FileLock(f"{path}.lock", _LONGEST_WAIT_S))
            yield

    def path(self, signature: Any) -> Path:
        if signature not in self._paths:
            processor = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()
            versions = sys.version, numba.__version__, np.__version__, processor
            digest = code_digest(self._function, signature, self._settings, versions)
            name = f"{self._function.__name__}-{digest}"
            self._paths[signature] = folders.cache() / "compiled" / name
        return self._paths[signature]
