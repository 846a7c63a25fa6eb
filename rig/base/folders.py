"""Where things live: our shipped data, the user's files and the cache."""

import itertools
import os
import re
from datetime import datetime
from pathlib import Path

import platformdirs

from rig.base.errors import InputError, suggest
from rig.base.files import expand, is_reserved

_APP = "apex-rig"


def shipped(kind: str) -> Path:
    """A wheel holds the data in `rig/config`; a checkout has it beside `rig`."""
    package = Path(__file__).parents[1]
    return (package if (package / "config").is_dir() else package.parent) / "config" / kind


def home() -> Path:
    return expand(os.environ.get("RIG_HOME") or platformdirs.user_data_dir(_APP, False))


def cache() -> Path:
    return platformdirs.user_cache_path(_APP, False)


def catalogue(kind: str) -> dict[str, Path]:
    """Every car, track or profile that has a name. The user's own take the place of ours."""
    folders = (shipped(kind), home() / kind)
    return {path.stem.lower(): path for at in folders for path in sorted(at.glob("*.toml"))}


def find(kind: str, name_or_path: str | Path, flag: str) -> Path:
    """The file that a flag such as `--car` means, by name or by path."""
    path, named = expand(name_or_path), catalogue(kind)
    name = str(name_or_path).lower()
    if name in named:
        return named[name]
    if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
        return path
    if path.suffix or len(path.parts) > 1:
        raise InputError(path, "there is no such file", f"Check the path given to {flag}.")
    if slug(name) in named:  # as it was saved
        return named[slug(name)]
    raise InputError(f"{flag} {name_or_path}", "there is none of that name", suggest(name, named))


def dated(kind: str, title: str) -> Path:
    """A new folder's path."""
    name = f"{datetime.now():%Y%m%d-%H%M%S}-{slug(title)}"
    paths = (home() / kind / (name + f"-{n}" * (n > 1)) for n in itertools.count(1))
    return next(path for path in paths if not os.path.exists(path))  # noqa: PTH110


def slug(text: str) -> str:
    """Any text as a file name that is safe on every system."""
    name = re.sub(r"[\W_]+", "-", text.lower()).strip("-")[:60] or "unnamed"
    return f"{name}-1" if is_reserved(name) else name
