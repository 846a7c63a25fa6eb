"""However a command ends, it tidies up and says at most one line."""

import contextlib
import errno
import os
import signal
import sys
from collections.abc import Iterator

from rig.base.errors import InputError, RigError, notice

_BAD_PATHS = (
    errno.ENAMETOOLONG,
    errno.ENOENT,
    errno.ENOTDIR,
    errno.EISDIR,
    errno.ELOOP,
    errno.EACCES,
)


@contextlib.contextmanager
def ending_cleanly() -> Iterator[None]:
    _prepare_streams()
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, before)
            sys.stdout.flush()
    except (InputError, RigError) as error:
        notice(str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
    except MemoryError:
        notice("There is not enough memory for this. Ask for less, or close other programs.")
        sys.exit(1)
    except OSError as error:
        sys.exit(_explain(error))


def _prepare_streams() -> None:
    for number, name in ((1, "stdout"), (2, "stderr")):
        if getattr(sys, name) is None:  # closed; and no file of ours must take its number
            os.dup2(os.open(os.devnull, os.O_WRONLY), number)
            setattr(sys, name, os.fdopen(number, "w"))
        # Windows would write to a file or a pipe in a code page that lacks most letters.
        encoding = "utf-8" if sys.platform == "win32" else None
        getattr(sys, name).reconfigure(encoding=encoding, errors="replace")


def _explain(error: OSError) -> int:
    reason = os.strerror(error.errno) if error.errno else str(error)
    if error.filename is not None:
        is_path = error.errno in _BAD_PATHS
        hint = "Check the path." if is_path else "Check the disk, and that it has room."
        notice(f"{str(error.filename)[:300]}: cannot be used ({reason}). {hint}")
        return 2 if is_path else 1
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try again as it exits
    if error.errno == errno.ENOSPC:
        notice(f"The output cannot be written ({reason}). Make room, or send it elsewhere.")
    elif error.errno != errno.EPIPE:  # a reader that has seen enough is no fault
        notice(f"The system refused something that the rig needs ({reason}). Try `rig doctor`.")
    return 1
