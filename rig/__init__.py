"""Apex Rig: a hardware-in-the-loop Formula 1 simulator."""

from importlib.util import find_spec
from pathlib import Path

__all__: list[str] = []
__version__ = "0.1.0"


def _refuse_shadowed_packages() -> None:
    """Our packages have everyday names, so a user's own `track.py` can hide one."""
    for name in ("audio", "calibration", "track", "vehicle"):
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).parent != Path(__file__).parents[1] / name:
            raise ImportError(f"{spec.origin} hides Apex Rig's own '{name}' package. Rename it.")


_refuse_shadowed_packages()
