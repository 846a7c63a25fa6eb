"""The two ways a command fails without a traceback, and notices that fail nothing."""

import contextlib
import difflib
import os
import re
import sys
from collections.abc import Iterable, Iterator

from rig.base.shell import with_own_command


class InputError(Exception):
    """Input that we cannot use, with its place and a hint at the fix. Exit status 2."""

    def __init__(self, place: object, problem: str, hint: str) -> None:
        super().__init__(place, problem, hint)
        self.place, self.problem, self.hint = str(place), problem, hint

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}. {self.hint}"


class RigError(Exception):
    """A run that broke or a check that failed, although the input was good. Exit status 1."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """Returns a hint for an unknown name: the nearest choice, or else all of them."""
    known = sorted(choices)
    longer = [choice for choice in known if choice.startswith(f"{word}_")]  # the unit left off
    if near := longer or difflib.get_close_matches(word.lower(), known, n=1):
        return f"Did you mean '{near[0]}'?"
    return f"Choose from: {', '.join(known)}." if known else "There are none yet."


def notice(text: str) -> None:
    """Prints a line on standard error, which `--json` leaves free."""
    with contextlib.suppress(OSError):  # a closed terminal must not stop the tidying up
        print(printable(text), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Returns text without control characters, so that a name cannot command the terminal."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", "?", with_own_command(text))


@contextlib.contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        hint = f"Install Apex Rig with its extra, as in `pip install '.[{extra}]'`."
        raise InputError(feature, f"needs the package {error.name}", hint) from None


@contextlib.contextmanager
def quiet_stderr() -> Iterator[None]:
    """Silences standard error, where ALSA and Wayland complain of each absent device."""
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)
